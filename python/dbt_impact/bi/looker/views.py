"""Makes a dataset of a view."""

from __future__ import annotations

import re
from functools import cached_property
from typing import TYPE_CHECKING

from dbt_impact.bi.content import Dataset
from dbt_impact.bi.looker import derived
from dbt_impact.bi.looker.fields import KINDS, Field, other_names, read_field
from dbt_impact.bi.looker.formulas import Formula, bound
from dbt_impact.bi.looker.syntax import Block, titled
from dbt_impact.bi.sources import Columns, Lookup, Opaque, Source
from dbt_impact.bi.uses import ANY, NOTHING, Uses, blind, computed, filtering, together, unknown

if TYPE_CHECKING:
    from dbt_impact.bi.looker.models import Defined, Model

_UNNESTING = re.compile(r"(?i)\s*(lateral\b|unnest\s*\(|table\s*\(\s*flatten\b)")
_KNOWN = {
    *KINDS,
    *("derived_table", "description", "drill_fields", "extends", "extension"),
    *("fields_hidden_by_default", "final", "label", "required_access_grants", "set"),
    *("sql_table_name", "suggestions", "view_label"),
}


class View:
    """The dataset has what a field takes from this view. An explore adds that of other views."""

    def __init__(self, model: Model, defined: Defined, dataset: Dataset, has_table: bool) -> None:
        self.model = model
        self.block = defined.block
        self.doubt = defined.doubt
        self.dataset = dataset
        #: False where a join's SQL makes its rows, as by unnesting an array.
        self.has_table = has_table
        self.blocks: dict[str, list[tuple[str, Block]]] = {}
        self._names: dict[str, str] = {}
        for kind in KINDS:
            for block in self.block.all(kind):
                self.blocks.setdefault(block.name, []).append((kind, block))
                self._names.update({each.lower(): block.name for each in other_names(kind, block)})
        self._names.update({name.lower(): name for name in self.blocks})
        self._fields: dict[str, Field] = {}
        self._is_tracing = False

    def find(self, name: str) -> str | None:
        """The field or group that a name means."""
        return name if name in self.blocks else self._names.get(name.lower())

    def field(self, name: str) -> Field:
        if name not in self._fields:
            self._fields[name] = read_field(self.blocks[name], self._formula)
        return self._fields[name]

    def label(self, name: str) -> str:
        """What people see for a field, or for a member of a group."""
        blocks = self.blocks.get(name)
        return (blocks[0][1].label() if blocks else "") or titled(name)

    def parameter(self, name: str) -> Block | None:
        view, _, own = name.rpartition(".")
        if view in ("", self.block.name):
            return next((e for kind, e in self.blocks.get(own, ()) if kind == "parameter"), None)
        return self.model.parameter(name)

    def own(self, reference: str) -> str | None:
        """The field of this view that a reference in it means, if any."""
        view, _, name = reference.rpartition(".")
        return self.find(name) if view.lower() in ("", self.block.name.lower()) else None

    def missing(self, name: str) -> Uses:
        return unknown(f"the view {self.block.name} has no field {name}", self.dataset.rows)

    @cached_property
    def primary_key(self) -> list[str]:
        dimensions = self.block.all("dimension", "dimension_group")
        return [e.name for e in dimensions if e.values.get("primary_key", "").lower() == "yes"]

    @property
    def table(self) -> Source:
        """Its table as other SQL reads it, past its fields."""
        if self._is_tracing:
            return Opaque(blind(f"the view {self.block.name} is derived from itself"))
        return self._table

    @property
    def table_rows(self) -> Uses:
        return NOTHING if self._is_tracing else self._source.rows

    def define(self) -> None:
        self.dataset.require(self._source.rows)
        for key in sorted(self.block.keys() - _KNOWN):
            self.dataset.require(unknown(f"the parameter {key} is not followed", self._source.rows))
        for name, blocks in self.blocks.items():
            block = blocks[0][1]
            line = block.line if block.file == self.dataset.file else None
            self.dataset.define(name, self._uses(self.field(name)), line)
        derived.store(self, self._source)

    @cached_property
    def _table(self) -> Source:
        source = self._source
        if not isinstance(source, Columns):
            return Lookup(source.column, self.dataset.rows)
        columns = {n: self.dataset.define(f"column {n}", e) for n, e in source.columns.items()}
        return Columns(columns, self.dataset.rows)

    @cached_property
    def _source(self) -> Source:
        self._is_tracing = True
        try:
            return self._traced()
        finally:
            self._is_tracing = False

    def _traced(self) -> Source:
        if self.doubt:
            return Opaque(blind(self.doubt))
        if not self.has_table:
            return Opaque(NOTHING)
        if tables := self.block.all("derived_table"):
            return derived.source_of(self, tables[0])
        if "sql_table_name" in self.block.values:
            return self.model.tracer.table(self.block.values["sql_table_name"], self.parameter)
        return self.model.tracer.named(self.block.name)

    def _formula(self, sql: str) -> Formula:
        return self.model.tracer.formula(sql, self.parameter, [self.block.name.lower()])

    def _uses(self, field: Field) -> Uses:
        source = self._source
        found = [self._referenced(each) for each in field.inputs]
        found += [filtering(self._referenced(each)) for each in field.filters]
        for formula in field.formulas:
            named = {
                column for view, column in formula.qualified if view == self.block.name.lower()
            }
            found += map(source.column, formula.columns | named)
            found += [bound(formula.bare, source), formula.elsewhere]
        for key in field.unknown_parameters:
            near = source.rows | source.column(ANY)
            found.append(unknown(f"the parameter {key} is not followed", near))
        return together(found) if field.is_copy else computed(together(found))

    def _referenced(self, reference: str) -> Uses:
        if name := self.own(reference):
            return self.dataset.column(name)
        return NOTHING if "." in reference else self.missing(reference)


def unnesting(block: Block) -> str:
    """The view's `sql_table_name`, if it is an array of the view to which it is joined."""
    table = block.values.get("sql_table_name", "")
    return table if _UNNESTING.match(table) else ""


def names_a_table(block: Block) -> bool:
    return bool(block.keys() & {"sql_table_name", "derived_table"}) and not unnesting(block)
