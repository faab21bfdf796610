"""Turns dashboards, documents and questions into reports with tiles."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from dbt_impact.bi.content import Content, Report
from dbt_impact.bi.files import MALFORMED
from dbt_impact.bi.metabase.cards import Cards, Query
from dbt_impact.bi.metabase.labels import Labels
from dbt_impact.bi.metabase.server import Json, Missing
from dbt_impact.bi.metabase.stage import Stage
from dbt_impact.bi.uses import blind, filtering

#: The tiles that show no data.
_STATIC = ("text", "heading", "link", "iframe", "placeholder", "action")


class Reports:
    def __init__(self, cards: Cards, labels: Labels, content: Content) -> None:
        self.cards = cards
        self.server = cards.server
        self.labels = labels
        self.content = content
        #: The cards that are on a dashboard or in a document.
        self._placed: set[int] = set()

    def add_dashboard(self, dashboard: Json) -> None:
        report = self._report("dashboard", dashboard)
        parameters = dashboard.get("parameters") or []
        names = {each.get("id"): each.get("name") or "" for each in parameters}
        with _guarded(report, report.name):
            # Older versions call them `ordered_cards`.
            for dashcard in dashboard["dashcards" if "dashcards" in dashboard else "ordered_cards"]:
                tile = _title(dashcard)
                with _guarded(report, tile):
                    self._add_dashcard(report, tile, dashcard, names)
        self._add_choices(report, parameters)

    def add_document(self, document: Json) -> None:
        report = self._report("document", document)
        with _guarded(report, report.name):
            for node in _objects(document["document"]):
                if node.get("type") == "cardEmbed":
                    card_id = node["attrs"]["id"]
                    card = self.server.item("card", card_id) or {}
                    self._placed.add(card_id)
                    self._show(report, node["attrs"].get("name") or card.get("name", ""), card_id)

    def add_card(self, card: Json) -> None:
        """Call this after all dashboards, since they decide whether it is a report of its own."""
        card_id = card["id"]
        self.cards.query(card_id)  # This defines a model or a metric that nothing uses.
        is_alone = card.get("type") not in ("model", "metric") and card_id not in self._placed
        is_shared = card.get("public_uuid") or card.get("enable_embedding")
        if is_alone or is_shared or card_id in self.server.alerted_cards:
            report = self._report("question", card)
            self._show(report, report.name, card_id)
            self._add_choices(report, card.get("parameters") or [])

    def _report(self, asset_type: str, item: Json) -> Report:
        report = self.content.report(asset_type, item["id"], item["name"])
        self.labels.fill(report, item)
        return report

    def _add_dashcard(self, report: Report, tile: str, dashcard: Json, names: Json) -> None:
        settings = dashcard.get("visualization_settings") or {}
        series = dashcard.get("series") or []
        # A card that the user may not see comes as its id alone.
        given = (dashcard.get("card") or {}, *series)
        self.server.remember("card", [e for e in given if e.get("id") and e.get("dataset_query")])
        sources = (str(each.get("sourceId")) for each in _objects(settings.get("visualization")))
        card_ids = {dashcard.get("card_id"), *(each["id"] for each in series)}
        card_ids |= {int(found[1]) for e in sources if (found := re.fullmatch(r"card:(\d+)", e))}
        for card_id in sorted(filter(None, card_ids)):
            self._placed.add(card_id)
            self._show(report, tile, card_id)

        action = dashcard.get("action") or {}
        if action.get("dataset_query"):
            self._add_result(report, tile, self.cards.read({**action, "id": None}))
        elif action.get("model_id"):
            self._show(report, tile, action["model_id"])
        display = (settings.get("virtual_card") or {}).get("display")
        if not any(card_ids) and settings and display not in _STATIC:
            report.add(tile, "", blind("it has a kind of tile that is not followed"))

        for mapping in dashcard.get("parameter_mappings") or []:
            card_id = mapping.get("card_id") or dashcard.get("card_id")
            # Metabase keeps, and ignores, the wiring of a filter or a series that was removed.
            if card_id and card_id in card_ids and mapping.get("parameter_id") in names:
                self._filter(report, tile, card_id, mapping.get("target"))
        self._add_goals(report, tile, settings)
        self._add_clicks(report, tile, settings)

    def _add_goals(self, report: Report, tile: str, settings: Json | None) -> None:
        """A chart's goal, or a bound of a gauge, may come from another card or a measure."""
        for goal in _objects(settings):
            if "column" not in goal or goal.get("type") not in ("card", "measure"):
                continue
            with _guarded(report, tile):
                if goal["type"] == "card":
                    result = self.cards.source(goal["id"])
                    uses = result.named(goal["column"]).uses | result.rows
                else:
                    measure = self.server.item("measure", goal["id"])
                    if measure is None:
                        raise Missing(self.server.lacks("a measure"))
                    query = self.cards.read({"dataset_query": measure["definition"]})
                    uses = query.result.everything()
                report.add(tile, "Goal", uses)

    def _add_clicks(self, report: Report, tile: str, settings: Json) -> None:
        """A click may open a question with filters that the question does not have by itself."""
        for click in _objects(settings):
            if click.get("linkType") != "question" or not click.get("targetId"):
                continue
            card = self.server.item("card", click["targetId"])
            if card is None and self.server.is_admin:
                continue  # It was deleted, so the click opens nothing.
            title = f"{tile} → {card['name'] if card else 'a question'}"
            self._show(report, title, click["targetId"])
            for mapping in (click.get("parameterMapping") or {}).values():
                target = mapping["target"]
                if target["type"] == "dimension":
                    raw = target.get("dimension") or json.loads(target["id"])
                    self._filter(report, title, click["targetId"], raw)

    def _add_choices(self, report: Report, parameters: list[Json]) -> None:
        """A filter's list of values may come from a question or a model."""
        for parameter in parameters:
            source = parameter.get("values_source_config") or {}
            if parameter.get("values_source_type") != "card" or not source.get("card_id"):
                continue
            tile = f"Filter: {parameter.get('name')}"
            with _guarded(report, tile):
                result = self.cards.source(source["card_id"])
                report.add(tile, "", result.rows)
                for raw in filter(None, (source.get("value_field"), source.get("label_field"))):
                    column = Stage(self.cards, result, {}).column(raw)
                    report.add(tile, column.title, column.uses)

    def _show(self, report: Report, tile: str, card_id: int) -> None:
        with _guarded(report, tile):
            self._add_result(report, tile, self.cards.query(card_id))
            card = self.server.item("card", card_id) or {}
            self._add_goals(report, tile, card.get("visualization_settings"))

    def _add_result(self, report: Report, tile: str, query: Query) -> None:
        result = query.result
        report.add(tile, "", result.rows | result.shape)
        for title, uses in result.shown():
            report.add(tile, title, uses)
        for column in result.columns:
            if uses := self.cards.displayed(column):
                report.add(tile, column.title, uses)

    def _filter(self, report: Report, tile: str, card_id: int, target: Any) -> None:
        with _guarded(report, tile):
            if column := self.cards.target(self.cards.query(card_id), target):
                # People pick a remapped foreign key by the column that it displays.
                uses = column.uses | self.cards.displayed(column)
                report.add(tile, column.title, filtering(uses))


@contextmanager
def _guarded(report: Report, tile: str) -> Iterator[None]:
    """A tile that cannot be read may read anything, and the others are still followed."""
    try:
        yield
    except Missing as error:
        report.add(tile, "", blind(str(error)))
    except MALFORMED as error:
        cause = f"it is not laid out as Metabase writes it ({type(error).__name__})"
        report.add(tile, "", blind(cause))


def _title(dashcard: Json) -> str:
    settings = dashcard.get("visualization_settings") or {}
    visualizer = (settings.get("visualization") or {}).get("settings") or {}
    title = (
        visualizer.get("card.title") or settings.get("card.title") or settings.get("button.label")
    )
    return str(title or (dashcard.get("card") or {}).get("name") or "Untitled")


def _objects(value: Any) -> Iterator[Json]:
    """Every object within a JSON value."""
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for each in value:
            yield from _objects(each)
