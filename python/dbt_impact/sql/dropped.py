"""Keeps the arguments that sqlglot leaves out when it builds a function that it knows.

It drops those past the last that it expects, and turns others into keywords. A column in such a
place is still read by the engine, so each is kept in the function's `meta`.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from sqlglot import exp
from sqlglot.dialects.dialect import Dialect

DROPPED = "dbt_impact_dropped"


class _Keeping:
    def __init__(self, build: Callable[..., Any]) -> None:
        self.build = build

    def __call__(self, args: list[Any], **options: Any) -> Any:
        function = self.build(args, **options)
        dropped = [
            each
            for each in args
            if isinstance(each, exp.Expr) and each is not function and not _is_held(each)
        ]
        if dropped and isinstance(function, exp.Expr):
            function.meta[DROPPED] = dropped
        return function


def _is_held(node: exp.Expr) -> bool:
    """A node that was replaced still points at its parent, so the parent is asked."""
    if node.parent is None or node.arg_key is None:
        return False
    held = node.parent.args.get(node.arg_key)
    return held is node or isinstance(held, list)


def keep_dropped_arguments(dialect: Dialect) -> None:
    builders = dialect.parser_class.FUNCTIONS
    for name, build in builders.items():
        if not isinstance(build, _Keeping):
            builders[name] = _Keeping(build)
