"""The values of M, with the warehouse columns behind each in place of its data."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeAlias

from dbt_impact.bi.sources import Columns, Opaque, Source, Table
from dbt_impact.bi.uses import (
    ANY,
    NOTHING,
    ROWS,
    Kind,
    TableName,
    Uses,
    blind,
    computed,
    filtering,
    needed,
    together,
    unknown,
    unsure,
)

MISSING_QUERY = "a query names another that is missing, or names itself"


@dataclass(frozen=True)
class Data:
    """Any value of which only the origin is known."""

    uses: Uses = NOTHING


@dataclass(frozen=True)
class Null(Data):
    """Stands for an optional argument, and so must not be taken for one that is computed."""


@dataclass(frozen=True)
class Template:
    """Text of which some parts are computed. `{{ }}` stands for each of them."""

    text: str
    uses: Uses


@dataclass(frozen=True)
class Builtin:
    """A name from M's library, such as `Table.SelectRows` or `JoinKind.Inner`."""

    name: str


@dataclass(frozen=True)
class Function:
    call: Callable[[Sequence[Value]], Value]


@dataclass(frozen=True)
class Place:
    """A server, database or schema on the way to a table."""

    connector: str
    home: TableName
    dialect: str | None = None
    #: The parts of a table's name that the next steps choose, if they do not say which.
    levels: tuple[str, ...] = ()


class Unlisted(NamedTuple):
    """The columns of a source that no step has named, and that pass through as they are."""

    source: Source
    removed: frozenset[str] = frozenset()
    #: False where a name may instead be a column of another source.
    is_sure: bool = True

    def column(self, name: str) -> Uses:
        uses = self.source.column(name)
        return uses if self.is_sure else unsure(uses)


@dataclass(frozen=True)
class Frame:
    """A table of M. Its `rows` also need each column that a step names."""

    #: After a merge, a column holds a table in each row.
    columns: Mapping[str, Uses | Frame] = field(default_factory=dict)
    unlisted: tuple[Unlisted, ...] = ()
    rows: Uses = NOTHING

    def column(self, name: str) -> Uses:
        if name == ANY:
            listed = together(map(self.column, self.columns.keys() - {ANY}))
            return listed | together(each.column(ANY) for each in self.unlisted)
        cell = self.cell(name)
        return computed(cell.column(ANY)) | cell.rows if isinstance(cell, Frame) else cell

    def cell(self, name: str) -> Uses | Frame:
        if name in self.columns:
            return self.columns[name]
        if self.may_have(name):
            return together(each.column(name) for each in self.unlisted if name not in each.removed)
        cause = f"it names the column {name}, which its query does not give"
        return unknown(cause, self.column(ANY) | self.rows)

    def may_have(self, name: str) -> bool:
        return name in self.columns or any(name not in each.removed for each in self.unlisted)

    def of(self, names: Iterable[str]) -> Uses:
        return together(map(self.column, names))

    def having(self, columns: Mapping[str, Uses | Frame]) -> Frame:
        return replace(self, columns={**self.columns, **columns})

    def without(self, names: Sequence[str]) -> Frame:
        columns = {name: cell for name, cell in self.columns.items() if name not in names}
        unlisted = (each._replace(removed=each.removed.union(names)) for each in self.unlisted)
        return Frame(columns, tuple(unlisted), self.rows)

    def needing(self, names: Iterable[str]) -> Frame:
        return replace(self, rows=self.rows | needed(self.of(names)))

    def chosen_by(self, uses: Uses) -> Frame:
        return replace(self, rows=self.rows | filtering(uses))


@dataclass(frozen=True)
class Row:
    frame: Frame
    #: What picks it, unless it is each row in turn.
    choice: Uses = NOTHING


Value: TypeAlias = (
    "str | bool | list[Value] | dict[str, Value] | Data | Template | Builtin | Function | Place"
    " | Frame | Row"
)


def frame_over(source: Source) -> Frame:
    if isinstance(source, Columns):
        return Frame(source.columns, (), source.rows)
    return Frame({}, (Unlisted(source),), source.rows)


def table_frame(name: TableName) -> Frame:
    return frame_over(Table(name))


def as_frame(value: Value) -> Frame:
    if isinstance(value, Builtin):
        value = Data(blind(MISSING_QUERY))
    return value if isinstance(value, Frame) else frame_over(Opaque(uses_of(value)))


def side_by_side(frames: Sequence[Frame]) -> Frame:
    """All the columns and rows of several tables, as an append or a join gives them."""
    names = dict.fromkeys(name for frame in frames for name in frame.columns)
    loose = [
        replace(frame, unlisted=tuple(each._replace(is_sure=False) for each in frame.unlisted))
        for frame in frames
    ]
    columns = {
        name: together(frame.column(name) for frame in loose if frame.may_have(name))
        for name in names
    }
    # By identity, since a source need not be hashable. Branches of one query share theirs.
    unlisted = {(id(e.source), e.removed): e for frame in loose for e in frame.unlisted}
    return Frame(columns, tuple(unlisted.values()), together(each.rows for each in frames))


def uses_of(value: Value, cause: str = "a query uses a table or a row as a whole") -> Uses:
    """All that a value depends on. A table in it is unknown, for that cause."""
    if isinstance(value, Data | Template):
        return value.uses
    if isinstance(value, list | dict):
        items = value.values() if isinstance(value, dict) else value
        return together(uses_of(each, cause) for each in items)
    if isinstance(value, Function):
        return uses_of(value.call([]), cause)
    if isinstance(value, Place):
        return blind(f"the way from {value.connector} to a table is not followed")
    if isinstance(value, Row):
        return uses_of(value.frame, cause) | value.choice
    if isinstance(value, Frame):
        return unknown(cause, value.column(ANY) | value.rows) | needed(value.rows)
    return NOTHING


def inside(uses: Uses) -> Uses:
    """What a part of a record or table depends on, if the whole depends on these uses.

    A connector adds a column for each foreign key, and opening that one reads the other table.
    """
    is_raw = any(each.kind is Kind.COPY and each.column != ROWS for each in uses)
    cause = "a query opens a column that may lead to a related table"
    return computed(uses) | (blind(cause) if is_raw else NOTHING)
