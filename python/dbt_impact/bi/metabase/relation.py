"""The columns and rows that a table, a stage of a query or a saved question gives."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from dbt_impact.bi.sources import Source
from dbt_impact.bi.uses import ANY, NOTHING, Uses, needed, together, unknown, unsure

# Metabase makes up such names for a joined column, and for the second of one name.
_MADE_UP = re.compile(r"__|_\d+$")


class Column(NamedTuple):
    #: Its name in the results, where a second `id` is `id_2`.
    name: str
    title: str
    uses: Uses
    field_id: int | None = None
    #: Its name in the SQL that Metabase writes, such as `Customers__id`, if that differs.
    sql_name: str = ""
    #: Its other names, in lower case. Which of them a query uses varies between versions.
    spellings: frozenset[str] = frozenset()
    #: The foreign key by which it was joined without being asked for.
    via: int | None = None
    #: The field that a model's settings say it points to.
    target_id: int | None = None
    #: False for one that is only there as part of a `Star`.
    is_listed: bool = True
    #: False for an aggregation whose name varies between versions.
    is_name_known: bool = True

    def is_called(self, name: str) -> bool:
        return name in self.spellings or name in (self.name.lower(), self.sql_name.lower())

    def joined(self, alias: str, title: str) -> Column:
        return self._replace(
            title=f"{title} → {self.title}",
            sql_name=f"{alias}__{self.sql_name or self.name}",
            spellings=frozenset(f"{alias}__{e}".lower() for e in (self.name, *self.spellings)),
        )


class Star(NamedTuple):
    """All columns of a table or of `select *`, including those that Metabase does not list."""

    #: Gives the uses of a column or of `ANY`. It is told whether the name is surely of a column.
    read: Callable[[str, bool], Uses]
    table_id: int | None = None
    alias: str = ""

    @classmethod
    def of(cls, source: Source, table_id: int | None = None) -> Star:
        def read(name: str, is_sure: bool) -> Uses:
            uses = source.column(name)
            return uses if is_sure else unsure(uses)

        return cls(read, table_id)

    def title(self, name: str) -> str:
        return (f"{self.alias} → " if self.alias else "") + ("all columns" if name == ANY else name)


@dataclass(frozen=True)
class Relation:
    columns: tuple[Column, ...] = ()
    stars: tuple[Star, ...] = ()
    #: Its tables, filters and joins.
    rows: Uses = NOTHING
    #: What groups and sorts it. A question that uses a metric groups it in its own way.
    shape: Uses = NOTHING

    @classmethod
    def opaque(cls, uses: Uses) -> Relation:
        return cls(stars=(Star(lambda name, is_sure: uses),), rows=uses)

    def shown(self) -> list[tuple[str, Uses]]:
        """The title and uses of each thing that it gives."""
        listed = [(each.title, each.uses) for each in self.columns if each.is_listed]
        return listed + [(each.title(ANY), each.read(ANY, True)) for each in self.stars]

    def everything(self) -> Uses:
        return together(uses for _, uses in self.shown()) | self.rows | self.shape

    def as_source(self) -> Relation:
        """It becomes a subquery, which fails without a column that it lists, used or not."""
        listed = together(each.uses for each in self.columns if each.is_listed)
        return replace(self, rows=self.rows | self.shape | needed(listed), shape=NOTHING)

    def has(self, name: str) -> bool:
        return any(each.is_called(name.lower()) for each in self.columns)

    def with_id(self, field_id: int) -> Column | None:
        return _merged([each for each in self.columns if each.field_id == field_id])

    def unlisted(self, table_id: int, column: str) -> Uses:
        """A column of one of its tables that Metabase no longer lists, as after a drop."""
        return together(e.read(column, True) for e in self.stars if e.table_id == table_id)

    def named(self, name: str, is_sure: bool = True) -> Column:
        found = [each for each in self.columns if each.is_called(name.lower())]
        if not any(each.is_name_known for each in found):
            found += [each for each in self.columns if not each.is_name_known]
        column = _merged(found)
        if column is None:
            return Column(name, name, self._from_stars(name, is_sure))
        if all("__" in each.sql_name for each in found) and not _MADE_UP.search(name):
            # A joined column inherits the bare name of one that was dropped from the main table.
            main = (each for each in self.stars if each.table_id and not each.alias)
            return column._replace(uses=column.uses | together(e.read(name, False) for e in main))
        return column

    def _from_stars(self, name: str, is_sure: bool) -> Uses:
        alias, _, last = name.rpartition("__")
        stars = [each for each in self.stars if not alias or each.alias.lower() == alias.lower()]
        if stars and not _MADE_UP.search(last):
            return together(each.read(last, is_sure and len(stars) == 1) for each in stars)
        return unknown(f"it names the column {name}, which its source lacks", self.everything())


def numbered(columns: Iterable[Column]) -> tuple[Column, ...]:
    """The columns with names as Metabase tells them apart: `sum`, `sum_2`, and so on."""
    names: set[str] = set()
    sql_names: set[str] = set()
    return tuple(
        each._replace(
            name=_unique(each.name, names), sql_name=_unique(each.sql_name or each.name, sql_names)
        )
        for each in columns
    )


def _unique(name: str, taken: set[str]) -> str:
    found, number = name, 1
    while found.lower() in taken:
        number += 1
        found = f"{name}_{number}"
    taken.add(found.lower())
    return found


def _merged(columns: list[Column]) -> Column | None:
    return columns[0]._replace(uses=together(each.uses for each in columns)) if columns else None
