"""What a join does to keys, and when it only looks values up.

A lookup is an outer join that finds one row at most, or a cross join with exactly one. It keeps
each row of the other side once. So its condition, and whatever chooses the rows that it looks in,
can change only the columns that are taken from those rows.
"""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from sqlglot import exp

from dbt_impact.sql.keys import strongest
from dbt_impact.sql.relation import Field, Inputs, Key
from dbt_impact.sql.scope import Scope, Tables
from dbt_impact.sql.terms import bare, fixed_by, named_term


class Match(NamedTuple):
    #: For each side, the key by which a row of the other side finds one of its rows at most.
    left: Key | None
    right: Key | None


def match_of(
    join: exp.Expr, using: list[exp.Expr], left: Tables, right: Tables, scope: Scope
) -> Match:
    def found(own: Tables, other: Tables) -> Key | None:
        fixed = fixed_by(join.args.get("on"), own, [other, *scope.outer_tables()])
        fixed |= {named_term(name.name, own) for name in using}
        return next((key for key in own.keys if key.parts <= fixed), None)

    method = join.text("method").upper()
    if method == "POSITIONAL" or scope.statement.engine.aliases_everywhere:
        return Match(None, None)
    # A subquery may be lateral, and then has other rows for each row on its left.
    is_table = isinstance(join.this, exp.Table) and isinstance(join.this.this, exp.Identifier)
    return Match(found(left, right) if is_table else None, found(right, left))


def joined_keys(join: exp.Expr, match: Match, left: Tables, right: Tables) -> tuple[Key, ...]:
    side = join.text("side").upper()
    if side == "FULL" or join.text("method").upper() == "POSITIONAL":
        return ()
    keys = [_both(key, other) for key in left.keys for other in right.keys if not side]
    if match.right and side != "RIGHT":
        keys += [_both(key, match.right._replace(parts=frozenset())) for key in left.keys]
    if match.left and side != "LEFT":
        keys += [_both(key, match.left._replace(parts=frozenset())) for key in right.keys]
    return strongest(keys)


def looked_up(
    join: exp.Expr, match: Match, left: Tables, right: Tables
) -> tuple[Tables, Key] | None:
    """The side in which the join only looks values up, with the key that proves it."""
    side = join.text("side").upper()
    if side == "LEFT" and match.right:
        return right, match.right
    if side == "RIGHT" and match.left:
        return left, match.left
    on = join.args.get("on")
    is_cross = not (side or join.args.get("using") or join.args.get("method"))
    is_cross = is_cross and (on is None or bare(on) == exp.true())
    return (right, match.right) if is_cross and right.is_one_row and match.right else None


def depending_on(tables: Tables, inputs: Inputs) -> Tables:
    """The tables, with the inputs in each of their columns and nothing to choose their rows."""

    def field(each: Field) -> Field:
        return each._replace(inputs=each.inputs | inputs)

    sources = [
        source._replace(
            relation=replace(
                source.relation,
                fields=tuple(map(field, source.relation.fields)),
                unlisted=tuple(
                    each._replace(inputs=each.inputs | inputs) for each in source.relation.unlisted
                ),
            )
        )
        for source in tables.sources
    ]
    return replace(
        tables,
        sources=sources,
        columns=[(alias, field(each)) for alias, each in tables.columns],
        merged={name: list(map(field, fields)) for name, fields in tables.merged.items()},
        rows=frozenset(),
    )


def _both(key: Key, other: Key) -> Key:
    return Key(key.parts | other.parts, key.guards | other.guards, key.premises | other.premises)
