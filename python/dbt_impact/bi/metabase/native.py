"""Follows a question that is written in SQL."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from sqlglot import exp

from dbt_impact.bi.metabase import clauses, template
from dbt_impact.bi.metabase.catalog import Database
from dbt_impact.bi.metabase.clauses import Clause
from dbt_impact.bi.metabase.relation import Column, Relation, Star
from dbt_impact.bi.metabase.server import Json, Missing
from dbt_impact.bi.sources import Columns, Source, Table
from dbt_impact.bi.sql import Sql
from dbt_impact.bi.uses import (
    ANY,
    NOTHING,
    Kind,
    TableName,
    Uses,
    blind,
    filtering,
    together,
    unknown,
)

if TYPE_CHECKING:
    from dbt_impact.bi.metabase.cards import Cards

_CARD_TABLE = "dbt_impact_card_"
#: Metabase binds a variable as a value, so it cannot name a column or a table.
_VALUES = {"text": "'1'", "number": "1", "date": "'2000-01-01'", "boolean": "(1 = 1)"}


class Native:
    def __init__(self, cards: Cards, database: Database, spec: Json) -> None:
        self.cards = cards
        self.server = cards.catalog.server
        self.database = database
        self.spec = spec
        self.tags = dict(clauses.tags_of(spec))
        self.sql = Sql(cards.catalog.options.engine(database.dialect), database.home, self._table)
        #: What the tags add to the SQL's own rows.
        self._tagged = NOTHING
        self._causes: set[str] = set()

    def result(self, saved_columns: list[Json]) -> Relation:
        """`saved_columns` are those that Metabase noted when the question last ran."""
        texts = template.variants(self.spec["native"] or "", self._snippet, self._fill)
        sources = [self.sql.query(each) for each in texts if each.strip()]
        rows = together(each.rows for each in sources) | self._tagged
        rows |= together(unknown(cause, rows) for cause in self._causes)
        names = [each["name"] for each in saved_columns]
        columns: list[Column] = []
        stars = []
        for source in sources:
            if isinstance(source, Columns):
                columns += _listed(source, names)
            else:
                stars.append(Star.of(_Starred(source, self.database)))
                columns += _implied(stars[-1], names)
        return Relation(tuple(columns), tuple(stars), rows)

    def _table(self, path: tuple[str, ...]) -> Source | None:
        if len(path) > 1:
            return None
        name = path[0].lower()
        if name.startswith(_CARD_TABLE):
            return _as_table(self.cards.source(int(name.removeprefix(_CARD_TABLE))))
        tables = self.database.tables.get(name, [])
        return Table(self.database.name_of(tables[0])) if len(tables) == 1 else None

    def _snippet(self, name: str) -> str | None:
        if not name.lower().startswith("snippet:"):
            return None
        by_name, tag = self.server.snippets, self.tags.get(name, {})
        # The tag keeps the id of a snippet that has since been renamed or archived.
        if tag.get("snippet-id"):
            found = self.server.item("native-query-snippet", tag["snippet-id"])
        else:
            found = by_name.get(name.partition(":")[2].strip())
        if found is None:
            raise Missing(self.server.lacks("a snippet"))
        self.tags = clauses.tags_of({"template-tags": found.get("template_tags")}) | self.tags
        return str(found["content"])

    def _fill(self, place: template.Tag) -> str:
        if place.is_in_string and place.name not in self.tags:
            return ""  # Such as the array literal '{{1,2}}'.
        tag = self.tags.get(place.name, {})
        kind = tag.get("type")
        if kind in _VALUES:
            return "1" if place.is_in_string else _VALUES[kind]
        if kind in ("dimension", "temporal-unit"):
            self._add_field(tag)
            value = tag.get("alias") or "cast(null as date)"
            return f"({value} is null)" if kind == "dimension" else value
        if kind == "table":
            table = self.database.name_of(self.cards.catalog.table(tag["table-id"]))
            found = exp.table_(table.name, table.schema or None, table.database or None, True)
            alias = f" as {place.name}" if tag.get("emit-alias") else ""
            return found.sql(self.sql.engine.dialect) + alias
        if number := re.match(r"#(\d+)", place.name):
            card_id = int(tag.get("card-id") or number[1])
            # Here, and not in the parser, a question that is gone ends with its own cause.
            self._tagged |= self.cards.source(card_id).rows
            return f"(select * from {_CARD_TABLE}{card_id})"
        self._tagged |= blind("its SQL has a variable of a type that is not followed")
        return "null"

    def _add_field(self, tag: Json) -> None:
        """The tag may stand anywhere in the SQL, so its field counts for every row."""
        # Version 66 replaced the reference `dimension` with `field-id`.
        field_id = tag.get("field-id") or next(iter(Clause.of(tag.get("dimension")).arguments), 0)
        field = self.cards.catalog.field(field_id) if field_id else None
        if field:
            self._tagged |= filtering(self.cards.column(field).uses)
        elif field_id:
            self._causes.add(self.server.lacks("a field"))


@dataclass(frozen=True)
class _Starred:
    """A query with `*`, which takes any name that it does not know for a column of its tables."""

    query: Source
    database: Database

    @property
    def rows(self) -> Uses:
        return self.query.rows

    def column(self, name: str) -> Uses:
        uses = self.query.column(name)
        taken = [each.source for each in uses if each.column.lower() == name.lower()]
        tables = [each for each in taken if isinstance(each, TableName)]
        if name == ANY or not tables or any(self.database.has_column(e, name) for e in tables):
            return uses
        # It may be the name that the warehouse gave to an expression without an alias.
        return uses | unknown(f"it names the column {name}, which its tables lack", self.rows)


@dataclass(frozen=True)
class _Question:
    """A saved question that SQL reads, where not all of its columns' names are known."""

    relation: Relation

    @property
    def rows(self) -> Uses:
        return self.relation.rows

    def column(self, name: str) -> Uses:
        if name == ANY:
            return together(uses for _, uses in self.relation.shown())
        return self.relation.named(name, is_sure=False).uses


def _as_table(relation: Relation) -> Source:
    columns = {each.sql_name or each.name: each.uses for each in relation.columns}
    is_listed = len(columns) == len(relation.columns) and not relation.stars
    if is_listed and all(each.is_name_known for each in relation.columns):
        return Columns(columns, relation.rows)
    return _Question(relation)


def _listed(source: Columns, saved_names: list[str]) -> list[Column]:
    """The warehouse names an expression without an alias, so that is matched by its place."""
    names = list(source.columns)
    own, saved = {each.lower() for each in names}, {each.lower() for each in saved_names}
    if len(saved_names) == len(names):
        names = [
            name if name.lower() in saved or other.lower() in own else other
            for name, other in zip(names, saved_names, strict=True)
        ]
    return [
        Column(name, name or "Unnamed column", uses, spellings=frozenset({own_name.lower()}))
        for name, (own_name, uses) in zip(names, source.columns.items(), strict=True)
    ]


def _implied(star: Star, saved_names: list[str]) -> list[Column]:
    """One that cannot be traced is left out, so that it is unknown only to those who name it."""
    found = {name: star.read(name, True) for name in saved_names}
    return [
        Column(name, name, uses, spellings=frozenset({name.lower()}), is_listed=False)
        for name, uses in found.items()
        if all(each.kind is not Kind.UNKNOWN for each in uses)
    ]
