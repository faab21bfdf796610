"""Reads LookML dashboards, which are YAML."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from dbt_impact.bi.files import BadFile, File, reading
from dbt_impact.bi.looker.models import Model, Shared
from dbt_impact.bi.looker.projects import is_dashboard
from dbt_impact.bi.looker.syntax import titled
from dbt_impact.bi.looker.tiles import Settings, Tiles, as_list
from dbt_impact.bi.uses import blind
from dbt_impact.bi.yaml_files import load_yaml_documents

# Looker's exports can tag a mapping with the Ruby class that held it.
_RUBY_TAG = re.compile(r"(?<=[\s\[,])!ruby/hash:[\w:]+")


@dataclass(eq=False)
class _Dashboard:
    name: str
    settings: Settings
    file: File
    #: The models that include its file.
    models: list[Model]


def add_dashboards(models: list[Model], shared: Shared) -> None:
    including: dict[File, list[Model]] = {}
    for model in models:
        for file in filter(is_dashboard, model.files):
            including.setdefault(file, []).append(model)
    files = list(filter(is_dashboard, shared.projects.files))
    named: dict[str, list[_Dashboard]] = {}
    for done, file in enumerate(files, 1):
        with reading(shared.content, file.name):
            for settings in _load(shared.projects.text(file)):
                name = str(settings["dashboard"])
                dashboard = _Dashboard(name, settings, file, including.get(file, []))
                named.setdefault(name, []).append(dashboard)
        shared.options.progress("dashboard files", done, len(files))

    keys: set[str] = set()
    for dashboard in (each for alike in named.values() for each in alike):
        if dashboard.settings.get("extension") != "required":
            place = dashboard.models[0].name if dashboard.models else dashboard.file.name
            key = f"{place}.{dashboard.name}"
            key = f"{dashboard.file.name}.{dashboard.name}" if key in keys else key
            keys.add(key)
            with reading(shared.content, dashboard.file.name):
                _add(dashboard, key, named, models, shared)


def _load(text: str) -> list[Settings]:
    parts = load_yaml_documents(_RUBY_TAG.sub("", text))
    found = [each for part in parts for each in as_list(part)]
    if not all(isinstance(each, dict) and "dashboard" in each for each in found):
        raise BadFile("it holds something other than dashboards")
    return found


def _add(
    dashboard: _Dashboard,
    key: str,
    named: dict[str, list[_Dashboard]],
    models: list[Model],
    shared: Shared,
) -> None:
    title = str(dashboard.settings.get("title") or titled(dashboard.name))
    report = shared.content.report("dashboard", key, title)
    report.file = dashboard.file.name
    if dashboard.models:
        report.folder = dashboard.models[0].name
        if shared.options.url:
            report.url = (
                f"{shared.options.url}/dashboards/{quote(report.folder)}::{quote(dashboard.name)}"
            )
    missing: list[str] = []
    settings = _extended(dashboard, named, missing, ())
    for name in missing:
        report.add(name, "", blind(f"it extends {name}, which is not one dashboard of the files"))
    tiles = Tiles(report, models, dashboard.models)
    for element in as_list(settings.get("elements")):
        tiles.add_element(element)
    for each in as_list(settings.get("filters")):
        tiles.add_filter(each)


def _extended(
    dashboard: _Dashboard,
    named: dict[str, list[_Dashboard]],
    missing: list[str],
    children: tuple[_Dashboard, ...],
) -> Settings:
    layers = []
    for name in map(str, as_list(dashboard.settings.get("extends"))):
        alike = [each for each in named.get(name, ()) if each not in (dashboard, *children)]
        near = [each for each in alike if set(each.models) & set(dashboard.models)] or alike
        if len(near) == 1:
            layers.append(_extended(near[0], named, missing, (dashboard, *children)))
        else:
            missing.append(name)
    merged: Settings = {"elements": [], "filters": []}
    for layer in (*layers, dashboard.settings):
        merged = {key: _overlaid(under, as_list(layer.get(key))) for key, under in merged.items()}
    return merged


def _overlaid(under: list[Settings], over: list[Settings]) -> list[Settings]:
    """Elements or filters, each laid over those of its name. Names need not be unique."""
    names = {each.get("name") for each in over} - {None}
    found = [each for each in under if each.get("name") not in names]
    for new in over:
        olds = [e for e in under if e.get("name") in names and e.get("name") == new.get("name")]
        found += [old | {k: _added(old.get(k), v) for k, v in new.items()} for old in olds] or [new]
    return found


def _added(old: Any, new: Any) -> Any:
    return old | new if isinstance(old, dict) and isinstance(new, dict) else new
