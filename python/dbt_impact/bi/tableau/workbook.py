"""Turns the dashboards, stories and loose worksheets of a workbook into reports."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from xml.etree.ElementTree import Element

from dbt_impact.bi.content import Content, Report
from dbt_impact.bi.options import Options
from dbt_impact.bi.tableau.actions import add_actions
from dbt_impact.bi.tableau.catalog import Catalog
from dbt_impact.bi.tableau.document import Document, walk
from dbt_impact.bi.tableau.links import link_to_view
from dbt_impact.bi.tableau.worksheets import read_worksheet, uses_of
from dbt_impact.bi.uses import blind, filtering, together, unknown

#: The tile for what a dashboard uses outside its worksheets.
_CONTROLS = "Controls"
# The parts of a workbook that no report depends on, or that are read on their own. The fields in
# any other part, such as those that show and hide zones, count for the reports.
_NO_CONTROLS = {
    *("datasources", "datasource-relationships", "shared-views", "actions", "worksheets"),
    *("dashboards", "windows", "thumbnails", "external", "preferences", "style"),
}
_SKIPPED = {"datasource-dependencies", "style", "zone-style"}


class Workbook:
    def __init__(self, document: Document, catalog: Catalog) -> None:
        self._document, self._catalog = document, catalog
        root = document.root
        self._sheets = {
            each.attrib["name"]: read_worksheet(each, root, catalog)
            for each in root.findall("worksheets/worksheet")
        }
        self._boards = {each.attrib["name"]: each for each in root.findall("dashboards/dashboard")}
        self._elements = {name: each.element for name, each in self._sheets.items()} | self._boards
        #: What each view shows, itself included. A story shows dashboards, and their sheets.
        self._shown = {name: _closure([name], self._placed_on) for name in self._elements}
        tiles = {
            view: [e for e in names if e in self._sheets] for view, names in self._shown.items()
        }
        add_actions(root, self._sheets, tiles, catalog)
        self._uses = {name: uses_of(each, root, catalog) for name, each in self._sheets.items()}
        uuids = set(map(_uuid, self._elements.values())) - {""}
        #: Each with the ids of the views that it names. If it names none, it may be for any.
        self._other_parts = [
            (part, uuids.intersection(value for e in part.iter() for value in e.attrib.values()))
            for part in root
            if part.tag not in _NO_CONTROLS
        ]

    def add_reports(self, options: Options, content: Content) -> None:
        document = self._document
        windows = document.root.findall("windows/window[@hidden='true']")
        unlisted = {each.get("name") for each in windows}
        unlisted.update(name for board in self._boards for name in self._shown[board])
        ids = Counter(map(_short_id, self._elements.values()))
        for name, element in self._elements.items():
            if name in self._boards or name not in unlisted:
                kind = "story" if element.get("type") == "storyboard" else element.tag
                # Tableau's own id outlives a change of title. Old versions write none.
                short_id = _short_id(element)
                key = short_id if short_id and ids[short_id] == 1 else name
                report = content.report(kind, f"{document.path}/{key}", name)
                report.file, report.folder = document.file, document.folder
                report.url = link_to_view(element, document.root, options.url)
                self._fill(report, self._shown[name])

    def _placed_on(self, view: str) -> Iterable[str]:
        for each in self._boards[view].iter() if view in self._boards else ():
            if each.tag == "story-point" and each.get("captured-sheet"):
                yield each.attrib["captured-sheet"]
            elif each.tag == "zone" and (name := each.get("name")):
                is_sheet = not (each.get("type-v2") or each.get("type"))
                if is_sheet or name in self._sheets:
                    yield name

    def _in_tooltips(self, sheet: str) -> Iterable[str]:
        return (name for name in self._sheets[sheet].tooltips if name in self._sheets)

    def _fill(self, report: Report, views: list[str]) -> None:
        for view in views:
            if view in self._sheets:
                for sheet in _closure([view], self._in_tooltips):
                    for label, uses in self._uses[sheet].items():
                        report.add(view, label, uses)
            elif view in self._boards:
                self._add_controls(report, self._boards[view])
            else:
                report.add(view, "", blind("it shows a sheet that its file lacks"))
        own = {_uuid(self._elements[view]) for view in views if view in self._elements}
        for part, meant in self._other_parts:
            if not meant or meant & own:
                self._add_fields(report, part.iter())

    def _add_controls(self, report: Report, board: Element) -> None:
        for each in walk(board, _SKIPPED):
            # A filter or a legend belongs to a worksheet, which accounts for its field.
            if each.get("name") not in self._sheets or each.tag != "zone":
                self._add_fields(report, [each])
        permissions = (each.text for each in self._document.root.iter("permission"))
        if board.find(".//add-in") is not None and "full data" in permissions:
            rows = together(each.dataset.rows for each in self._catalog.sources.values())
            report.add(_CONTROLS, "", unknown("it has an extension that may read any field", rows))

    def _add_fields(self, report: Report, elements: Iterable[Element]) -> None:
        catalog = self._catalog
        for ref in catalog.scanner.in_elements(elements, ""):
            for label, uses in catalog.named(ref) if ref.source else ():
                report.add(_CONTROLS, label, filtering(uses))
            for source, _ in catalog.find(ref):
                for label in source.joining(catalog.tables_of(source, [ref])):
                    report.add(_CONTROLS, label, filtering(source.dataset.column(label)))


def _closure(starts: list[str], next_to: Callable[[str], Iterable[str]]) -> list[str]:
    found = list(starts)
    for each in found:
        found += [name for name in dict.fromkeys(next_to(each)) if name not in found]
    return found


def _uuid(view: Element) -> str:
    return next((each.get("uuid", "") for each in view.findall("simple-id")), "")


def _short_id(view: Element) -> str:
    return _uuid(view).strip("{}")[:8]
