"""Turns the names in SQL that was not compiled into the columns that they could mean."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from dbt_impact.jinja import templates
from dbt_impact.lineage.edges import ANY, Edge, ModelLineage
from dbt_impact.lineage.readings import UNCOMPILED_BRANCH, Reading
from dbt_impact.project.artifacts import Asset, Project
from dbt_impact.project.tables import TableIndex
from dbt_impact.sql.relation import Input, Relation, asset_relation, inputs_of
from dbt_impact.sql.scope import Source, Statement

JINJA_QUERY = "jinja_query"

_COMPUTES_TABLE = re.compile(
    r"""\b(graph|get_relation|Relation|get_relations_by_\w+)\b"""
    r"""|\b(ref|source)\s*\((?![\s,]*(['"][\w.-]+['"][\s,]*)+\))"""
)


@dataclass
class HiddenEdges:
    model: Asset
    project: Project
    tables: TableIndex
    relation_of: Callable[[Asset], Relation]

    def add(
        self,
        lineage: ModelLineage,
        hidden: templates.Hidden,
        readings: list[Reading],
        read: set[str],
    ) -> set[str]:
        """Add the edges. Return the parents that only a query reads, and whose columns it names."""
        queried = self._queried(hidden.queries, read)
        for clause, texts, tables in [
            (UNCOMPILED_BRANCH, hidden.branches, read | (queried or set())),
            (JINJA_QUERY, hidden.queries, read if queried is None else queried),
        ]:
            if texts:
                self._add_text(lineage, clause, texts, readings, tables)
        return queried or set()

    def _queried(self, texts: list[str], read: set[str]) -> set[str] | None:
        """The tables that the queries name, or None if they may read any."""
        code = " ".join(texts)
        if not texts or _COMPUTES_TABLE.search(code):
            return None
        words = set(re.findall(r"\w+", code.lower()))
        assets = filter(None, map(self.project.assets.get, {*self.model.parents, *read}))
        named = [e for e in assets if {e.node["name"].lower(), e.path[-1].lower()} & words]
        is_plain = not templates.builds_names(texts) and not _takes_whole_rows(texts)
        sql_words = {name for _, name in templates.names_in(templates.sql_in(texts))}

        def is_listed(asset: Asset) -> bool:
            relation = self.relation_of(asset)
            return is_plain and not relation.unlisted and not sql_words.isdisjoint(relation.by_name)

        own = {self.model.id} & read if "this" in words else set()
        return own | {each.id for each in named if each.id in read or is_listed(each)}

    def _add_text(
        self,
        lineage: ModelLineage,
        clause: str,
        texts: list[str],
        readings: list[Reading],
        tables: set[str],
    ) -> None:
        model, text = self.model, templates.sql_in(texts)
        unseen = {asset.id for asset in self.tables.seemingly_read(text, model)}
        has_star = templates.reads_unnamed_columns(texts)
        for asset_id in unseen | tables if has_star else unseen - tables:
            lineage.distrust(asset_id, clause)

        whole_rows = clause == UNCOMPILED_BRANCH and templates.compares_rows(text)
        for reading in readings:
            results = [replace(reading.relation, fields=tuple(reading.columns))]
            if "{{ this }}" in text:
                results.append(asset_relation(model.id, model.name, reading.columns))
            results += (self.relation_of(self.project.assets[each]) for each in tables - {model.id})
            for each in _possible_inputs(text, reading.statement, results, whole_rows):
                if each.column:
                    lineage.add(Edge(each.asset, each.column, ANY, "inspect"), clause)
        # Their rows may decide what the query returns, and so all that the model does.
        for reading in readings:
            reading.lookup_tables.difference_update(tables)


def _takes_whole_rows(texts: list[str]) -> bool:
    """As DuckDB's `from loans` does without a select list, or a table's alias as a value."""
    sql = templates.sql_in(texts).lower()
    aliases = re.findall(r"\b(?:from|join)\s+\S+\s+(?:as\s+)?(\w+)", sql)
    return "from" in re.findall(r"\b(select|from)\b", sql)[:1] or any(
        re.search(rf"(?:[(,]|\bselect|\bdistinct)\s*{alias}\s*(?:[,)]|\bfrom\b)", sql)
        for alias in aliases
    )


def _possible_inputs(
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
