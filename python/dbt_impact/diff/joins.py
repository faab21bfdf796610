"""Works out the form of a FROM clause."""

from __future__ import annotations

from dataclasses import replace

from sqlglot import exp

from dbt_impact.diff.expressions import Scope, operands
from dbt_impact.diff.forms import Column, Form, Unlisted, Value
from dbt_impact.errors import Unresolved
from dbt_impact.sql.expressions import QUERIES, arguments

_NAME = ("this", "db", "catalog", "alias")


def read_from(select: exp.Expr, outer: Scope) -> Scope:
    """A scope with the SELECT's tables and their rows."""
    scope, numbers = outer.inner(), outer.context.numbers
    clause = select.args.get("from_")
    if clause is None:
        scope.rows = scope.order = numbers.of("one row")
        return scope
    alias, form = _item(clause.this, outer)
    scope.sources, scope.star = [(alias, form)], list(form.columns)
    scope.rows, scope.order = form.rows, form.order
    for join in (*arguments(select, "joins"), *arguments(select, "laterals")):
        scope = _joined(scope, join)
    return scope


def renamed(form: Form, alias: exp.Expr | None, scope: Scope) -> Form:
    """Apply the column list of `AS t(a, b)`, and number duplicate names as the engine does."""
    engine = scope.context.engine
    names = [engine.fold(each) for each in arguments(alias, "columns")] if alias else []
    if names and (form.unlisted or len(names) > len(form.columns)):
        whole, numbers = form.whole(scope.context.numbers), scope.context.numbers
        placed = (Column(name, numbers.of("place", whole, at)) for at, name in enumerate(names))
        return replace(form, columns=tuple(placed))
    names += (each.name for each in form.columns[len(names) :])
    taken: set[str] = set()
    for place, name in enumerate(names if engine.numbers_duplicates else ()):
        number = 0
        while names[place].lower() in taken:
            number += 1
            names[place] = f"{name}_{number}"
        taken.add(names[place].lower())
    pairs = zip(form.columns, names, strict=True)
    return replace(form, columns=tuple(column._replace(name=name) for column, name in pairs))


def _item(node: exp.Expr, scope: Scope) -> tuple[str, Form]:
    """An item of FROM with its alias. In `scope` are the tables that it may use laterally."""
    context, numbers = scope.context, scope.context.numbers
    if node.args.get("joins") or node.args.get("pivots"):
        raise Unresolved("a nested join or a PIVOT cannot be compared")
    alias, body = node.args.get("alias"), node
    if isinstance(node, (exp.Lateral, exp.Table)) and isinstance(node.this, QUERIES):
        alias, body = alias or node.this.args.get("alias"), node.this
        if node.args.get("cross_apply") is not None or node.args.get("outer"):
            raise Unresolved("APPLY cannot be compared")
    label = alias.name.lower() if alias else ""
    if isinstance(body, QUERIES):
        return label, renamed(context.read_query(body, scope), alias, scope)

    is_table = isinstance(node, exp.Table) and isinstance(node.this, (exp.Identifier, exp.Dot))
    options = [
        numbers.of(
            key, *map(scope.value, arguments(node, key)), part if isinstance(part, str) else ""
        )
        for key, part in sorted(node.args.items())
        if part and key not in (_NAME if is_table else ("alias",))
    ]
    if isinstance(node, exp.Table) and is_table:
        path = tuple(part.name for part in node.parts)
        label = label or path[-1].lower()
        form = scope.ctes.get(path[0].lower()) if len(path) == 1 else None
        form = form or context.find_table(path)
        if not form and len(path) == 1:
            context.strangers.add(path[0].lower())
        # A name that is no table may be a column's array, as in Redshift.
        held = scope.value(exp.column(*path[::-1])) if not form and len(path) == 2 else None
        origin = numbers.of("outside", tuple(map(context.steady, path)), held)
    else:
        form, origin = None, numbers.of("function", node.key, *options)
    form = form or Form(origin, origin, unlisted=(Unlisted(origin),))
    if options and is_table:
        changed = numbers.of("options", form.whole(numbers), *options)
        form = replace(form.through(changed, numbers), rows=changed)
    return label, renamed(replace(form, rows=context.noted(form.rows, node)), alias, scope)


def _joined(left: Scope, join: exp.Expr) -> Scope:
    context, numbers = left.context, left.context.numbers
    assert left.rows is not None and left.order is not None
    is_join = isinstance(join, exp.Join)
    if is_join and arguments(join, "expressions", "pivots"):
        raise Unresolved("a join cannot be compared")
    alias, right = _item(join.this if is_join else join, left)
    side, method = (join.text(key).upper() if is_join else "" for key in ("side", "method"))
    kind = join.text("kind").upper() if is_join else ""
    kind = "" if kind in ("INNER", "OUTER", "CROSS") else kind

    # While its condition is read, the right side is marked, as it may be the same table as the
    # left.
    probed = right.through(numbers.of("right", right.rows), numbers)
    both = replace(
        left, sources=[*left.sources, (alias, probed)], star=[*left.star, *probed.columns]
    )
    using = _using(join, left, right) if is_join else []
    terms = [
        numbers.unordered("eq", (*_named(left, name), *_named(_only(left, probed), name)))
        for name in using
    ]
    for each in arguments(join, "on") if is_join else ():
        terms += map(both.value, operands(each) if isinstance(each.unnest(), exp.And) else [each])
    others = [both.value(each) for each in arguments(join, "match_condition", "nearest")]
    how = (side, kind, "" if method == "NATURAL" else method)
    match = numbers.of("join", how, right.rows, numbers.unordered("on", terms), *others)
    match = context.noted(match, join)

    is_lookup = id(join) in context.lookups and side != "RIGHT"
    rows = left.rows if is_lookup else numbers.of("joined", left.rows, match)
    if method == "POSITIONAL":
        rows = numbers.of("by position", rows, left.order, right.order)
    if side in ("RIGHT", "FULL"):
        left = _through(left, rows)
    if kind in ("SEMI", "ANTI"):
        if side == "RIGHT" or context.engine.aliases_everywhere:
            raise Unresolved("a join cannot be compared")
        return replace(left, rows=rows)
    right = right.through(numbers.of("looked up", match) if is_lookup else rows, numbers)

    merged = dict(left.merged)
    for name in using:
        first, second = _named(left, name), _named(_only(left, right), name)
        values = {"RIGHT": second, "FULL": first + second}.get(side, first)
        merged[name] = values[0] if len(values) == 1 else numbers.of("merged", *values)
    star = [
        each._replace(value=merged[each.name.lower()]) if each.name.lower() in using else each
        for each in left.star
    ]
    star += (each for each in right.columns if each.name.lower() not in using)
    if using and context.engine.name != "duckdb":
        star.sort(
            key=lambda each: (
                using.index(each.name.lower()) if each.name.lower() in using else len(using)
            )
        )
    order = left.order if is_lookup else numbers.of("both", left.order, right.order)
    sources = [*left.sources, (alias, right)]
    return replace(left, sources=sources, star=star, merged=merged, rows=rows, order=order)


def _using(join: exp.Expr, left: Scope, right: Form) -> list[str]:
    if join.text("method").upper() != "NATURAL":
        return [each.name.lower() for each in arguments(join, "using")]
    if right.unlisted or any(form.unlisted for _, form in left.sources):
        raise Unresolved("a NATURAL join is over columns that are not known")
    theirs = {each.name.lower() for each in right.columns}
    return [each.name.lower() for each in left.star if each.name.lower() in theirs]


def _only(scope: Scope, form: Form) -> Scope:
    return replace(scope, sources=[("", form)], merged={})


def _named(scope: Scope, name: str) -> list[Value]:
    numbers = scope.context.numbers
    guesses = [each.value(name, numbers) for _, form in scope.sources for each in form.unlisted]
    found = scope.listed(name) or guesses or [numbers.of("absent", name)]
    if len(scope.listed(name)) > 1:
        scope.context.ambiguous.setdefault(name, None)
    return found


def _through(scope: Scope, step: Value) -> Scope:
    numbers = scope.context.numbers
    return replace(
        scope,
        sources=[(alias, form.through(step, numbers)) for alias, form in scope.sources],
        star=[each._replace(value=numbers.through(step, each.value)) for each in scope.star],
        merged={name: numbers.through(step, value) for name, value in scope.merged.items()},
    )
