"""Numbers an expression. A name that could mean several things stands for all of them."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field, replace

from sqlglot import exp

from dbt_impact.diff.forms import Column, Form, Numbers, Value
from dbt_impact.errors import Unresolved
from dbt_impact.sql.dialects import Engine
from dbt_impact.sql.dropped import DROPPED
from dbt_impact.sql.expressions import QUERIES, arguments, is_star

# An alias is read again at each use, so a chain of them can multiply the work.
MAX_STEPS = 2_000_000

_ORDER_BLIND = (exp.Sum, exp.Count, exp.Min, exp.Max, exp.Avg)
_SYMMETRIC = (exp.EQ, exp.NEQ, exp.NullSafeEQ, exp.NullSafeNEQ)
# The text that these hold is keywords and names, whose case means nothing.
_OF_WORDS = (exp.Anonymous, exp.Var, exp.WindowSpec, exp.Window, exp.Trim)
_MIRRORED: dict[type[exp.Expr], str] = {exp.GT: "lt", exp.GTE: "lte"}


@dataclass
class Context:
    """What one statement is read with, and what is found on the way."""

    numbers: Numbers
    engine: Engine
    find_table: Callable[[tuple[str, ...]], Form | None]
    #: A string's text without what differs from run to run.
    steady: Callable[[str], str]
    #: The `id` of each join that only looks values up.
    lookups: set[int]
    #: For each function that stands in for a Jinja tag, the names that the tag could write.
    stand_ins: dict[str, set[str]]
    read_query: Callable[[exp.Expr, Scope], Form]
    #: The names that two tables both have, each with the offset of its use.
    ambiguous: dict[str, int | None] = field(default_factory=dict)
    #: The numbers of all its items and clauses.
    seen: set[int] = field(default_factory=set)
    #: The names of its CTEs, and the names in FROM that are neither one of those nor a table's.
    ctes: set[str] = field(default_factory=set)
    strangers: set[str] = field(default_factory=set)
    steps: int = 0

    def noted(self, value: Value, node: exp.Expr) -> Value:
        self.seen.add(value.number)
        offset = offset_in(node)
        return (
            value
            if offset is None
            else value._replace(trail=value.trail | {(value.number, offset)})
        )


@dataclass
class Scope:
    context: Context
    outer: Scope | None = None
    ctes: dict[str, Form] = field(default_factory=dict)
    #: The items of FROM, each with its alias, and what `*` expands to.
    sources: list[tuple[str, Form]] = field(default_factory=list)
    star: list[Column] = field(default_factory=list)
    merged: dict[str, Value] = field(default_factory=dict)
    #: The rows, and their order, over which its aggregates and windows run.
    rows: Value | None = None
    order: Value | None = None
    aliases: dict[str, exp.Expr] = field(default_factory=dict)
    windows: dict[str, exp.Expr] = field(default_factory=dict)
    #: Whether a name that is both a column and an alias is known to mean the column.
    column_wins: bool = True

    def inner(self) -> Scope:
        return Scope(self.context, self, self.ctes)

    def value(self, node: exp.Expr) -> Value:
        numbers = self.context.numbers
        self.context.steps += 1
        if self.context.steps > MAX_STEPS:
            raise Unresolved("the SQL is too large to compare")
        while isinstance(node, exp.Paren):
            node = node.this
        if isinstance(node, exp.Column) and isinstance(node.this, exp.Identifier):
            return self._column(node)
        if isinstance(node, exp.Literal):
            text = self.context.steady(node.name) if node.is_string else node.name
            return numbers.of("literal", text, node.is_string)
        if isinstance(node, (exp.And, exp.Or)):
            return numbers.unordered(node.key, map(self.value, operands(node)))
        if isinstance(node, _SYMMETRIC) and not node.find(exp.Collate):
            return numbers.unordered(node.key, map(self.value, node.iter_expressions()))
        if type(node) in _MIRRORED and not isinstance(node.expression, (exp.Any, exp.All)):
            left, right = self.value(node.expression), self.value(node.this)
            return numbers.of(_MIRRORED[type(node)], "expression", right, "this", left)
        if isinstance(node, exp.Exists) and isinstance(node.this, QUERIES):
            return numbers.of("exists", self.context.read_query(node.this, self).rows)
        if isinstance(node, QUERIES):
            form = self.context.read_query(node, self)
            return numbers.of("query", form.rows, form.order, *form.values(numbers))
        if isinstance(node, (exp.Columns, exp.Table, exp.PositionalColumn, exp.Parameter)):
            raise Unresolved("a column is not read by its name")
        if type(node) is exp.Cast and len(list(node.iter_expressions())) == 2:
            inner = self.value(node.this)
            return numbers.of("cast", inner, self.value(node.to))._replace(untyped=inner.untyped)
        return self._parts(node)

    def expanded(self, node: exp.Expr) -> Form:
        """The columns of a star, before its modifiers."""
        assert self.rows is not None and self.order is not None
        qualifier = node.table.lower() if isinstance(node, exp.Column) else ""
        forms = [form for alias, form in self.sources if qualifier in ("", alias)]
        if isinstance(node, exp.Dot) or (qualifier and len(forms) != 1):
            raise Unresolved("a star is not over one table")
        columns = forms[0].columns if qualifier else tuple(self.star)
        unlisted = tuple(each for form in forms for each in form.unlisted)
        return Form(self.rows, self.order, columns, unlisted)

    def listed(self, name: str) -> list[Value]:
        if name in self.merged:
            return [self.merged[name]]
        return [e.value for _, form in self.sources for e in form.columns if e.name.lower() == name]

    def _parts(self, node: exp.Expr) -> Value:
        """Any other node, by all that it holds and all that it may read besides."""
        is_aggregate = isinstance(node, exp.AggFunc) and not isinstance(node.parent, exp.Window)
        scope = replace(self, column_wins=True) if is_aggregate else self
        parts: list[Hashable] = [node.key]
        for key, held in sorted(node.args.items()):
            if key == "quoted" or held is None or held is False or held == []:
                continue
            parts.append(key)
            for each in held if isinstance(held, list) else [held]:
                if isinstance(each, exp.Expr):
                    parts.append(scope.value(each))
                else:
                    is_word = isinstance(node, _OF_WORDS) and isinstance(each, str)
                    parts.append(each.lower() if is_word else each)
        if isinstance(node, exp.Identifier):
            is_window = isinstance(node.parent, exp.Window)
            parts = [node.key, node.name.lower() if is_window else self.context.engine.fold(node)]
        parts += map(scope.value, node.meta_get(DROPPED) or ())
        return self.context.numbers.of(*parts, *self._also_read(node))

    def _also_read(self, node: exp.Expr) -> Iterator[Value]:
        numbers = self.context.numbers
        if is_star(node) and not (type(node) is exp.Star and isinstance(node.parent, exp.Count)):
            yield self.expanded(node if node.args.get("this") else exp.Star()).whole(numbers)
        elif isinstance(node, exp.Star) and any(node.args.values()):
            yield self.expanded(node).whole(numbers)
        elif isinstance(node, (exp.Identifier, exp.Var, exp.Placeholder)):
            # sqlglot leaves some columns as bare words, as in DuckDB's `name.upper()`.
            if not isinstance(node.parent, (exp.Column, exp.PropertyEQ, exp.Alias, exp.DataType)):
                yield from self._meanings([node.name.lower()], None)
        elif isinstance(node, exp.Anonymous):
            for name in sorted(self.context.stand_ins.get(node.name.lower(), ())):
                yield from self._meanings([name], None)
        elif isinstance(node, exp.Window) and node.alias.lower() in self.windows:
            rest = {name: each for name, each in self.windows.items() if name != node.alias.lower()}
            yield replace(self, windows=rest).value(self.windows[node.alias.lower()])
        if isinstance(node, (exp.AggFunc, exp.Window, exp.Anonymous)) and self.rows and self.order:
            yield self.rows._replace(trail=frozenset())
            if not isinstance(node, _ORDER_BLIND):
                yield self.order

    def _column(self, node: exp.Column) -> Value:
        names = [each.name.lower() for each in node.parts]
        found = self._meanings(names, node)
        engine = self.context.engine
        # The table may have another column whose name differs only by case.
        may_have_twin = engine.case_sensitive and not (len(found) == 1 and self.listed(names[-1]))
        if may_have_twin and engine.fold(node.this) != engine.fold(exp.Identifier(this=node.name)):
            return self.context.numbers.of("spelt", *found, node.name)
        if len(found) == 1:
            return found[0]
        return self.context.numbers.of("name", *found, None if found else tuple(names))

    def _meanings(self, names: list[str], node: exp.Expr | None) -> list[Value]:
        """What a dotted name may mean, from the nearest FROM clause outwards."""
        numbers = self.context.numbers
        found: list[Value] = []
        scope, depth = self, 0
        while True:
            own, is_sure = scope._own_meanings(names, node)
            found += (numbers.of("outer", depth, each) for each in own) if depth else own
            if is_sure or scope.outer is None:
                return found
            depth += bool(scope.sources or scope.aliases)
            scope = scope.outer

    def _own_meanings(self, names: list[str], node: exp.Expr | None) -> tuple[list[Value], bool]:
        numbers = self.context.numbers

        def member(value: Value, path: list[str]) -> Value:
            return numbers.of("member", value, tuple(path)) if path else value

        for length in range(len(names) - 1, 0, -1):
            for form in (form for alias, form in self.sources if alias == names[length - 1]):
                name = names[length]
                values = [each.value for each in form.columns if each.name.lower() == name]
                self._check(values, form.columns, name, node)
                if values := values or [each.value(name, numbers) for each in form.unlisted]:
                    return [member(each, names[length + 1 :]) for each in values], True

        name, listed = names[0], self.listed(names[0])
        self._check(listed, [each for _, form in self.sources for each in form.columns], name, node)
        values = listed or [e.value(name, numbers) for _, f in self.sources for e in f.unlisted]
        if name in self.aliases and not (listed and self.column_wins):
            others = {key: each for key, each in self.aliases.items() if key != name}
            aliased = replace(self, aliases=others, column_wins=True).value(self.aliases[name])
            values = list({each.number: each for each in (*values, aliased)}.values())
        if not listed and name not in self.aliases:
            values += (form.whole(numbers) for alias, form in self.sources if alias == name)
        return [member(each, names[1:]) for each in values], bool(listed)

    def _check(
        self, values: list[Value], columns: Iterable[Column], name: str, node: exp.Expr | None
    ) -> None:
        spellings = {each.name for each in columns if each.name.lower() == name}
        is_alias = name in self.aliases and not self.column_wins
        if node and len(values) > 1 and len(spellings) == 1 and not is_alias:
            self.context.ambiguous.setdefault(name, offset_in(node))


def operands(node: exp.Expr) -> Iterator[exp.Expr]:
    """The terms of a chain of AND, or of OR, whatever its brackets."""
    pending = [node]
    while pending:
        each = pending.pop().unnest() if isinstance(pending[-1], exp.Paren) else pending.pop()
        if type(each) is type(node):
            pending += arguments(each, "this", "expression")
        else:
            yield each


def offset_in(node: exp.Expr) -> int | None:
    starts = (each.meta_get("start") for each in node.walk(bfs=False))
    return next((int(each) for each in starts if each is not None), None)
