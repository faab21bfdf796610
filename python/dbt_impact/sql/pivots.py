"""PIVOT and UNPIVOT, both as operators in FROM and as DuckDB's statements."""

from __future__ import annotations

from sqlglot import exp

from dbt_impact.sql.expressions import arguments, expand_columns, expand_star, is_star, values
from dbt_impact.sql.relation import NOTHING, Field, Inputs, Relation, Unlisted, computed, inputs_of
from dbt_impact.sql.scope import Scope


def pivot(node: exp.Expr, scope: Scope) -> Relation:
    """The result of pivoting the scope's tables."""
    return _unpivot(node, scope) if node.args.get("unpivot") else _pivot(node, scope)


def _pivot(node: exp.Expr, scope: Scope) -> Relation:
    source = scope.tables.relation()
    used = arguments(node, "expressions", "fields", "using")
    cells = values(used + arguments(node, "default_on_null"), scope)
    if group := node.args.get("group"):
        kept = tuple(Field(key.name, scope.column(key.parts)) for key in group.expressions)
    else:
        source.require_positions("PIVOT")
        kept = _without(source, {name for each in used for name in _column_names(each)})
    fold = scope.statement.engine.fold
    names = [fold(each) for each in arguments(node, "columns")]
    spread = tuple(Field(name, cells, loose=True) for name in names)
    unlisted = () if names else (Unlisted("a PIVOT", inputs=cells),)
    result = Relation(kept + spread, unlisted, rows=source.rows)
    if not names:  # The data decides which columns there are.
        spreading = arguments(node, "fields") or node.expressions
        listed = (each for each in spreading if isinstance(each, exp.In) and _is_literal_list(each))
        result = result.filtered(values(set(spreading) - set(listed), scope), "pivot")
    return result.filtered(inputs_of(kept), "group_by")


def _is_literal_list(node: exp.In) -> bool:
    entries = [member for each in node.expressions for member in _members(each)]
    return bool(entries) and all(isinstance(each, exp.Literal) for each in entries)


def _unpivot(node: exp.Expr, scope: Scope) -> Relation:
    source = scope.tables.relation()
    fold = scope.statement.engine.fold
    if fields := arguments(node, "fields"):
        label, groups = fold(fields[0].this), fields[0].expressions
        outputs = [fold(name) for each in node.expressions for name in _members(each)]
    else:
        into = node.args.get("into")
        label, groups = fold(into.this) if into else "name", node.expressions
        outputs = (
            [fold(name) for each in into.expressions for name in _members(each)] if into else []
        )
        outputs = outputs or ["value"]

    stacked = [NOTHING] * len(outputs)
    consumed: set[str] = set()
    for group in groups:
        for position, member in enumerate(_members(group)):
            inputs, names = _stacked(member, scope)
            stacked[position % len(outputs)] |= inputs
            consumed |= names

    added = [Field(name, inputs) for name, inputs in zip(outputs, stacked, strict=True)]
    added.insert(len(added) if node.args.get("value_columns_first") else 0, Field(label, NOTHING))
    result = Relation(
        (*_without(source, consumed), *added), source.unlisted, source.owners, source.rows
    )
    # A null value yields no row.
    nullable = NOTHING if node.args.get("include_nulls") else NOTHING.union(*stacked)
    return result.filtered(nullable, "unpivot")


def _stacked(member: exp.Expr, scope: Scope) -> tuple[Inputs, set[str]]:
    """The inputs of one entry of UNPIVOT's list, and the columns that it takes out of the row."""
    if isinstance(member, exp.Columns) or is_star(member):
        picked = expand_star(member, scope) if is_star(member) else expand_columns(member, scope)
        return computed(picked.whole_row("UNPIVOT")), set(picked.by_name)
    if isinstance(member, exp.Column):
        return scope.column(member.parts), {member.name.lower()}
    if isinstance(member, exp.Identifier) or member.is_string:
        return scope.column([exp.to_identifier(member.name)]), {member.name.lower()}
    return values([member], scope), _column_names(member)


def _members(node: exp.Expr) -> list[exp.Expr]:
    while isinstance(node, (exp.Alias, exp.Paren)):
        node = node.this
    return list(node.expressions) if isinstance(node, exp.Tuple) else [node]


def _column_names(node: exp.Expr) -> set[str]:
    nodes = node.walk(prune=lambda each: isinstance(each, exp.Query))
    return {each.name.lower() for each in nodes if isinstance(each, exp.Column)}


def _without(source: Relation, names: set[str]) -> tuple[Field, ...]:
    return tuple(each for each in source.fields if each.name.lower() not in names)
