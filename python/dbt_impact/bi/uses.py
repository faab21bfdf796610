"""What a field, a filter or a tile depends on.

For `sum(amount)` over the table `orders`, that is `computed(orders.column("amount"))`. Uses are
sets, so `|` combines them.
"""

from __future__ import annotations

from collections.abc import Iterable
from enum import Enum
from typing import NamedTuple

#: In place of a column: every column, whatever they are called.
ANY = "*"
#: In place of a column: which rows there are.
ROWS = ""


class Kind(Enum):
    COPY = "copy"
    TRANSFORM = "transform"
    #: It chooses rows, as a filter or a join key does.
    INSPECT = "inspect"
    #: People can use it in ways that the files do not show.
    READ = "read"
    #: Its values do not matter, but the query fails without it.
    NEEDED = "mention"
    UNKNOWN = "unknown"


class TableName(NamedTuple):
    """A warehouse table as the tool names it. A part that the tool leaves out is empty."""

    name: str
    schema: str = ""
    database: str = ""
    #: The tool's name for the connection, by which `--map-connection` fills in the rest.
    connection: str = ""

    def within(self, path: tuple[str, ...]) -> TableName:
        """The table that a dotted name means, in SQL that runs where this table is."""
        database, schema, name = ("", "", *path)[-3:]
        return TableName(name, schema or self.schema, database or self.database, self.connection)


class Use(NamedTuple):
    #: A warehouse table, the id of a dataset, or None if even the table is not known.
    source: TableName | str | None
    column: str
    kind: Kind
    #: Why it is unknown. The seed stores this, so it must not quote SQL, formulas or addresses.
    cause: str = ""
    #: False where the name may instead be an alias, or a column of another table of the query.
    is_sure: bool = True


Uses = frozenset[Use]
NOTHING: Uses = frozenset()


def together(all_uses: Iterable[Uses]) -> Uses:
    return NOTHING.union(*all_uses)


def computed(uses: Uses) -> Uses:
    return _as_kind(uses, Kind.TRANSFORM, {Kind.COPY})


def filtering(uses: Uses) -> Uses:
    return _as_kind(uses, Kind.INSPECT, {Kind.COPY, Kind.TRANSFORM, Kind.READ})


def offered(uses: Uses) -> Uses:
    """For a field that people can pick in the tool, with no file to show whether they did."""
    return _as_kind(uses, Kind.READ, {Kind.COPY, Kind.TRANSFORM})


def needed(uses: Uses) -> Uses:
    """The columns among the uses, as something that fails when one of them is dropped."""
    named = (each for each in uses if each.column not in (ANY, ROWS))
    return frozenset(each._replace(kind=Kind.NEEDED) for each in named)


def unsure(uses: Uses) -> Uses:
    """The uses, for the refresh to keep only where the table has such a column."""
    return frozenset(e if e.column in (ANY, ROWS) else e._replace(is_sure=False) for e in uses)


def unknown(cause: str, near: Uses) -> Uses:
    """Something that may use any column of the tables and datasets that `near` uses."""
    return frozenset(
        Use(each.source, ANY, Kind.UNKNOWN, cause if each.source else each.cause) for each in near
    )


def blind(cause: str) -> Uses:
    """Something that may read any table at all. No answer is complete while a report has one."""
    return frozenset({Use(None, ANY, Kind.UNKNOWN, cause)})


def _as_kind(uses: Uses, kind: Kind, changed: set[Kind]) -> Uses:
    return frozenset(each._replace(kind=kind) if each.kind in changed else each for each in uses)
