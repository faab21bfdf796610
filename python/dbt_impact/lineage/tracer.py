"""Traces a whole project, parents first, so that each model knows the columns that it reads."""

from __future__ import annotations

import sys
from collections.abc import Callable, Generator
from contextlib import closing
from pathlib import Path

from dbt_impact.jinja.macros import Macros
from dbt_impact.lineage.edges import Lineage, ModelLineage
from dbt_impact.lineage.hooks import scan_hooks
from dbt_impact.lineage.keys import with_keys
from dbt_impact.lineage.members import add_member_edges
from dbt_impact.lineage.model import ModelTracer, Surroundings
from dbt_impact.lineage.uncatalogued import with_inferred_columns
from dbt_impact.lineage.workers import Known, Traced, trace_in_workers, worker_count
from dbt_impact.project.artifacts import Asset, Project
from dbt_impact.project.fingerprint import Fingerprints
from dbt_impact.project.seeds import is_large_seed, seed_digest, seed_header
from dbt_impact.project.settings import package_homes
from dbt_impact.project.tables import TableIndex
from dbt_impact.sql.dialects import Engine
from dbt_impact.sql.relation import Field, Relation, asset_relation, stored_names
from dbt_impact.sql.syntax import MAX_NESTING


def trace_project(
    project: Project,
    engine: Engine,
    project_dir: Path = Path(),
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Lineage:
    return ProjectTracer(with_inferred_columns(project, engine), engine, project_dir).run(progress)


class _TraceFirst(BaseException):
    """A model reads, without a ref, one that has not been traced yet. Not an error."""

    def __init__(self, model: Asset) -> None:
        self.model = model


class ProjectTracer:
    def __init__(self, project: Project, engine: Engine, project_dir: Path) -> None:
        # Uncompiled sqlglot takes some 25 frames for each level of nesting that we allow.
        sys.setrecursionlimit(max(sys.getrecursionlimit(), 40 * MAX_NESTING))
        self.project = project
        self.project_dir = project_dir
        tables, macros = TableIndex(project.assets.values()), Macros(project)
        hooks = scan_hooks(project, macros, tables)
        homes = package_homes(project, project_dir)
        self.around = Surroundings(project, engine, tables, macros, hooks, homes, self._relation_of)
        self.models: dict[str, ModelLineage] = {}
        self.relations: dict[str, Relation] = {}
        self.waiting = {model.id for model in project.models}

    def run(self, progress: Callable[[int, int], None]) -> Lineage:
        total = len(self.waiting)
        fingerprints = Fingerprints(self.project)
        with closing(self._trace_in_workers()) as traced:
            for model in traced:
                fingerprints.computes_env_var(model)  # Read its macros while the workers go on.
                progress(len(self.models), total)
        for model in self.project.models:
            self.trace(model, lambda: progress(len(self.models), total))
        for model in self.project.models:
            if not self.models[model.id].reason and fingerprints.computes_env_var(model):
                self.models[model.id].reason = "it computes the name of an environment variable"
        add_member_edges(self.models)
        return self._without_internal_assets()

    def trace(self, first: Asset, after_each: Callable[[], None] = lambda: None) -> Relation:
        """Trace the asset, and before it those that it reads. Return it as its readers see it."""
        stack = [first] if first.id in self.waiting else []
        while stack:
            model = stack[-1]
            self.waiting.discard(model.id)
            if needed := self._trace(model):
                stack.append(needed)
            else:
                stack.pop()
                after_each()
        return self._relation_of(first)

    def settle(self, asset_id: str, relation: Relation) -> None:
        """Take the asset to have these columns and keys, whatever its SQL gives."""
        self.waiting.discard(asset_id)
        self.relations[asset_id] = relation

    def _trace_in_workers(self) -> Generator[Asset, None, None]:
        parents = {each.id: each.parents for each in self.project.models if each.id in self.waiting}
        results = trace_in_workers(parents, self._trace_as_worker, worker_count(len(parents)))
        with closing(results):
            for model_id, result in results:
                self.models[model_id] = result.lineage
                self.project.catalog.needed |= result.looked_up
                self._learn({model_id: result.relation})
                yield self.project.assets[model_id]

    def _trace_as_worker(self, model_id: str, known: Known) -> Traced | str:
        self._learn(known)
        self.waiting.discard(model_id)
        if needed := self._trace(self.project.assets[model_id]):
            self.waiting.add(model_id)
            return needed.id
        catalog = self.project.catalog
        looked_up, catalog.needed = catalog.needed, set()
        return Traced(self.models.pop(model_id), self.relations.get(model_id), looked_up)

    def _learn(self, known: Known) -> None:
        """Take in the columns of models that another process has traced."""
        self.waiting.difference_update(known)
        self.relations |= {key: each for key, each in known.items() if each is not None}

    def _trace(self, model: Asset) -> Asset | None:
        """Trace the model, or return one that must come first."""
        for parent in model.parents:
            if parent in self.waiting:
                return self.project.assets[parent]
        try:
            self.models[model.id], output = ModelTracer(model, self.around).run()
        except _TraceFirst as signal:
            return signal.model
        if output is not None:
            relation = asset_relation(model.id, model.name, output.fields)
            self.relations[model.id] = with_keys(model, relation, output, self.project.adapter)
        return None

    def _relation_of(self, asset: Asset) -> Relation:
        """The traced columns or, failing that and within a cycle, those in the warehouse."""
        if asset.id in self.waiting:
            raise _TraceFirst(asset)
        if asset.id not in self.relations:
            names = asset.built_columns
            if names is None and asset.node["resource_type"] == "seed":
                names = seed_header(asset, self.project_dir)
            columns = [Field(name, frozenset()) for name in names] if names else None
            relation = asset_relation(asset.id, asset.name, columns)
            self.relations[asset.id] = with_keys(asset, relation, Relation(), self.project.adapter)
        return self.relations[asset.id]

    def _without_internal_assets(self) -> Lineage:
        assets = self.project.assets
        for lineage in self.models.values():
            lineage.edges = {
                edge: clauses
                for edge, clauses in lineage.edges.items()
                if not assets[edge.source].internal
            }
            lineage.missing = {each for each in lineage.missing if not assets[each[0]].internal}
        columns = {
            asset.id: list(stored_names(f.name for f in self._relation_of(asset).fields).values())
            for asset in assets.values()
            if not asset.internal
        }
        hooks = self.around.hooks
        outside = {asset_id: hooks.outside[asset_id] for asset_id in hooks.filled}
        files = {
            asset.id: digest
            for asset in assets.values()
            if is_large_seed(asset) and not asset.internal
            if (digest := seed_digest(asset, self.project_dir))
        }
        return Lineage(
            self.models, columns, hooks.exports, hooks.filled, outside, hooks.outside_exports, files
        )
