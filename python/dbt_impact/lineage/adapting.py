"""Finds the columns that a model's SQL names only because a macro listed its parent's columns.

`dbt_utils.star` is such a macro. Once a column is dropped, the model compiles without it and does
not fail, as if it selected `*`.
"""

from __future__ import annotations

import re
from collections import Counter

from dbt_impact.jinja import templates
from dbt_impact.jinja.macros import Macros
from dbt_impact.jinja.text import code_in
from dbt_impact.lineage.edges import ModelLineage
from dbt_impact.lineage.readings import Reading
from dbt_impact.project.artifacts import Project
from dbt_impact.sql.relation import LOOKUP

#: Clauses for a column that can be dropped. With the second, the model's own column goes with it.
INTROSPECTION, LISTED = "introspection", "listed"

_LISTS_COLUMNS = "columns_in_relation"


def mark_listed_columns(
    lineage: ModelLineage, reading: Reading, project: Project, macros: Macros
) -> None:
    template = reading.source.template
    texts = [template, *macros.behind(template)]
    if not any(_LISTS_COLUMNS in each for each in texts):
        return
    written = set(re.findall(r"\w+", " ".join([template, *macros.values_in(template)]).lower()))
    written |= set(re.findall(r"\w+", templates.sql_in(texts).lower()))
    alignment = reading.source.alignment(reading.sql)

    def lists(writer: str, parent: str) -> bool:
        code = templates.code_behind(code_in(writer), template)
        behind = [code, *macros.behind(code)]
        name = re.escape(project.assets[parent].node["name"])
        return any(_LISTS_COLUMNS in each for each in behind) and any(
            re.search(rf"""['"]{name}['"]""", each) for each in behind
        )

    verdicts: dict[tuple[str, str], bool] = {}

    def is_listed(parent: str, offset: int | None) -> bool:
        writers = [] if offset is None else alignment.writers(offset)
        for writer in (each for each in writers if (each, parent) not in verdicts):
            verdicts[writer, parent] = lists(writer, parent)
        return any(verdicts[writer, parent] for writer in writers)

    listed = {
        (parent, column)
        for (parent, column), offsets in reading.statement.named.items()
        if not set(re.findall(r"\w+", column.lower())) <= written
        and all(is_listed(parent, each) for each in offsets)
    }
    fills = Counter(e.target_column for e in lineage.edges if e.kind in ("copy", "transform"))
    for edge, clauses in list(lineage.edges.items()):
        if edge[:2] not in listed or (clauses == {LOOKUP} and not edge.target_column):
            continue
        # The model loses a column that nothing else fills, and its own readers may name that.
        vanishes = edge.kind in ("copy", "transform") and fills[edge.target_column] == 1
        lineage.edges[edge] = {LISTED if vanishes else INTROSPECTION}
