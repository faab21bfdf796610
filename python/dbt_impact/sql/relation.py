"""What a table, a CTE or a subquery offers to the query that reads it."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from dbt_impact.errors import Unresolved

# How an input reaches a value.
STAR = "star"  # unchanged and never named: if it is dropped, the value vanishes
COPY = "copy"  # unchanged
MEMBER = "member"  # unchanged, but taken out of a struct or put into one
COMPUTED = "select"
WINDOW = "window"  # as a window's partition or order key
LOOKUP = "lookup"  # by deciding which row of a joined table the value comes from

UNCHANGED = (STAR, COPY, MEMBER)

#: In place of a column: the rows of the asset.
ROWS = ""

#: The names that lead to a member of a struct or of a JSON value, such as ("home", "zip").
Path = tuple[str, ...]


class Input(NamedTuple):
    """A parent's column, with its role in a value or the clause in which it chooses rows."""

    asset: str
    column: str
    role: str
    #: Where the SQL uses it, as `Sites` numbers such places. 0 is nowhere.
    site: int = 0
    #: The member of the column that is read, and the member of the value that it fills.
    member: Path = ()
    into: Path = ()


Inputs = frozenset[Input]
NOTHING: Inputs = frozenset()


def as_role(inputs: Iterable[Input], role: str, unless: tuple[str, ...] = ()) -> Inputs:
    return frozenset(
        Input(asset, column, old if old in unless else role, site, member)
        for asset, column, old, site, member, _ in inputs
    )


def computed(inputs: Iterable[Input]) -> Inputs:
    return as_role(inputs, COMPUTED, unless=(WINDOW, LOOKUP))


def riding(inputs: Inputs) -> Inputs:
    return frozenset(each for each in inputs if each.role == STAR)


class Field(NamedTuple):
    """A column of a relation.

    It is `loose` when the engine chooses its name or may spread it over several columns, as with
    an expression that has no alias. A name that matches nothing else may then mean this field.
    """

    name: str
    inputs: Inputs
    loose: bool = False
    #: Whether it may stand for several columns, which would shift all that follow it.
    spreads: bool = False


def inputs_of(fields: Iterable[Field]) -> Inputs:
    return NOTHING.union(*(field.inputs for field in fields))


class Unlisted(NamedTuple):
    """Columns whose names are not known: those of an `asset`, or some computed from `inputs`."""

    label: str
    asset: str | None = None
    inputs: Inputs = NOTHING

    def field(self, name: str) -> Field:
        if self.asset is None:
            return Field(name, self.inputs)
        return Field(name, self.inputs | {Input(self.asset, stored_name(name), STAR)})

    def refuse(self, construct: str) -> Unresolved:
        return Unresolved(f"{construct} over unknown columns of {self.label}")


class Premise(NamedTuple):
    """That some columns of an asset are unique, and what says so."""

    asset: str
    columns: tuple[str, ...]
    basis: str


class Key(NamedTuple):
    """Parts in which no two rows agree, unless one of them is null. With no parts, there is one row
    at most. A relation's parts are its columns' names in lower case."""

    parts: frozenset[Hashable]
    #: The inputs in which a change could end that.
    guards: Inputs = NOTHING
    premises: frozenset[Premise] = frozenset()


class Branch(NamedTuple):
    """One SELECT of a UNION ALL: for each column its inputs, and its text if it is a constant."""

    inputs: tuple[Inputs, ...]
    rows: Inputs
    constants: tuple[str | None, ...]


@dataclass(frozen=True)
class Relation:
    fields: tuple[Field, ...] = ()
    unlisted: tuple[Unlisted, ...] = ()
    #: Assets whose every column would show here. A name that is absent was dropped from one.
    owners: frozenset[str] = frozenset()
    #: What decides which rows there are.
    rows: Inputs = NOTHING
    #: What decides their order.
    order: Inputs = NOTHING
    keys: tuple[Key, ...] = ()
    #: Whether it has exactly one row, as an aggregate without GROUP BY does.
    is_one_row: bool = False
    #: Where it is known, what each of its rows comes from.
    branches: tuple[Branch, ...] = ()

    @cached_property
    def by_name(self) -> dict[str, list[Field]]:
        index: dict[str, list[Field]] = {}
        for field in self.fields:
            index.setdefault(field.name.lower(), []).append(field)
        return index

    def guesses(self, name: str) -> list[Field]:
        """What a name that is not among the fields could still mean."""
        loose = [field for field in self.fields if field.loose]
        return loose + [columns.field(name) for columns in self.unlisted]

    def whole_row(self, construct: str) -> Inputs:
        """The inputs of every column, for a construct that uses them all."""
        for columns in self.unlisted:
            if columns.asset is not None:
                raise columns.refuse(construct)
        return inputs_of(self.fields).union(*(columns.inputs for columns in self.unlisted))

    def at(self, position: int) -> Inputs:
        """The inputs of the column in that place, counted from 0."""
        fields = self.fields[: position + 1]
        first = next((at for at, field in enumerate(fields) if field.spreads), position)
        return inputs_of(fields[first:])

    def require_positions(self, construct: str) -> None:
        if self.unlisted:
            raise self.unlisted[0].refuse(construct)

    def filtered(self, inputs: Iterable[Input], clause: str) -> Relation:
        return replace(self, rows=self.rows | as_role(inputs, clause), branches=())


def asset_relation(asset: str, label: str, columns: Iterable[Field] | None) -> Relation:
    """An asset as its readers see it. `columns` is None when they are not known."""
    rows = frozenset({Input(asset, ROWS, "from")})
    if columns is None:
        return Relation(unlisted=(Unlisted(label, asset),), rows=rows)
    columns = list(columns)
    stored = stored_names(column.name for column in columns)
    fields = tuple(
        Field(name, frozenset({Input(asset, stored[name], STAR)}), loose)
        for name, _, loose, _ in columns
    )
    return Relation(fields, owners=frozenset({asset}), rows=rows)


def stored_name(name: str) -> str:
    """A name as the seed has it. Beyond ASCII, only SQL knows how its engine lowers a letter."""
    return name.lower() if name.isascii() else name


def stored_names(names: Iterable[str]) -> dict[str, str]:
    """Each `stored_name`, except that names which only case tells apart keep their spelling."""
    spellings: dict[str, set[str]] = {}
    for name in names:
        spellings.setdefault(name.lower(), set()).add(name)
    return {
        name: stored_name(name) if len(group) == 1 else name
        for group in spellings.values()
        for name in group
    }
