"""Turns a semantic model into a dataset."""

from __future__ import annotations

import re

from dbt_impact.bi.content import Dataset
from dbt_impact.bi.options import Options
from dbt_impact.bi.powerbi.definition import Column, Definition, ModelTable
from dbt_impact.bi.powerbi.formulas import Formula, Formulas
from dbt_impact.bi.powerbi.m_values import Frame
from dbt_impact.bi.powerbi.partitions import Partitions
from dbt_impact.bi.uses import ANY, NOTHING, Uses, computed, filtering, together

_STORING_MODES = {"import", "dual"}
#: The source of a calculated table's column, if it is taken from another table as it is.
_TAKEN = re.compile(r"'?(.+?)'?\[(.+)\]")
_FIELD_PARAMETER = re.compile(r"(?i)\bnameof\s*\(")


def define_model(model: Definition, dataset: Dataset, options: Options) -> Formulas:
    formulas = Formulas(model, dataset)
    # Power BI does not open a model whose relationship lacks a column, so this one is incomplete.
    sound = [e for e in model.relationships if all(map(formulas.has_column, (e.many, e.one)))]
    if len(sound) < len(model.relationships):
        dataset.require(formulas.missing("a relationship names a column that the model lacks").uses)
        model.relationships = sound

    parameters = {
        name: computed(formulas.column(key).uses)
        for name, key in model.bound_parameters.items()
        if formulas.has_column(key)
    }
    partitions = Partitions(model, parameters, options)
    calculated = {}
    for key, table in model.tables.items():
        texts = [each.text for each in table.partitions if each.kind == "calculated"]
        if table.items is not None:
            formulas.choices[key] = Formula("", table.items)
            if table.default_items:
                formulas.defaults.append(Formula(f"default of {table.name}", table.default_items))
        elif any(map(_FIELD_PARAMETER.search, texts)):
            formulas.choices[key] = Formula("", texts)
            # Only a typed-in list has rows that depend on nothing.
            if not all(each.lstrip().startswith("{") for each in texts):
                calculated[key] = texts
        elif texts:
            calculated[key] = texts
        else:
            _define_queried(formulas, key, partitions.frames(table))

    for key, formula in formulas.choices.items():
        _define_choices(formulas, key, formula)
    for key, texts in calculated.items():
        _define_calculated(formulas, key, texts)
    for key, table in model.tables.items():
        _define_formulas(formulas, key, table)
    for formula in (*formulas.functions.values(), *formulas.defaults):
        dataset.define(formula.name, formulas.uses(formula))
    for each in model.relationships:
        keys = formulas.column(each.many).uses | formulas.column(each.one).uses
        rows = formulas.rows([each.many[0], each.one[0]])
        dataset.define(formulas.relationship_field(each), filtering(keys) | rows)
    _define_security(formulas)
    return formulas


def _define_queried(formulas: Formulas, key: str, frames: list[Frame]) -> None:
    table, dataset = formulas.model.tables[key], formulas.dataset
    rows = together(each.rows for each in frames)
    formulas.sources[key] = rows | together(each.column(ANY) for each in frames)
    is_stored = any(each.mode in _STORING_MODES for each in table.partitions)
    # A typed-in table, which many live models have, holds no copy of the warehouse.
    dataset.is_extract |= is_stored and bool(formulas.sources[key])
    define = dataset.load if is_stored else dataset.define
    define(formulas.rows_field(key), rows)
    for name, column in table.columns.items():
        if column.formula is None:
            uses = together(_source_column(frame, column.source) for frame in frames)
            define(formulas.column_field((key, name)), uses, column.line)


def _source_column(frame: Frame, name: str) -> Uses:
    """M tells names apart by case, but the model does not."""
    alike = [each for each in frame.columns if each.lower() == name.lower()]
    return frame.of([name] if name in alike or not alike else alike)


def _define_choices(formulas: Formulas, key: str, formula: Formula) -> None:
    formulas.dataset.define(formulas.rows_field(key), NOTHING)
    uses = formulas.uses(formula)
    for name, column in formulas.model.tables[key].columns.items():
        formulas.dataset.define(formulas.column_field((key, name)), uses, column.line)


def _define_calculated(formulas: Formulas, key: str, texts: list[str]) -> None:
    dataset = formulas.dataset
    rows = formulas.uses(Formula("", texts, takes_columns=False))
    dataset.is_extract |= bool(rows)
    dataset.load(formulas.rows_field(key), filtering(rows))
    everything = formulas.uses(Formula("", texts))
    for name, column in formulas.model.tables[key].columns.items():
        if column.formula is None:
            taken = _TAKEN.fullmatch(column.source.lower())
            origin = (taken[1], taken[2]) if taken else ("", "")
            is_taken = formulas.has_column(origin) and origin[0] != key
            uses = formulas.column(origin).uses if is_taken else everything
            dataset.load(formulas.column_field((key, name)), uses, column.line)


def _define_formulas(formulas: Formulas, key: str, table: ModelTable) -> None:
    dataset = formulas.dataset
    define = dataset.load if formulas.rows_field(key) in dataset.loaded else dataset.define
    for name, column in table.columns.items():
        if column.formula is not None:
            uses = formulas.uses(Formula("", [column.formula], key), row_of=key)
            define(formulas.column_field((key, name)), uses, column.line)
        _define_aggregation(formulas, key, column)
    for measure in table.measures:
        formula = formulas.measures[measure.name.lower()]
        dataset.define(formula.name, formulas.uses(formula), measure.line)


def _define_aggregation(formulas: Formulas, key: str, column: Column) -> None:
    """Power BI answers from an aggregation table where it can, in place of the detailed one."""
    base = column.stands_for
    if base is None or base[0] not in formulas.model.tables:
        return
    joins = (each for each in formulas.model.relationships if each.many[0] == key)
    rows = formulas.rows_field(base[0])
    formulas.dataset.define(rows, formulas.rows([key]) | formulas.keys(joins))
    target = formulas.column_field(base) if formulas.has_column(base) else rows
    formulas.dataset.define(target, computed(formulas.column((key, column.name.lower())).uses))


def _define_security(formulas: Formulas) -> None:
    """A role's filter chooses the rows of its table, and of each table that this one filters."""
    network = formulas.network()
    for key, text in formulas.model.security:
        if key in formulas.model.tables:
            uses = filtering(formulas.uses(Formula("", [text], key), row_of=key))
            for table in network.filtered_by(key):
                keys = formulas.keys(network.between([key], [table]))
                formulas.dataset.define(formulas.rows_field(table), uses | keys)
