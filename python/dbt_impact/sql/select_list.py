"""Turns a select list into the fields of a relation."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from sqlglot import exp

from dbt_impact.errors import Unresolved
from dbt_impact.sql.calls import MAY_MAKE_ROWS, makes_rows, row_makers
from dbt_impact.sql.expressions import (
    arguments,
    expand_columns,
    expand_star,
    is_star,
    value,
    values,
)
from dbt_impact.sql.relation import NOTHING, Field, Inputs, Relation, Unlisted, as_role, computed
from dbt_impact.sql.scope import Scope

MAX_COLUMNS = 20_000


class _Item(NamedTuple):
    """The parts of a relation that an item gives. It takes far less time to make than a whole."""

    fields: tuple[Field, ...]
    rows: Inputs = NOTHING
    unlisted: tuple[Unlisted, ...] = ()
    owners: frozenset[str] = frozenset()


def project(select: exp.Expr, scope: Scope) -> Relation:
    """The select list's fields. Its aliases are added to the scope as they are met."""
    if scope.statement.engine.aliases_everywhere:
        for alias in select.find_all(exp.Alias):
            if alias.parent_select is select and not isinstance(alias.parent, exp.Join):
                scope.later_aliases[alias.alias.lower()] = partial(value, alias.this, scope)
    parts = [_item(node, scope) for node in select.expressions]
    excluded = {each.name.lower() for each in arguments(select, "exclude")}
    fields = [each for part in parts for each in part.fields]
    if len(fields) > MAX_COLUMNS:
        raise Unresolved(f"a select list has more than {MAX_COLUMNS:,} columns")
    for each in fields:
        if each.name.lower() in excluded:
            scope.statement.name(each.inputs)
    return Relation(
        tuple(each for each in fields if each.name.lower() not in excluded),
        tuple(columns for part in parts for columns in part.unlisted),
        frozenset(owner for part in parts for owner in part.owners),
        scope.tables.rows.union(*(part.rows for part in parts)),
        scope.tables.order,
    )


def rows_made(node: exp.Expr, scope: Scope) -> Inputs:
    """The inputs of the calls in an expression that make rows, or could."""
    statement = scope.statement
    if not statement.kinds.has(*MAY_MAKE_ROWS):
        return NOTHING
    calls = list(row_makers(node, statement.engine, statement.scalars))
    return as_role(values(calls, scope), "unnest") if calls else NOTHING


def _item(node: exp.Expr, scope: Scope) -> Relation | _Item:
    if is_star(node):
        relation = expand_star(node, scope)
        star, stamp = node.find(exp.Star) or node, scope.statement.sites.stamp
        fields = tuple(
            each
            if all(e.site for e in each.inputs)
            else each._replace(inputs=stamp(each.inputs, star))
            for each in relation.fields
        )
        return replace(relation, fields=fields, rows=rows_made(node, scope))
    fold = scope.statement.engine.fold
    if isinstance(node, exp.Column):
        return _Item((Field(fold(node.this), value(node, scope)),))

    rows = rows_made(node, scope)
    for each in node.find_all(exp.Columns) if scope.statement.kinds.has(exp.Columns) else ():
        if each.parent_select is node.parent and not each.args.get("unpack"):
            return replace(_for_each_column(node, each, scope), rows=rows)
    bare = node.unalias()
    if isinstance(bare, (exp.Binary, exp.Apply)) and is_star(bare.this):
        raise Unresolved("a star is filtered by a pattern or passed through APPLY")

    scope.later_aliases.pop(node.alias.lower(), None)
    inputs = value(node, scope)
    # Unnesting a struct spreads it over several columns, whatever the alias.
    is_unnested = makes_rows(bare.expression if isinstance(bare, exp.Dot) else bare)
    spreads = is_unnested and scope.statement.engine.name != "postgres"
    if isinstance(node, exp.Aliases):
        fields = tuple(Field(fold(name), inputs) for name in node.expressions)
        scope.aliases.update((each.name.lower(), inputs) for each in fields)
    elif isinstance(node, exp.Alias):
        fields = (Field(fold(node.args["alias"]), inputs, is_unnested, spreads),)
        scope.aliases[node.alias.lower()] = scope.aliases.get(node.alias.lower(), inputs) | inputs
    else:
        fields = (Field(_likely_name(node), inputs, loose=True, spreads=spreads),)
    return _Item(fields, rows)


def _likely_name(node: exp.Expr) -> str:
    """A name for an expression without an alias. The catalog's replaces it once it is built."""
    bare = node.unnest()
    return bare.name if isinstance(bare, (exp.Column, exp.Dot)) else f"_col{node.index}"


def _for_each_column(node: exp.Expr, columns: exp.Expr, scope: Scope) -> Relation:
    """An item that holds COLUMNS(...), which DuckDB repeats for each column picked."""
    picked = expand_columns(columns, scope)
    if columns is node:
        return picked
    if any(map(makes_rows, node.walk())):
        raise Unresolved("COLUMNS() is unnested")
    picked.require_positions("COLUMNS()")
    template = node.copy()
    for each in list(template.find_all(exp.Columns)):
        if each == columns:
            each.replace(exp.null())
    shared = value(template, scope)
    fields = [
        each._replace(
            inputs=each.inputs if node.unalias() is columns else computed(each.inputs) | shared
        )
        for each in picked.fields
    ]
    if not node.alias:
        return Relation(tuple(fields))
    if not columns.this.is_string and "\\0" not in node.alias:
        inputs = computed(source for each in fields for source in each.inputs)
        return Relation(unlisted=(Unlisted("COLUMNS()", inputs=inputs),))
    pattern = columns.this.name if columns.this.is_string else ".*"
    return Relation(
        tuple(each._replace(name=_substitute(node.alias, pattern, each.name)) for each in fields)
    )


def _substitute(alias: str, pattern: str, name: str) -> str:
    match = re.search(pattern, name)
    groups = [name, *(match.groups("") if match else ())]
    return re.sub(r"\\(\d)", lambda reference: groups[int(reference[1])], alias)
