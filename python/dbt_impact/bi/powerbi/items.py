"""Finds the semantic models and reports among the files of an import, and opens them."""

from __future__ import annotations

import json
import os
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from dbt_impact.bi.content import Content
from dbt_impact.bi.files import BadFile, File, archive_members, files_below, find_files, reading
from dbt_impact.bi.powerbi.definition import Definition, Json, read_definition
from dbt_impact.bi.powerbi.layout import Layout, read_pbir, read_single_file
from dbt_impact.bi.powerbi.m_connectors import setting
from dbt_impact.bi.powerbi.pbix import read_pbix_model
from dbt_impact.bi.powerbi.tmdl import read_tmdl

_ARCHIVES = (".pbix", ".pbit")
_NOT_READ = {
    ".rdl": "paginated reports are not read",
    ".pbixproj.json": "it is a project of pbi-tools; save the report as a Power BI project (.pbip)",
}
_MODEL_MARKS = (".pbism", ".pbidataset")
_REPORT_FILES = ("report.json", "pages.json")
_MARKS = (".pbip", ".pbir", ".bim", ".tmdl", *_REPORT_FILES, *_MODEL_MARKS)


@dataclass
class Item:
    """A model or a report: a folder of a project, or a file."""

    path: Path
    #: Its path from the folder that was imported.
    file: str
    name: str = ""
    key: str = ""
    #: For a report, where its model is, or for a live connection what that is called.
    model: Path | str = ""

    @property
    def folder(self) -> str:
        return "/".join(each for each in PurePosixPath(self.file).parent.parts if each != "..")


@dataclass
class Items:
    models: dict[Path, Item] = field(default_factory=dict)
    reports: dict[Path, Item] = field(default_factory=dict)


def find_items(sources: list[str], content: Content) -> Items:
    items = Items()
    for file in find_files(sources, content, *_MARKS, *_ARCHIVES, *_NOT_READ):
        with reading(content, file.name):
            _note(file, items)
    for found in (items.models, items.reports):
        # A name outlives a move, and a change of the folder that is imported.
        stems = Counter(each.path.stem.lower() for each in found.values())
        for item in found.values():
            item.key = item.path.stem if stems[item.path.stem.lower()] == 1 else item.file
            item.name = _display_name(item.path)
    return items


def open_model(item: Item) -> Definition:
    path = item.path
    if path.is_dir():
        folder = _child(path, "definition") or path
        if _child(folder, "model.tmdl") or _child(folder, "database.tmdl"):
            return read_definition(read_tmdl(_files_in(folder, ".tmdl")))
        bim = _child(path, "model.bim")
        if bim is None:
            raise BadFile("it has neither model.bim nor model.tmdl")
        return read_definition(_json(bim))
    if path.suffix.lower() == ".pbix":
        return read_definition(read_pbix_model(path))
    if path.suffix.lower() == ".pbit":
        return read_definition(json.loads(_members(path, "datamodelschema")["datamodelschema"]))
    return read_definition(_json(path))


def open_report(item: Item) -> Layout:
    if item.path.is_file():
        members = _members(item.path, "layout", ".json")
        prefix = "report/definition/"
        files = {k.removeprefix(prefix): v for k, v in members.items() if k.startswith(prefix)}
        single = members.get("report/layout")
    else:
        folder, file = _child(item.path, "definition"), _child(item.path, "report.json")
        files = _files_in(folder, ".json") if folder else {}
        single = File(file, "").read() if file else None
    return read_pbir(files) if files or single is None else read_single_file(single)


def _note(file: File, items: Items) -> None:
    """Add the model or report of which the file is a mark, and those that it points to."""

    def add(found: dict[Path, Item], path: Path) -> Item:
        root = file.path.parents[file.name.count("/")]
        name = Path(os.path.relpath(path, root)).as_posix()
        return found.setdefault(path, Item(path, path.name if name == "." else name))

    def add_report(folder: Path) -> None:
        report = add(items.reports, folder)
        if link := _child(folder, "definition.pbir"):
            reference = _json(link)["datasetReference"]
            if reference.get("byPath"):
                report.model = _target(folder, reference["byPath"]["path"])
                if report.model.is_dir():
                    add(items.models, report.model)
            else:
                report.model = _catalog(reference["byConnection"].get("connectionString"))

    name, folder = file.path.name.lower(), file.path.parent
    above = folder.parent if name == "pages.json" else folder
    holder = above.parent if above.name.lower() == "definition" else above
    for ending, cause in _NOT_READ.items():
        if name.endswith(ending):
            raise BadFile(cause)
    if name.endswith(_ARCHIVES):
        live = _live_connection(file.path)
        add(items.reports, file.path).model = file.path if live is None else live
        if live is None:
            add(items.models, file.path)
    elif name.endswith(".pbip"):
        for artifact in _json(file.path)["artifacts"]:
            add_report(_target(folder, artifact["report"]["path"]))
    elif name.endswith(".pbir") or (name in _REPORT_FILES and _is_report(holder, file)):
        add_report(holder)
    elif name in ("model.bim", "model.tmdl", "database.tmdl") or name.endswith(_MODEL_MARKS):
        add(items.models, holder)
    elif name.endswith(".bim"):
        add(items.models, file.path)


def _is_report(holder: Path, file: File) -> bool:
    """Other programs write a `report.json` too, so without `definition.pbir` it needs a sign."""
    if holder.suffix.lower() == ".report":
        return True
    if file.path.parent != holder:
        definition = _child(holder, "definition")
        return bool(definition and _child(definition, "pages"))
    with suppress(BadFile):
        return "visualContainers" in file.read().decode(errors="replace").replace("\0", "")
    return False


def _live_connection(archive: Path) -> str | None:
    """What the model of a file is called, unless the file holds it."""
    members = _members(archive, "connections", "datamodelschema")
    for each in json.loads(members.get("connections") or "{}").get("Connections", []):
        if "live" in each.get("ConnectionType", "").lower():
            return _catalog(each.get("ConnectionString"))
    return "" if archive.suffix.lower() == ".pbit" and "datamodelschema" not in members else None


def _catalog(connection_string: str | None) -> str:
    return setting(connection_string or "", "initial catalog")


def _display_name(path: Path) -> str:
    with suppress(BadFile, OSError, ValueError, LookupError, TypeError):
        if platform := _child(path, ".platform"):
            return str(_json(platform)["metadata"]["displayName"])
        if metadata := _child(path, "item.metadata.json"):
            return str(_json(metadata)["displayName"])
    return path.stem


def _target(folder: Path, relative: str) -> Path:
    """Where a path in a project's file leads. Windows wrote it, so its case may differ."""
    for part in relative.replace("\\", "/").split("/"):
        folder = (
            folder / part if (folder / part).exists() else _child(folder, part) or folder / part
        )
    return folder.resolve()


def _child(folder: Path, name: str) -> Path | None:
    children = sorted(folder.iterdir()) if folder.is_dir() else []
    return next((each for each in children if each.name.lower() == name.lower()), None)


def _files_in(folder: Path, suffix: str) -> dict[str, bytes]:
    return {each.name.lower(): each.read() for each in files_below(folder, suffix)}


def _members(archive: Path, *suffixes: str) -> dict[str, bytes]:
    return {name.lower(): data for name, data in archive_members(archive, *suffixes).items()}


def _json(path: Path) -> Json:
    return dict(json.loads(File(path, "").read()))
