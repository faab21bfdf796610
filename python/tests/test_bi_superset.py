"""Superset's charts, dashboards and filters, read from an export."""

import json

import pytest

from testkit.superset import (
    ORDERS,
    causes,
    chart,
    dashboard,
    dataset,
    import_assets,
    orders,
    reached,
    sql,
    where,
)

EVERY = {*ORDERS.split(), "unlisted"}
MODEL = orders(calculated={"gross": "amount + tax"}, metrics={"revenue": "sum(amount)"})
MEMBERS = dataset("members", "id region tier", 2)
SUM_TAX = {
    "expressionType": "SIMPLE",
    "aggregate": "SUM",
    "column": {"column_name": "tax"},
    "sqlExpression": "sum(id)",
}
OPEN_RANGE = where("shipped_at", "TEMPORAL_RANGE", "No filter")
LINE = "echarts_timeseries_line"


@pytest.mark.parametrize(
    ("viz_type", "params", "expected"),
    [
        ("pie", {"groupby": ["region"], "metric": "revenue"}, "region amount"),
        ("pie", {"groupby": ["gross"], "metric": "count"}, "amount tax"),
        ("pie", {"metric": SUM_TAX}, "tax"),
        ("pie", {"metric": sql("max(unlisted) + min(orders.id)")}, "unlisted id"),
        ("pie", {"groupby": [sql("gross")]}, "amount tax"),
        ("pie", {"groupby": ["lower(note)"]}, "note"),
        ("pie", {"groupby": ["unlisted"]}, "unlisted"),
        ("pie", {"adhoc_filters": [where("unlisted"), where("note")]}, "unlisted note"),
        ("pie", {"adhoc_filters": [sql("tax > 0", clause="HAVING", subject="id")]}, "tax"),
        ("pie", {"where": "tax > 0", "filters": [{"col": "note", "op": "in"}]}, "tax note"),
        # What an earlier type left counts only where the shared query builder reads it.
        ("pie", {"x_axis": "note", "entity": "id", "series": "region"}, "region"),
        ("pie", {"form_data_bak": {"groupby": ["note"]}, "x_axis_title": "tax"}, ""),
        ("pie", {"a_new_control": [{"by": "note"}]}, "note"),
        ("table", {"query_mode": "raw", "all_columns": ["id"], "groupby": ["note"]}, "id"),
        ("table", {"query_mode": "aggregate", "all_columns": ["id"], "groupby": ["note"]}, "note"),
        ("table", {"all_columns": ["id"], "groupby": ["note"]}, "id note"),
        ("table", {"query_mode": "raw", "order_by_cols": ['["tax", false]']}, "tax"),
        ("table", {"percent_metrics": [SUM_TAX], "column_config": {"id": {}}}, "tax"),
        ("handlebars", {"all_columns": ["id"], "handlebarsTemplate": "{{id}} {{tax}}"}, "id"),
        ("pivot_table_v2", {"groupbyRows": ["id"], "groupbyColumns": ["note"]}, "id note"),
        ("mixed_timeseries", {"x_axis": "id", "metrics_b": ["revenue"]}, "id amount"),
        ("tree_chart", {"id": "id", "parent": "unlisted"}, "id unlisted"),
        ("deck_arc", {"end_spatial": {"latCol": "id", "lonCol": "unlisted"}}, "id unlisted"),
        ("deck_scatter", {"point_radius_fixed": {"type": "metric", "value": "revenue"}}, "amount"),
        ("deck_path", {"js_columns": ["note"], "line_column": "id"}, "note id"),
        (LINE, {"x_axis": "id", "timeseries_limit_metric": SUM_TAX}, "id tax"),
        (LINE, {"metrics": ["count"]}, "placed_at"),
        ("pie", {"time_range": "Last week"}, "placed_at"),
        ("pie", {"time_range": "Last week", "granularity_sqla": "shipped_at"}, "shipped_at"),
        ("pie", {"granularity_sqla": "note"}, "note placed_at"),
        ("pie", {"adhoc_filters": [OPEN_RANGE]}, ""),
        ("pie", {"adhoc_filters": [OPEN_RANGE], "time_range": "Last week"}, "shipped_at"),
        ("pie", {"adhoc_filters": [{**OPEN_RANGE, "comparator": "Last week"}]}, "shipped_at"),
    ],
)
def test_a_chart_reads_what_its_type_queries(tmp_path, viz_type, params, expected):
    imported = import_assets(tmp_path, MODEL, chart("Tile", viz_type, **params))

    assert reached(imported) == set(expected.split())
    assert not causes(imported, "problem")
    assert imported.asset("Tile")["asset_type"] == "chart"


def test_a_removed_column_may_have_a_name_that_looks_like_sql(tmp_path):
    tile = chart("Tile", groupby=["Price (USD)"], all_columns=["in/out"])

    imported = import_assets(tmp_path, MODEL, tile)

    assert imported.reports("sales.orders.price (usd)") == {"Tile"}
    assert imported.reports("sales.orders.in/out") == {"Tile"}
    assert not imported.reports("sales.orders.usd")


def test_the_main_time_column_may_always_filter(tmp_path):
    tile = chart("Tile", granularity_sqla="shipped_at")

    imported = import_assets(tmp_path, orders(always_filter_main_dttm=True), tile)

    assert reached(imported) == {"shipped_at", "placed_at"}


def test_an_automatic_currency_reads_its_column(tmp_path):
    tile = chart("Tile", "pie", currency_format={"symbol": "AUTO"})

    imported = import_assets(tmp_path, orders(currency_code_column="note"), tile, chart("Plain"))

    assert set(imported.tiles("sales.orders.note")) == {("Tile", "Tile")}


def test_a_plugin_is_followed_by_its_saved_query_and_is_else_unknown(tmp_path):
    query = {
        "columns": ["unlisted"],
        "extras": {"where": "tax > 0"},
        "orderby": [["revenue", True]],
    }
    saved = chart("Saved", "wheel", spoke="note", query_context=json.dumps({"queries": [query]}))

    imported = import_assets(tmp_path, MODEL, saved, chart("Bare", "wheel", spoke="note"))

    assert reached(imported, tile="Saved") == {"note", "unlisted", "tax", "amount"}
    assert reached(imported, tile="Bare") == EVERY
    assert not imported.problems("Saved")


@pytest.mark.parametrize(
    "tile",
    [
        chart("Tile", metrics=["gone"]),
        chart("Tile", metrics=[sql("sum(((")]),
        {**chart("Tile"), "params": "{not json"},
    ],
)
def test_a_chart_that_cannot_be_followed_may_read_any_column_of_its_table(tmp_path, tile):
    imported = import_assets(tmp_path, MODEL, tile, chart("Other", groupby=["id"]))

    assert reached(imported, tile="Tile") == EVERY
    assert reached(imported, tile="Other") == {"id"}
    assert not causes(imported, "blind")


def test_fields_are_named_without_quoting_sql_or_literals(tmp_path):
    long = "sum(case when note = 'secret' then 1 end)"
    metrics = [sql(long), sql(long, label=long[:30] + "..."), sql("max(tax)", label="Top tax")]
    tile = chart("Tile", metrics=metrics, adhoc_filters=[where("region")])

    imported = import_assets(tmp_path, MODEL, tile)

    assert "secret" not in imported.text
    assert {"Top tax", "custom SQL", "filter on region"} <= causes(imported, "link")


def test_a_metric_and_a_column_of_one_name_stay_apart(tmp_path):
    model = orders(metrics={"amount": "sum(tax)"}, calculated={"note": "upper(note) || region"})
    tiles = [chart("Metric", metrics=["amount"]), chart("Column", groupby=["amount", "note"])]

    imported = import_assets(tmp_path, model, *tiles)

    assert reached(imported, tile="Metric") == {"tax"}
    assert reached(imported, tile="Column") == {"amount", "note", "region"}
    assert imported.naming("sales.orders.channel") == {"orders"}


def test_layers_and_annotations_belong_to_the_tile_that_draws_them(tmp_path):
    layer = chart("Layer", "deck_grid", "members", 7, spatial={"geohashCol": "tier"})
    notes = [{"sourceType": "table", "value": 7}, {"sourceType": "NATIVE", "value": 99}]
    tiles = [
        chart("Map", "deck_multi", number=8, deck_slices=[7, 8], adhoc_filters=[where("region")]),
        chart("Line", LINE, x_axis="id", annotation_layers=notes),
    ]

    imported = import_assets(tmp_path, MODEL, MEMBERS, layer, *tiles, dashboard("Board", tiles))

    assert reached(imported, "members", "id region tier", "Map") == {"tier", "region"}
    assert reached(imported, "members", "id region tier", "Line") == {"tier"}
    assert not causes(imported, "blind")


def test_what_an_export_lacks_is_a_gap(tmp_path):
    tiles = [chart("Map", "deck_multi", deck_slices=[7]), chart("Lost", on="gone")]

    imported = import_assets(tmp_path, MODEL, *tiles, dashboard("Board", [*tiles, chart("Gone")]))

    assert {cause for record, cause in imported.problems("Board") if record == "blind"} == {
        "it draws a chart that is not in the import",
        "a chart's dataset is not in the import",
        "one of its charts is not in the import",
    }


A = chart("A", number=1, groupby=["id"], adhoc_filters=[OPEN_RANGE])
B = chart("B", number=2, metrics=["count"])
C = chart("C", on="members", number=3, groupby=["tier"])


def board(tmp_path, *controls, tiles=(A, B, C), **metadata):
    """The first tile has a tab of its own."""
    found = dashboard(
        "Board", tiles[:1], tiles[1:], native_filter_configuration=controls, **metadata
    )
    imported = import_assets(tmp_path, MODEL, MEMBERS, *tiles, found)
    return lambda column: {tile for _, tile in imported.tiles(f"sales.{column}")}


def native(column, kind="filter_select", root="ROOT_ID", excluded=(), **more):
    target = {"datasetUuid": "dataset-orders", "column": {"name": column}} if column else {}
    scope = {"rootPath": [root], "excluded": excluded}
    return {"id": column, "filterType": kind, "targets": [target], "scope": scope, **more}


@pytest.mark.parametrize(
    ("control", "expected"),
    [
        (native("channel"), {"A", "B"}),
        (native("channel", root="TAB-1", chartsInScope=[1]), {"B"}),
        (native("channel", excluded=[2]), {"A"}),
        (native("channel", excluded=[1, 2]), {"Filter bar"}),
        (native("note", excluded=[2], adhoc_filters=[where("channel")]), {"A"}),
        (native("note"), set()),
        (native("", "acme_slider", root="TAB-0"), {"A"}),
        ({"type": "DIVIDER"}, set()),
    ],
)
def test_a_native_filter_reaches_the_tiles_in_its_scope(tmp_path, control, expected):
    assert board(tmp_path, control)("orders.channel") == expected


def test_a_native_filter_acts_on_any_dataset_with_its_column(tmp_path):
    tiles = board(tmp_path, native("region"), native("unlisted"))

    assert tiles("members.region") == {"C"}
    assert tiles("orders.region") == {"A", "B", "C"}
    assert tiles("orders.unlisted") == {"A", "B"}
    assert tiles("members.unlisted") == set()


def test_a_filter_depends_on_the_one_that_narrows_it(tmp_path):
    parent = native("channel", excluded=[1, 2, 3])
    child = native("note", root="TAB-0", cascadeParentIds=["channel"])

    assert board(tmp_path, parent, child)("orders.channel") == {"A", "Filter bar"}


def test_a_time_filter_sets_an_open_range(tmp_path):
    tiles = board(tmp_path, native("", "filter_time"))

    assert tiles("orders.shipped_at") == {"A"}
    assert tiles("orders.placed_at") == {"B"}


def test_viewers_may_pick_columns(tmp_path):
    groups = native("", "chart_customization_dynamic_groupby", root="TAB-0")

    tiles = board(tmp_path, native("", "filter_timecolumn"), chart_customization_config=[groups])

    assert tiles("orders.shipped_at") == {"A", "B"}
    assert tiles("orders.note") == {"A"}


@pytest.mark.parametrize(
    ("metadata", "expected"),
    [
        ({}, {"C"}),
        ({"cross_filters_enabled": False}, set()),
        ({"global_chart_configuration": {"scope": native("", root="TAB-0")["scope"]}}, set()),
        ({"chart_configuration": {"1": {"crossFilters": native("", excluded=[3])}}}, set()),
        ({"chart_configuration": {"1": {"crossFilters": {"scope": "global"}}}}, {"C"}),
    ],
)
def test_a_click_filters_other_tiles(tmp_path, metadata, expected):
    tiles = board(tmp_path, **{"cross_filters_enabled": True, **metadata})

    assert tiles("members.id") == expected
    assert tiles("members.region") == tiles("orders.tier") == set()


def test_a_click_sends_ad_hoc_columns_and_no_metrics(tmp_path):
    sender = chart("A", number=1, groupby=[sql("upper(region)")], metrics=[sql("max(id)")])

    tiles = board(tmp_path, tiles=(sender, C), cross_filters_enabled=True)

    assert tiles("members.region") == {"C"}
    assert tiles("members.id") == set()


def test_a_tile_has_the_title_that_the_dashboard_gives_it(tmp_path):
    found = dashboard("Board", [A, B])
    found["position"]["chart-A"]["meta"]["sliceNameOverride"] = "Renamed"

    imported = import_assets(tmp_path, MODEL, A, B, found, dashboard("Empty"))

    assert set(imported.tiles("sales.orders.id")) == {("Board", "Renamed")}
    assert {each["name"] for each in imported.assets.values()} == {"Board", "Empty", "orders"}
