"""Writes out each SQL text that a Jinja template can give, without running the template.

A mark stands for each value that comes from the viewer. One that lands in a string literal changes
no column. Anywhere else it may be SQL, and the caller must treat that text as unknown.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

from jinja2 import Environment, TemplateSyntaxError, nodes
from sqlglot.errors import SqlglotError

from dbt_impact.sql.dialects import Engine

MAX_VARIANTS = 64
MAX_CHARACTERS = 1_000_000

_TEXT = "dbt_impact_value"
#: Also for a date that Superset writes as a literal.
_NUMBER = "7310241596"
_MARK = re.compile(f"{_TEXT}|{_NUMBER}")
_NAMED_BY_STRING = re.compile(rf"(?i)\b(identifier|table|columns)\s*\(\s*'[^']*({_MARK.pattern})")

_CONTEXT = {
    **dict.fromkeys(("from_dttm", "to_dttm", "row_limit", "row_offset"), _NUMBER),
    **dict.fromkeys(("columns", "filter", "groupby", "metrics", "table_columns"), _TEXT),
    **dict.fromkeys(("time_column", "time_grain"), _TEXT),
}
_FUNCTIONS = {
    **dict.fromkeys(("current_user_id", "get_time_filter", "range"), _NUMBER),
    **dict.fromkeys(("current_username", "current_user_email", "current_user_roles"), _TEXT),
    **dict.fromkeys(("filter_values", "get_filters", "url_param"), _TEXT),
}
_NUMERIC_FILTERS = {"count", "float", "int", "length"}
_CHANGING_METHODS = {"append", "clear", "extend", "insert", "pop", "remove", "reverse", "sort"}
_OPERATIONS = (nodes.Filter, nodes.Getattr, nodes.Getitem, nodes.Slice, nodes.Keyword, nodes.Test)
_OPERATORS = (nodes.BinExpr, nodes.UnaryExpr, nodes.Compare, nodes.Operand)
#: A branch that only adds a condition. It cannot change what another part's names mean.
_CONDITION = re.compile(r"(?is)\s*((and|or)\b(?!.*(\b(select|from|join)\b|/\*)).*)?")

#: Text with marks in it, or the items of a list that the template spells out.
Value = str | tuple[str, ...]


class Untraceable(Exception):
    """The template may give any SQL at all. The message is the cause."""


@dataclass(frozen=True)
class _Run:
    """One way through the template."""

    text: str = ""
    names: Mapping[str, list[Value]] = field(default_factory=dict)
    #: How each test came out, so that one which is asked twice gets the same answer.
    answers: Mapping[str, bool] = field(default_factory=dict)


@dataclass(frozen=True)
class Templates:
    #: The dataset's template parameters.
    parameters: Mapping[str, Any]
    #: The templates that `dataset(...)` and `metric(...)` stand for, given their arguments.
    macros: Mapping[str, Callable[..., list[str]]]

    def variants(self, template: str) -> list[str]:
        if not re.search(r"\{[{%#]", template):
            return [template]
        try:
            tree = Environment().parse(template)
            if any(each.attr in _CHANGING_METHODS for each in tree.find_all(nodes.Getattr)):
                raise Untraceable("its Jinja changes a list")
            return list(dict.fromkeys(each.text for each in self._block(tree.body, [_Run()])))
        except TemplateSyntaxError:
            return [template]  # Jinja is off by default, and '{{1,2},{3,4}}' is good SQL.
        except RecursionError:
            raise Untraceable("its Jinja calls itself, or is nested too deeply") from None

    def _block(self, body: Iterable[nodes.Node], runs: list[_Run]) -> list[_Run]:
        for node in body:
            runs = _few(after for run in runs for after in self._statement(node, run))
            if any(len(each.text) > MAX_CHARACTERS for each in runs):
                raise Untraceable("its Jinja writes too much SQL")
        return runs

    def _statement(self, node: nodes.Node, run: _Run) -> list[_Run]:
        if isinstance(node, nodes.Output):
            texts = self._joined(node.nodes, run)
            return [replace(run, text=run.text + each) for each in texts]
        if isinstance(node, nodes.Assign) and isinstance(node.target, nodes.Name):
            return [_Run(run.text, {**run.names, node.target.name: self._values(node.node, run)})]
        if isinstance(node, nodes.If):
            return self._branches(node, run)
        if isinstance(node, nodes.For) and isinstance(node.target, nodes.Name):
            return self._loop(node, node.target.name, run)
        raise Untraceable(f"its Jinja has a statement that is not followed ({type(node).__name__})")

    def _branches(self, node: nodes.If, run: _Run) -> list[_Run]:
        found: list[_Run] = []
        answers = dict(run.answers)
        for branch in (node, *node.elif_):
            test, is_plain = _test(branch.test)
            answer = answers.get(test)
            if answer in (None, is_plain):
                found += self._block(branch.body, [_Run("", run.names, answers | {test: is_plain})])
            if answer == is_plain:
                break
            answers[test] = not is_plain
        else:
            found += self._block(node.else_, [_Run("", run.names, answers)])
        if all(each.names == run.names and _is_condition(each.text) for each in found):
            return [replace(run, text="\n".join([run.text, *(each.text for each in found), ""]))]
        return [replace(each, text=run.text + each.text) for each in found]

    def _loop(self, node: nodes.For, name: str, start: _Run) -> list[_Run]:
        found = self._block(node.else_, [start]) if node.else_ else []
        for value in self._values(node.iter, start):
            # Two rounds show what a loop writes first, last and in between.
            items = value if isinstance(value, tuple) else (_result([value]),) * 2
            runs = [start]
            for at, item in enumerate(items):
                names: dict[str, list[Value]] = {**start.names, name: [item], "loop": [_NUMBER]}
                answers = {_FIRST: at == 0, _LAST: at == len(items) - 1}
                runs = self._block(node.body, [_Run(each.text, names, answers) for each in runs])
            found += (replace(start, text=each.text) for each in runs)
        return found

    def _joined(self, parts: Iterable[nodes.Node], run: _Run) -> list[str]:
        choices = _few(product(*(self._values(each, run) for each in parts)))
        texts = ["".join(map(_written, each)) for each in choices]
        if any(len(each) > MAX_CHARACTERS for each in texts):
            raise Untraceable("its Jinja writes too much SQL")
        return texts

    def _values(self, node: nodes.Node | None, run: _Run) -> list[Value]:
        """Each value that an expression may have."""
        match node:
            case None:
                return [""]
            case nodes.TemplateData():
                return [node.data]
            case nodes.Const():
                return [_constant(node.value)]
            case nodes.List() | nodes.Tuple():
                choices = _few(product(*(self._values(each, run) for each in node.items)))
                return [tuple(map(_written, each)) for each in choices]
            case nodes.Name():
                return self._named(node.name, run)
            case nodes.Concat():
                return [*self._joined(node.nodes, run)]
            case nodes.Add() if self._is_text(node.left, run) or self._is_text(node.right, run):
                return [*self._joined([node.left, node.right], run)]
            case nodes.CondExpr():
                test, is_plain = _test(node.test)
                sides = {is_plain: node.expr1, not is_plain: node.expr2}
                taken = [sides[run.answers[test]]] if test in run.answers else sides.values()
                return _few(value for each in taken for value in self._values(each, run))
            case nodes.Or() | nodes.Filter(name="default" | "d" | "safe" | "string"):
                return self._operands(node, run)
            case nodes.Filter(name="where_in"):
                return [f"('{_TEXT}')"]
            case nodes.Filter() if node.name in _NUMERIC_FILTERS:
                return [_NUMBER]
            case nodes.Filter(name="join"):
                return self._join(node.args[0] if node.args else None, node.node, run)
            case nodes.Call(node=nodes.Getattr(attr="join") as method, args=[items]):
                return self._join(method.node, items, run)
            case nodes.Call(node=nodes.Name() as function):
                return self._call(function.name, node, run)
            case nodes.Keyword():
                return self._values(node.value, run)
        if isinstance(node, (nodes.Call, *_OPERATIONS, *_OPERATORS)):
            return [_result(self._operands(node, run))]
        raise Untraceable(f"its Jinja has a value that is not followed ({type(node).__name__})")

    def _operands(self, node: nodes.Node, run: _Run) -> list[Value]:
        values = (value for each in node.iter_child_nodes() for value in self._values(each, run))
        return _few(dict.fromkeys(values))

    def _is_text(self, node: nodes.Node, run: _Run) -> bool:
        """Whether `+` surely joins it as text. A list's or a number's `+` does something else."""
        if isinstance(node, nodes.Add):
            return self._is_text(node.left, run) or self._is_text(node.right, run)
        return all(
            isinstance(each, str) and not _MARK.fullmatch(each) and not each.isdecimal()
            for each in self._values(node, run)
        )

    def _named(self, name: str, run: _Run) -> list[Value]:
        if name in run.names:
            return run.names[name]
        if name in self.parameters:
            return [_constant(self.parameters[name])]
        if name in _CONTEXT:
            return [_CONTEXT[name]]
        raise Untraceable(f"its Jinja uses {name}, which is not followed")

    def _join(self, between: nodes.Node | None, items: nodes.Node | None, run: _Run) -> list[Value]:
        return _few(
            _written(glue).join(value if isinstance(value, tuple) else [_result([value])] * 2)
            for glue, value in product(self._values(between, run), self._values(items, run))
        )

    def _call(self, name: str, node: nodes.Call, run: _Run) -> list[Value]:
        if name == "cache_key_wrapper" and node.args:
            return self._values(node.args[0], run)
        if name in _FUNCTIONS:
            return [_FUNCTIONS[name]]
        if name not in self.macros:
            raise Untraceable(f"its Jinja calls {name}, which is not followed")
        try:
            keywords = {each.key: each.value.as_const() for each in node.kwargs}
            templates = self.macros[name](*(each.as_const() for each in node.args), **keywords)
        except (nodes.Impossible, TypeError):
            raise Untraceable(f"its Jinja computes the arguments of {name}") from None
        return _few(text for each in templates for text in self.variants(each))


def has_loose_value(sql: str, engine: Engine) -> bool:
    """Whether a viewer's value stands where it may be a name, or SQL."""
    if not _MARK.search(sql):
        return False
    try:
        tokens = engine.dialect.tokenize(sql)
    except SqlglotError:
        return True
    is_literal = (
        each.token_type.name.endswith(("STRING", "NUMBER"))
        for each in tokens
        if _MARK.search(each.text)
    )
    return not all(is_literal) or bool(_NAMED_BY_STRING.search(sql))


def with_tags(sql: str) -> str:
    """The SQL with a tag for each mark, so that no mark is taken for a table's name."""
    return _MARK.sub("{{ value }}", sql)


def _test(node: nodes.Node) -> tuple[str, bool]:
    """A test without its `not`s, and whether they cancel out."""
    is_plain = True
    while isinstance(node, nodes.Not):
        node, is_plain = node.node, not is_plain
    return repr(node), is_plain


_FIRST, _LAST = (
    repr(nodes.Getattr(nodes.Name("loop", "load"), each, "load")) for each in ("first", "last")
)


def _is_condition(text: str) -> bool:
    return bool(_CONDITION.fullmatch(text)) and text.count("(") == text.count(")")


def _constant(value: Any) -> Value:
    if isinstance(value, dict):
        return _result([str(value)])
    return tuple(map(str, value)) if isinstance(value, list) else str(value)


def _written(value: Value) -> str:
    return value if isinstance(value, str) else _result([value])


def _result(operands: list[Value]) -> str:
    """The mark for what is computed from these values."""
    if re.search(r"(?i)\b(select|join)\b", str(operands)):
        raise Untraceable("its Jinja computes a query")
    is_numeric = all(isinstance(each, str) and each.isdecimal() for each in operands)
    return _NUMBER if is_numeric else _TEXT


def _few(items: Iterable[Any]) -> list[Any]:
    found = []
    for item in items:
        found.append(item)
        if len(found) > MAX_VARIANTS:
            raise Untraceable(f"its Jinja has more than {MAX_VARIANTS} outcomes")
    return found
