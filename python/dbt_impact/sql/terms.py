"""Tells when two expressions of one SELECT are certain to be the same value."""

from __future__ import annotations

from collections.abc import Hashable, Iterator

from sqlglot import exp

from dbt_impact.sql.scope import Scope, Source, Tables

#: A column of a FROM item, or an expression. None is a value that cannot be told from others.
Term = Hashable

CONSTANT: Term = "constant"

# With one of these, `key = value` may hold for several keys.
_NOT_ONE_VALUE = (
    *(exp.Any, exp.All, exp.Query, exp.Star, exp.Columns, exp.UDTF),
    *(exp.Rand, exp.Uuid, exp.Collate, exp.Placeholder),
)


def term_of(node: exp.Expr, scope: Scope, column_wins: bool = True) -> Term:
    """`column_wins` says what a name means that is both a table's column and an alias."""
    node = bare(node)
    if isinstance(node, (exp.Literal, exp.Null, exp.Boolean)):
        return CONSTANT
    if not isinstance(node, exp.Column):
        return node
    term = column_term(node, scope.tables)
    if node.table or scope.select is None or (term is not None and column_wins):
        return term
    name = node.name.lower()
    aliased = [each for each in scope.select.expressions if each.alias.lower() == name]
    if not aliased:
        return term
    meant = bare(aliased[0])
    other = column_term(meant, scope.tables) if isinstance(meant, exp.Column) else meant
    is_column = scope.tables.find(name) or any(map(_hides_names, scope.tables.sources))
    return other if len(aliased) == 1 and (other == term or not is_column) else None


def column_term(node: exp.Column, tables: Tables) -> Term:
    if len(node.parts) > 2 or not isinstance(node.this, exp.Identifier):
        return None
    return named_term(node.name, tables, node.table.lower())


def named_term(name: str, tables: Tables, alias: str = "") -> Term:
    name = name.lower()
    if not alias and name in tables.merged:
        return tables.merged_terms.get(name)
    found = [
        (source.token, each)
        for source in tables.sources
        if alias in ("", source.alias)
        for each in source.relation.by_name.get(name, ())
    ]
    return (found[0][0], name) if len(found) == 1 and not found[0][1].loose else None


def fixed_by(condition: exp.Expr | None, own: Tables, others: list[Tables]) -> set[Term]:
    """The columns of `own` that a condition holds to one value, for each row of the others."""
    fixed = set()
    for each in conjuncts(condition):
        sides = [bare(each.this), bare(each.expression)] if isinstance(each, exp.EQ) else []
        for column, other in zip(sides, reversed(sides), strict=True):
            if isinstance(column, exp.Column) and _is_free_of(other, own, others):
                fixed.add(column_term(column, own))
    return fixed - {None}


def conjuncts(condition: exp.Expr | None) -> Iterator[exp.Expr]:
    pending = [condition] if condition else []
    while pending:
        node = bare(pending.pop())
        if isinstance(node, (exp.And, exp.Where, exp.Qualify)):
            pending += node.iter_expressions()
        else:
            yield node


def bare(node: exp.Expr) -> exp.Expr:
    while isinstance(node, (exp.Paren, exp.Alias, exp.Ordered)):
        node = node.this
    return node


def _is_free_of(node: exp.Expr, own: Tables, others: list[Tables]) -> bool:
    """Whether the expression is one value, and each name in it is surely of the other tables."""

    def offers(tables: Tables, name: str) -> bool:
        return bool(tables.find(name)) or any(each.alias == name for each in tables.sources)

    for each in node.walk():
        if isinstance(each, _NOT_ONE_VALUE):
            return False
        if isinstance(each, exp.Column) and len(each.parts) == 2:
            alias = each.table.lower()
            if any(source.alias == alias for source in own.sources):
                return False
            if any(source.alias == alias for tables in others for source in tables.sources):
                continue
        elif not isinstance(each, exp.Identifier) or _is_qualified(each):
            continue
        name = (each.table if isinstance(each, exp.Column) else each.name).lower()
        if offers(own, name) or not any(offers(tables, name) for tables in others):
            return False
    return True


def _is_qualified(identifier: exp.Expr) -> bool:
    return isinstance(identifier.parent, exp.Column) and len(identifier.parent.parts) == 2


def _hides_names(source: Source) -> bool:
    return bool(source.relation.unlisted) or any(each.loose for each in source.relation.fields)
