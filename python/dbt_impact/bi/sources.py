"""Things that have columns and rows: what a field or a query reads from."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

from dbt_impact.bi.uses import ANY, NOTHING, ROWS, Kind, TableName, Use, Uses, together, unknown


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
