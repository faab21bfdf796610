"""Turns the names in SQL that was not compiled into the columns that they could mean."""

from __future__ import annotations

import re

from dbt_impact.jinja import templates
from dbt_impact.sql.relation import Input, Relation, inputs_of
from dbt_impact.sql.scope import Source, Statement


def possible_inputs(
    text: str, statement: Statement, results: list[Relation], whole_rows: bool
) -> set[Input]:
    """What the text could read if it stood in any scope of the statement, or after it."""
    names = templates.names_in(text)
    words = {name for _, name in names if name}
    sources = [*statement.sources, *(Source((), relation) for relation in results)]
    aliases = {source.alias for source in sources}
    cuts_rows = bool(re.search(r"\b(limit|top|fetch|offset)\b", text, re.I))

    found: set[Input] = set()
    for source in sources:
        relation = source.relation
        # A qualifier narrows a name only if the statement uses it.
        called = {
            name
            for qualifier, name in names
            if not qualifier or qualifier == source.alias or qualifier not in aliases
        }
        fields = [each for each in relation.fields if whole_rows or each.name.lower() in called]
        for columns in relation.unlisted:
            known = {column for asset, column in statement.named if asset == columns.asset}
            fields += [columns.field(n) for n in known if whole_rows or n.lower() in called]
            found |= columns.inputs
        found |= inputs_of(fields)
        if source.alias in words:  # A CTE that only this text reads brings its filters along.
            found |= relation.rows
        if cuts_rows:
            found |= relation.order
    return found
