"""Turns the visuals of a report into tiles, each with all that chooses its rows."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import combinations

from dbt_impact.bi.content import Report
from dbt_impact.bi.powerbi.definition import Relationship
from dbt_impact.bi.powerbi.formulas import Formula, Formulas, Usage
from dbt_impact.bi.powerbi.layout import Layout, Page, Visual
from dbt_impact.bi.powerbi.references import Reference
from dbt_impact.bi.uses import ANY, Uses, blind, computed, filtering, offered

_PAGINATED = "it shows a paginated report, which is not read"


@dataclass
class _Tile:
    title: str
    visual: Visual
    #: What its own query draws on.
    usage: Usage = field(default_factory=Usage)
    #: The tables on which a selection in it puts a filter.
    selects: set[str] = field(default_factory=set)
    #: The tables on which it is itself filtered.
    filtered_on: set[str] = field(default_factory=set)
    joins: set[Relationship] = field(default_factory=set)
    #: Whether it shows a measure or an aggregate.
    has_values: bool = False


def add_blind_tiles(report: Report, layout: Layout, cause: str) -> None:
    for page in layout.pages.values():
        for title, visual in _titled(page):
            for caption, reference in visual.fields:
                report.add(title, caption or _label(reference), blind(cause))
    if not report.tiles:
        report.add(report.name, "", blind(cause))


def add_tiles(report: Report, layout: Layout, formulas: Formulas) -> None:
    builder = _Builder(report, layout, formulas)
    pages = [(page, builder.page(page, layout.filters)) for page in layout.pages.values()]
    opened = [tile for page, tiles in pages if page.takes_filters for tile in tiles]
    for page, tiles in pages:
        for tile in tiles:
            linked = [e for e in tiles if (tile.visual.name, e.visual.name) not in page.unlinked]
            builder.add_selection(tile, linked, opened)
    for part in layout.damaged:
        report.add(part, "", formulas.missing("a part of the report cannot be read").uses)


class _Builder:
    def __init__(self, report: Report, layout: Layout, formulas: Formulas) -> None:
        self.report = report
        self.formulas = formulas
        self.usages: dict[Reference, Usage] = {}
        self.measures: dict[str, Formula] = {}
        for table, name, text in layout.measures:
            name_in_model = f"[{name}] of {report.name}"
            self.measures[name.lower()] = Formula(
                name_in_model, [text], table.lower(), self.measures
            )
        for formula in self.measures.values():
            formulas.dataset.define(formula.name, formulas.uses(formula))

    def page(self, page: Page, report_filters: list[Reference]) -> list[_Tile]:
        filters = list(dict.fromkeys([*report_filters, *page.filters]))
        tiles = [self.tile(title, visual, filters) for title, visual in _titled(page)]
        # A calculation group can bring tables into a visual, which other slicers then reach.
        slicers = (each for each in tiles if each.visual.is_slicer)
        for slicer in sorted(slicers, key=lambda each: not each.usage.formulas):
            for tile in tiles:
                if (
                    tile is not slicer
                    and (slicer.visual.name, tile.visual.name) not in page.unlinked
                ):
                    self.slice(tile, slicer.visual)
        for tile in tiles:
            self.add_joins(tile)
        return tiles

    def tile(self, title: str, visual: Visual, outer_filters: list[Reference]) -> _Tile:
        tile, formulas = _Tile(title, visual), self.formulas
        for caption, reference in visual.fields:
            usage = self.usage(reference)
            self.add(tile, caption or _label(reference), usage.uses, usage)
            if self.is_grouping(reference):
                tile.selects |= usage.tables
                self.report.add(title, caption or _label(reference), self.companions(usage))
            else:
                tile.has_values = True
        shown = {reference[:4] for _, reference in visual.fields}
        for reference in visual.others:
            if reference[:4] not in shown and reference not in visual.filters:
                usage = self.usage(reference)
                uses = filtering(usage.uses) if reference.is_optional else usage.uses
                self.add(tile, _label(reference), uses, usage)
        for reference in visual.filters:
            usage = self.usage(reference)
            self.add(tile, _label(reference), filtering(usage.uses), usage)
        if visual.type == "qnaVisual":
            self.report.add(title, "", offered(formulas.dataset.column(ANY)))
        elif visual.type == "rdlVisual":
            self.report.add(title, "", blind(_PAGINATED))

        for reference in outer_filters:
            self.filter(tile, reference)
        return tile

    def add_joins(self, tile: _Tile) -> None:
        tables, network = tile.usage.tables, self.formulas.network(tile.usage.switched)
        tile.joins = self.formulas.joins(tile.usage) | network.between(tile.filtered_on, tables)
        if not tile.has_values or tile.visual.shows_empty_items:
            # With no value to show, Power BI lists the pairs that occur in a table related to both.
            tile.joins |= network.between(tables, tile.filtered_on)
            for pair in combinations(tables, 2):
                tile.joins |= network.below(*pair)
        self.report.add(tile.title, "", self.formulas.keys(tile.joins))

    def add(self, tile: _Tile, label: str, uses: Uses, usage: Usage) -> None:
        if uses or usage.tables:
            tile.usage.add(usage)
            self.report.add(tile.title, label, uses)
            self.report.add(tile.title, "", self.formulas.rows(usage.tables))

    def filter(self, tile: _Tile, reference: Reference) -> None:
        usage = self.usage(reference)
        if usage.formulas:
            # A measure or a calculation item is worked out within the visual's own query.
            self.add(tile, _label(reference), filtering(usage.uses), usage)
        elif usage.uses:
            tile.filtered_on |= usage.tables
            self.report.add(tile.title, _label(reference), filtering(usage.uses))
            self.report.add(tile.title, "", self.formulas.rows(usage.tables))

    def slice(self, tile: _Tile, slicer: Visual) -> None:
        """Filter the tile by those of the slicer's fields that reach one of its tables."""
        formulas = self.formulas
        for _, reference in slicer.fields:
            table = formulas.model.tables.get(reference.table.lower())
            if table and table.items is not None:
                is_reached = tile.has_values or bool(tile.usage.formulas)
            else:
                network = formulas.network(tile.usage.switched)
                reached = network.filtered_by(reference.table.lower())
                is_reached = table is None or bool(tile.usage.tables & reached)
            if is_reached:
                self.filter(tile, reference)

    def add_selection(self, tile: _Tile, on_page: list[_Tile], opened: list[_Tile]) -> None:
        """Add the keys through which a click filters the page, or a tooltip or drillthrough page.

        They go onto the visual that is clicked. Every other visual is right until someone clicks.
        """
        joins: set[Relationship] = set()
        handed_on = tile.selects | tile.filtered_on
        for sources, targets in [(tile.selects, on_page), (handed_on, opened)]:
            for target in targets:
                network = self.formulas.network(target.usage.switched)
                joins |= network.between(sources, target.usage.tables) - target.joins
        if joins := joins - tile.joins:
            self.report.add(tile.title, "cross-filtering", self.formulas.keys(joins))

    def companions(self, usage: Usage) -> Uses:
        """The columns by which those of the usage are sorted or grouped."""
        found, pending = Usage(), list(usage.columns)
        while pending:
            table, name = pending.pop()
            for each in self.formulas.model.tables[table].columns[name].companions:
                key = (table, each.lower())
                if self.formulas.has_column(key) and key not in found.columns:
                    found.add(self.formulas.column(key))
                    pending.append(key)
        return computed(found.uses)

    def is_grouping(self, reference: Reference) -> bool:
        is_column = self.formulas.has_column((reference.table.lower(), reference.name.lower()))
        return not reference.is_aggregated and (is_column or reference.form == "hierarchy")

    def usage(self, reference: Reference) -> Usage:
        if reference not in self.usages:
            found = self.resolved(reference)
            if found is None:
                cause = f"a visual or filter uses {_label(reference)}, which the model lacks"
                table = "" if reference.is_measure else reference.table.lower()
                missing = self.formulas.missing(cause, table)
                found = Usage() if reference.is_optional else missing
            self.usages[reference] = self.formulas.complete(found)
        return self.usages[reference]

    def resolved(self, reference: Reference) -> Usage | None:
        formulas = self.formulas
        key, name = reference.table.lower(), reference.name.lower()
        table = formulas.model.tables.get(key)
        if reference.form == "formula":
            formula = Formula("", [reference.name], local=self.measures)
            return Usage(formulas.uses(formula), formulas={formula})
        if reference.form == "field":
            if formulas.has_column((key, name)):
                return formulas.column((key, name))
            measure = formulas.find_measure(name, self.measures)
            return formulas.measure(measure) if measure else None
        if table is None:
            return None
        if reference.form == "table":
            return Usage(tables={key})
        levels = table.hierarchies.get(name, {})
        names = [levels.get(reference.level.lower(), "")] if reference.level else levels.values()
        return self.columns(key, names)

    def columns(self, table: str, names: Iterable[str]) -> Usage | None:
        keys = [(table, each.lower()) for each in names]
        if not keys or not all(map(self.formulas.has_column, keys)):
            return None
        usage = Usage()
        for key in keys:
            usage.add(self.formulas.column(key))
        return usage


def _titled(page: Page) -> Iterator[tuple[str, Visual]]:
    """The visuals that use data, with their tiles' titles. A title that repeats gets a number."""
    counts = Counter[str]()
    for visual in sorted(page.visuals, key=lambda each: each.name):
        if visual.fields or visual.others or visual.type in ("qnaVisual", "rdlVisual"):
            counts[visual.title] += 1
            number = f" ({counts[visual.title]})" if counts[visual.title] > 1 else ""
            yield f"{page.title} / {visual.title}{number}", visual


def _label(reference: Reference) -> str:
    if reference.form == "formula":
        return "a calculation"
    return reference.level or reference.name or reference.table
