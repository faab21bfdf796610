"""The two ways in which the command gives up."""


class UserError(Exception):
    """The run cannot go on. The message is one line: the cause, then what to do."""


def missing_extra(error: ModuleNotFoundError, extra: str) -> UserError:
    command = f"pip install './dbt_packages/dbt_impact[{extra}]'"
    return UserError(f"this needs the library {error.name}; run `{command}`")


class Unresolved(Exception):
    """One model's columns cannot be traced, so it falls back to table level.

    The message is stored in the seed, so it must not name a database or a schema.
    """
