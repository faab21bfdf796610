"""Finds the columns that a model uses and can still do without.

One that only a star takes is simply gone from the star after a drop. So is one that the SQL names
only because a macro, such as `dbt_utils.star`, listed the parent's columns.
"""

from __future__ import annotations

import re
from collections import Counter
from functools import cache

from dbt_impact.jinja import templates
from dbt_impact.jinja.macros import Macros
from dbt_impact.lineage.edges import SURVIVES, VANISHES, ModelLineage
from dbt_impact.lineage.hidden_edges import JINJA_QUERY
from dbt_impact.lineage.readings import UNCOMPILED_BRANCH, Reading
from dbt_impact.project.artifacts import Asset, Project
from dbt_impact.sql.relation import STAR

INTROSPECTION = "introspection"

_LISTS_COLUMNS = "columns_in_relation"
_BY_POSITION = re.compile(
    r"\b(union|intersect|except|minus)\b(?!(\s+all)?\s+by\s+name|\s*\()", re.I
)
_COMMENT = re.compile(r"--[^\n]*|/\*.*?\*/", re.S)


def mark_drops(
    lineage: ModelLineage, readings: list[Reading], model: Asset, project: Project, macros: Macros
) -> None:
    named = {column for reading in readings for column in reading.statement.named}
    listed = _listed(readings[0], project, macros) if len(readings) == 1 else set()
    # An incremental model inserts its table's columns by name, unless it follows its SQL's.
    policy = model.config.get("on_schema_change") if model.materialized == "incremental" else "all"
    passing = {"all": VANISHES, "sync_all_columns": VANISHES, "append_new_columns": SURVIVES}

    values = (edge for edge in lineage.edges if edge.kind in ("copy", "transform"))
    fills = Counter(edge.target_column for edge in values)
    for edge, clauses in lineage.edges.items():
        if edge.source_column is None or edge.kind == "key":
            continue
        if clauses & {UNCOMPILED_BRANCH, JINJA_QUERY, "event_time"}:
            continue
        if edge[:2] in named and edge[:2] not in listed:
            continue
        is_value = edge.kind in ("copy", "transform")
        is_alone = edge[:2] in listed and is_value and fills[edge.target_column] == 1
        if not is_alone and clauses != {STAR}:
            lineage.on_drop[edge] = SURVIVES
        elif policy in passing and (is_alone or policy != "all"):
            lineage.on_drop[edge] = passing[policy]


@cache
def _words_in(sql: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", _COMMENT.sub("", sql).lower()))


def _listed(reading: Reading, project: Project, macros: Macros) -> set[tuple[str, str]]:
    """The columns that only a macro which lists their table's has named."""
    template = reading.source.template
    if not any(_LISTS_COLUMNS in each for each in (template, *macros.behind(template))):
        return set()
    # The other side of a union would keep its column.
    if _BY_POSITION.search(_COMMENT.sub("", templates.sql_in([template]))):
        return set()
    alignment = reading.source.alignment(reading.sql)

    @cache
    def named_by(text: str, parent: str) -> set[str] | None:
        """If the text lists the parent's columns, the words that it may write by itself."""
        code = templates.code_behind(text, template)
        behind = [code, *macros.behind(code)]
        name = project.assets[parent].node["name"]
        quoted = re.compile(rf"""['"]{re.escape(name)}['"]""")
        if not any(_LISTS_COLUMNS in each for each in behind) or not any(
            name in each and quoted.search(each) for each in behind
        ):
            return None
        written = (*macros.values_in(code), *(templates.sql_in([each]) for each in behind))
        return set[str]().union(*map(_words_in, written))

    @cache
    def is_listed(parent: str, offset: int | None) -> bool:
        words = None if offset is None else named_by(alignment.text_at(offset), parent)
        if words is None or offset is None:
            return False
        return not words.issuperset(
            re.findall(r"\w+", reading.statement.sites.word_at(offset).lower())
        )

    return {
        (parent, column)
        for (parent, column), offsets in reading.statement.named.items()
        if all(is_listed(parent, each) for each in offsets)
    }
