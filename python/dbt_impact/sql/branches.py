"""Leaves out the branches of a UNION ALL that a filter on one of their constants excludes."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from sqlglot import exp

from dbt_impact.sql.expressions import arguments, is_star
from dbt_impact.sql.relation import NOTHING, Branch, Relation
from dbt_impact.sql.scope import Scope
from dbt_impact.sql.terms import bare, conjuncts

# Other literals may be equal after a cast although they differ, as '01' and '1' do.
_PLAIN = re.compile(r"[a-z][a-z0-9_ -]*[a-z0-9]|[a-z]")


def with_branches(select: exp.Select, result: Relation, scope: Scope) -> Relation:
    """Note a SELECT's constants. One that only selects `*` has its source's branches."""
    items, sources = select.expressions, scope.tables.sources
    source = sources[0].relation if len(sources) == 1 else None
    clauses = {name for name, part in select.args.items() if part} - {"with_"}
    if source and clauses == {"expressions", "from_"} and len(items) == 1 and is_star(items[0]):
        is_plain = not any((items[0].find(exp.Star) or items[0]).args.values())
        is_own = len(result.fields) == len(source.fields) and not result.unlisted
        return replace(result, branches=source.branches) if is_plain and is_own else result
    group = select.args.get("group")
    if len(items) != len(result.fields) or any(map(is_star, items)) or (group and _rolls_up(group)):
        return result
    constants = tuple(_constant(each, scope) for each in items)
    return replace(result, branches=(_branch(result, constants),)) if any(constants) else result


def united(left: Relation, right: Relation) -> tuple[Branch, ...]:
    """The branches of a UNION ALL by position."""
    sides = (
        each.branches or (_branch(each, (None,) * len(each.fields)),) for each in (left, right)
    )
    return tuple(branch for side in sides for branch in side)


def filtered(node: exp.Expr, alias: str, relation: Relation, scope: Scope) -> Relation:
    """An item of a FROM clause, with only the branches whose rows can pass its conditions."""
    if len(relation.branches) < 2 or node.args.get("pivots") or node.args.get("sample"):
        return relation
    kept = list(relation.branches)
    for column, values, is_wanted in _tests(node, alias, scope):
        places = [at for at, each in enumerate(relation.fields) if each.name.lower() == column]
        if len(places) == 1 and not any(each.spreads for each in relation.fields):
            constants = ((each, each.constants[places[0]]) for each in kept)
            kept = [each for each, own in constants if _passes(own, values, is_wanted)]
    if len(kept) == len(relation.branches):
        return relation
    fields = tuple(
        each._replace(inputs=NOTHING.union(*(branch.inputs[at] for branch in kept)))
        for at, each in enumerate(relation.fields)
    )
    rows = NOTHING.union(*(branch.rows for branch in kept))
    return replace(relation, fields=fields, rows=rows, branches=tuple(kept))


def _branch(relation: Relation, constants: tuple[str | None, ...]) -> Branch:
    return Branch(tuple(each.inputs for each in relation.fields), relation.rows, constants)


def _passes(own: str | None, values: list[str], is_wanted: bool) -> bool:
    """Whether it passes under any collation: one may ignore case, and another mind it."""
    if own is None:
        return True
    return own.lower() in map(str.lower, values) if is_wanted else own not in values


def _constant(node: exp.Expr, scope: Scope) -> str | None:
    node = bare(node)
    if (
        isinstance(node, exp.Cast)
        and node.to.this in (exp.DataType.Type.TEXT, exp.DataType.Type.VARCHAR)
        and not node.to.expressions
    ):
        node = node.this
    is_plain = node.is_string and _PLAIN.fullmatch(node.name.lower())
    return node.name if is_plain and scope.statement.is_fixed(node) else None


def _rolls_up(group: exp.Expr) -> bool:
    is_plain = all(name in ("expressions", "all") for name, part in group.args.items() if part)
    return not is_plain or bool(group.find(exp.Rollup, exp.Cube, exp.GroupingSets))


def _tests(node: exp.Expr, alias: str, scope: Scope) -> Iterator[tuple[str, list[str], bool]]:
    """Each column of the item that is compared with constants, and whether it must be one."""
    clause = node.parent
    select = clause.parent if isinstance(clause, (exp.From, exp.Join)) else None
    if clause is None or not isinstance(select, exp.Select):
        return
    joins = arguments(select, "joins")
    if arguments(select, "connect", "pivots") or any(each.text("method") for each in joins):
        return
    conditions = arguments(select, "where")
    if clause.text("side").upper() in ("", "LEFT"):
        conditions += arguments(clause, "on")
    is_alone = not joins and not select.args.get("laterals")
    for test in (each for condition in conditions for each in conjuncts(condition)):
        is_negated = isinstance(test, exp.Not)
        test = bare(test.this) if is_negated else test
        if isinstance(test, (exp.EQ, exp.NEQ)):
            column, *others = sorted(map(bare, test.iter_expressions()), key=lambda e: e.is_string)
        elif isinstance(test, exp.In):
            column, others = bare(test.this), test.expressions
        else:
            continue
        values = list(filter(None, (_constant(each, scope) for each in others)))
        is_own = isinstance(column, exp.Column) and len(column.parts) <= 2
        table = column.text("table").lower()
        if is_own and (table == alias if table else is_alone) and 0 < len(values) == len(others):
            yield column.name.lower(), values, isinstance(test, exp.NEQ) == is_negated
