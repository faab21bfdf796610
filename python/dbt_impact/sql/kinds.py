"""Tells what a statement cannot hold, which spares a search of each item in its select lists."""

from __future__ import annotations

from collections.abc import Iterable

from sqlglot import exp


class Kinds:
    """The types of one statement's nodes."""

    def __init__(self, types: Iterable[type[exp.Expr]]) -> None:
        self._types = {base for each in types for base in each.__mro__}

    def has(self, *types: type[exp.Expr]) -> bool:
        """Whether some node is an instance of one of the types."""
        return not self._types.isdisjoint(types)
