"""Traces each dataset: its table or SQL, its columns and metrics, and its row-level security."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cached_property
from typing import Any

from sqlglot import exp

from dbt_impact.bi.content import Content
from dbt_impact.bi.files import reading
from dbt_impact.bi.options import Options
from dbt_impact.bi.sources import Columns, Lookup, Opaque, Source, Table, either
from dbt_impact.bi.sql import Sql
from dbt_impact.bi.superset.assets import Assets, Json, Saved, as_number, listed, mapping
from dbt_impact.bi.superset.connections import Connection, connection
from dbt_impact.bi.superset.templates import Templates, Untraceable, has_loose_value, with_tags
from dbt_impact.bi.uses import (
    ANY,
    NOTHING,
    TableName,
    Uses,
    blind,
    computed,
    filtering,
    together,
    unknown,
    unsure,
)

_LOOSE_VALUE = "its Jinja writes a value outside quotes, where it may be SQL"
#: What `dataset(7)` reads from is called this, and then 7.
_OTHER_DATASET = "dbt_impact_dataset_"
_VALUES_FILTER = "autocomplete filter"


class Datasets:
    def __init__(self, assets: Assets, options: Options, content: Content) -> None:
        self.by_uuid: dict[str, list[Model]] = {}
        self.by_number: dict[int | None, list[Model]] = {}
        #: The datasets that have row-level security, by the lower-case name of their table.
        self.guarded: dict[str, list[Model]] = {}
        connections: dict[str, list[Connection]] = {}
        for each in assets.databases:
            found = connection(each.title, str(each.body.get("sqlalchemy_uri") or ""))
            connections.setdefault(each.uuid, []).append(found)
        models = []
        for saved in assets.datasets:
            with reading(content, saved.place):
                for found in connections.get(str(saved.body.get("database_uuid")), [Connection()]):
                    models.append(Model(saved, found, self, options, content))
        for model in models:
            saved = model.saved
            if saved.number is not None:
                self.by_number.setdefault(saved.number, []).append(model)
            if saved.uuid in assets.rules and not model.text:
                self.guarded.setdefault(saved.title.lower(), []).append(model)
        for model in models:
            with reading(content, model.saved.place):
                model.define(assets.rules.get(model.saved.uuid, []))
                self.by_uuid.setdefault(model.saved.uuid, []).append(model)

    def numbered(self, number: Any) -> list[Model]:
        return self.by_number.get(as_number(number), [])


class Model:
    """One version of a dataset, and what the names and the SQL of its charts mean."""

    def __init__(
        self, saved: Saved, to: Connection, others: Datasets, options: Options, content: Content
    ) -> None:
        body = saved.body
        self.saved, self.backend, self.others = saved, to.backend, others
        self.text = (body.get("sql") or "").strip()
        self.columns: dict[str, Json] = {
            str(e["column_name"]): e for e in listed(body.get("columns"))
        }
        self.metrics: dict[str, Json] = {
            str(each["metric_name"]): each for each in listed(body.get("metrics"))
        }
        self.main_time: str = body.get("main_dttm_col") or ""
        self.time_columns = [name for name, each in self.columns.items() if each.get("is_dttm")]
        self._stored = {
            name.lower(): name for name, each in self.columns.items() if not each.get("expression")
        }
        catalog, schema = (str(body.get(key) or "") for key in ("catalog", "schema"))
        is_elsewhere = catalog and to.database and catalog.lower() != to.database.lower()
        schema = schema or ("" if is_elsewhere else to.schema)
        home = TableName(saved.title, schema, catalog or to.database, to.name)
        self._sql = Sql(options.engine(to.dialect), home, self._resolve)
        try:
            parameters = mapping(body.get("template_params"))
        except ValueError:
            parameters = {}  # A template that uses one is then unknown.
        macros: dict[str, Callable[..., list[str]]]
        macros = {"dataset": self._dataset_macro, "metric": self._metric_macro}
        self._templates = Templates(parameters, macros)
        self._filter_readers: set[str] = set()
        self._expressions: dict[str, Uses] = {}
        self.dataset = content.dataset("dataset", saved.uuid, saved.title)
        self.rows = self.dataset.rows
        saved.describe(self.dataset)

    def define(self, rules: list[str]) -> None:
        dataset = self.dataset
        dataset.require(self._source.rows | filtering(together(map(self.expression, rules))))
        for name, column in self.columns.items():
            sql = column.get("expression")
            dataset.define(name, self.expression(str(sql)) if sql else self._source.column(name))
        for name, metric in self.metrics.items():
            uses = self.expression(str(metric["expression"])) | self.currency(
                metric.get("currency")
            )
            dataset.define(self._metric_field(name), computed(uses))
        if predicate := self.saved.body.get("fetch_values_predicate"):
            dataset.define(_VALUES_FILTER, self.expression(predicate))

    def column(self, name: str) -> Uses:
        """A column by name. One that a sync has removed is still asked of the table."""
        return self.dataset.column(name) if name in self.columns else self._source.column(name)

    def metric(self, name: str) -> Uses:
        if name in self.metrics:
            return self.dataset.column(self._metric_field(name))
        return self.unknown(f"it names a metric that {self.saved.title} does not have")

    def field(self, name: str) -> Uses:
        """The column and the metric of that name, as far as the dataset has them."""
        column = self.column(name) if name in self.columns else NOTHING
        return column | (self.metric(name) if name in self.metrics else NOTHING)

    def filtered(self, name: str) -> Uses:
        """What a filter that is sent by name acts on. Superset also tries the columns' labels."""
        return self._filterable.get(name, NOTHING)

    def own_filter(self, name: str) -> Uses:
        """A filter that was made for this dataset. It means a column even if that has no entry."""
        if found := self.filtered(name):
            return found
        if isinstance(self._source, Columns):  # Superset ignores a filter that fits no column.
            given = self._source.columns.items()
            return together(uses for each, uses in given if each.lower() == name.lower())
        return unsure(self.column(name)) if self.reads_filter(name) else self.column(name)

    def reads_filter(self, name: str) -> bool:
        """Whether a template may take the values of a filter of that name."""
        return any(name in each for each in self._filter_readers)

    def label(self, name: str) -> str:
        found = self.columns.get(name) or self.metrics.get(name) or {}
        return str(found.get("verbose_name") or name)

    def currency(self, formats: Any) -> Uses:
        """A format whose symbol is AUTO takes it from a column."""
        name = self.saved.body.get("currency_code_column")
        return self.column(name) if name and re.search("['\"]AUTO", str(formats)) else NOTHING

    @property
    def values_filter(self) -> Uses:
        """What narrows the values that a filter offers."""
        has_one = self.saved.body.get("fetch_values_predicate")
        return self.dataset.column(_VALUES_FILTER) if has_one else NOTHING

    def unknown(self, cause: str) -> Uses:
        return unknown(cause, self.rows)

    def expression(self, template: str) -> Uses:
        """SQL that Superset puts into a query on the dataset's table, or on its SQL."""
        if template not in self._expressions:
            try:
                uses = together(map(self._expression, self._variants(template)))
            except Untraceable as error:
                uses = self.unknown(str(error)) | blind(str(error))
            self._expressions[template] = uses
        return self._expressions[template]

    def _expression(self, sql: str) -> Uses:
        if not sql.strip():
            return NOTHING
        if not has_loose_value(sql, self._sql.engine):
            alias = "virtual_table" if self.text else self.saved.title
            return self._sql.expression(sql, {alias: self._scope})
        has_query = re.search(r"(?i)\bselect\b", sql)
        others = self._sql.unreadable(with_tags(sql), _LOOSE_VALUE) if has_query else NOTHING
        return self.unknown(_LOOSE_VALUE) | others

    def _variants(self, template: str) -> list[str]:
        if re.search(r"\b(filter_values|get_filters|get_time_filter)\b", template):
            self._filter_readers.add(template)
        return self._templates.variants(template)

    @cached_property
    def _filterable(self) -> dict[str, Uses]:
        found = {name: self.field(name) for name in (*self.columns, *self.metrics)}
        for name in self.columns:
            found[self.label(name)] = found.get(self.label(name), NOTHING) | self.column(name)
        return found

    @cached_property
    def _source(self) -> Source:
        if self.backend == "gsheets":
            return Opaque(NOTHING)
        if self.backend == "superset":
            return Opaque(blind("it reads through Superset's meta database"))
        if not self.text:
            return Table(self._sql.home)
        try:
            return either([self._query(each) for each in self._variants(self.text)])
        except Untraceable as error:
            return Opaque(self._sql.unreadable(self.text, str(error)) | blind(str(error)))

    def _query(self, sql: str) -> Source:
        if has_loose_value(sql, self._sql.engine):
            return Opaque(self._sql.unreadable(with_tags(sql), _LOOSE_VALUE))
        return self._sql.query(sql)

    @cached_property
    def _scope(self) -> Source:
        """What a name in SQL means: a column of the source, whether or not it has an entry."""
        if isinstance(self._source, Columns):
            names = (*self._source.columns, *self.columns, *self.metrics)
            spellings = {each.lower(): each for each in names}.values()
            return Columns({each: self._in_sql(each) for each in spellings}, self.rows)
        return Lookup(self._in_sql, self.rows)

    def _in_sql(self, name: str) -> Uses:
        source, lower = self._source, name.lower()
        if lower in self._stored:
            return self.dataset.column(self._stored[lower])
        defined = [each for each in (*self.columns, *self.metrics) if each.lower() == lower]
        if not defined:
            return source.column(name)
        # Some engines take it for the alias of a calculated column or a metric.
        as_alias = together(map(self.field, defined))
        if not isinstance(source, Columns):
            return unsure(source.column(name)) | as_alias
        return source.column(name) if lower in map(str.lower, source.columns) else as_alias

    def _metric_field(self, name: str) -> str:
        return f"{name} (metric)" if name in self.columns or name == ANY else name

    def _resolve(self, path: tuple[str, ...]) -> Source | None:
        if path[-1].lower().startswith(_OTHER_DATASET):
            models = self.others.numbered(path[-1][len(_OTHER_DATASET) :])
            return either([each.dataset for each in models]) if models else None
        # Superset applies the rules of a table's dataset to any SQL that reads the table.
        table = self._sql.home.within(path)
        rules = together(
            each.rows
            for each in self.others.guarded.get(table.name.lower(), [])
            if each is not self and _may_be_same(each._sql.home, table)
        )
        return Lookup(Table(table).column, Table(table).rows | rules) if rules else None

    def _dataset_macro(
        self, dataset_id: int, include_metrics: bool = False, columns: list[str] | None = None
    ) -> list[str]:
        found = []
        for model in self._other(dataset_id):
            names = ", ".join(map(self._quoted, columns or model.columns))
            metrics = "".join(
                f", {self._quoted(model._metric_field(each))} as {self._quoted(each)}"
                for each in (model.metrics if include_metrics else ())
            )
            groups = f" group by {names}" if include_metrics else ""
            query = f"select {names}{metrics} from {_OTHER_DATASET}{dataset_id}{groups}"
            found.append(f"({query}) as dataset_{dataset_id}")
        return found

    def _metric_macro(self, metric_key: str, dataset_id: int | None = None) -> list[str]:
        """Superset pastes the metric's SQL, so its names are those of the query that it is in."""
        models = self._other(dataset_id) if dataset_id else [self]
        if any(metric_key not in each.metrics for each in models):
            raise Untraceable("its Jinja names a metric that is not defined")
        return [str(each.metrics[metric_key]["expression"]) for each in models]

    def _other(self, number: int) -> list[Model]:
        if models := self.others.numbered(number):
            return models
        raise Untraceable("its Jinja names a dataset that is not in the import")

    def _quoted(self, name: str) -> str:
        return exp.to_identifier(name, quoted=True).sql(self._sql.engine.dialect)


def _may_be_same(one: TableName, other: TableName) -> bool:
    pairs = zip(one, other, strict=True)
    return all(not left or not right or left.lower() == right.lower() for left, right in pairs)
