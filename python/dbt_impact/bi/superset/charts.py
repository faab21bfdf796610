"""Traces each chart, with the other charts that it draws as layers or annotations."""

from __future__ import annotations

from dataclasses import dataclass, field

from dbt_impact.bi.content import Content, Report
from dbt_impact.bi.files import MALFORMED, reading
from dbt_impact.bi.superset.assets import Assets, Json, Saved, as_number, listed, mapping
from dbt_impact.bi.superset.datasets import Datasets, Model
from dbt_impact.bi.superset.parameters import BUILT_IN, queried
from dbt_impact.bi.superset.queries import Query
from dbt_impact.bi.uses import NOTHING, Uses, blind, together


@dataclass
class Chart:
    saved: Saved
    params: Json = field(default_factory=dict)
    queries: list[Query] = field(default_factory=list)
    #: What it reads that the import does not hold.
    missing: Uses = NOTHING

    @property
    def type(self) -> str:
        return str(self.saved.body.get("viz_type") or self.params.get("viz_type") or "")

    def add_to(self, report: Report, tile: str) -> None:
        report.add(tile, "", self.missing)
        for query in self.queries:
            for name, uses in query.fields.items():
                report.add(tile, name, uses)


class Charts:
    def __init__(self, assets: Assets, datasets: Datasets, content: Content) -> None:
        own: list[Chart] = []
        for saved in assets.charts:
            with reading(content, saved.place):
                own.append(_chart(saved, datasets))
        self._own_by_number: dict[int | None, list[Chart]] = {}
        for chart in (each for each in own if each.saved.number is not None):
            self._own_by_number.setdefault(chart.saved.number, []).append(chart)
        self._is_whole = assets.is_whole
        self.by_uuid: dict[str, list[Chart]] = {}
        self.by_number: dict[int | None, list[Chart]] = {}
        for chart in own:
            with reading(content, chart.saved.place):
                whole = self._with_layers(chart)
                self.by_uuid.setdefault(chart.saved.uuid, []).append(whole)
                if chart.saved.number is not None:
                    self.by_number.setdefault(chart.saved.number, []).append(whole)

    def _with_layers(self, chart: Chart) -> Chart:
        whole = Chart(chart.saved, chart.params)
        parts = [chart]
        for part in parts:  # The list grows as layers are found.
            whole.queries += part.queries
            whole.missing |= part.missing
            for number in _layer_numbers(part):
                layers = self._own_by_number.get(number, [])
                parts += (each for each in layers if all(each is not other for other in parts))
                if not layers and not self._is_whole:
                    whole.missing |= blind("it draws a chart that is not in the import")
        # A chart hands its time range to its layers, and a map of layers its filters too.
        handed = {"time_range": chart.params.get("time_range")}
        if chart.type == "deck_multi":
            handed["adhoc_filters"] = chart.params.get("adhoc_filters")
        for at in range(len(chart.queries), len(whole.queries)):
            whole.queries[at] = whole.queries[at].with_filters(handed)
        return whole


def _chart(saved: Saved, datasets: Datasets) -> Chart:
    chart = Chart(saved)
    models = datasets.by_uuid.get(str(saved.body.get("dataset_uuid")), [])
    if not models:
        chart.missing = blind("a chart's dataset is not in the import")
    try:
        chart.params = mapping(saved.body["params"])
        chart.queries = [_query(chart, each) for each in models]
    except MALFORMED:
        cause = "a chart's parameters cannot be read"
        chart.missing |= together(each.unknown(cause) for each in models)
    return chart


def _query(chart: Chart, model: Model) -> Query:
    query = Query(model, chart.type)
    query.read(queried(chart.type, chart.params))
    query.add("currency", model.currency(chart.params))
    if not chart.params:
        query.add("other fields", model.unknown("a chart has no parameters"))
    if chart.type not in BUILT_IN:
        # A plugin may ask for a column that no parameter names. Its saved queries show that.
        saved_queries = listed(mapping(chart.saved.body.get("query_context")).get("queries"))
        for each in saved_queries:
            query.read({key: value for key, value in each.items() if key != "post_processing"})
        if not saved_queries:
            cause = f"the chart type {chart.type} is not known, and the chart has no saved query"
            query.add("other fields", model.unknown(cause))
    return query


def _layer_numbers(chart: Chart) -> list[int | None]:
    layers = listed(chart.params.get("deck_slices")) if chart.type == "deck_multi" else []
    layers += (
        each.get("value")
        for each in listed(chart.params.get("annotation_layers"))
        # A formula reads nothing, and a native layer is typed into Superset.
        if each.get("annotationType") != "FORMULA" and each.get("sourceType") != "NATIVE"
    )
    return [as_number(each.get("value") if isinstance(each, dict) else each) for each in layers]
