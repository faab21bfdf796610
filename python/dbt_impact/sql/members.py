"""Follows the members of structs and JSON values, where the SQL names them."""

from __future__ import annotations

import re
from collections.abc import Iterable

from sqlglot import exp

from dbt_impact.sql.dropped import DROPPED
from dbt_impact.sql.relation import MEMBER, UNCHANGED, Input, Inputs, Path, computed

#: A member that lies deeper counts as the one that holds it.
MAX_DEPTH = 4
#: As `into`: the value is the input, but its members may go by other names.
RENAMED: Path = ("",)

# A dot would pass for a further level, and a semicolon would split a list of columns.
_NAME = re.compile(r"[\w$@][\w$@ -]*")
_JSON_TYPES = {exp.DataType.Type[name] for name in ("JSON", "JSONB", "VARIANT", "SUPER")}
_EXTRACTS = (exp.JSONExtract, exp.JSONExtractScalar)
_OBJECT_BUILDERS = {"json_build_object", "jsonb_build_object", "named_struct"}

ACCESSES = (exp.Dot, exp.Bracket, exp.StructExtract, exp.ParseJSON, exp.Cast, *_EXTRACTS)


def access_of(node: exp.Expr) -> tuple[exp.Expr, list[str | None]] | None:
    """What `a.b`, `a['b']` or `a ->> 'b'` reads from, and the steps. None is an array's item."""
    if not isinstance(node, ACCESSES) or node.meta_get(DROPPED):
        return None
    base, step = node.this, node.args.get("expression")
    if isinstance(node, exp.Cast):
        return (base, []) if node.args["to"].this in _JSON_TYPES else None
    if isinstance(node, exp.ParseJSON):
        return None if step else (base, [])
    if isinstance(node, exp.Dot):
        # sqlglot also makes a Dot of bare names, which the binder reads itself.
        is_value = isinstance(base, (exp.Column, exp.Paren, exp.Struct)) or access_of(base)
        return (base, [step.name]) if is_value and isinstance(step, exp.Identifier) else None
    if isinstance(node, _EXTRACTS):
        if not isinstance(step, exp.JSONPath) or len(list(node.iter_expressions())) > 2:
            return None
        return base, [
            part.this if isinstance(part, exp.JSONPathKey) and isinstance(part.this, str) else None
            for part in step.expressions
            if not isinstance(part, exp.JSONPathRoot)
        ]
    keys = node.expressions if isinstance(node, exp.Bracket) else [step]
    return (base, [keys[0].name]) if len(keys) == 1 and keys[0].is_string else None


def entries_of(node: exp.Expr) -> list[tuple[str, exp.Expr]] | None:
    """The name and the value of each member, if the node builds a struct from named members."""
    items = node.expressions
    if isinstance(node, exp.Anonymous) and node.name.lower() in _OBJECT_BUILDERS:
        pairs = list(zip(items[::2], items[1::2], strict=False))
        if len(items) % 2 or not all(name.is_string for name, _ in pairs):
            return None
    elif isinstance(node, (exp.Struct, exp.JSONObject)) and not node.meta_get(DROPPED):
        if not all(isinstance(each, (exp.PropertyEQ, exp.JSONKeyValue)) for each in items):
            return None
        pairs = [(each.this, each.expression) for each in items]
    else:
        return None
    is_named = all(
        (name.is_string or isinstance(name, exp.Identifier)) and _NAME.fullmatch(name.name)
        for name, _ in pairs
    )
    return [(name.name.lower(), entry) for name, entry in pairs] if is_named else None


def member_of(inputs: Inputs, steps: Iterable[str | None]) -> Inputs:
    """The inputs of a member of the value that has these."""
    inputs = frozenset(
        each._replace(role=MEMBER) if each.role in UNCHANGED else each for each in inputs
    )
    for step in steps:
        if step is None or not _NAME.fullmatch(step):
            return computed(inputs)
        inputs = frozenset(found for each in inputs for found in _step(each, step.lower()))
    return inputs


def _step(source: Input, name: str) -> Iterable[Input]:
    if source.into and source.into != RENAMED:
        return [source._replace(into=source.into[1:])] if source.into[0] == name else []
    if source.role == MEMBER and not source.into and len(source.member) < MAX_DEPTH:
        return [source._replace(member=(*source.member, name))]
    return computed([source])


def as_member(inputs: Inputs, name: str) -> Inputs:
    """The inputs of a struct's member, as those of the struct."""
    whole = {each for each in inputs if each.into == RENAMED or len(each.into) >= MAX_DEPTH}
    placed = member_of(inputs - whole, ()) | computed(whole)
    return frozenset(each._replace(into=(name, *each.into)) for each in placed)


def with_renamed_members(inputs: Inputs) -> Inputs:
    """Some engines match the members of a union's structs by position, and keep the first names."""
    copies = {each for each in inputs if each.role in UNCHANGED and each.into in ((), RENAMED)}
    return computed(inputs - copies) | {each._replace(into=RENAMED) for each in copies}
