"""The two ways in which the parser gives up."""


class UserError(Exception):
    """The run cannot go on. The message is one line: the cause, then what to do."""


class Unresolved(Exception):
    """One model's columns cannot be traced, so it falls back to table level.

    The message is stored in the seed, so it must not name a database or a schema.
    """
