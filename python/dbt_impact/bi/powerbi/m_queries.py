"""Works out a model's M queries, with lineage in place of data."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from dbt_impact.bi.options import Options
from dbt_impact.bi.powerbi.m_connectors import connect, native_query, navigate
from dbt_impact.bi.powerbi.m_steps import NotFollowed, apply_step
from dbt_impact.bi.powerbi.m_syntax import Node, NotM, parse
from dbt_impact.bi.powerbi.m_values import (
    MISSING_QUERY,
    Builtin,
    Data,
    Frame,
    Function,
    Null,
    Place,
    Row,
    Template,
    Value,
    inside,
    side_by_side,
    uses_of,
)
from dbt_impact.bi.uses import blind, computed, filtering, unknown

#: The parts of M's library that read nothing but their arguments. Any other may be a connector.
_COMPUTING = {
    *("#binary", "#date", "#datetime", "#datetimezone", "#duration", "#table", "#time"),
    *("Binary", "BinaryFormat", "Byte", "Character", "Combiner", "Comparer", "Csv", "Currency"),
    *("Date", "DateTime", "DateTimeZone", "Decimal", "Double", "Duration", "Error", "Excel"),
    *("Guid", "Html", "Int8", "Int16", "Int32", "Int64", "Json", "Lines", "List", "Logical"),
    *("Number", "Pdf", "Percentage", "Record", "Replacer", "Single", "Splitter", "Table", "Text"),
    *("Time", "Type", "Uri", "Value", "Xml"),
}
_LIBRARY_NAME = re.compile(
    r"[A-Z]\w*(\.[A-Z]\w*)+|#(binary|date|datetime|datetimezone|duration|table|time)"
)
#: The connectors that read files and web pages.
_NO_WAREHOUSE = {"File", "Folder", "GoogleSheets", "SharePoint", "Web"}


@dataclass
class _Scope:
    """Names and their values. Each is worked out when first read, so they can come in any order."""

    outer: _Scope | None = None
    pending: dict[str, Callable[[], Value]] = field(default_factory=dict)
    values: dict[str, Value] = field(default_factory=dict)
    started: set[str] = field(default_factory=set)

    def get(self, name: str) -> Value:
        if name in self.values:
            return self.values[name]
        # In `[Schema = Schema]`, the second name is the outer one.
        if name in self.pending and name not in self.started:
            self.started.add(name)
            try:
                self.values[name] = self.pending[name]()
            finally:
                self.started.remove(name)
            return self.values[name]
        if self.outer:
            return self.outer.get(name)
        if name not in self.pending and _LIBRARY_NAME.fullmatch(name):
            return Builtin(name)
        return Data(blind(MISSING_QUERY))


class Queries:
    """The queries of one model, which can name each other."""

    def __init__(
        self, texts: Mapping[str, str], values: Mapping[str, Value], options: Options
    ) -> None:
        self._options = options
        pending = {name: partial(self.evaluate, text) for name, text in texts.items()}
        self._shared = _Scope(None, dict(pending), dict(values))
        self._results: dict[str, Value] = {}
        self._calling: set[int] = set()

    def named(self, name: str) -> Value:
        return self._shared.get(name)

    def evaluate(self, text: str) -> Value:
        if text not in self._results:
            try:
                self._results[text] = self._value(parse(text), self._shared)
            except NotM:
                return Data(blind("a query is not valid M"))
            except RecursionError:
                return Data(blind("a query is nested too deeply"))
        return self._results[text]

    def _value(self, node: Node, scope: _Scope) -> Value:
        if node.form == "text":
            return node.words[0]
        if node.form == "constant":
            return Data()
        if node.form == "null":
            return Null()
        if node.form == "name":
            return scope.get(node.words[0])
        if node.form == "function":
            return Function(partial(self._run, node, scope))
        if node.form in ("let", "record"):
            inner = _Scope(scope)
            for name, part in zip(node.words, node.parts, strict=False):
                inner.pending[name] = partial(self._value, part, inner)
            # Going through the steps in order keeps a long query from nesting calls deeply.
            values = {name: inner.get(name) for name in node.words}
            return values if node.form == "record" else self._value(node.parts[-1], inner)

        parts = [self._value(part, scope) for part in node.parts]
        if node.form == "list":
            return parts
        first, *others = parts
        if node.form == "call":
            return self._call(first, others)
        if node.form == "field":
            return _field(first, node.words[0])
        if node.form == "projection":
            if isinstance(first, Frame):
                return apply_step("Table.SelectColumns", [first, list(node.words)])
            return {name: _field(first, name) for name in node.words}
        if node.form == "item":
            return _item(first, others[0])
        if node.form == "choice":
            return _choice(first, *others)
        for operator, operand in zip(node.words, others, strict=True):
            first = _operation(first, operator, operand)
        return first

    def _run(self, function: Node, scope: _Scope, arguments: Sequence[Value]) -> Value:
        if id(function) in self._calling:
            data: list[Value] = [each for each in arguments if not isinstance(each, Function)]
            return Data(unknown("a function of a query calls itself", uses_of(data)))
        values: dict[str, Value] = dict.fromkeys(function.words, Data())
        values.update(zip(function.words, arguments, strict=False))
        self._calling.add(id(function))
        try:
            return self._value(function.parts[0], _Scope(scope, values=values))
        finally:
            self._calling.remove(id(function))

    def _call(self, function: Value, arguments: list[Value]) -> Value:
        if isinstance(function, Function):
            return function.call(arguments)
        if not isinstance(function, Builtin):
            return Data(computed(uses_of([function, *arguments])))
        name = function.name
        if name == "Value.NativeQuery":
            return native_query(arguments, self._options)
        if name.partition(".")[0] not in _COMPUTING | _NO_WAREHOUSE:
            return connect(name, arguments, self._options)
        try:
            return apply_step(name, arguments)
        except NotFollowed:
            return Data(computed(uses_of(arguments, f"the step {name} is not followed")))


def _field(target: Value, name: str) -> Value:
    if isinstance(target, dict) and name in target:
        return target[name]
    if isinstance(target, Row):
        cell = target.frame.cell(name)
        if isinstance(cell, Frame):
            return cell.chosen_by(target.choice)
        return Data(cell | target.choice)
    if isinstance(target, Frame):
        return Data(computed(target.column(name)) | filtering(target.rows))
    return Data(inside(uses_of(target)))


def _item(target: Value, key: Value) -> Value:
    if isinstance(target, Place):
        return {"Data": navigate(target, key)}
    if isinstance(target, Frame):
        keys = target.of(key if isinstance(key, dict) else [])
        return Row(target, filtering(target.rows | keys | uses_of(key)))
    return Data(inside(uses_of(target)) | uses_of(key))


def _choice(condition: Value, first: Value, second: Value) -> Value:
    """Both branches count, unless a parameter chooses between two names or places."""
    if isinstance(condition, bool) and isinstance(first, str | Place):
        return first if condition else second
    if isinstance(first, Frame) and isinstance(second, Frame):
        return side_by_side([first, second]).chosen_by(uses_of(condition))
    return Data(computed(uses_of([condition, first, second])))


def _operation(left: Value, operator: str, right: Value) -> Value:
    if isinstance(left, str) and isinstance(right, str) and operator in ("&", "=", "<>"):
        return left + right if operator == "&" else (left == right) == (operator == "=")
    if operator == "&" and isinstance(left, list) and isinstance(right, list):
        return left + right
    if operator == "&" and isinstance(left, Frame) and isinstance(right, Frame):
        return side_by_side([left, right])
    uses = computed(uses_of([left, right]))
    if operator == "&" and any(isinstance(each, str | Template) for each in (left, right)):
        return Template(_text(left) + _text(right), uses)
    return Data(uses)


def _text(value: Value) -> str:
    return (
        value if isinstance(value, str) else value.text if isinstance(value, Template) else "{{ }}"
    )
