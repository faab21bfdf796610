"""The two states of a project: production's, and the branch's."""

from __future__ import annotations

import re
from dataclasses import replace
from datetime import datetime, timezone
from pathlib import Path

from dbt_impact.errors import UserError
from dbt_impact.jinja.tags import without_comments
from dbt_impact.lineage.source import ModelSource
from dbt_impact.lineage.tracer import ProjectTracer
from dbt_impact.project import artifacts
from dbt_impact.project.artifacts import Asset, Project
from dbt_impact.sql.dialects import Engine

_TIME = re.compile(r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d(?:\.\d+)?)?)?")
_TWO_DAYS = 2 * 24 * 3600
_HOW = "pass the target folder of production's last `dbt build` or `dbt docs generate`"


def load_production(folder: Path, seed_name: str) -> Project:
    manifest, catalog = folder / "manifest.json", folder / "catalog.json"
    if not manifest.is_file():
        raise UserError(f"--state {folder} holds no manifest.json; {_HOW}")
    project = artifacts.load(manifest, catalog if catalog.exists() else None, seed_name)
    models = [each for each in project.models if not each.is_imported]
    if (lacking := sum(each.compiled_sql is None for each in models)) * 2 > len(models):
        raise UserError(
            f"{manifest} has no compiled SQL for {lacking} of {len(models)} models; {_HOW}"
        )
    return project


def check_comparable(old: Project, new: Project) -> None:
    if old.name != new.name:
        raise UserError(f"--state is of the project {old.name}, and this is {new.name}; {_HOW}")
    if old.adapter != new.adapter:
        raise UserError(
            f"--state was compiled for {old.adapter}, and this target is {new.adapter}; "
            "choose a --target on production's kind of warehouse"
        )


def share_columns(old: Project, new: Project) -> Project:
    """Give both states one catalog, and production the branch's vars, which it does not record.

    Only production has built the models, while the branch has just seen the sources.
    """
    is_source = {key: each.node["resource_type"] == "source" for key, each in new.assets.items()}
    fresh = {key: names for key, names in new.catalog.columns.items() if is_source.get(key)}
    built = {
        key: names for key, names in new.catalog.columns.items() if not key.startswith("seed.")
    }
    old.catalog.columns = built | old.catalog.columns | fresh
    new.catalog.columns = {
        k: e for k, e in old.catalog.columns.items() if not k.startswith("seed.")
    }
    for key in old.assets.keys() & new.assets.keys():
        read_from_production(new.assets[key], old.assets[key])
    return replace(old, values=new.values)


def read_from_production(asset: Asset, production: Asset) -> None:
    """Let SQL mean the asset by the name of production's table too, as it does under `--defer`."""
    database, schema, alias = production.path
    relation = {"database": database, "schema": schema, "alias": alias}
    asset.node["defer_relation"] = relation | {
        "relation_name": production.node.get("relation_name")
    }


class State:
    def __init__(self, project: Project, engine: Engine, project_dir: Path) -> None:
        self.project = project
        self.assets = {key: each for key, each in project.assets.items() if not each.internal}
        self.tracer = ProjectTracer(project, engine, project_dir)
        self.macros = self.tracer.around.macros
        #: Production's id of each asset that was renamed, and production's name of each such
        #: column.
        self.old_ids: dict[str, str] = {}
        self.old_names: dict[tuple[str, str], str] = {}

    def old_id(self, asset_id: str) -> str:
        return self.old_ids.get(asset_id, asset_id)

    def source(self, model: Asset) -> ModelSource:
        home = self.tracer.around.homes.get(model.node["package_name"])
        return ModelSource(model, self.project, self.macros, home)

    def recipe(self, *templates: str) -> list[str]:
        """The templates, and the macros and vars behind them, without Jinja's comments."""
        bare = [without_comments(each).replace("\r\n", "\n") for each in templates]
        return [text.strip() for each in bare for text in (each, *self.macros.behind(each))]

    def without_places(self, text: str, model: Asset) -> str:
        """The text without the names of this target's tables, or the id of this run."""
        assets = self.project.assets
        inlined = (assets[each] for each in model.inlined if each in assets)
        read = {
            model.id,
            *(key for each in (model, *inlined) for key in each.parents),
        } & assets.keys()
        names = {
            name: self.old_id(key)
            for key in sorted(read)
            for node in (assets[key].node, assets[key].node.get("defer_relation") or {})
            if (name := node.get("relation_name"))
        }
        for name in sorted(names, key=len, reverse=True):
            text = text.replace(name, f"<{names[name]}>")
        if self.project.invocation_id:
            text = text.replace(self.project.invocation_id, "<run>")
        return text

    def without_now(self, text: str, written: list[str]) -> str:
        """The text without the times near that of this run, unless they are written as they are."""

        def unless_now(time: re.Match[str]) -> str:
            try:
                day = datetime.fromisoformat(time[0][:10]).replace(tzinfo=timezone.utc)
            except ValueError:
                return time[0]
            is_near = abs(day.timestamp() - self.project.started_at) < _TWO_DAYS
            return "<now>" if is_near and all(time[0] not in e for e in written) else time[0]

        return _TIME.sub(unless_now, text)
