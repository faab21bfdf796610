"""Traces one model: its SQL, then what its template, config and hooks add."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from dbt_impact.errors import Unresolved
from dbt_impact.jinja import templates
from dbt_impact.jinja.macros import Macros
from dbt_impact.jinja.variants import BLANK, Variants
from dbt_impact.lineage import outside
from dbt_impact.lineage.drops import INTROSPECTION, mark_drops
from dbt_impact.lineage.edges import ANY, Edge, ModelLineage
from dbt_impact.lineage.hidden_edges import HiddenEdges
from dbt_impact.lineage.hooks import Hooks
from dbt_impact.lineage.introspection import shaping_columns
from dbt_impact.lineage.keys import add_lookups
from dbt_impact.lineage.materializations import apply_config
from dbt_impact.lineage.outputs import output_columns
from dbt_impact.lineage.readings import Reading
from dbt_impact.lineage.source import ModelSource
from dbt_impact.project.artifacts import Asset, Project
from dbt_impact.project.tables import TableIndex
from dbt_impact.sql.calls import path_of
from dbt_impact.sql.dialects import Engine
from dbt_impact.sql.query import keeps_rows, trace
from dbt_impact.sql.relation import (
    NOTHING,
    STAR,
    Field,
    Relation,
    asset_relation,
    inputs_of,
    stored_name,
    stored_names,
)
from dbt_impact.sql.scope import Statement
from dbt_impact.sql.sites import site_at

MAX_REASON = 200


@dataclass(frozen=True)
class Surroundings:
    project: Project
    engine: Engine
    tables: TableIndex
    macros: Macros
    hooks: Hooks
    #: The folder of each package.
    homes: dict[str, Path]
    #: The columns of an asset, as its readers see them.
    relation_of: Callable[[Asset], Relation]


@dataclass
class ModelTracer:
    model: Asset
    around: Surroundings
    _read: set[str] = field(default_factory=set)
    #: The model's own columns, once they are known, for a branch that reads `this`.
    _own: Relation | None = None

    def run(self) -> tuple[ModelLineage, Relation | None]:
        """The model's lineage, and its columns and keys if its SQL tells them."""
        try:
            return self._resolved()
        except Unresolved as error:
            reason = str(error)
        except RecursionError:
            reason = "the SQL is nested too deeply to parse"
        except Exception as error:  # A fault in sqlglot, or in us, costs only this model.
            reason = f"the parser failed on this SQL ({type(error).__name__})"
        return self._table_level(reason), None

    def _resolved(self) -> tuple[ModelLineage, Relation]:
        model = self.model
        if model.is_python:
            raise Unresolved("a Python model")
        if model.is_imported:
            raise Unresolved("a model of another project")
        if model.compiled_sql is None:
            raise Unresolved("not compiled; run `dbt docs generate` on the whole project")
        if model.id in self.around.hooks.written:
            raise Unresolved("a hook writes to this table")
        if re.search(r"\bselect\b.*\bfrom\b", header_of(self.model), re.I | re.S):
            raise Unresolved("its sql_header runs a query")

        around = self.around
        home = around.homes.get(model.node["package_name"])
        source = ModelSource(model, around.project, around.macros, home)
        readings, hidden = self._readings(source)
        first = readings[0]

        lineage = ModelLineage()
        for reading in readings:
            reading.add_edges(lineage, first.columns)
        self._add_microbatch_filters(lineage)
        hidden_edges = HiddenEdges(model, around.project, around.tables, around.relation_of)
        self._read |= hidden_edges.add(lineage, hidden, readings, self._read)
        for reading in readings:
            self._add_mentions(lineage, reading)
            self._add_unknown_names(lineage, reading.statement, hidden)
        self._add_unread_parents(lineage, hidden, source.sql)
        self._add_pairs(lineage)
        add_lookups(lineage, readings, model.id)
        mark_drops(lineage, readings, model, around.project, around.macros)
        if len(readings) == 1 and all(column.inputs for column in first.columns):
            self._mark_partial_copy(lineage, first.statement)

        results = [each.relation for each in readings]
        keys = tuple(key for key in results[0].keys if all(key in each.keys for each in results))
        is_one_row = all(each.is_one_row for each in results)
        return lineage, Relation(tuple(first.columns), keys=keys, is_one_row=is_one_row)

    def _readings(self, source: ModelSource) -> tuple[list[Reading], templates.Hidden]:
        """The compiled SQL and that of other runs, traced, and what none of them shows."""
        variants = source.variants()
        hidden = self._hidden(source, variants)
        # SQL that is not in sight, or a column that is not, may choose rows by what was looked up.
        narrows = not hidden.is_partial
        first = self.read(source.sql, source, narrows)
        self._own = asset_relation(self.model.id, self.model.name, first.columns)
        read = set(self._read)
        try:
            others = (e for e in variants.sql.values() if e.split() != source.sql.split())
            readings = [first, *(self._variant(e, source, narrows) for e in dict.fromkeys(others))]
        except Unresolved:
            readings, hidden, self._read = [first], self._hidden(source, Variants()), read
        if narrows and (hidden.is_partial or any(each.statement.missing for each in readings)):
            readings = [self.read(each.sql, source, False) for each in readings]
        return readings, hidden

    def _hidden(self, source: ModelSource, variants: Variants) -> templates.Hidden:
        return templates.hidden_sql(source.template, self.around.macros, source.sql, variants.unrun)

    def read(self, sql: str, source: ModelSource, narrows: bool = True) -> Reading:
        model = self.model
        # dbt's own functions return one value, and dbt knows what they read.
        functions = self.around.project.functions.keys() & model.parents
        scalars = frozenset(each.rpartition(".")[2].lower() for each in functions)
        find_table = partial(self._find_table, source.ephemerals)
        relation, statement = trace(
            sql, self.around.engine, find_table, scalars, narrows, partial(source.is_written, sql)
        )
        relation = apply_config(model, relation, statement)
        return Reading(sql, relation, statement, output_columns(model, relation), source)

    def _variant(self, sql: str, source: ModelSource, narrows: bool) -> Reading:
        """A tag that could not be run may stand for a value, a number or a whole clause."""
        for filler in dict.fromkeys(sql.replace(BLANK, each) for each in ("null", "0", "")):
            with suppress(Unresolved):
                reading = self.read(filler, source, narrows)
                if BLANK not in sql or not reading.statement.missing:
                    return reading
        raise Unresolved("a branch that was not compiled does not parse")

    def _find_table(self, ephemerals: dict[str, str], name: tuple[str, ...]) -> Relation | None:
        around = self.around
        if len(name) == 1 and (asset_id := ephemerals.get(name[0].lower())):
            assets = [around.project.assets[asset_id]]
        else:
            assets = around.tables.find(name, self.model)
        relations = [
            self._own if self._own and each is self.model else around.relation_of(each)
            for each in assets
        ]
        self._read.update(asset.id for asset in assets)
        return _either(relations) if relations else None

    def _add_microbatch_filters(self, lineage: ModelLineage) -> None:
        """dbt filters each parent of a microbatch model by its event time, only while running."""
        if self.model.config.get("incremental_strategy") == "microbatch":
            for parent in self._parents():
                if column := parent.config.get("event_time"):
                    lineage.add(Edge(parent.id, stored_name(column), ANY, "inspect"), "event_time")

    def _add_mentions(self, lineage: ModelLineage, reading: Reading) -> None:
        statement = reading.statement
        explained = {
            (edge.source, edge.source_column, member)
            for edge, clauses in lineage.edges.items()
            if clauses != {STAR}
            for member in ((), edge.source_member)
        }
        named = {(asset, column, ()) for asset, column in statement.named}
        members = {(each.asset, each.column, each.member) for each in statement.named_members}
        # On the way to `a.b.c`, the SQL names `a.b` too.
        explained |= {
            (asset, column, member[:size])
            for asset, column, member in explained | members
            for size in range(len(member))
        }
        for asset, column, member in (named | members).difference(explained):
            edge = Edge(asset, column, ANY, "mention", member)
            lineage.add(edge, "named")
            if offsets := [e for e in statement.named.get((asset, column), ()) if e is not None]:
                lineage.places.setdefault(edge, reading.place(site_at(min(offsets))))

    def _add_unread_parents(
        self, lineage: ModelLineage, hidden: templates.Hidden, sql: str
    ) -> None:
        around = self.around
        hooked = around.hooks.read.get(self.model.id, set())
        for parent in self._parents():
            if parent.id in self._read:
                continue
            shaping = None
            relation = around.relation_of(parent)
            if hidden.is_static and parent.id not in hooked and not relation.unlisted:
                names = list(stored_names(each.name for each in relation.fields).values())
                shaping = shaping_columns(self.model, parent, names, around.macros, sql)
            if shaping is None:
                lineage.distrust(parent.id, "not_in_compiled_sql")
            for column in shaping or ():
                lineage.add(Edge(parent.id, column, ANY, "inspect"), INTROSPECTION)

    def _add_pairs(self, lineage: ModelLineage) -> None:
        """Account for every table: one read for its rows alone, or used where we cannot see."""
        for asset_id in self._read - {edge.source for edge in lineage.edges if edge.kind != "rows"}:
            lineage.add(Edge(asset_id, ANY, ANY, "mention"), "from")
        for asset_id in self.around.project.read_by_functions(self.model):
            lineage.distrust(asset_id, "function")
        for asset_id in self.around.hooks.read.get(self.model.id, set()) - {self.model.id}:
            if asset_id in self._read:
                lineage.distrust(asset_id, "hook")

    def _mark_partial_copy(self, lineage: ModelLineage, statement: Statement) -> None:
        """A bare LIMIT changes the rows through no column. That must not pass for a duplicate."""
        if len(self._read) == 1 and all(edge.kind == "copy" for edge in lineage.edges):
            (parent,) = self._read
            columns = self.around.relation_of(self.around.project.assets[parent]).fields
            copied = {edge.source_column for edge in lineage.edges}
            if len(copied) >= len(columns) and not keeps_rows(statement.tree):
                lineage.add(Edge(parent, ANY, ANY, "mention"), "rows")

    def _add_unknown_names(
        self, lineage: ModelLineage, statement: Statement, hidden: templates.Hidden
    ) -> None:
        around = self.around
        calls = statement.unknown_calls
        for asset_id in outside.named_in_arguments(calls, around.engine, around.tables):
            if asset_id != self.model.id:
                lineage.distrust(asset_id, "function")
        used = {(outside.RELATION, path) for path in statement.unknown_tables}
        paths = (path_of(call, around.engine) for call in calls)
        used |= {(outside.FUNCTION, p) for p in paths if p[-1].lower() not in statement.scalars}
        # A branch that was not compiled may read a CTE of the SQL that was.
        ctes = {(source.alias,) for source in statement.sources}
        text = "\n".join(hidden.branches + hidden.queries)
        used |= {each for each in outside.used_in_text(text, around.tables) if each[1] not in ctes}
        self._add_outside(lineage, used)

    def _add_outside(self, lineage: ModelLineage, used: set[tuple[str, outside.Path]]) -> None:
        if used:
            code = self.model.node.get("raw_code") or ""
            template = " ".join([code, *self.around.macros.called_in(code)])
            lineage.outside |= {(kind, outside.seed_name(path, template)) for kind, path in used}
        lineage.outside |= self.around.hooks.outside.get(self.model.id, set())

    def _parents(self) -> list[Asset]:
        assets = self.around.project.assets
        return [assets[parent] for parent in self.model.parents if parent in assets]

    def _table_level(self, reason: str) -> ModelLineage:
        model = self.model
        lineage = ModelLineage(reason=" ".join(reason.split())[:MAX_REASON])
        text = model.compiled_sql or ""
        inlined = set()
        for asset_id, cte in model.inlined.items():
            text = text.replace(cte.strip(), "", 1)
            inlined.add((asset_id, "".join(cte.split()[:1])))
        read = {
            each.id
            for each in self.around.tables.seemingly_read(text + header_of(self.model), model)
        }
        read |= {asset_id for asset_id, name in inlined if re.search(rf"{re.escape(name)}\b", text)}
        read |= self.around.hooks.written.get(model.id, set())
        read |= self.around.project.read_by_functions(model)
        for asset_id in read - {model.id, *model.parents}:
            lineage.distrust(asset_id, "read_without_ref")
        used = outside.used_in_text(header_of(self.model), self.around.tables)
        if not model.is_python:
            sql = model.compiled_sql or ""
            used |= outside.used_in_sql(sql, self.around.engine, self.around.tables)
        self._add_outside(lineage, used)
        return lineage


def header_of(model: Asset) -> str:
    """The SQL that dbt runs before the model's own."""
    blocks = re.findall(
        r"set_sql_header\s*\(.*?\bendcall\b", model.node.get("raw_code") or "", re.S
    )
    return " ".join([model.config.get("sql_header") or "", *blocks])


def _either(relations: list[Relation]) -> Relation:
    """One table that several assets stand for: each column comes from all of them."""
    if len(relations) == 1:
        return relations[0]
    unlisted = [columns for relation in relations for columns in relation.unlisted]
    alike: dict[str, list[Field]] = {}
    for relation in relations:
        for each in relation.fields:
            alike.setdefault(each.name.lower(), []).append(each)
    fields = tuple(
        Field(group[0].name, inputs_of([*group, *(columns.field(name) for columns in unlisted)]))
        for name, group in alike.items()
    )
    owners = frozenset(owner for relation in relations for owner in relation.owners)
    rows = NOTHING.union(*(relation.rows for relation in relations))
    return Relation(fields, () if fields else tuple(unlisted), owners, rows)
