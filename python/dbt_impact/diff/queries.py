"""Works out the form of a query: the numbers of its rows and of each of its columns."""

from __future__ import annotations

from dataclasses import replace

from sqlglot import exp

from dbt_impact.diff.expressions import Scope, offset_in
from dbt_impact.diff.forms import Column, Form, Unlisted, Value
from dbt_impact.diff.joins import read_from, renamed
from dbt_impact.errors import Unresolved
from dbt_impact.sql.calls import row_makers
from dbt_impact.sql.expressions import arguments, is_star

# The clauses that are read here or in joins.py, or that cannot change a result.
_READ = {
    *("with_", "this", "expression", "expressions", "alias", "from_", "joins", "laterals", "where"),
    *("group", "having", "qualify", "distinct", "windows", "order", "limit", "offset", "by_name"),
    *("hint", "locks"),
}
_GROUPINGS = (exp.Rollup, exp.Cube, exp.GroupingSets, exp.Tuple)


class WouldFail(Unresolved):
    """The query is not valid. The message says why."""


def read_query(node: exp.Expr, outer: Scope) -> Form:
    if node.args.get("with_"):
        outer = _with(node.args["with_"], outer)
    if any(part for key, part in node.args.items() if key not in _READ):
        raise Unresolved("a query has a clause that cannot be compared")
    if isinstance(node, exp.Select):
        return _select(node, outer)
    if isinstance(node, exp.SetOperation):
        form = _set_operation(node, outer)
    elif isinstance(node, (exp.Subquery, exp.Paren)):
        form = read_query(node.this, outer)
    elif isinstance(node, exp.Values):
        form = _values(node, outer)
    else:
        raise Unresolved("a query has a form that cannot be compared")
    scope = replace(outer.inner(), sources=[("", form)], rows=form.rows, order=form.order)
    return _ordered(node, _filtered(node, form, scope, "where", "having", "qualify"), scope)


def _with(clause: exp.Expr, outer: Scope) -> Scope:
    scope = replace(outer.inner(), ctes=dict(outer.ctes))
    for cte in clause.expressions:
        name = cte.alias.lower()
        scope.context.ctes.add(name)
        if cte.args.get("scalar") or cte.args.get("key_expressions"):
            raise Unresolved("a CTE cannot be compared")
        may_recurse = (
            clause.args.get("recursive") or not scope.context.engine.needs_recursive_keyword
        )
        body = cte.this.unnest()
        is_recursive = (
            may_recurse
            and isinstance(body, exp.SetOperation)
            and any(
                t.name.lower() == name and not t.db for t in body.expression.find_all(exp.Table)
            )
        )
        form = _recursive(cte, scope) if is_recursive else read_query(cte.this, scope)
        scope.ctes[name] = renamed(form, cte.args["alias"], scope)
    return scope


def _recursive(cte: exp.Expr, scope: Scope) -> Form:
    """Each round feeds the next, so any change may be one to all of it."""
    numbers, name = scope.context.numbers, cte.alias.lower()
    anchor = renamed(read_query(cte.this.unnest().this, scope), cte.args["alias"], scope)
    earlier = anchor.through(numbers.of("earlier round"), numbers)
    earlier = replace(earlier, rows=numbers.of("earlier round", anchor.rows))
    body = read_query(cte.this, replace(scope, ctes=scope.ctes | {name: earlier}))
    whole = numbers.of("recursive", body.rows, *body.values(numbers))
    return replace(body.through(whole, numbers), rows=whole)


def _values(node: exp.Expr, scope: Scope) -> Form:
    numbers = scope.context.numbers
    rows = [row.expressions if isinstance(row, exp.Tuple) else [row] for row in node.expressions]
    columns = tuple(
        Column(f"col{place}", numbers.of("values", *map(scope.value, cells)))
        for place, cells in enumerate(zip(*rows, strict=False))
    )
    count = numbers.of("values", len(rows))
    return Form(count, count, columns)


def _set_operation(node: exp.Expr, scope: Scope) -> Form:
    numbers = scope.context.numbers
    left, right = read_query(node.this, scope), read_query(node.expression, scope)
    pairs: list[tuple[Column, Value]]
    if left.unlisted or right.unlisted:
        raise Unresolved("a set operation is over columns that are not known")
    if node.args.get("by_name"):
        sides = [{each.name.lower(): each for each in form.columns} for form in (left, right)]
        absent = Column("", numbers.of("absent"))
        pairs = [
            (
                sides[0].get(name) or sides[1][name],
                numbers.of("either", *(side.get(name, absent).value for side in sides)),
            )
            for name in sides[0] | sides[1]
        ]
    elif len(left.columns) != len(right.columns):
        counts = f"{len(left.columns)} columns on one side and {len(right.columns)} on the other"
        raise WouldFail(f"A {node.key.upper()} has {counts}")
    else:
        both = zip(left.columns, right.columns, strict=True)
        pairs = [(first, numbers.of("either", first.value, second.value)) for first, second in both]
    columns = tuple(column._replace(value=value) for column, value in pairs)
    is_distinct = bool(node.args.get("distinct"))
    rows = numbers.of(node.key, is_distinct, left.rows, right.rows)
    if is_distinct or not isinstance(node, exp.Union):
        rows = numbers.of("compared", rows, numbers.unordered("by", (v for _, v in pairs)))
    return Form(rows, numbers.of("both", left.order, right.order), columns)


def _select(node: exp.Select, outer: Scope) -> Form:
    context, numbers = outer.context, outer.context.numbers
    scope = read_from(node, outer)
    assert scope.rows is not None and scope.order is not None
    scope.aliases = {e.alias.lower(): e.this for e in node.expressions if isinstance(e, exp.Alias)}
    scope.windows = {each.name.lower(): each for each in arguments(node, "windows")}
    form = _filtered(node, Form(scope.rows, scope.order), scope, "where")
    group = node.args.get("group")
    scope.rows = numbers.of("input", form.rows, bool(group))
    for item in node.expressions:
        columns, unlisted = _item(item, scope)
        form = replace(form, columns=form.columns + columns, unlisted=form.unlisted + unlisted)

    if group:
        form = _grouped(group, node, form, scope)
    elif any(map(_aggregates, (*node.expressions, *arguments(node, "having")))):
        form = replace(form, rows=numbers.of("total", form.rows))
    elif may_aggregate := _unknown_calls(node):
        form = replace(form, rows=numbers.of("total or not", form.rows, may_aggregate))
    scope = replace(scope, column_wins=False)
    form = _filtered(node, form, scope, "having", "qualify")

    items = (*node.expressions, *arguments(node, "order"))
    calls = [
        e for item in items for e in row_makers(item, context.engine, frozenset(context.stand_ins))
    ]
    if calls:
        made = numbers.unordered("made", map(replace(scope, column_wins=True).value, calls))
        form = replace(form, rows=numbers.of("made", form.rows, context.noted(made, calls[0])))
    if distinct := node.args.get("distinct"):
        on = distinct.args.get("on")
        keys = form.values(numbers)
        if on:
            listed = on.expressions if isinstance(on, exp.Tuple) else [on]
            keys = [_output_or_value(each, form, scope) for each in listed]
        form = replace(
            form, rows=numbers.of("distinct", form.rows, bool(on), numbers.unordered("by", keys))
        )
    return _ordered(node, form, scope)


def _item(node: exp.Expr, scope: Scope) -> tuple[tuple[Column, ...], tuple[Unlisted, ...]]:
    context = scope.context
    if is_star(node):
        return _star(node, scope)
    if isinstance(node, exp.Aliases):
        raise Unresolved("an item gives several columns")
    own = {name: each for name, each in scope.aliases.items() if name != node.alias.lower()}
    value = context.noted(replace(scope, aliases=own).value(node.unalias()), node)
    name = node.args["alias"] if isinstance(node, exp.Alias) else node.unnest().args.get("this")
    is_named = isinstance(node.unnest(), (exp.Alias, exp.Column))
    label = context.engine.fold(name) if is_named and name else node.sql(context.engine.dialect)
    return (Column(label, value, offset_in(node)),), ()


def _star(node: exp.Expr, scope: Scope) -> tuple[tuple[Column, ...], tuple[Unlisted, ...]]:
    form, star = scope.expanded(node), node.this if isinstance(node, exp.Column) else node
    if not any(star.args.values()):
        return form.columns, form.unlisted
    named = arguments(star, "except_", "replace", "rename")
    names = [each.name.lower() for each in form.columns]
    if star.args.get("ilike") or form.unlisted or len(set(names)) < len(names):
        raise Unresolved("a star's modifiers cannot be compared")
    columns = dict(zip(names, form.columns, strict=True))
    for each in named:
        name = (each.alias if each.arg_key == "replace" else each.unalias().name).lower()
        if name not in columns:
            raise WouldFail(f"A star leaves out or changes {name}, which is gone")
        if each.arg_key == "replace":
            value = scope.context.noted(scope.value(each.this), each)
            columns[name] = Column(columns[name].name, value, offset_in(each))
        elif each.arg_key == "rename":
            columns[name] = columns[name]._replace(
                name=scope.context.engine.fold(each.args["alias"])
            )
        else:
            del columns[name]
    return tuple(columns.values()), ()


def _aggregates(node: exp.Expr) -> bool:
    """Whether it holds an aggregate of its own SELECT that is not the function of a window."""
    for each in node.walk(prune=lambda inner: isinstance(inner, exp.Query)):
        call = each
        while isinstance(
            call.parent, (exp.Filter, exp.IgnoreNulls, exp.RespectNulls, exp.WithinGroup)
        ):
            call = call.parent
        is_windowed = isinstance(call.parent, exp.Window) and call.arg_key == "this"
        if isinstance(each, exp.AggFunc) and not is_windowed:
            return True
    return False


def _unknown_calls(select: exp.Select) -> frozenset[str]:
    """The functions that sqlglot does not know, unless a bare column shows none to aggregate."""
    stops = (exp.Anonymous, exp.Query, exp.Window)
    nodes = [
        e for item in select.expressions for e in item.walk(prune=lambda n: isinstance(n, stops))
    ]
    if any(isinstance(each, (exp.Column, exp.Star, exp.Window)) for each in nodes):
        return frozenset()
    calls = (each for each in nodes if isinstance(each, exp.Anonymous) and each.expressions)
    return frozenset(each.name.lower() for each in calls)


def _grouped(group: exp.Expr, select: exp.Select, form: Form, scope: Scope) -> Form:
    numbers = scope.context.numbers
    keyed = replace(scope, column_wins=scope.context.engine.groups_by_column)
    options = {key for key, part in group.args.items() if part}
    if not options <= {"expressions", "all"} or group.find(*_GROUPINGS):
        # Its ordinals are not followed here, and it blanks keys in some of the rows.
        whole = numbers.of("grouping", keyed.value(group), *form.values(numbers), form.rows)
        return replace(form.through(whole, numbers), rows=scope.context.noted(whole, group))

    keys = [_at(each, form) if each.is_int else keyed.value(each) for each in group.expressions]
    for item in select.expressions if group.args.get("all") else ():
        outside = item.walk(prune=lambda each: isinstance(each, (exp.AggFunc, exp.Filter)))
        if (
            is_star(item)
            or not _aggregates(item)
            or any(isinstance(e, exp.Column) for e in outside)
        ):
            keys += Form(form.rows, form.order, *_item(item, scope)).values(numbers)
    by = scope.context.noted(numbers.unordered("by", keys), group)
    return replace(form, rows=numbers.of("grouped", form.rows, by))


def _filtered(node: exp.Expr, form: Form, scope: Scope, *clauses: str) -> Form:
    for clause in arguments(node, *clauses):
        condition = scope.context.noted(scope.value(clause.this), clause)
        form = replace(form, rows=scope.context.numbers.of(clause.key, form.rows, condition))
    return form


def _ordered(node: exp.Expr, form: Form, scope: Scope) -> Form:
    context, numbers = scope.context, scope.context.numbers
    if order := node.args.get("order"):
        keys = [
            numbers.of(
                _output_or_value(each.this, form, scope),
                *(bool(each.args.get(key)) for key in ("desc", "nulls_first")),
            )
            for each in order.expressions
        ]
        form = replace(form, order=context.noted(numbers.of("order", form.order, *keys), order))
    cuts = [context.noted(scope.value(each), each) for each in arguments(node, "limit", "offset")]
    distinct = node.args.get("distinct")
    if cuts or (isinstance(distinct, exp.Distinct) and distinct.args.get("on")):
        form = replace(form, rows=numbers.of("cut", form.rows, form.order, *cuts))
    return form


def _output_or_value(key: exp.Expr, form: Form, scope: Scope) -> Value:
    """A key of ORDER BY or DISTINCT ON, where a name means the query's own column first."""
    if key.is_int:
        return _at(key, form)
    if is_star(key) or (isinstance(key, exp.Var) and key.name.upper() == "ALL"):
        return scope.context.numbers.of("all", *form.values(scope.context.numbers))
    name = key.name.lower() if isinstance(key, exp.Column) and not key.table else None
    own = [each.value for each in form.columns if each.name.lower() == name]
    return own[0] if len(own) == 1 else scope.value(key)


def _at(ordinal: exp.Expr, form: Form) -> Value:
    place = int(ordinal.to_py())
    if form.unlisted:
        raise Unresolved("an ordinal counts columns that are not known")
    if not 0 < place <= len(form.columns):
        raise WouldFail(f"There is no column number {place}")
    return form.columns[place - 1].value
