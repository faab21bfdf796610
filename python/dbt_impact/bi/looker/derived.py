"""Traces derived tables, and records what the persisted ones store."""

from __future__ import annotations

from typing import TYPE_CHECKING

from dbt_impact.bi.looker.formulas import REFERENCE, bound
from dbt_impact.bi.looker.syntax import Block
from dbt_impact.bi.sources import Columns, Opaque, Source
from dbt_impact.bi.uses import ANY, Uses, blind, computed, filtering, needed, together

if TYPE_CHECKING:
    from dbt_impact.bi.looker.views import View

_PERSISTING = {
    *("create_process", "datagroup_trigger", "interval_trigger", "persist_for", "sql_create"),
    "sql_trigger_value",
}


def source_of(view: View, table: Block) -> Source:
    tracer = view.model.tracer
    if steps := [step for each in table.all("create_process") for step in each.names("sql_step")]:
        cause = "the steps of its create_process are not followed"
        script = "\n;\n".join(steps).replace("${SQL_TABLE_NAME}", "(select 1)")
        return tracer.script(script, view.parameter, cause)
    if queries := table.all("explore_source"):
        return _native(view, queries[0])
    if sql := table.values.get("sql") or table.values.get("sql_create"):
        return tracer.query(sql, view.parameter)
    return Opaque(blind("its derived table has no query"))


def store(view: View, source: Source) -> None:
    """Make an extract of a persisted table. It is not rebuilt once its trigger fails."""
    for table in view.block.all("derived_table"):
        if table.keys() & _PERSISTING or table.values.get("materialized_view") == "yes":
            view.dataset.is_extract = True
            view.dataset.load("stored columns", source.column(ANY), table.line)
            datagroups = [view.model.datagroups.get(e) for e in table.names("datagroup_trigger")]
            triggers = [sql for each in datagroups if each for sql in each.names("sql_trigger")]
            for sql in triggers + table.names("sql_trigger_value"):
                trigger = view.model.tracer.query(sql, view.parameter)
                view.dataset.load("trigger", trigger.rows | trigger.column(ANY), table.line)


def _native(view: View, block: Block) -> Source:
    explore = view.model.explore(block.name)
    if explore is None:
        return Opaque(blind(f"the explore {block.name} is not among the included files"))
    query = explore.query()
    fields = {each.name: each.values.get("field", each.name) for each in block.all("column")}
    columns = {name: query.select(field) for name, field in fields.items()}
    choosing = [
        *block.filtered_fields(),
        *REFERENCE.findall(block.values.get("expression_custom_filter", "")),
        *(name for each in block.all("bind_filters") for name in each.names("to_field")),
        *(name for each in block.all("sort") for name in each.names("field")),
        # The query groups by its dimensions, so they decide which rows there are.
        *(field for field in fields.values() if not explore.is_measure(field)),
        *(fields.get(name, name) for name in block.names("sorts")),
    ]
    rows = [filtering(query.select(each)) for each in choosing]
    columns = {name: uses | query.keys_of(fields[name]) for name, uses in columns.items()}
    for each in block.all("derived_column"):
        columns[each.name] = _derived_column(view, each, Columns(dict(columns), query.rows()))
    return Columns(columns, together(rows) | query.rows() | needed(together(columns.values())))


def _derived_column(view: View, block: Block, columns: Columns) -> Uses:
    formula = view.model.tracer.formula(block.values.get("sql", ""), view.parameter)
    named = together(map(columns.column, formula.columns | formula.fields))
    return computed(named | bound(formula.bare, columns) | formula.elsewhere)
