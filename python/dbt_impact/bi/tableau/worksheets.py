"""Finds the fields that each worksheet shows, and those that choose its rows."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import permutations
from xml.etree.ElementTree import Element

from dbt_impact.bi.tableau.catalog import Catalog
from dbt_impact.bi.tableau.document import walk
from dbt_impact.bi.tableau.names import (
    MEASURE_NAMES,
    MEASURE_VALUES,
    PARAMETERS,
    Ref,
    bare,
    if_defined,
    in_formula,
    ref_of,
)
from dbt_impact.bi.uses import NOTHING, Uses, blind, filtering, offered

_DEPENDENCIES = "datasource-dependencies"
# Formats and the orders of values go on naming a field after it has left the sheet.
_LEFTOVERS = {"style", "dictionary", "show-full-range"}
_CHOOSING = re.compile(r"filter|slices|.*sorts?|join-lod-.*")
_SHEET_IN_TOOLTIP = re.compile(r'<Sheet\s+name="(.*?)"(?:\s+\w+=|\s*>)')


@dataclass
class Worksheet:
    element: Element
    #: The names of its data sources. With several it is a blend, and the first is the primary.
    sources: list[str]
    shown: list[Ref] = field(default_factory=list)
    choosing: list[Ref] = field(default_factory=list)
    #: The names of the sheets that its tooltips show.
    tooltips: list[str] = field(default_factory=list)

    @property
    def primary(self) -> str:
        return self.sources[0] if self.sources else ""


def read_worksheet(element: Element, root: Element, catalog: Catalog) -> Worksheet:
    listed = [each.get("name", "") for each in element.findall(".//datasources/datasource")]
    listed += (each.get("datasource", "") for each in element.iter(_DEPENDENCIES))
    shelves = (each.text or "" for each in element.iter() if each.tag in ("rows", "cols"))
    # A data source that only a shelf names must not be missed, even if the file lacks it.
    on_shelves = [ref.source for each in shelves for ref in in_formula(each, "") if ref.is_sure]
    listed += (each for each in on_shelves if each or not listed)
    sheet = Worksheet(element, [each for each in dict.fromkeys(listed) if each != PARAMETERS])
    _read_part(sheet, element, catalog)
    for instance in element.iter("column-instance"):
        # A table calculation names the fields along which it runs.
        sheet.shown += catalog.scanner.in_elements(list(instance.iter())[1:], sheet.primary)
    for shared in root.findall("shared-views/shared-view"):
        if shared.get("name") in sheet.sources:
            _read_part(sheet, shared, catalog)
    sheet.shown += _unfiltered_measures(sheet, catalog)
    for text in element.iter("formatted-text"):
        names = _SHEET_IN_TOOLTIP.findall("".join(text.itertext()))
        sheet.tooltips += {*names, *map(html.unescape, names)}
    return sheet


def uses_of(sheet: Worksheet, root: Element, catalog: Catalog) -> dict[str, Uses]:
    """What a sheet depends on, by the name of each field. Its rows have an empty name."""
    fields = [each for ref in dict.fromkeys(sheet.shown) for _, each in catalog.find(ref)]
    shown = [*sheet.shown, *_otherwise_needed(sheet, catalog)]
    choosing = [*sheet.choosing, *(ref for each in fields for ref in each.sorted_by)]
    choosing += _blend_keys(sheet, [*shown, *choosing], root, catalog)
    drilled = [ref for each in fields for ref in each.drills_to if ref not in shown]

    found: dict[str, Uses] = {}

    def add(label: str, uses: Uses) -> None:
        found[label] = found.get(label, NOTHING) | uses

    for refs, as_kind in ((shown, frozenset), (choosing, filtering), (drilled, offered)):
        for ref in dict.fromkeys(refs):
            for label, uses in catalog.named(ref):
                add(label, as_kind(uses))
    everything = [*shown, *choosing, *drilled]
    others = (source.name for source, _ in catalog.reach(everything))
    for name in dict.fromkeys([*sheet.sources, *others]):
        if source := catalog.sources.get(name):
            add("", source.dataset.rows)
            for label in source.joining(catalog.tables_of(source, everything)):
                add(label, filtering(source.dataset.column(label)))
        else:
            add("", blind("it uses a data source that its file lacks"))
    return found


def namesakes(refs: list[Ref], others: list[str], catalog: Catalog) -> Iterator[Ref]:
    """Tableau links the dimensions of two data sources that have the same caption."""
    for source, each in (found for ref in dict.fromkeys(refs) for found in catalog.find(ref)):
        for name in others:
            if name != source.name and name in catalog.sources and not each.is_measure:
                alike = catalog.sources[name].captioned(each.caption or each.name)
                yield from (Ref(name, other.name) for other in alike)


def _read_part(sheet: Worksheet, element: Element, catalog: Catalog) -> None:
    sheet.shown += catalog.scanner.in_elements([element], sheet.primary)
    for part in element:
        if part.tag == _DEPENDENCIES or part.tag in _LEFTOVERS:
            continue
        if _CHOOSING.fullmatch(part.tag):
            column = ref_of(part.get("column", ""), sheet.primary)
            refs = catalog.scanner.in_elements(walk(part, _LEFTOVERS), column.source)
            # A filter on Measure Names picks the measures to show, not rows.
            is_shown = part.tag == "filter" and column.name == MEASURE_NAMES
            (sheet.shown if is_shown else sheet.choosing).extend(refs)
        elif part.tag == "formatted-text":
            sheet.shown += if_defined(catalog.scanner.in_text("".join(part.itertext())))
        else:
            _read_part(sheet, part, catalog)


def _unfiltered_measures(sheet: Worksheet, catalog: Catalog) -> list[Ref]:
    """Measure Values shows every measure, unless a filter lists some."""
    filters = sheet.element.iter("filter")
    of_names = (each for each in filters if bare(each.get("column")) == MEASURE_NAMES)
    functions = {e.get("function") for each in of_names for e in each.iter("groupfilter")}
    if functions and functions <= {"union", "member"}:
        return []
    # In a tooltip alone, it stands for the measures that are on the shelves.
    names = {ref.source for ref in sheet.shown if ref.name == MEASURE_VALUES and ref.is_sure}
    return [
        Ref(source.name, each.name)
        for source in catalog.sources.values()
        if source.name in names
        for each in source.fields.values()
        if each.is_measure and not each.is_hidden
    ]


def _otherwise_needed(sheet: Worksheet, catalog: Catalog) -> Iterator[Ref]:
    """The fields that Tableau lists for the sheet, and that nothing else in it accounts for."""
    reached = {each for _, each in catalog.reach([*sheet.shown, *sheet.choosing])}
    for listed in sheet.element.iter(_DEPENDENCIES):
        source = catalog.sources.get(listed.get("datasource", ""))
        names = [each.get("name") for each in listed.findall("column")]
        names += (each.get("column") for each in listed.findall("column-instance"))
        for name in names if source else ():
            ref = Ref(listed.attrib["datasource"], bare(name))
            if any(each not in reached for _, each in catalog.find(ref)):
                yield ref


def _blend_keys(sheet: Worksheet, refs: list[Ref], root: Element, catalog: Catalog) -> list[Ref]:
    """A blend joins on those of the linked dimensions that the sheet uses."""
    if len(sheet.sources) < 2:
        return []
    keys: list[Ref] = []
    for ref in dict.fromkeys(refs):
        if alike := list(namesakes([ref], sheet.sources, catalog)):
            keys += (ref, *alike)
    used = {each for ref in refs for _, each in catalog.find(ref)}
    for link in root.findall("datasource-relationships/datasource-relationship//map"):
        pair = [ref_of(link.get(side, ""), "", is_sure=False) for side in ("key", "value")]
        for one, other in permutations(pair):
            if other.source in sheet.sources and any(e in used for _, e in catalog.find(one)):
                keys += pair
    return keys
