"""Binds a query: its CTEs, its body, and the clauses that choose its rows."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from sqlglot import exp

from dbt_impact.errors import Unresolved
from dbt_impact.sql.branches import with_branches
from dbt_impact.sql.dialects import Engine
from dbt_impact.sql.expressions import arguments, grouping_keys, is_star, value, values
from dbt_impact.sql.from_clause import bind_from, bind_item, cte_key, rename
from dbt_impact.sql.keys import with_keys
from dbt_impact.sql.kinds import Kinds
from dbt_impact.sql.pivots import pivot
from dbt_impact.sql.relation import NOTHING, Field, Inputs, Relation, as_role, computed, inputs_of
from dbt_impact.sql.scope import Prefer, Scope, Source, Statement, Tables
from dbt_impact.sql.select_list import project, rows_made
from dbt_impact.sql.set_operations import combine
from dbt_impact.sql.sites import Sites
from dbt_impact.sql.syntax import parse
from dbt_impact.sql.understood import require_understood

# A subquery is bound again in each round of a recursive CTE, so nesting multiplies the work.
MAX_BINDINGS = 50_000

_FILTERS = {
    "prewhere": ("where", Prefer.COLUMN),
    "where": ("where", Prefer.COLUMN),
    "connect": ("connect_by", Prefer.COLUMN),
    "having": ("having", Prefer.BOTH),
    "qualify": ("qualify", Prefer.BOTH),
}
_GROUPINGS = (exp.Group, exp.Rollup, exp.Cube, exp.GroupingSets, exp.Tuple, exp.Paren)


def trace(
    sql: str,
    engine: Engine,
    find_table: Callable[[tuple[str, ...]], Relation | None],
    scalars: frozenset[str] = frozenset(),
    narrows: bool = False,
    is_written: Callable[[int], bool] = lambda offset: True,
) -> tuple[Relation, Statement]:
    """The relation that a statement returns, and what binding it found out on the way."""
    tree, tokens = parse(sql, engine)
    kinds = Kinds(require_understood(tree))
    sites = Sites(sql, tokens)
    statement = Statement(
        tree, kinds, sites, engine, find_table, _query, value, scalars, narrows, is_written
    )
    scope = Scope(statement)
    return rename(_query(tree, scope), None, scope), statement


def keeps_rows(tree: exp.Expr) -> bool:
    """Whether a query that only passes columns on would return each row of its table once."""
    changing = (exp.SetOperation, exp.Join, exp.Lateral, exp.Pivot, exp.TableSample)
    return not any(
        isinstance(node, changing)
        or node.arg_key in (*_FILTERS, "limit", "offset", "version", "when", "partition", "only")
        for node in tree.walk()
    )


def _query(node: exp.Expr, outer: Scope) -> Relation:
    outer.statement.bindings += 1
    if outer.statement.bindings > MAX_BINDINGS:
        raise Unresolved(f"the SQL takes more than {MAX_BINDINGS:,} subqueries to trace")
    if node.args.get("with_"):
        outer = _with(node.args["with_"], outer)
    if isinstance(node, exp.Select):
        return _select(node, outer)
    if isinstance(node, exp.SetOperation):
        relation = _set_operation(node, outer)
    elif isinstance(node, (exp.Subquery, exp.Paren)):
        relation = _query(node.this, outer)
    elif isinstance(node, exp.Values):
        relation = _values(node, outer)
    elif isinstance(node, exp.Pivot):
        relation = pivot(node, outer.inner(bind_item(node.this, outer)))
    elif isinstance(node, exp.Table):
        return bind_item(node, outer).relation()
    else:
        raise Unresolved("the SQL is not a query that the parser can read")
    if not _has_modifiers(node):
        return relation
    relation = replace(relation, keys=(), is_one_row=False, branches=())
    scope = outer.inner(Tables.of((), relation))
    return _ordered(node, _filtered(node, relation, scope), scope)


def _has_modifiers(node: exp.Expr) -> bool:
    return any(
        node.args.get(key) for key in (*_FILTERS, "order", "sort", "limit", "offset", "sample")
    )


def _with(clause: exp.Expr, outer: Scope) -> Scope:
    scope = outer.inner()
    scope.ctes = ctes = dict(outer.ctes)
    recursive = clause.args.get("recursive")
    keys = [cte_key(cte.args["alias"].this, scope) for cte in clause.expressions]
    if recursive:
        ctes.update(dict.fromkeys(key for key in keys if key not in ctes))
    may_recurse = recursive or not scope.statement.engine.needs_recursive_keyword
    for key, cte in zip(keys, clause.expressions, strict=True):
        if cte.args.get("scalar"):
            scope.aliases[cte.alias.lower()] = value(cte.this, scope)
        elif may_recurse and _reads_itself(cte, key, scope):
            ctes[key] = _recursive(cte, key, scope)
        else:
            ctes[key] = rename(_query(cte.this, scope), cte.args["alias"], scope)
        if (relation := ctes.get(key)) is not None:
            scope.statement.sources.append(Source((key.lower(),), relation))
    return scope


def _reads_itself(cte: exp.Expr, key: str, scope: Scope) -> bool:
    return isinstance(cte.this.unnest(), exp.SetOperation) and any(
        not table.db
        and isinstance(table.this, exp.Identifier)
        and cte_key(table.this, scope) == key
        for table in cte.this.unnest().expression.find_all(exp.Table)
    )


def _recursive(cte: exp.Expr, key: str, scope: Scope) -> Relation:
    """Start from the first branch, and bind the whole body until nothing is added."""
    body = anchor = cte.this.unnest()
    while isinstance(anchor, exp.SetOperation):
        anchor = anchor.this
    start = _with(body.args["with_"], scope) if body.args.get("with_") else scope
    relation = rename(_query(anchor, start), cte.args["alias"], scope)
    relation = replace(relation, keys=(), is_one_row=False, branches=())
    while True:
        inner = replace(scope, ctes={**scope.ctes, key: relation})
        grown = rename(_query(cte.this, inner), cte.args["alias"], scope)
        if len(grown.fields) != len(relation.fields):
            raise Unresolved("a recursive CTE changes its columns")
        # Keeping what earlier rounds found makes the loop end.
        pairs = zip(grown.fields, relation.fields, strict=True)
        fields = tuple(new._replace(inputs=new.inputs | old.inputs) for new, old in pairs)
        grown = replace(grown, fields=fields, rows=grown.rows | relation.rows, keys=(), branches=())
        if (grown.fields, grown.rows) == (relation.fields, relation.rows):
            break
        relation = grown
    keys = values(arguments(cte, "key_expressions"), scope.inner(Tables.of((), grown)))
    return grown.filtered(keys, "distinct")


def _set_operation(node: exp.Expr, scope: Scope) -> Relation:
    """A long chain of unions leans left, and is bound in a loop so that it cannot overflow."""
    chain = [node]
    while isinstance(left := chain[-1].this, exp.SetOperation):
        if left.args.get("with_") or _has_modifiers(left):
            break
        chain.append(left)
    relation = _query(chain[-1].this, scope)
    for link in reversed(chain):
        relation = combine(link, relation, _query(link.expression, scope), scope.statement)
    return relation


def _values(node: exp.Expr, scope: Scope) -> Relation:
    rows = [row.expressions if isinstance(row, exp.Tuple) else [row] for row in node.expressions]
    alias = node.args.get("alias")
    names = (
        [scope.statement.engine.fold(each) for each in arguments(alias, "columns")] if alias else []
    )
    fields = []
    for position, cells in enumerate(zip(*rows, strict=False)):
        inputs = NOTHING.union(*(value(cell, scope) for cell in cells))
        named = position < len(names)
        fields.append(Field(names[position] if named else f"col{position}", inputs, not named))
    return Relation(tuple(fields))


def _select(node: exp.Select, outer: Scope) -> Relation:
    outer = outer.inner()
    outer.select = node
    scope = outer.inner(bind_from(node, outer))
    scope.windows = {window.name.lower(): window for window in arguments(node, "windows")}
    scope.output = project(node, scope)
    relation = _filtered(node, scope.output, scope)
    for window in scope.windows.values():
        values(arguments(window, "partition_by", "order"), scope)
    if group := node.args.get("group"):
        relation = relation.filtered(_group_keys(group, node, relation, scope), "group_by")
    if distinct := node.args.get("distinct"):
        on = distinct.args.get("on")
        keys = _sort_keys(_flatten(on), relation, scope) if on else relation.whole_row("DISTINCT")
        relation = relation.filtered(keys, "distinct")
    for each in (*arguments(node, "order"), *scope.windows.values()):
        relation = replace(relation, rows=relation.rows | rows_made(each, scope))
    relation = _ordered(node, relation, scope)
    if node.args.get("for_"):  # SQL Server's FOR XML and FOR JSON return one document.
        inputs = computed(relation.whole_row("FOR") | relation.order | relation.rows)
        return Relation((Field("_col0", inputs, loose=True),), rows=relation.rows)
    if not scope.statement.narrows:
        return relation
    relation = with_branches(node, relation, scope)
    return with_keys(node, relation, scope)


def _filtered(node: exp.Expr, relation: Relation, scope: Scope) -> Relation:
    for key, (clause, prefer) in _FILTERS.items():
        if condition := node.args.get(key):
            relation = relation.filtered(values([condition], scope, prefer), clause)
    return relation


def _flatten(node: exp.Expr) -> list[exp.Expr]:
    if not isinstance(node, _GROUPINGS):
        return [node]
    return [key for child in node.iter_expressions() for key in _flatten(child)]


def _group_keys(group: exp.Expr, select: exp.Select, output: Relation, scope: Scope) -> Inputs:
    keys = NOTHING
    if group.args.get("all"):
        # An alias of an aggregate is no key, and any other alias is a key in its own right.
        plain = replace(scope, aliases=dict.fromkeys(scope.aliases, NOTHING))
        keys = keys.union(*(grouping_keys(item, plain) for item in select.expressions))
    prefer = Prefer.COLUMN if scope.statement.engine.groups_by_column else Prefer.BOTH
    for key in _flatten(group):
        keys |= _ordinal(key, output, scope) if key.is_int else value(key, scope, prefer)
    return keys


def _ordinal(node: exp.Expr, output: Relation, scope: Scope) -> Inputs:
    output.require_positions("an ordinal")
    position = int(node.to_py())
    if not 0 < position <= len(output.fields):
        raise Unresolved(f"there is no column number {position}")
    # Dropping any column up to this one would make the number mean another.
    scope.statement.name(inputs_of(output.fields[:position]))
    return output.at(position - 1)


def _sort_keys(keys: list[exp.Expr], output: Relation, scope: Scope) -> Inputs:
    found = NOTHING
    for key in keys:
        key = key.this if isinstance(key, exp.Ordered) else key
        bare = isinstance(key, exp.Column) and not key.table
        if key.is_int:
            found |= _ordinal(key, output, scope)
        elif is_star(key) or (isinstance(key, exp.Var) and key.name.upper() == "ALL"):
            found |= output.whole_row("ORDER BY ALL")
        elif bare and (fields := scope.spelled(output.by_name.get(key.name.lower(), []), key.this)):
            found |= scope.statement.name(inputs_of(fields), key.this)
        else:
            found |= value(key, scope, Prefer.BOTH)
    return found


def _ordered(node: exp.Expr, relation: Relation, scope: Scope) -> Relation:
    """An order chooses rows only once something keeps the first few."""
    keys = [key for each in arguments(node, "order", "sort", "cluster") for key in each.expressions]
    if keys:
        relation = replace(relation, order=computed(_sort_keys(keys, relation, scope)))
    values(arguments(node, "distribute"), scope)
    cuts = arguments(node, "limit", "offset", "sample")
    distinct = node.args.get("distinct")
    if cuts or (isinstance(distinct, exp.Distinct) and distinct.args.get("on")):
        rows = as_role(relation.order, "order_by") | as_role(
            values(cuts, scope, Prefer.BOTH), "limit"
        )
        relation = replace(relation, rows=relation.rows | rows)
    return relation
