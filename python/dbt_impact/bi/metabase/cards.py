"""Follows saved questions, models and metrics, which Metabase calls cards, down to the tables."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from dbt_impact.bi.content import Content, Dataset
from dbt_impact.bi.files import MALFORMED
from dbt_impact.bi.metabase import clauses
from dbt_impact.bi.metabase.catalog import Catalog, Database
from dbt_impact.bi.metabase.clauses import Clause
from dbt_impact.bi.metabase.labels import Labels
from dbt_impact.bi.metabase.native import Native
from dbt_impact.bi.metabase.relation import Column, Relation, Star
from dbt_impact.bi.metabase.server import Json, Missing
from dbt_impact.bi.metabase.stage import Stage
from dbt_impact.bi.sources import Table
from dbt_impact.bi.uses import NOTHING, Uses, blind, filtering, together, unknown


@dataclass(frozen=True)
class Query:
    result: Relation
    #: Where a dashboard's filter can apply. A native stage has no place of its own.
    stages: list[Stage | None] = field(default_factory=list)


class Cards:
    def __init__(
        self, catalog: Catalog, labels: Labels, content: Content, security: Mapping[int, Uses]
    ) -> None:
        """`security` has, by table, what decides the rows that some people see of it."""
        self.catalog = catalog
        self.server = catalog.server
        self._labels = labels
        self._content = content
        self._security = security
        self._queries: dict[int, Query] = {}
        self._tables: dict[int, Relation] = {}
        #: The databases of the cards that are being followed, outermost first.
        self._open: dict[int | None, Database] = {}

    def query(self, card_id: int) -> Query:
        """A card's query. That of a model or a metric reads the dataset that this defines."""
        if card_id not in self._queries:
            card = self.server.item("card", card_id)
            if card is None:
                raise Missing(self.server.lacks("a question"))
            if card_id in self._open:
                raise Missing("its questions are each other's sources")
            found = self.read(card)
            if card.get("type") == "model":
                found = Query(self._dataset(card, found.result.as_source()))
            elif card.get("type") == "metric":
                found = Query(self._dataset(card, found.result), found.stages)
            self._queries[card_id] = found
        return self._queries[card_id]

    def read(self, card: Json) -> Query:
        """Follow the `dataset_query` of a card. One that cannot be followed costs only itself."""
        try:
            query = card["dataset_query"]
            database = self.catalog.database(card.get("database_id") or query["database"])
            if database.is_outside:
                return Query(Relation.opaque(NOTHING))
            self._open[card.get("id")] = database
            saved = card.get("result_metadata") or []
            found = self.follow(clauses.stages_of(query), saved)
            return replace(found, result=self._with_saved(found.result, saved))
        except Missing as error:
            return Query(Relation.opaque(self._broken(card, str(error))))
        except MALFORMED as error:
            cause = f"its query is not laid out as Metabase writes it ({type(error).__name__})"
            return Query(Relation.opaque(blind(cause)))
        finally:
            self._open.pop(card.get("id"), None)

    def follow(self, specs: list[Json], saved: list[Json] | None = None) -> Query:
        first, stages = specs[0], list[Stage | None]()
        if "native" in first:
            database = next(reversed(self._open.values()))
            result = Native(self, database, first).result((saved or []) if len(specs) == 1 else [])
            stages.append(None)
        elif card_id := clauses.source_card_of(first):
            result = self.source(card_id)
        else:
            result = self.table(first["source-table"])
        for spec in specs[len(stages) :]:
            stage = Stage(self, result.as_source(), spec)
            stages.append(stage)
            result = stage.result()
        return Query(result, stages)

    def source(self, card_id: int) -> Relation:
        """A card as the source of another."""
        found = self.query(card_id)
        last = found.stages[-1] if found.stages else None
        if last and self.is_metric(card_id):
            # Such a question groups and filters what the metric aggregates.
            spec = {key: last.spec[key] for key in ("expressions", "joins") if key in last.spec}
            spec["joins"] = [{**each, "fields": "all"} for each in spec.get("joins") or []]
            return replace(Stage(self, last.source, spec).result(), rows=found.result.rows)
        return found.result.as_source()

    def metric(self, card_id: int) -> Uses | None:
        """What a metric's value depends on. Its one aggregation comes after its groups."""
        if not self.is_metric(card_id):
            return None
        result = self.query(card_id).result
        return result.columns[-1].uses | result.rows if result.columns else result.everything()

    def table(self, table_id: int) -> Relation:
        if table_id not in self._tables:
            fields = self.catalog.fields_of(table_id)
            source = self._warehouse_table(table_id)
            self._tables[table_id] = Relation(
                tuple(self.column(e)._replace(is_listed=False) for e in fields),
                (Star.of(source, table_id),),
                source.rows | self._security.get(table_id, NOTHING),
            )
        return self._tables[table_id]

    def column(self, found: Json) -> Column:
        """A field, read straight from its table."""
        name, top = found["name"], self.catalog.column_of(found)
        uses = self._warehouse_table(found["table_id"]).column(top)
        column = Column(name, found.get("display_name") or name, uses, found["id"])
        if name == top:
            return column
        # A member of a struct must not take its bare name away from a column.
        return column._replace(name=f"{top}.{name}", spellings=frozenset({name.lower()}))

    def looked_up(self, found: Json, key: Column) -> Uses:
        """A field of the table that a foreign key points to, with both keys of that join."""
        key_field = self.catalog.field(key.field_id) if key.field_id else None
        target_ids = {key.target_id, (key_field or {}).get("fk_target_field_id")}
        targets = filter(None, (self.catalog.field(each) for each in target_ids if each))
        table = self.table(found["table_id"])
        keys = together(self.column(e).uses for e in targets if e["table_id"] == found["table_id"])
        keys = keys or unknown("it follows a foreign key that has lost its target", table.rows)
        return self.column(found).uses | table.rows | filtering(key.uses | keys)

    def displayed(self, column: Column) -> Uses:
        """What Metabase shows in place of a foreign key that is set to display another column."""
        key = self.catalog.field(column.field_id) if column.field_id else None
        display_id = self.catalog.display_field(key) if key and not column.via else None
        display = self.catalog.field(display_id) if display_id else None
        return self.looked_up(display, column) if display else NOTHING

    def target(self, query: Query, raw: Any) -> Column | None:
        """The column that a dashboard's filter is wired to, or None for a variable of SQL."""
        operator, options, arguments = Clause.of(raw)
        if operator in ("variable", "text-tag") or not operator:
            return None
        if operator == "dimension" and Clause.of(arguments[0]).operator == "template-tag":
            return None  # The SQL has its field filters whether or not they are wired.
        if not query.result.everything():
            return None
        # A filter may also apply after the last stage, to the results.
        number = options.get("stage-number", -1)
        stage = query.stages[number] if -len(query.stages) <= number < len(query.stages) else None
        return (stage or Stage(self, query.result.as_source(), {})).column(raw)

    def is_metric(self, card_id: int) -> bool:
        return (self.server.item("card", card_id) or {}).get("type") == "metric"

    def _warehouse_table(self, table_id: int) -> Table:
        table = self.catalog.table(table_id)
        return Table(self.catalog.database(table["db_id"]).name_of(table))

    def _broken(self, card: Json, cause: str) -> Uses:
        """A card whose source was deleted cannot run, so it need not put every table in doubt."""
        with suppress(Missing):
            if self.server.is_admin and card.get("table_id"):
                return unknown(cause, self._warehouse_table(card["table_id"]).rows)
        return blind(cause)

    def _with_saved(self, result: Relation, saved: list[Json]) -> Relation:
        """Add what Metabase noted of the columns: titles, and the fields that a model maps."""
        by_name = {each["name"].lower(): each for each in saved}
        columns = []
        for column in result.columns:
            noted = by_name.get(column.name.lower(), {})
            field_id = noted.get("id") if isinstance(noted.get("id"), int) else None
            if noted and (not column.field_id or field_id in (None, column.field_id)):
                column = column._replace(
                    title=noted.get("display_name") or column.title,
                    field_id=column.field_id or field_id,
                    target_id=noted.get("fk_target_field_id") or column.target_id,
                )
            columns.append(column)
        # After a drop, a name that was the dropped column's may have passed to a joined one.
        known = {each.field_id for each in columns}
        has_table = any(each.table_id for each in result.stars)
        for noted in saved:
            is_lost = has_table and isinstance(noted.get("id"), int) and noted["id"] not in known
            found = self.catalog.field(noted["id"]) if is_lost else None
            if found and (
                uses := result.unlisted(found["table_id"], self.catalog.column_of(found))
            ):
                columns.append(
                    self.column(found)._replace(name=noted["name"], uses=uses, is_listed=False)
                )
        return replace(result, columns=tuple(columns))

    def _dataset(self, card: Json, result: Relation) -> Relation:
        dataset = self._content.dataset(card["type"], card["id"], card["name"])
        self._labels.fill(dataset, card)
        dataset.is_extract = card["type"] == "model" and card["id"] in self.server.persisted_cards
        dataset.require(result.rows)
        add = dataset.load if dataset.is_extract else dataset.define
        for title, uses in result.shown():
            add(title, uses)
        columns = tuple(each._replace(uses=add(each.title, each.uses)) for each in result.columns)
        stars = tuple(_within(dataset, each) for each in result.stars)
        return Relation(columns, stars, dataset.rows, result.shape)


def _within(dataset: Dataset, star: Star) -> Star:
    """A column that Metabase does not list becomes a field of the dataset when it is named."""
    return star._replace(
        read=lambda name, is_sure: dataset.define(star.title(name), star.read(name, is_sure))
    )
