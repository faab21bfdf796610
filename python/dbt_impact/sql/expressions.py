"""Finds the columns that an expression's value depends on."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import takewhile

from sqlglot import exp

from dbt_impact.errors import Unresolved
from dbt_impact.sql.calls import is_unknown, reads_text
from dbt_impact.sql.dropped import DROPPED
from dbt_impact.sql.members import ACCESSES, access_of, as_member, entries_of
from dbt_impact.sql.relation import (
    LOOKUP,
    NOTHING,
    WINDOW,
    Field,
    Input,
    Inputs,
    Relation,
    Unlisted,
    as_role,
    computed,
)
from dbt_impact.sql.scope import Prefer, Scope, Tables

QUERIES = (exp.Select, exp.SetOperation, exp.Subquery, exp.Pivot, exp.Values)

_LEAVES = (exp.Literal, exp.Identifier, exp.DataType, exp.Null, exp.Boolean, exp.JSONPath)
# The commonest nodes, which hold nothing but their operands.
_OPERATORS = (exp.Connector, exp.EQ, exp.Is, exp.Unary, exp.Case, exp.Cast, exp.Ordered)
_ORDER_BLIND = (exp.Sum, exp.Count, exp.Min, exp.Max, exp.Avg)
_DATE_PART = re.compile(
    r"(iso_?)?(year|quarter|month|week|day|hour|minute|(milli|micro|nano)?second)s?(iso)?"
    r"|dayof(week|month|year)(iso)?|weekday|weekofyear|do[wy]|epoch\w*|date|decade|century"
    r"|millennium|yy|yyyy|qq|mm|wk|dd|hh|mi|ss|ms"
)


def value(node: exp.Expr, scope: Scope, prefer: Prefer = Prefer.COLUMN) -> Inputs:
    """The inputs of an expression. They stay unchanged only in a bare column or a struct."""
    while isinstance(node, (exp.Paren, exp.Alias)):
        node = node.this
    if isinstance(node, exp.Column) and isinstance(node.this, exp.Identifier):
        return scope.column(node.parts, prefer)
    if access := access_of(node):
        base, steps = access
        while inner := access_of(base):  # A long chain would overflow a recursion.
            base, steps = inner[0], inner[1] + steps
        return scope.statement.member(value(base, scope, prefer), steps)
    if entries := entries_of(node):
        members = (as_member(value(entry, scope, prefer), name) for name, entry in entries)
        return NOTHING.union(*members)
    return values([node], scope, prefer)


def values(nodes: Iterable[exp.Expr], scope: Scope, prefer: Prefer = Prefer.COLUMN) -> Inputs:
    """The inputs of anything computed from these expressions."""
    return _Walk(scope, prefer).run(nodes)


def grouping_keys(node: exp.Expr, scope: Scope) -> Inputs:
    """The inputs outside aggregates, which GROUP BY ALL groups by."""
    return _Walk(scope, Prefer.COLUMN, skip_aggregates=True).run([node])


def arguments(node: exp.Expr, *keys: str) -> list[exp.Expr]:
    """The expressions that a node holds under these keys."""
    found: list[exp.Expr] = []
    for key in keys:
        held = node.args.get(key)
        if isinstance(held, list):
            found += held
        elif held and isinstance(held, exp.Expr):
            found.append(held)
    return found


def is_star(node: exp.Expr) -> bool:
    if isinstance(node, exp.Column):
        return isinstance(node.this, exp.Star)
    if isinstance(node, exp.Dot):
        return isinstance(node.expression, exp.Star)
    return isinstance(node, exp.Star)


def expand_star(node: exp.Expr, scope: Scope) -> Relation:
    """The columns of `*`, `t.*` or `struct.*`, after EXCLUDE, REPLACE, RENAME and ILIKE."""
    if isinstance(node, exp.Star):
        return _modified(node, scope.tables.relation(), scope.tables.columns, scope)
    if isinstance(node, exp.Dot):
        star, members = node.expression, value(node.this, scope)
    else:
        assert isinstance(node, exp.Column)
        star, qualifier = node.this, arguments(node, "catalog", "db", "table")
        if sources := scope.sources_called(qualifier):
            relation = sources[0].relation
            return _modified(star, relation, [("", each) for each in relation.fields], scope)
        members = scope.column(qualifier)
    inputs = computed(members) | values(arguments(star, "replace"), scope)
    return Relation(unlisted=(Unlisted("a struct", inputs=inputs),))


def expand_columns(node: exp.Expr, scope: Scope) -> Relation:
    """The columns that DuckDB's COLUMNS(...) picks."""
    picker = node.this
    if is_star(picker):
        return expand_star(picker, scope)
    if isinstance(picker, exp.Array) and all(each.is_string for each in picker.expressions):
        names = [exp.to_identifier(each.name) for each in picker.expressions]
        return Relation(tuple(Field(name.name, scope.column([name])) for name in names))
    if not picker.is_string:
        raise Unresolved("COLUMNS() picks its columns with an expression")
    relation = scope.tables.relation()
    relation.require_positions("COLUMNS()")
    try:
        pattern = re.compile(picker.name)
    except re.error:
        raise Unresolved("COLUMNS() has a pattern that only the engine can read") from None
    fields = tuple(each for each in relation.fields if each.loose or pattern.search(each.name))
    if len(fields) == 1:  # A pattern that matches nothing is an error.
        fields = (fields[0]._replace(inputs=scope.statement.name(fields[0].inputs)),)
    return Relation(fields)


def _modified(
    star: exp.Expr, relation: Relation, columns: list[tuple[str, Field]], scope: Scope
) -> Relation:
    if not any(star.args.values()):
        return relation
    fold = scope.statement.engine.fold

    def positions(name: list[exp.Expr]) -> list[int]:
        """Where a column that a modifier names is. One that was not listed is added."""
        table = name[-2].name.lower() if len(name) > 1 else ""
        alike = [
            index
            for index, (alias, each) in enumerate(columns)
            if each.name.lower() == name[-1].name.lower() and (not table or alias in ("", table))
        ]
        if not alike:
            columns.append((table, Field(fold(name[-1]), scope.column(name))))
            return [len(columns) - 1]
        found = [index for index in alike if scope.spelled([columns[index][1]], name[-1])] or alike
        for index in found:
            scope.statement.name(columns[index][1].inputs, name[-1])
        return found

    columns = list(columns)
    if pattern := star.args.get("ilike"):
        relation.require_positions("* ILIKE")
        regex = re.escape(pattern.name).replace("%", ".*").replace("_", ".")
        columns = [each for each in columns if re.fullmatch(regex, each[1].name, re.I)]
    dropped = {at for each in arguments(star, "except_") for at in positions(_parts(each))}
    changed: dict[int, Field] = {}
    for each in arguments(star, "replace"):
        for at in positions([each.args["alias"]]):
            changed[at] = Field(columns[at][1].name, value(each.this, scope))
    for each in arguments(star, "rename"):
        for at in positions(_parts(each.this)):
            inputs = scope.statement.name(
                changed.get(at, columns[at][1]).inputs, each.args["alias"]
            )
            changed[at] = Field(fold(each.args["alias"]), inputs)
            scope.aliases[each.alias.lower()] = inputs
    fields = (changed.get(at, each) for at, (_, each) in enumerate(columns) if at not in dropped)
    return replace(relation, fields=tuple(fields))


def _parts(node: exp.Expr) -> list[exp.Expr]:
    return list(node.parts) if isinstance(node, (exp.Column, exp.Dot)) else [node]


class _Walk:
    """Visits an expression without recursion, since a long `a + b + ...` is a deep tree."""

    def __init__(self, scope: Scope, prefer: Prefer, skip_aggregates: bool = False) -> None:
        self.scope = scope
        self.prefer = prefer
        self.skip_aggregates = skip_aggregates
        self.found: set[Input] = set()

    def run(self, nodes: Iterable[exp.Expr]) -> Inputs:
        pending = list(nodes)
        while pending:
            node = pending.pop()
            if isinstance(node, exp.Column) and isinstance(node.this, exp.Identifier):
                self._column(node)
            elif isinstance(node, ACCESSES) and not self.skip_aggregates and access_of(node):
                self.found |= value(node, self.scope, self.prefer)
            elif isinstance(node, _OPERATORS):
                pending += node.iter_expressions()
            elif not isinstance(node, _LEAVES):
                pending += self._visit(node)
                for dropped in node.meta_get(DROPPED) or ():
                    self._dropped(dropped)
        return computed(self.found)

    def _visit(self, node: exp.Expr) -> Iterable[exp.Expr]:
        """Take in what the node itself reads, and return the children left to visit."""
        if is_star(node):
            if not _counts_rows(node):
                self.found |= expand_star(node, self.scope).whole_row("a star")
        elif isinstance(node, exp.Column) or _is_named_by_text(node):
            raise Unresolved("a column's name is computed or positional")
        elif isinstance(node, QUERIES):
            relation = self.scope.query(node)
            self.found |= relation.rows | relation.order
            self.found |= self.scope.statement.name(relation.whole_row("a subquery"))
        elif isinstance(node, exp.Table):
            raise Unresolved("a table is passed to a function")
        elif isinstance(node, exp.Func):
            return self._function(node)
        elif isinstance(node, exp.Window):
            return self._window(node)
        elif isinstance(node, exp.Var):
            # sqlglot reads the `unit` in date_part(unit, day) as a keyword.
            unit = node.arg_key == "unit" or isinstance(node.parent, exp.Extract)
            if unit and not _DATE_PART.fullmatch(node.name.lower()):
                self._if_column([exp.to_identifier(node.name)])
        elif isinstance(node, exp.Comprehension):
            return self._comprehension(node)
        elif isinstance(node, exp.PositionalColumn) or (
            isinstance(node, exp.Parameter) and node.name.isdigit()
        ):
            raise Unresolved("a column is read by its position")
        elif not (self.skip_aggregates and isinstance(node, (exp.Filter, exp.WithinGroup))):
            self._disguised_column(node)
            return node.iter_expressions()
        return ()

    def _column(self, node: exp.Column) -> None:
        name = node.parts
        lower = node.name.lower()
        if (
            isinstance(node.parent, exp.In)
            and node.arg_key == "field"
            and (self.scope.is_table(name))
        ):
            parts = zip(("this", "db", "catalog"), reversed(name), strict=False)
            table = exp.Table(**{key: part.copy() for key, part in parts})
            self.found |= values([exp.select("*").from_(table)], self.scope)
        elif len(name) == 1 and _may_be_keyword(node) and _DATE_PART.fullmatch(lower):
            self._if_column(name)
        else:
            self.found |= self.scope.column(name, self.prefer)

    def _function(self, node: exp.Expr) -> Iterable[exp.Expr]:
        if isinstance(node, exp.Exists) and isinstance(node.this, QUERIES):
            self.found |= self.scope.query(node.this).rows
            return ()
        if isinstance(node, exp.Columns):
            self.found |= expand_columns(node, self.scope).whole_row("COLUMNS()")
            return ()
        if isinstance(node, exp.Anonymous):
            if reads_text(node):
                raise Unresolved(f"{node.name.lower()}() reads tables that the SQL does not show")
            if is_unknown(node, self.scope.statement.engine):
                self.scope.statement.unknown_calls.append(node)
        if isinstance(node, exp.AggFunc) and self.skip_aggregates and not _is_windowed(node):
            return ()
        if isinstance(node, (exp.AggFunc, exp.Anonymous)) and not isinstance(node, _ORDER_BLIND):
            self.found |= self.scope.tables.order
        if isinstance(node, exp.AggFunc) and self.prefer is Prefer.BOTH and not _is_windowed(node):
            self.found |= values(node.iter_expressions(), self.scope)
            return ()
        return node.iter_expressions()

    def _window(self, node: exp.Window) -> Iterable[exp.Expr]:
        keys: list[exp.Expr] = []
        windows = dict(self.scope.windows)
        window: exp.Expr | None = node
        while window is not None:
            keys += arguments(window, "partition_by", "order", "spec")
            window = windows.pop(window.alias.lower(), None)
        inputs = _Walk(self.scope, self.prefer, self.skip_aggregates).run(keys)
        if not any(isinstance(key, exp.Order) for key in keys):
            blind = isinstance(node.this, _ORDER_BLIND) and not node.args.get("spec")
            inputs |= NOTHING if blind else self.scope.tables.order
        self.found |= as_role(inputs, WINDOW, unless=(LOOKUP,))
        return [node.this]

    def _comprehension(self, node: exp.Expr) -> Iterable[exp.Expr]:
        fold = self.scope.statement.engine.fold
        names = (fold(each) for each in arguments(node, "expression", "position"))
        inner = self.scope.inner(Tables.of((), Relation(tuple(Field(n, NOTHING) for n in names))))
        self.found |= values(arguments(node, "this", "condition"), inner, self.prefer)
        return arguments(node, "iterator")

    def _disguised_column(self, node: exp.Expr) -> None:
        """Columns that sqlglot leaves as bare identifiers."""
        if isinstance(node, exp.Dot):
            # DuckDB's `t.name.upper()`, and `t.name` in a lambda whose parameter is also `t`.
            parts = list(takewhile(lambda part: isinstance(part, exp.Identifier), node.flatten()))
            if parts and self.scope.sources_called(parts[:-1]):
                self.found |= self.scope.existing(parts, self.prefer) or NOTHING
            elif parts:
                self._if_column(parts[:1])
            elif isinstance(node.expression, (exp.Func, exp.Window)):
                # In `(fee + 1).round()`, it takes every column before the dot for a schema.
                if node.this.find(exp.Query):
                    raise Unresolved("a function is called on a subquery with a dot")
                for each in node.this.find_all(exp.Identifier):
                    self._if_column([each])
        elif isinstance(node, exp.Placeholder) and node.this:
            # `tags[:last]`, which looks like a parameter.
            self._if_column([exp.to_identifier(node.name)])
        elif isinstance(node, exp.Lambda) and len(node.expressions) == 1:
            # `f(payload -> 'key')`, which looks like a lambda.
            first = node.this
            while isinstance(first.args.get("this"), exp.Expr):
                first = first.this
            if not isinstance(first, exp.Identifier) or first.name != node.expressions[0].name:
                self._if_column(node.expressions)

    def _dropped(self, argument: exp.Expr) -> None:
        if not isinstance(argument, exp.Column):
            self.found |= values([argument], self.scope, self.prefer)
        elif argument.table or not (
            self.scope.statement.engine.has_date_part_keywords
            and _DATE_PART.fullmatch(argument.name.lower())
        ):
            self._if_column(argument.parts)

    def _if_column(self, name: Iterable[exp.Expr]) -> None:
        parts = list(name)
        if len(parts) > 1 or self.scope.has_column(parts[0].name.lower()):
            self.found |= self.scope.existing(parts, self.prefer) or NOTHING


def _counts_rows(star: exp.Expr) -> bool:
    """Whether it is a plain `count(*)`. With any other star, COUNT skips rows that hold a null."""
    call = star.parent
    is_plain = isinstance(star, exp.Star) and not any(star.args.values())
    return is_plain and isinstance(call, exp.Count) and not call.expressions


def _may_be_keyword(node: exp.Column) -> bool:
    """Whether a word such as `day` is where a date part could stand."""
    parent = node.parent
    if isinstance(parent, exp.Anonymous):
        return bool(re.search("date|time", parent.name, re.I))
    return node.arg_key == "unit"


def _is_named_by_text(node: exp.Expr) -> bool:
    """Snowflake's and Spark's `identifier('fee')`."""
    return isinstance(node, exp.DynamicIdentifier) or (
        isinstance(node, exp.Anonymous) and node.name.lower() == "identifier"
    )


def _is_windowed(node: exp.Expr) -> bool:
    while isinstance(node.parent, (exp.Filter, exp.IgnoreNulls, exp.RespectNulls, exp.WithinGroup)):
        node = node.parent
    return isinstance(node.parent, exp.Window) and node.arg_key == "this"
