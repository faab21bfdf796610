"""Reads the YAML files of exports, zipped or unpacked."""

from __future__ import annotations

import re
import unicodedata
from pathlib import PurePosixPath
from typing import Any

from dbt_impact.bi.content import Content
from dbt_impact.bi.files import BadFile, archive_members, find_files, reading
from dbt_impact.bi.options import Options
from dbt_impact.bi.superset.assets import Assets, Saved, link
from dbt_impact.bi.yaml_files import load_yaml

_SUFFIXES = (".yaml", ".yml")
_KIND_OF_TITLE = {
    "dashboard_title": "dashboards",
    "slice_name": "charts",
    "table_name": "datasets",
    "database_name": "databases",
}
_TITLE = re.compile(rf"(?m)^(\xef\xbb\xbf)?({'|'.join(_KIND_OF_TITLE)}):".encode())
# Other YAML may well have a `table_name`, but only Superset has these two titles.
_SIGN = re.compile(rb"(?m)^(\xef\xbb\xbf)?(uuid|dashboard_title|slice_name):")
#: Where an export keeps an asset. The group is the export's own folder.
_PLACE = re.compile(r"(?i)(|.*/)(?:dashboards|charts|databases|datasets(?:/[^/]+)?)/[^/]+")


def read_exports(sources: list[str], options: Options, content: Content) -> Assets:
    assets = Assets()
    files = _asset_files(_yaml_files(sources, content))
    versions: dict[str, list[Any]] = {}
    for name, data in files.items():
        with reading(content, name):
            kind, saved = _saved(name, load_yaml(data))
            saved.url = link(options.url, kind, saved)
            earlier = versions.setdefault(saved.uuid, [])
            if (kind, saved.number, saved.body) not in earlier:
                earlier.append((kind, saved.number, saved.body))
                getattr(assets, kind).append(saved)
    return assets


def _yaml_files(sources: list[str], content: Content) -> dict[str, bytes]:
    found: list[tuple[str, bytes]] = []
    for file in find_files(sources, content, ".zip", *_SUFFIXES):
        with reading(content, file.name):
            if file.name.lower().endswith(".zip"):
                members = archive_members(file.path, *_SUFFIXES).items()
                found += ((f"{file.name}/{name}", data) for name, data in members)
            else:
                found.append((file.name, file.read()))
    files: dict[str, bytes] = {}
    for name, data in found:
        while files.setdefault(name, data) != data:  # Two sources have the same name.
            name = f"other/{name}"
    return files


def _asset_files(files: dict[str, bytes]) -> dict[str, bytes]:
    """The files that look like assets, and those beside them, which may be damaged ones."""
    evident = {name for name, data in files.items() if _TITLE.search(data) and _SIGN.search(data)}
    homes = {name: place[1] for name in files if (place := _PLACE.fullmatch(name))}
    exports = {
        home for name, home in homes.items() if name in evident or f"{home}metadata.yaml" in files
    }
    return {name: files[name] for name in files if name in evident or homes.get(name) in exports}


def _saved(name: str, body: Any) -> tuple[str, Saved]:
    key = next((each for each in _KIND_OF_TITLE if isinstance(body, dict) and each in body), None)
    if key is None or not body.get("uuid"):
        raise BadFile("it is no dashboard, chart, dataset or database with a uuid")
    title = "" if body[key] is None else str(body[key])
    return _KIND_OF_TITLE[key], Saved(str(body["uuid"]), title, body, _number(name, title), name)


def _number(name: str, title: str) -> int | None:
    """The id that Superset puts after the title in a file's name. `sales_2024` may have none."""
    start, _, end = PurePosixPath(name).stem.rpartition("_")
    return int(end) if end.isdecimal() and _letters(start) == _letters(title) else None


def _letters(text: str) -> str:
    return re.sub(r"[^a-z0-9]", "", unicodedata.normalize("NFKD", text).lower())
