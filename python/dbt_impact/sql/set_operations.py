"""UNION, INTERSECT and EXCEPT, by position and by name."""

from __future__ import annotations

from dataclasses import replace

from sqlglot import exp

from dbt_impact.errors import Unresolved
from dbt_impact.sql.branches import united
from dbt_impact.sql.expressions import arguments
from dbt_impact.sql.keys import whole_row_key
from dbt_impact.sql.members import with_renamed_members
from dbt_impact.sql.relation import Field, Relation, inputs_of, riding
from dbt_impact.sql.scope import Statement


def combine(node: exp.Expr, left: Relation, right: Relation, statement: Statement) -> Relation:
    is_union = isinstance(node, exp.Union)
    by_name = node.args.get("by_name")
    others = tuple(each._replace(inputs=with_renamed_members(each.inputs)) for each in right.fields)
    branches = tuple(
        each._replace(inputs=tuple(map(with_renamed_members, each.inputs)))
        for each in right.branches
    )
    right = replace(right, fields=others, branches=branches)
    fields = _by_name(node, left, right) if by_name else _by_position(left, right, statement)
    result = Relation(
        fields if is_union else left.fields,
        tuple(dict.fromkeys(left.unlisted + right.unlisted)),
        left.owners | right.owners,
        left.rows | right.rows,
        left.order | right.order,
    )
    if is_union and not node.args.get("distinct"):
        return result if by_name else replace(result, branches=united(left, right))
    compared = left.whole_row("a set operation") | right.whole_row("a set operation")
    keys = whole_row_key(result) if node.args.get("distinct") else ()
    return replace(result.filtered(compared, "set_operation"), keys=keys)


def _by_position(left: Relation, right: Relation, statement: Statement) -> tuple[Field, ...]:
    for side in (left, right):
        side.require_positions("a set operation")
    if len(left.fields) != len(right.fields):
        raise Unresolved(
            f"a set operation has {len(left.fields)} columns on one side "
            f"and {len(right.fields)} on the other"
        )
    fields = []
    for first, second in zip(left.fields, right.fields, strict=True):
        # Dropping a column leaves the two sides unequal, unless it leaves both at once.
        inputs = first.inputs | second.inputs
        if {e[:2] for e in riding(first.inputs)} != {e[:2] for e in riding(second.inputs)}:
            inputs = statement.name(inputs)
        fields.append(Field(first.name, inputs, first.loose))
    return tuple(fields)


def _by_name(node: exp.Expr, left: Relation, right: Relation) -> tuple[Field, ...]:
    # BigQuery can keep the columns of one side, of both, or of a list.
    names = [each.name.lower() for each in arguments(node, "on")]
    if not names:
        names = list(left.by_name | right.by_name)
        if node.text("kind").upper() == "INNER":
            names = [name for name in names if name in left.by_name and name in right.by_name]
        elif node.text("side").upper() == "LEFT":
            names = list(left.by_name)
    fields = []
    for name in names:
        listed = left.by_name.get(name, []) + right.by_name.get(name, [])
        loose = any(each.loose for each in listed)
        unsure = [side for side in (left, right) if loose or name not in side.by_name]
        guessed = [each for side in unsure for each in side.guesses(name)]
        fields.append(Field(listed[0].name if listed else name, inputs_of(listed + guessed), loose))
    return tuple(fields)
