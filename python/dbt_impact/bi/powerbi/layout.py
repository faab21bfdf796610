"""Reads the pages and visuals of a report, from a single `report.json` or from PBIR's files."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from dbt_impact.bi.files import MALFORMED, BadFile
from dbt_impact.bi.powerbi.definition import Json
from dbt_impact.bi.powerbi.references import Reference, references_in

#: How the two layouts say that one visual does not filter another.
_NO_FILTER = ("NoFilter", 3)


@dataclass
class Visual:
    name: str
    type: str
    title: str
    #: What it shows, each with the name that it was given there, if any.
    fields: list[tuple[str, Reference]]
    filters: list[Reference]
    #: What sorts or formats it, or is offered in its filter pane.
    others: list[Reference]
    is_slicer: bool
    shows_empty_items: bool


@dataclass
class Page:
    title: str
    #: Its name in bookmarks, where that is not its key in the layout.
    name: str = ""
    filters: list[Reference] = field(default_factory=list)
    visuals: list[Visual] = field(default_factory=list)
    #: The (source, target) pairs of visuals between which filtering is turned off.
    unlinked: set[tuple[str, str]] = field(default_factory=set)
    #: Whether other pages hand their filters to it, as a drillthrough or a tooltip.
    takes_filters: bool = False


@dataclass
class Layout:
    pages: dict[str, Page] = field(default_factory=dict)
    filters: list[Reference] = field(default_factory=list)
    #: The report's own measures, as (table, name, DAX).
    measures: list[tuple[str, str, str]] = field(default_factory=list)
    #: The parts that cannot be read.
    damaged: list[str] = field(default_factory=list)


def read_single_file(data: bytes) -> Layout:
    report = _opened(json.loads(data))
    config, sections = report.pop("config", {}), report.pop("sections")
    pods = report.pop("pods", [])
    bookmarks, extensions = config.pop("bookmarks", []), config.pop("modelExtensions", [])
    layout = Layout(
        filters=_filters(report) + references_in(config), measures=_measures(extensions)
    )
    bound = {
        each.get("boundSection")
        for each in pods
        if each.get("type") or _opened(each).get("parameters")
    }
    for at, section in enumerate(sections):
        name = section.get("name", str(at))
        page = layout.pages[name] = Page(section.get("displayName") or name)
        containers = section.pop("visualContainers", [])
        with _part(layout, page.title):
            settings = _opened(section).get("config", {})
            page.filters = _filters(section)
            page.unlinked = _unlinked(settings.get("relationships", []))
            page.takes_filters = name in bound or bool(settings.get("type"))
        for container in containers:
            with _part(layout, f"{page.title} / a visual"):
                page.visuals.append(_contained_visual(_opened(container)))
    _add_bookmarks(layout, bookmarks)
    return layout


def read_pbir(files: Mapping[str, bytes]) -> Layout:
    """`files` are those of the `definition` folder, by their paths in lower case."""
    layout, bookmarks = Layout(), []
    for path, data in sorted(files.items()):
        *folders, last = path.split("/")
        with _part(layout, path):
            if len(folders) > 1 and folders[0] == "pages":
                page = layout.pages.setdefault(folders[1], Page(folders[1]))
                if last == "page.json":
                    _read_page(json.loads(data), page)
                elif last == "visual.json":
                    mobile = json.loads(files.get("/".join([*folders, "mobile.json"]), "{}"))
                    page.visuals.append(_pbir_visual({**json.loads(data), "mobile": mobile}))
            elif last == "reportextensions.json":
                layout.measures = _measures([json.loads(data)])
            elif last.endswith(".bookmark.json"):
                bookmarks.append(json.loads(data))
            else:
                layout.filters += _filters(json.loads(data))
    if not layout.pages:
        raise BadFile("the report has no pages")
    with _part(layout, "bookmarks"):
        _add_bookmarks(layout, bookmarks)
    return layout


def _read_page(settings: Json, page: Page) -> None:
    page.name = settings.get("name", "")
    page.title = settings.get("displayName") or page.title
    page.filters = _filters(settings)
    page.unlinked = _unlinked(settings.get("visualInteractions", []))
    page.takes_filters = "pageBinding" in settings or "type" in settings


def _pbir_visual(container: Json) -> Visual:
    visual = container.get("visual", {})
    roles = visual.get("query", {}).get("queryState", {}).values()
    fields = [
        (each.get("displayName", ""), reference)
        for role in roles
        for each in (*role.get("projections", []), *role.get("fieldParameters", []))
        for reference in references_in(each)
    ]
    _check_fields(fields, (role.get("projections") for role in roles))
    cards = container.pop("filterConfig", {}).get("filters", [])
    shows_empty_items = any(role.get("showAll") for role in roles)
    return _visual(container, visual, fields, cards, shows_empty_items)


def _contained_visual(container: Json) -> Visual:
    config, cards = container.pop("config"), container.pop("filters", [])
    visual = config.get("singleVisual", {})
    query, captions = visual.get("prototypeQuery", {}), visual.get("columnProperties", {})
    fields = [
        (captions.get(each.get("Name"), {}).get("displayName", ""), reference)
        for each in query.get("Select", [])
        for reference in references_in({"From": query.get("From"), "Select": each})
    ]
    fields += [("", each) for each in references_in(visual.get("queryFieldParametersByRole"))]
    if not query and not references_in(container):
        _check_fields(fields, visual.get("projections", {}).values())
    if query:
        # These are a cache of its last query, with the filters that the page then had.
        container = {k: v for k, v in container.items() if k not in ("query", "dataTransforms")}
    whole = {**container, **config}
    return _visual(whole, visual, fields, cards, bool(visual.get("showAllRoles")))


def _check_fields(fields: list[tuple[str, Reference]], projections: Iterable[Any]) -> None:
    """A `queryRef` is only a label, which keeps a field's old name after it is renamed."""
    if any(projections) and not fields:
        raise ValueError("the visual shows fields that it does not name")


def _visual(
    whole: Json,
    visual: Json,
    fields: list[tuple[str, Reference]],
    cards: list[Json],
    shows_empty_items: bool,
) -> Visual:
    kind = visual.get("visualType", "visual")
    frame = visual.get("visualContainerObjects") or visual.get("vcObjects") or {}
    objects = visual.get("objects", {})
    has_selection = any("filter" in e.get("properties", {}) for e in objects.get("general", []))
    return Visual(
        name=whole.get("name", ""),
        type=kind,
        title=_title(frame) or _title(objects) or kind,
        fields=fields,
        filters=references_in([each for each in cards if "filter" in each]),
        others=references_in(whole) + references_in(cards, is_optional=True),
        is_slicer="slicer" in kind.lower() or "syncGroup" in visual or has_selection,
        shows_empty_items=shows_empty_items,
    )


def _title(objects: Json) -> str:
    for each in objects.get("title", []):
        text = each.get("properties", {}).get("text", {}).get("expr", {})
        if value := text.get("Literal", {}).get("Value"):
            return str(value)[1:-1].replace("''", "'").strip()
    return ""


def _filters(settings: Json) -> list[Reference]:
    """All the fields of a page or report. People can fill in a filter that has no condition."""
    cards = settings.get("filters") or settings.get("filterConfig", {}).get("filters", [])
    required = references_in([each for each in cards if "filter" in each])
    return required + references_in(settings, is_optional=True)


def _add_bookmarks(layout: Layout, bookmarks: list[Json]) -> None:
    """A bookmark can set filters that the saved report does not have."""
    pages = {page.name or key: page for key, page in layout.pages.items()}
    for bookmark in bookmarks:
        _add_bookmarks(layout, bookmark.get("children", []))
        state = bookmark.get("explorationState", {})
        sections = state.pop("sections", {})
        layout.filters += references_in(state, is_optional=True)
        for name in sections.keys() & pages.keys():
            states = sections[name].pop("visualContainers", {})
            pages[name].filters += references_in(sections[name], is_optional=True)
            for visual in pages[name].visuals:
                visual.others += references_in(states.get(visual.name), is_optional=True)


def _measures(extensions: list[Json]) -> list[tuple[str, str, str]]:
    return [
        (entity["name"], measure["name"], measure["expression"])
        for extension in extensions
        for entity in extension.get("entities", [])
        for measure in entity.get("measures", [])
    ]


def _unlinked(interactions: list[Json]) -> set[tuple[str, str]]:
    return {(e["source"], e["target"]) for e in interactions if e.get("type") in _NO_FILTER}


def _opened(part: Any) -> Json:
    """The object, with the JSON that it holds inside strings read in place."""
    for key in ("config", "filters", "query", "dataTransforms", "parameters"):
        if isinstance(part.get(key), str):
            part[key] = json.loads(part[key] or "{}")
    return dict(part)


@contextmanager
def _part(layout: Layout, name: str) -> Iterator[None]:
    try:
        yield
    except MALFORMED:
        layout.damaged.append(name)
