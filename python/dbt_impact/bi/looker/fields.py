"""Reads what one field of a view is made from."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from dbt_impact.bi.looker import liquid
from dbt_impact.bi.looker.formulas import REFERENCE, Formula, is_copy
from dbt_impact.bi.looker.syntax import Block

KINDS = ("dimension", "dimension_group", "measure", "filter", "parameter")

#: Parameters that name other fields, from which the value is made.
_INPUTS = (
    *("based_on", "based_on_time", "end_location_field", "list_field", "required_fields"),
    "start_location_field",
)
#: Parameters that are read below, or that read no column.
_KNOWN = {
    *_INPUTS,
    *("action", "alias", "allow_approximate_optimization", "allow_fill", "allowed_value"),
    *("alpha_sort", "approximate", "approximate_threshold", "bypass_suggest_restrictions"),
    *("can_filter", "case", "case_sensitive", "convert_tz", "datatype", "decimals"),
    *("default_value", "description", "direction", "drill_fields", "expression", "fanout_on"),
    *("filters", "full_suggestions", "group_item_label", "group_label", "hidden", "html"),
    *("intervals", "kind", "label", "label_from_parameter", "link", "map_layer_name"),
    *("order_by_field", "percentile", "period", "precision", "primary_key"),
    *("required_access_grants", "skip_drill_filter", "string_datatype", "style"),
    *("suggest_dimension", "suggest_explore", "suggest_persist_for", "suggestable", "suggestions"),
    *("synonyms", "tags", "tiers", "timeframes", "type", "units", "value_format"),
    *("value_format_name", "value_to_date", "view_label"),
}
_TIMEFRAMES = (
    *("raw", "time", "time_of_day", "hour", "hour_of_day", "minute", "second", "millisecond"),
    *("microsecond", "date", "week", "day_of_week", "day_of_week_index", "month", "month_num"),
    *("month_name", "day_of_month", "quarter", "quarter_of_year", "year", "day_of_year"),
    *("week_of_year", "fiscal_month_num", "fiscal_quarter", "fiscal_quarter_of_year"),
    "fiscal_year",
)
_INTERVALS = ("second", "minute", "hour", "day", "week", "month", "quarter", "year")


@dataclass
class Field:
    formulas: list[Formula] = field(default_factory=list)
    is_copy: bool = False
    #: The fields that its value is made from.
    inputs: set[str] = field(default_factory=set)
    #: The fields that choose the rows of a measure.
    filters: set[str] = field(default_factory=set)
    #: What may name a field that is read only where this one is shown, as for a link.
    shown_with: set[str] = field(default_factory=set)
    #: The types of measure that it is, unless it brings its own key against repeated rows.
    aggregates: set[str] = field(default_factory=set)
    unknown_parameters: set[str] = field(default_factory=set)


def read_field(blocks: list[tuple[str, Block]], trace: Callable[[str], Formula]) -> Field:
    """`blocks` has each kind and block of one name. A dimension and a group may share it."""
    found = Field()
    for kind, block in blocks:
        sql = [text for key, text in block.texts() if key.startswith("sql")]
        inputs = {name for key in _INPUTS for name in block.names(key)}
        inputs.update(REFERENCE.findall(block.values.get("expression", "")))
        field_type = block.values.get("type", "")
        has_value = kind not in ("filter", "parameter") and field_type != "count"
        others = block.keys() & {*_INPUTS, "expression"} - {"required_fields"}
        is_given = others or len(sql) > len(block.names("sql_distinct_key"))
        if has_value and not is_given:
            sql.append(f"${{TABLE}}.{block.name}")
        # With nothing to extend, `${EXTENDED}` stands for that same default.
        found.formulas += [trace(e.replace("${EXTENDED}", f"${{TABLE}}.{block.name}")) for e in sql]
        found.is_copy = (
            (kind, len(blocks), len(sql)) == ("dimension", 1, 1)
            and field_type in ("", "string", "number", "zipcode")
            and is_copy(sql[0])
        )
        found.inputs |= inputs.union(*(each.fields for each in found.formulas))
        found.filters.update(block.filtered_fields())
        found.shown_with.update(block.names("order_by_field"))
        links = (text for each in block.all("link", "action") for _, text in each.texts())
        for text in (*block.names("html"), *links):
            found.shown_with.update(liquid.names_in(text))
        if kind == "measure" and "sql_distinct_key" not in block.values:
            found.aggregates.add(field_type)
        found.unknown_parameters |= {e for e in block.keys() - _KNOWN if not e.startswith("sql")}
    return found


def other_names(kind: str, block: Block) -> list[str]:
    """The names by which a field is known besides its own: a group's members, and aliases."""
    names = [block.name, *block.names("alias")]
    field_type = block.values.get("type", "time" if kind == "dimension_group" else "")
    if field_type == "duration":
        return names + [f"{interval}s_{name}" for name in names for interval in _INTERVALS]
    if field_type == "time" or kind == "dimension_group":
        timeframes = {*_TIMEFRAMES, *block.names("timeframes")}
        return names + [f"{name}_{timeframe}" for name in names for timeframe in timeframes]
    return names
