"""Things that have columns and rows: what a field or a query reads from."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Protocol

from dbt_impact.bi.uses import (
    ANY,
    NOTHING,
    ROWS,
    Kind,
    TableName,
    Use,
    Uses,
    together,
    unknown,
    unsure,
)


class Source(Protocol):
    def column(self, name: str) -> Uses:
        """What the values of that column depend on, or with `ANY` those of every column."""

    @property
    def rows(self) -> Uses:
        """What any reader depends on, whichever columns it takes: filters, joins, and the like."""


@dataclass(frozen=True)
class Table:
    name: TableName

    def column(self, name: str) -> Uses:
        return frozenset({Use(self.name, name, Kind.COPY)})

    @property
    def rows(self) -> Uses:
        return self.column(ROWS)


@dataclass(frozen=True)
class Columns:
    """A source that lists its columns. Their names match in any case."""

    columns: Mapping[str, Uses]
    rows: Uses = NOTHING

    def column(self, name: str) -> Uses:
        if name == ANY:
            return together(self.columns.values())
        if name in self.columns:
            return self.columns[name]
        alike = [uses for each, uses in self.columns.items() if each.lower() == name.lower()]
        cause = f"it names the column {name}, which its query does not give"
        return together(alike) if alike else unknown(cause, self.column(ANY) | self.rows)


@dataclass(frozen=True)
class Opaque:
    """A source in which everything depends on the same uses.

    `Opaque(blind(...))` could not be read. `Opaque(NOTHING)` is surely no warehouse table, such as
    a spreadsheet.
    """

    rows: Uses

    def column(self, name: str) -> Uses:
        return self.rows


@dataclass(frozen=True)
class Lookup:
    """A source whose columns a function gives."""

    column_of: Callable[[str], Uses]
    rows: Uses

    def column(self, name: str) -> Uses:
        return self.column_of(name)


def either(sources: list[Source]) -> Source:
    """A source that may be any of these, as a template chooses."""
    if len(sources) == 1:
        return sources[0]

    def column(name: str) -> Uses:
        having = [each for each in sources if _may_have(each, name)]
        return together(each.column(name) for each in having or sources)

    rows = together(each.rows for each in sources)
    if not all(isinstance(each, Columns) for each in sources):
        return Lookup(column, rows)
    names = [name for each in sources if isinstance(each, Columns) for name in each.columns]
    return Columns({name: column(name) for name in dict.fromkeys(names)}, rows)


def if_present(source: Source, name: str) -> Uses:
    """A column that may belong to another source than this one."""
    uses = source.column(name) if _may_have(source, name) else NOTHING
    return uses if isinstance(source, Columns) else unsure(uses)


def _may_have(source: Source, name: str) -> bool:
    if name == ANY or not isinstance(source, Columns):
        return True
    return any(each.lower() == name.lower() for each in source.columns)
