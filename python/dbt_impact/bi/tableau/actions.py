"""Adds to worksheets the fields by which a click in one of them filters others or opens a link."""

from __future__ import annotations

import re
from collections.abc import Mapping
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from dbt_impact.bi.tableau.catalog import Catalog
from dbt_impact.bi.tableau.names import Ref, in_link
from dbt_impact.bi.tableau.worksheets import Worksheet, namesakes


def add_actions(
    root: Element, sheets: Mapping[str, Worksheet], views: Mapping[str, list[str]], catalog: Catalog
) -> None:
    """`views` has the names of the worksheets that each dashboard, story or worksheet shows."""
    added: list[tuple[list[Ref], list[Ref]]] = []
    for action in root.findall("actions/action"):
        origins = [sheets[name] for name in _origins(action, sheets, views)]
        values = {each.get("name"): each.get("value", "") for each in action.iter("param")}
        links = " ".join(each.get("expression", "") for each in action.findall("link"))
        if action.find("command[@command='tsc:tsl-filter']") is None and "tsl:" not in links:
            # A link is filled from the fields in view, so of many sheets it works on those that
            # have its fields already.
            if len(origins) == 1:
                added.append((origins[0].shown, _linked(links, origins[0], catalog)))
            continue
        passed = [ref for each in origins for ref in _passed(links, each, catalog)]
        target = values.get("target") or unquote(links.removeprefix("tsl:").partition("?")[0])
        excluded = re.split(r"(?<!\\),", values.get("exclude", ""))
        for sheet in (sheets[name] for name in views.get(target, []) if name not in excluded):
            # With "All Fields", a sheet on another data source is filtered by the same captions.
            alike = [] if links else list(namesakes(passed, sheet.sources, catalog))
            added.append((sheet.choosing, [*passed, *alike]))
    for refs, more in added:
        refs += more


def _origins(
    action: Element, sheets: Mapping[str, Worksheet], views: Mapping[str, list[str]]
) -> list[str]:
    source = action.find("source")
    if source is None:
        return list(sheets)
    if view := source.get("worksheet") or source.get("dashboard"):
        names = views.get(view, [])
    else:
        wanted = source.get("datasource")
        names = [name for name, each in sheets.items() if not wanted or wanted in each.sources]
    excluded = {each.get("name") for each in source.findall("exclude-sheet")}
    return [name for name in names if name not in excluded]


def _passed(links: str, origin: Worksheet, catalog: Catalog) -> list[Ref]:
    """The fields that a filter action lists, or else the dimensions of the sheet it starts from."""
    return _linked(links, origin, catalog) or [
        ref
        for ref in dict.fromkeys(origin.shown)
        if any(not each.is_measure or _is_discrete(ref) for _, each in catalog.find(ref))
        and not ref.name.startswith(("attr:", "cnt:", "ctd:"))
    ]


def _is_discrete(ref: Ref) -> bool:
    """Whether a sheet uses a measure without an aggregation, and so as a dimension."""
    return ref.name.startswith("none:")


def _linked(links: str, origin: Worksheet, catalog: Catalog) -> list[Ref]:
    return [*catalog.scanner.in_text(unquote(links)), *in_link(links, origin.primary)]
