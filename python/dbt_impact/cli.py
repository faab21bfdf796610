"""The `dbt-impact` command."""

from __future__ import annotations

import gc
import os
import sys
from argparse import ArgumentParser
from collections.abc import Sequence

from dbt_impact.commands import comment, diff, import_bi, parse, refresh, verify
from dbt_impact.errors import UserError

_COMMANDS = {
    "parse": parse,
    "refresh": refresh,
    "import": import_bi,
    "verify": verify,
    "diff": diff,
    "comment": comment,
}


def main(argv: Sequence[str] | None = None) -> int:
    """Return 0 on success, 1 when a check fails, and 2 on bad input."""
    parser = ArgumentParser(prog="dbt-impact", description="Column lineage for dbt_impact.")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, module in _COMMANDS.items():
        # Without abbreviations, dbt's --target is not mistaken for our --target-path.
        command = commands.add_parser(
            name, help=module.__doc__, description=module.__doc__, allow_abbrev=False
        )
        module.configure(command)
    args, others = parser.parse_known_args(argv)
    if others and "dbt_args" not in args:
        parser.error(f"unrecognized arguments: {' '.join(others)}")
    args.dbt_args = others
    # Collect each model's syntax tree while it is young, and all but never revisit the manifest.
    gc.set_threshold(10_000, 10, 10_000)
    try:
        return int(_COMMANDS[args.command].run(args))
    except UserError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    except BrokenPipeError:  # As under `| head`. Python would complain again when it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
