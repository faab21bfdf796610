"""Turns dashboards into reports: their tiles, and the filters that reach each tile."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from dbt_impact.bi.content import Content, Report
from dbt_impact.bi.files import reading
from dbt_impact.bi.superset.assets import Assets, Json, as_number, listed, mapping
from dbt_impact.bi.superset.charts import Chart, Charts
from dbt_impact.bi.superset.datasets import Datasets, Model
from dbt_impact.bi.superset.parameters import NOT_CLICKABLE
from dbt_impact.bi.superset.queries import Query
from dbt_impact.bi.uses import NOTHING, Kind, Use, Uses, blind, filtering, offered, together, unsure

_ROOT, _GRID = "ROOT_ID", "GRID_ID"
_ON_COLUMN = {"filter_select", "filter_range"}
_PICKS_TIME = {"filter_timecolumn", "chart_customization_timecolumn"}
_PICKS_GROUPS = "chart_customization_dynamic_groupby"
_READS_NOTHING = {
    "filter_timegrain",
    "chart_customization_timegrain",
    "chart_customization_deckgl_layer_visibility",
}
#: The parameters of a filter that choose and sort the values that it offers.
_NARROWING = ("adhoc_filters", "time_range", "granularity_sqla")


@dataclass
class _Tile:
    title: str
    #: The chart's id, as this dashboard's scopes give it.
    number: int | None
    #: The tabs and rows that it is in, or None if it may land in any.
    parents: set[str] | None
    charts: list[Chart] = field(default_factory=list)

    @property
    def queries(self) -> list[Query]:
        return [query for chart in self.charts for query in chart.queries]

    def is_in(self, scope: Any) -> bool:
        """Superset works this out on each load, so the saved `chartsInScope` may be stale."""
        if not isinstance(scope, dict) or "rootPath" not in scope:
            return True
        layers = listed(scope.get("selectedLayers"))
        if any(each.startswith(f"chart-{self.number}-") for each in layers):
            return True
        roots = set(listed(scope["rootPath"]))
        is_inside = roots if self.parents is None else roots & self.parents
        return bool(is_inside) and self.number not in listed(scope.get("excluded"))


def add_reports(assets: Assets, datasets: Datasets, charts: Charts, content: Content) -> None:
    placed: set[str] = set()
    for saved in assets.dashboards:
        report = content.report("dashboard", saved.uuid, saved.title)
        saved.describe(report)
        with reading(content, saved.place):
            tiles = _tiles(saved.body, charts)
            for tile in tiles:
                for chart in tile.charts:
                    chart.add_to(report, tile.title)
                    placed.add(chart.saved.uuid)
                if not tile.charts and not assets.is_whole:
                    report.add(tile.title, "", blind("one of its charts is not in the import"))
            if "position" not in saved.body:
                report.add(saved.title, "", blind("its file has no position, which lists charts"))
            metadata = mapping(saved.body.get("metadata"))
            controls = listed(metadata.get("native_filter_configuration"))
            controls += listed(metadata.get("chart_customization_config"))
            for control in controls:
                if not str(control.get("type")).endswith("DIVIDER"):
                    _add_control(report, control, controls, tiles, datasets)
            _add_cross_filters(report, metadata, tiles)
    for uuid in sorted(charts.by_uuid.keys() - placed):
        for chart in charts.by_uuid[uuid]:
            report = content.report("chart", uuid, chart.saved.title)
            chart.saved.describe(report)
            chart.add_to(report, chart.saved.title)


def _tiles(body: Json, charts: Charts) -> list[_Tile]:
    layout = {
        key: node for key, node in mapping(body.get("position")).items() if isinstance(node, dict)
    }
    holders = {child: key for key, node in layout.items() for child in listed(node.get("children"))}
    # Superset appends a chart that the layout lacks to the grid, or else to a tab.
    appended = {_ROOT, _GRID} if not layout or holders.get(_GRID) == _ROOT else None
    tiles: dict[object, _Tile] = {}
    for key, node in layout.items():
        if node.get("type") != "CHART":
            continue
        meta = node["meta"]
        number, title = as_number(meta.get("chartId")), meta.get("sliceNameOverride")
        # A server goes by the id. An export's ids are those of wherever it was made.
        if "chart_ids" in body or not meta.get("uuid"):
            found = charts.by_number.get(number, [])
        else:
            found = charts.by_uuid.get(str(meta["uuid"]), [])
        parents = {*listed(node.get("parents")), *_holders(key, holders)}
        tile = _Tile(str(title or ""), number, {_ROOT, *parents} if parents else appended)
        # An export lists a chart again if its place in the layout lacks the right uuid.
        tile = tiles.setdefault(number or key, tile)
        tile.charts += (each for each in found if all(each is not other for other in tile.charts))
        if not tile.charts:
            tile.title = tile.title or str(meta.get("sliceName") or "")
    for number in listed(body.get("chart_ids")):
        tiles.setdefault(number, _Tile("", number, appended, charts.by_number.get(number, [])))
    for tile in tiles.values():
        tile.title = tile.title or (tile.charts[-1].saved.title if tile.charts else "")
    return list(tiles.values())


def _holders(key: str, holders: dict[str, str]) -> Iterator[str]:
    for _ in holders:  # A damaged layout may have a cycle.
        if key not in holders:
            return
        key = holders[key]
        yield key


def _add_control(
    report: Report, control: Json, controls: list[Json], tiles: list[_Tile], datasets: Datasets
) -> None:
    """A native filter, or a control that lets viewers pick a chart's columns."""
    name = f"dashboard filter {control.get('name') or control.get('id') or ''}".strip()
    targets = _targets(control, datasets)
    values = _values(control, controls, datasets)
    is_wired = False
    for tile in (each for each in tiles if each.is_in(control.get("scope"))):
        for query in tile.queries:
            uses = _controlled(control, targets, query)
            if uses or any(query.model.reads_filter(column) for column, _ in targets):
                report.add(tile.title, name, uses | values)
                is_wired = True
    if values and not is_wired:  # It filters no chart, but its list of values still runs.
        report.add("Filter bar", name, values)


def _targets(control: Json, datasets: Datasets) -> list[tuple[str, list[Model]]]:
    """The column of a filter, with the dataset from which it lists the values."""
    return [
        (
            str(each["column"]["name"]),
            datasets.by_uuid.get(str(each["datasetUuid"]), [])
            if "datasetUuid" in each
            else datasets.numbered(each.get("datasetId")),
        )
        for each in listed(control.get("targets"))
        if each.get("column") and control.get("filterType") != _PICKS_GROUPS
    ]


def _values(control: Json, controls: list[Json], datasets: Datasets) -> Uses:
    """What the list of a filter's values depends on, with the filters that narrow that list."""
    chain = [control]
    for child in chain:  # The list grows as parents are found.
        parent_ids = listed(child.get("cascadeParentIds"))
        chain += [each for each in controls if each.get("id") in parent_ids and each not in chain]
    found = NOTHING
    for each in chain:
        sort = each.get("sortMetric") or mapping(each.get("controlValues")).get("sortMetric")
        for column, models in _targets(each, datasets):
            found |= NOTHING if models else blind("a filter's dataset is not in the import")
            for model in models:
                query = Query(model)
                query.read({"metric": sort, **{key: each.get(key) for key in _NARROWING}})
                found |= together(query.fields.values())
                found |= model.column(column) | model.values_filter
                for parent in (other for other in chain[1:] if other is not each):
                    found |= _controlled(parent, _targets(parent, datasets), query)
    return filtering(found)


def _controlled(control: Json, targets: list[tuple[str, list[Model]]], query: Query) -> Uses:
    """What a control acts on in one chart's own dataset."""
    kind, model = control.get("filterType"), query.model
    if kind in _READS_NOTHING:
        return NOTHING
    if kind == "filter_time":
        return query.time_range()
    if kind in _PICKS_TIME:
        return filtering(together(map(model.column, model.time_columns)))
    if kind == _PICKS_GROUPS:
        sort = str(mapping(control.get("controlValues")).get("sortMetric"))
        return offered(together(map(model.column, model.columns)) | model.field(sort))
    # A filter is sent by its column's name, so it acts on any dataset with such a column.
    uses = filtering(
        together(
            model.own_filter(column) if model in models else model.filtered(column)
            for column, models in targets
        )
    )
    return (
        uses if kind in _ON_COLUMN else uses | model.unknown(f"the filter type {kind} is not known")
    )


def _add_cross_filters(report: Report, metadata: Json, tiles: list[_Tile]) -> None:
    """A click on a chart filters the others in its scope by the columns that it shows."""
    is_enabled = metadata.get("cross_filters_enabled") is not False
    shared_scope = mapping(metadata.get("global_chart_configuration")).get("scope")
    settings = {
        str(key): each for key, each in mapping(metadata.get("chart_configuration")).items()
    }
    received: list[set[Use]] = [set() for _ in tiles]
    for sender in tiles:
        queries = [
            query
            for chart in sender.charts
            # The filter box of old versions is a chart that does nothing else.
            if chart.type == "filter_box" or (is_enabled and chart.type not in NOT_CLICKABLE)
            for query in chart.queries
        ]
        scope = mapping(mapping(settings.get(str(sender.number))).get("crossFilters")).get("scope")
        scope = scope if isinstance(scope, dict) else shared_scope
        for tile, uses in zip(tiles, received, strict=True):
            if tile is not sender and tile.is_in(scope):
                uses.update(
                    *(_clicked(sent, own.model) for sent in queries for own in tile.queries)
                )
    for tile, uses in zip(tiles, received, strict=True):
        if uses:
            report.add(tile.title, "cross-filters", offered(frozenset(uses)))


def _clicked(sent: Query, model: Model) -> Uses:
    uses = together(map(model.filtered, sent.dimensions))
    for sql in sent.sql_dimensions:
        found = model.expression(sql)
        if model is not sent.model and not _unknowns(sent.model.expression(sql)):
            # Superset drops the filter where the other dataset lacks a column that it names.
            found = unsure(found - _unknowns(found))
        uses |= found
    return uses


def _unknowns(uses: Uses) -> Uses:
    return frozenset(each for each in uses if each.kind is Kind.UNKNOWN)
