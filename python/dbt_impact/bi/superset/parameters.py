"""What the parameters of a chart mean.

These lists only add precision. A parameter that is in none of them is still searched for ad hoc
SQL, and for the names of the dataset's columns and metrics.
"""

from __future__ import annotations

import re

from dbt_impact.bi.superset.assets import Json

#: Superset's shared query builder reads these for any type, even when left by an earlier one.
_SHARED_COLUMNS = {"all_columns", "columns", "groupby", "series", "series_columns"}
_SHARED_METRICS = {"metric", "metrics", "metric_2", "secondary_metric", "size", "x", "y"}
#: These mean something only to the types that have such a control.
_OWN_COLUMNS = {
    *("all_columns_x", "all_columns_y", "column", "dimension", "end_time", "entity", "geojson"),
    *("geom_column", "groupbyColumns", "groupbyRows", "groupby_b", "js_columns", "line_column"),
    *("source", "source_category", "start_time", "target", "target_category", "tooltip_columns"),
    *("tooltip_contents", "x_axis", "y_axis", "cross_filter_column"),
    # These stand inside the value of another parameter.
    *("column_name", "geohashCol", "latCol", "lonCol", "lonlatCol"),
}
_OWN_METRICS = {"metrics_b", "percent_metrics", "tooltip_metrics"}

COLUMNS = _SHARED_COLUMNS | _OWN_COLUMNS
TREE_COLUMNS = {"id", "name", "parent"}
METRICS = _SHARED_METRICS | _OWN_METRICS
SORT_METRICS = {
    f"{name}{suffix}"
    for name in ("series_limit_metric", "timeseries_limit_metric")
    for suffix in ("", "_b")
}
ORDERS = {"order_by_cols", "orderby"}
TIME_COLUMNS = {"granularity", "granularity_sqla"}
CONDITIONS = {"having", "where"}

_TABLES = {"ag-grid-table", "handlebars", "table"}
_SERIES = {
    "echarts_area",
    "echarts_timeseries",
    *(f"echarts_timeseries_{each}" for each in ("bar", "line", "scatter", "smooth", "step")),
}
#: For the common types, which of `_OWN_COLUMNS` and `_OWN_METRICS` they read.
_CONTROLS = {
    **{each: {"percent_metrics"} for each in _TABLES},
    **{each: {"x_axis"} for each in (*_SERIES, "big_number")},
    **{each: set[str]() for each in ("big_number_total", "pie")},
    "pivot_table_v2": {"groupbyColumns", "groupbyRows"},
}
#: The types that draw time, and take the main time column if they name none.
OVER_TIME = {
    *_SERIES,
    *("area", "bar", "big_number", "cal_heatmap", "compare", "horizon", "line", "mixed_timeseries"),
    *("paired_ttest", "partition", "rose", "time_pivot", "time_table"),
}
#: The types on which a click filters nothing.
NOT_CLICKABLE = {"big_number", "big_number_total", "handlebars", "pop_kpi"}
#: The types whose queries hold only what their parameters name. A plugin's code may add more.
BUILT_IN = {
    *_CONTROLS,
    *OVER_TIME,
    *("box_plot", "bubble", "bubble_v2", "bullet", "chord", "country_map", "dist_bar", "funnel"),
    *("gantt_chart", "gauge_chart", "graph_chart", "heatmap", "heatmap_v2", "histogram"),
    *("histogram_v2", "mapbox", "para", "pop_kpi", "radar", "sankey", "sankey_v2", "sunburst"),
    *("sunburst_v2", "tree_chart", "treemap", "treemap_v2", "waterfall", "word_cloud", "world_map"),
    *(f"deck_{each}" for each in ("arc", "contour", "geojson", "grid", "heatmap", "hex", "multi")),
    *(f"deck_{each}" for each in ("path", "polygon", "scatter", "screengrid")),
}
#: What a built-in type shows or remembers, and does not query. Such a value may well be `name`.
_NOT_QUERIED = re.compile(
    r"(.*_)?(format|scheme|title|type|position|label|colors|bak)(_b|_secondary)?"
    r"|column_config|conditional_formatting|temporal_columns_lookup|queryFields|url_params"
    r"|color_by|subheader|subtitle|x_axis_sort(_series)?|rotation|horizon_color_scale"
    r"|matrixify_(mode|dimension_selection_mode)_.*|annotation_layers"
)


def queried(chart_type: str, params: Json) -> Json:
    """The parameters, without those that surely do not reach this type's query."""
    if chart_type not in BUILT_IN:
        return {key: value for key, value in params.items() if not str(key).endswith("_bak")}
    stale = set()
    if chart_type in _CONTROLS:
        stale = (_OWN_COLUMNS | _OWN_METRICS) - _CONTROLS[chart_type]
        stale |= {"adhoc_filters_b", "series_limit_metric_b", "timeseries_limit_metric_b"}
    if chart_type in _TABLES and params.get("query_mode") == "raw":
        stale |= {"groupby", "series", "percent_metrics", *_SHARED_METRICS}
        stale |= set() if chart_type == "handlebars" else SORT_METRICS
    elif chart_type in _TABLES and params.get("query_mode") == "aggregate":
        stale |= {"all_columns", "columns"}
        if chart_type == "table" and params.get("metrics"):  # It then sorts by a metric.
            stale.add("order_by_cols")
    return {
        key: value
        for key, value in params.items()
        if key not in stale and (key == "mapbox_label" or not _NOT_QUERIED.fullmatch(str(key)))
    }
