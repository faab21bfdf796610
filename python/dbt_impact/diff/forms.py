"""Numbers that stand for what a query computes, so that two queries can be compared.

Two expressions get the same number only if they apply the same operations to the same columns.
Names of CTEs, tables' aliases, layout and comments leave no trace. If the rows of two queries have
the same number, then they pair up, and a column with the same number is the same in each pair.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

#: The items and clauses that something is made from, each as its number and its offset in the SQL.
Trail = frozenset[tuple[int, int]]


class Value(NamedTuple):
    number: int
    #: Its number without the casts around it.
    untyped: int
    trail: Trail = frozenset()


class Numbers:
    """Hands out one number for each distinct structure. Both states must share it."""

    def __init__(self) -> None:
        self._known: dict[Hashable, int] = {}

    def of(self, *parts: Hashable | Value) -> Value:
        values = [each for each in parts if isinstance(each, Value)]
        key = tuple((each.number,) if isinstance(each, Value) else each for each in parts)
        number = self._known.setdefault(key, len(self._known))
        trails = [each.trail for each in values if each.trail]
        return Value(number, number, trails[0].union(*trails[1:]) if trails else frozenset())

    def unordered(self, name: str, values: Iterable[Value]) -> Value:
        """For operands whose order and repeats do not matter."""
        distinct = {each.number: each for each in values}
        return self.of(name, *(distinct[number] for number in sorted(distinct)))

    def through(self, step: Value, value: Value) -> Value:
        """A value as it comes out of a join or the like."""
        return self.of("through", step, value)._replace(
            untyped=self.of("through", step, Value(value.untyped, value.untyped)).number
        )


class Column(NamedTuple):
    name: str
    value: Value
    #: Where the SQL gives it that name.
    offset: int | None = None


class Unlisted(NamedTuple):
    """Columns whose names are not known, and the steps that each of them has come through."""

    origin: Value
    steps: tuple[Value, ...] = ()

    def value(self, name: str, numbers: Numbers) -> Value:
        value = numbers.of("column", self.origin, name)
        for step in self.steps:
            value = numbers.through(step, value)
        return value


@dataclass(frozen=True)
class Form:
    """A table, a CTE or a subquery."""

    rows: Value
    order: Value
    columns: tuple[Column, ...] = ()
    unlisted: tuple[Unlisted, ...] = ()

    def through(self, step: Value, numbers: Numbers) -> Form:
        return replace(
            self,
            columns=tuple(e._replace(value=numbers.through(step, e.value)) for e in self.columns),
            unlisted=tuple(each._replace(steps=(*each.steps, step)) for each in self.unlisted),
        )

    def values(self, numbers: Numbers) -> list[Value]:
        rest = (each.value("*", numbers) for each in self.unlisted)
        return [*(each.value for each in self.columns), *rest]

    def whole(self, numbers: Numbers) -> Value:
        """All of it, with the columns' names and places."""
        names = tuple(each.name for each in self.columns)
        return numbers.of("whole", self.rows, self.order, names, *self.values(numbers))
