"""Finds the columns that a query's result is unique by. Where in doubt, it finds none."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice, product

from sqlglot import exp

from dbt_impact.sql.calls import MAY_MAKE_ROWS, row_makers
from dbt_impact.sql.expressions import arguments, is_star
from dbt_impact.sql.relation import Key, Relation
from dbt_impact.sql.scope import Scope
from dbt_impact.sql.terms import CONSTANT, Term, bare, conjuncts, fixed_by, named_term, term_of

MAX_KEYS = 8

_AGGREGATES = (exp.Sum, exp.Count, exp.Min, exp.Max, exp.Avg)
_CUTS = ("having", "qualify", "limit", "offset", "sample", "connect")


def strongest(keys: Iterable[Key]) -> tuple[Key, ...]:
    """The keys that need the least to hold come first."""
    ranked = sorted(
        dict.fromkeys(keys), key=lambda key: (len(key.guards), len(key.premises), len(key.parts))
    )
    return tuple(ranked[:MAX_KEYS])


def whole_row_key(relation: Relation) -> tuple[Key, ...]:
    """The key of a relation that has no two rows alike."""
    is_known = len(relation.by_name) == len(relation.fields) and not relation.unlisted
    is_known = is_known and not any(each.loose for each in relation.fields)
    return (Key(frozenset(relation.by_name)),) if is_known else ()


def with_keys(select: exp.Select, result: Relation, scope: Scope) -> Relation:
    statement = scope.statement
    items = [*select.expressions, *arguments(select, "order", "windows")]
    if statement.engine.aliases_everywhere:
        return result
    if statement.kinds.has(*MAY_MAKE_ROWS) and any(
        any(row_makers(each, statement.engine, statement.scalars)) for each in items
    ):
        return result

    may_be_total = statement.kinds.has(*_AGGREGATES) and not select.args.get("group")
    is_total = may_be_total and any(map(_aggregates, select.expressions))
    keys = [Key(frozenset())] if is_total or _keeps_one_row(select, scope) else []
    if group := select.args.get("group"):
        if (grouped_by := _grouped_by(group, select, scope)) is None:
            return result
        keys += _keys_of(grouped_by)
    elif not select.args.get("connect"):
        keys += scope.tables.keys
    windows = [bare(each) for each in select.expressions]
    firsts = [term_of(each, scope, False) for each in _kept_first(select.args.get("qualify"))]
    for window in (*windows, *firsts):
        keys += _keys_of(_numbered_by(window, scope))
    if (distinct := select.args.get("distinct")) and (on := distinct.args.get("on")):
        parts = on.expressions if isinstance(on, exp.Tuple) else [on]
        keys += _keys_of([_listed_term(each, select, scope, False) for each in parts])

    # Most selects have no key to pass on, and so no use for their columns' terms.
    outputs = dict(_outputs(select, result, scope)) if keys or distinct else {}
    # What a filter holds to one value tells no two rows apart.
    where = select.args.get("where")
    fixed = {CONSTANT, *firsts} | fixed_by(where, scope.tables, scope.outer_tables())
    fixed |= {term_of(each, scope) for each in _kept_first(where)}
    names: dict[Term, list[str]] = {}
    for name, term in outputs.items():
        names.setdefault(term, []).append(name)
    found = [
        key._replace(parts=frozenset(parts))
        for key in keys
        if None not in key.parts
        for parts in islice(product(*sorted(names.get(e, []) for e in key.parts - fixed)), MAX_KEYS)
    ]
    if distinct and not distinct.args.get("on"):
        constants = {name for name, term in outputs.items() if term == CONSTANT}
        found += [Key(key.parts - constants) for key in whole_row_key(result)]
    passes_one = scope.tables.is_one_row and not group and not where
    is_one_row = (is_total or passes_one) and not any(select.args.get(cut) for cut in _CUTS)
    return replace(result, keys=strongest(found), is_one_row=is_one_row)


def _keys_of(terms: list[Term] | None) -> list[Key]:
    return [] if terms is None else [Key(frozenset(terms))]


def _outputs(select: exp.Select, result: Relation, scope: Scope) -> Iterator[tuple[str, Term]]:
    """The name and the term of each column whose name no other has."""
    counts = Counter(each.name.lower() for each in result.fields if not each.loose)
    picks = scope.statement.kinds.has(exp.Columns)
    for item in select.expressions:
        if isinstance(item, exp.Dot):
            continue
        if is_star(item):
            star = item.this if isinstance(item, exp.Column) else item
            alias = item.table.lower() if isinstance(item, exp.Column) else ""
            changed = {
                name.name.lower()
                for each in arguments(star, "except_", "replace", "rename")
                for name in each.find_all(exp.Identifier)
            }
            names = () if star.args.get("ilike") else counts.keys() - changed
            found = [(name, named_term(name, scope.tables, alias)) for name in sorted(names)]
        elif isinstance(item, (exp.Alias, exp.Column)) and not (picks and item.find(exp.Columns)):
            found = [(item.alias_or_name.lower(), term_of(item, scope))]
        else:
            continue
        for name, term in found:
            if term is not None and counts[name] == len(result.by_name.get(name, ())) == 1:
                yield name, term


def _aggregates(item: exp.Expr) -> bool:
    """Whether it holds an aggregate over the rows of its own SELECT."""
    nodes = item.walk(prune=lambda each: isinstance(each, (exp.Query, exp.Window)))
    return any(isinstance(each, _AGGREGATES) and not each.expressions for each in nodes)


def _grouped_by(group: exp.Expr, select: exp.Select, scope: Scope) -> list[Term] | None:
    if any(part for name, part in group.args.items() if name not in ("expressions", "all")):
        return None
    if not group.args.get("all"):
        column_wins = scope.statement.engine.groups_by_column
        if group.find(exp.Rollup, exp.Cube, exp.GroupingSets, exp.Tuple):
            return None
        return [_listed_term(each, select, scope, column_wins) for each in group.expressions]

    terms = []
    for item in map(bare, select.expressions):
        nodes = list(item.walk(prune=lambda each: isinstance(each, (exp.AggFunc, exp.Filter))))
        if is_star(item) or item.find(exp.Columns, exp.Window):
            return None
        if not any(isinstance(each, exp.Column) for each in nodes):
            continue
        # Beside an aggregate, the engine groups by the columns and not by the whole item.
        if any(isinstance(each, (exp.AggFunc, exp.Filter, exp.Anonymous)) for each in nodes[1:]):
            return None
        terms.append(term_of(item, scope))
    return terms


def _listed_term(node: exp.Expr, select: exp.Select, scope: Scope, column_wins: bool) -> Term:
    """An entry of GROUP BY or DISTINCT ON, which may be a place in the select list."""
    if not bare(node).is_int:
        return term_of(node, scope, column_wins)
    items = select.expressions[: int(bare(node).to_py())]
    is_placed = node.is_int and not any(is_star(each) or each.find(exp.Columns) for each in items)
    return term_of(items[-1], scope) if is_placed and items else None


def _numbered_by(window: Term, scope: Scope) -> list[Term] | None:
    """A row's number is unique within its partition."""
    if not isinstance(window, exp.Window) or not isinstance(window.this, exp.RowNumber):
        return None
    if window.alias:  # A named window has a partition that is not in sight.
        return None
    column_wins = window.find_ancestor(exp.Qualify) is None
    partition = arguments(window, "partition_by")
    return [window, *(term_of(each, scope, column_wins) for each in partition)]


def _kept_first(condition: exp.Expr | None) -> Iterator[exp.Expr]:
    """Each `x` of `x = 1`, or a row's number that is at most 1. Either has one value."""
    for each in conjuncts(condition):
        if isinstance(each, exp.EQ):
            sides = [bare(each.this), bare(each.expression)]
            yield from (a for a, b in zip(sides, reversed(sides), strict=True) if b.is_int)
        elif isinstance(each, (exp.LTE, exp.LT)) and isinstance(
            bare(each.this).this, exp.RowNumber
        ):
            bound = bare(each.expression)
            if bound.is_int and bound.to_py() == 1 + isinstance(each, exp.LT):
                yield bare(each.this)


def _keeps_one_row(select: exp.Select, scope: Scope) -> bool:
    limit = select.args.get("limit")
    if not isinstance(limit, exp.Limit) or not isinstance(count := limit.expression, exp.Literal):
        return False
    options = limit.args.get("limit_options")
    return (
        count.this == "1"
        and scope.statement.is_fixed(count)
        and not limit.expressions
        and not (options and any(options.args.values()))
    )
