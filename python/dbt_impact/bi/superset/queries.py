"""Finds what one chart, or one filter's list of values, asks of its dataset."""

from __future__ import annotations

import json
import re
from contextlib import suppress
from copy import copy
from typing import Any

from dbt_impact.bi.superset import parameters
from dbt_impact.bi.superset.assets import Json, listed
from dbt_impact.bi.superset.datasets import Model
from dbt_impact.bi.uses import NOTHING, Uses, computed, filtering, together

_NO_RANGE = (None, "", "No filter")
_TIMESTAMP = "__timestamp"
_SQL_SIGNS = re.compile(r"""[(){}'"`+*/|<>=,:]| - |(?i:\bcase\b.*\bend\b)""")


class Query:
    def __init__(self, model: Model, chart_type: str = "") -> None:
        self.model = model
        self.chart_type = chart_type
        #: The uses of each field, by the name that people see.
        self.fields: dict[str, Uses] = {"": model.rows}
        #: The columns, and the ad hoc SQL, that a click on the chart may filter others by.
        self.dimensions: set[str] = set()
        self.sql_dimensions: set[str] = set()
        #: The columns that a dashboard's time range applies to.
        self._time_columns: set[str] = set()
        self._labels: set[str] = set()

    def read(self, params: Json) -> None:
        # A sort may name the label of another parameter, so it comes last.
        for key in sorted(params, key=lambda each: each in parameters.ORDERS):
            self._parameter(str(key), params[key])
        has_range = any(
            params.get(each) not in _NO_RANGE for each in ("time_range", "since", "until")
        )
        needs_axis = self.chart_type in parameters.OVER_TIME and not params.get("x_axis")
        if has_range or needs_axis or params.get("include_time") or params.get("is_timeseries"):
            self.add("time column", self.time_range())
        if (needs_axis or params.get("include_time")) and not any(
            params.get(each) for each in parameters.TIME_COLUMNS
        ):
            self._time(self.model.main_time)

    def with_filters(self, params: Json) -> Query:
        query = copy(self)
        query.chart_type, query.fields = "", dict(self.fields)
        query._time_columns = set(self._time_columns)
        query.read(params)
        return query

    def add(self, name: str, uses: Uses) -> None:
        if uses:
            self.fields[name] = self.fields.get(name, NOTHING) | uses

    def time_range(self) -> Uses:
        """What a time range filters on."""
        names = self._time_columns or {self.model.main_time}
        return filtering(together(map(self._time_uses, names)))

    def _time_uses(self, name: str) -> Uses:
        model = self.model
        # The main time column stands in for one that is gone, or is no longer marked as a time.
        has_main = name not in model.time_columns or model.saved.body.get("always_filter_main_dttm")
        names = {name, model.main_time if has_main else ""} - {""}
        return together(map(model.own_filter, names))

    def _time(self, name: str) -> None:
        self._time_columns.add(name)
        self.add(self.model.label(name), computed(self._time_uses(name)))

    def _parameter(self, key: str, value: Any) -> None:
        is_column = key in parameters.COLUMNS or (
            key in parameters.TREE_COLUMNS and self.chart_type == "tree_chart"
        )
        for item in listed(value):
            if key in parameters.ORDERS:
                self._order(item)
            elif isinstance(item, dict):
                self._object(item, key in parameters.SORT_METRICS, key in parameters.METRICS)
            elif isinstance(item, list):
                self._parameter(key, item)
            elif not isinstance(item, str):
                continue
            elif is_column:
                self._column(item, is_quoted=key == "all_columns" and "'" not in item)
            elif key in parameters.TIME_COLUMNS:
                self._time(item)
            elif key in parameters.CONDITIONS:
                self.add("custom SQL filter", filtering(self.model.expression(item)))
            elif key in parameters.METRICS or key in parameters.SORT_METRICS:
                self._metric(item, key in parameters.SORT_METRICS)
            else:
                self._text(item)

    def _column(self, name: str, is_quoted: bool) -> None:
        model = self.model
        if name == _TIMESTAMP:
            self.add("time column", self.time_range())
        elif name in model.metrics and name not in model.columns:
            self._metric(name, is_sort=False)
        elif name in model.columns or is_quoted or not _is_sql(name):
            self.dimensions.add(name)
            self.add(model.label(name), model.column(name))
        else:
            self.sql_dimensions.add(name)
            self.add("custom SQL", model.expression(name))

    def _metric(self, name: str, is_sort: bool) -> None:
        model = self.model
        is_column = name in model.columns and name not in model.metrics
        uses = model.column(name) if is_column else model.metric(name)
        self.add(model.label(name), filtering(uses) if is_sort else uses)

    def _text(self, text: str) -> None:
        """Text of unknown meaning: perhaps a field's name, or JSON that holds some."""
        if uses := self.model.field(text):
            self.dimensions.add(text)
            self.add(self.model.label(text), uses)
        elif text.startswith(("{", "[")):
            with suppress(json.JSONDecodeError):
                self._parameter("", json.loads(text))

    def _order(self, item: Any) -> None:
        """One sort: a pair of what to sort by and a direction, perhaps as JSON text."""
        if isinstance(item, str) and item.startswith("["):
            item = json.loads(item)
        for by in listed(item)[:1]:
            if isinstance(by, dict):
                self._object(by, is_sort=True)
            elif isinstance(by, str) and (self.model.field(by) or by not in self._labels):
                uses = self.model.field(by) or self.model.column(by)
                self.add(self.model.label(by), filtering(uses))

    def _object(self, item: Json, is_sort: bool, is_metric: bool = False) -> None:
        kind, sql = item.get("expressionType"), item.get("sqlExpression")
        self._labels.add(str(item.get("label")))
        if kind != "SQL" and (subject := item.get("subject") or item.get("col")):
            self._filter(subject, item)
        elif kind == "SIMPLE" and isinstance(item.get("column"), dict):
            name = str(item["column"]["column_name"])
            uses = computed(self.model.column(name))
            label = item.get("hasCustomLabel") and item.get("label")
            label = label or f"{item.get('aggregate')}({self.model.label(name)})"
            self.add(str(label), filtering(uses) if is_sort else uses)
        elif isinstance(sql, str) and sql and "clause" in item:
            self.add("custom SQL filter", filtering(self.model.expression(sql)))
        elif isinstance(sql, str) and sql:
            uses = self._sql(item)
            if not is_sort and not is_metric:
                is_column = sql in self.model.columns
                (self.dimensions if is_column else self.sql_dimensions).add(sql)
            self.add(_label(item), filtering(uses) if is_sort else uses)
        else:
            for key, value in item.items():
                if key != "type":
                    self._parameter(str(key), value)

    def _sql(self, item: Json) -> Uses:
        sql = item["sqlExpression"]
        is_name = sql in self.model.columns or item.get("isColumnReference")
        return self.model.column(sql) if is_name else self.model.expression(sql)

    def _filter(self, subject: Any, item: Json) -> None:
        if isinstance(subject, dict):
            self.add("custom SQL filter", filtering(self._sql(subject)))
            return
        name = str(subject)
        if name.startswith(("__time", "__granularity")):  # A dashboard's time controls.
            self.add("time column", self.time_range())
        elif (item.get("operator") or item.get("op")) == "TEMPORAL_RANGE":
            self._time_columns.add(name)
            # Nearly every chart has an open range. It writes no SQL until a dashboard sets it.
            if (item.get("comparator") or item.get("val")) not in _NO_RANGE:
                self.add(f"filter on {self.model.label(name)}", filtering(self._time_uses(name)))
        elif _is_sql(name) and not self.model.filtered(name):
            self.add("custom SQL filter", filtering(self.model.expression(name)))
        else:
            self.add(f"filter on {self.model.label(name)}", filtering(self.model.own_filter(name)))


def _is_sql(name: str) -> bool:
    """Superset runs a name that is no column as SQL. One like `Price (USD)` was a column once."""
    return bool(_SQL_SIGNS.search(name)) and not re.fullmatch(r"[\w ]+ \([\w %$]*\)", name)


def _label(item: Json) -> str:
    """The label of ad hoc SQL. By default that is the SQL itself, which the seed must not quote."""
    label, sql = str(item.get("label") or ""), item["sqlExpression"]
    is_own = item.get("hasCustomLabel") or not _SQL_SIGNS.search(label)
    is_sql = not label.isidentifier() and sql.strip().startswith(label.removesuffix("...").strip())
    return label if is_own and not is_sql else "custom SQL"
