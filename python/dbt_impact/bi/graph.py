"""Settles what an importer found: follows each dataset's own fields, and finds which are used."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from dbt_impact.bi.content import Content, Dataset
from dbt_impact.bi.options import Options
from dbt_impact.bi.uses import ANY, NOTHING, ROWS, Kind, TableName, Use, Uses, together, unknown

#: Of two kinds along one way, the later one in this list describes the whole way.
_STRENGTH = [Kind.COPY, Kind.TRANSFORM, Kind.READ, Kind.INSPECT, Kind.NEEDED, Kind.UNKNOWN]

#: A dataset's id, and one of its fields or `ROWS`.
Node = tuple[str, str]


@dataclass
class Graph:
    content: Content
    options: Options
    #: What each node uses outside its own dataset.
    uses: dict[Node, Uses] = field(default_factory=dict)
    #: What each report's (tile, field) uses.
    tiles: dict[str, dict[tuple[str, str], Uses]] = field(default_factory=dict)
    #: The nodes that a report depends on, or that an extract stores.
    used: set[Node] = field(default_factory=set)
    _behind: dict[Node, Uses] = field(default_factory=dict)

    def __post_init__(self) -> None:
        datasets = self.content.datasets.values()
        for dataset in datasets:
            for name in (ROWS, *dataset.fields):
                self.uses[dataset.id, name] = self._flattened(dataset, name)
        for report in self.content.reports.values():
            self.tiles[report.id] = {key: self._settled(uses) for key, uses in report.tiles.items()}
        shown = together(uses for tiles in self.tiles.values() for uses in tiles.values())
        stored = [(each.id, name) for each in datasets for name in (ROWS, *each.loaded)]
        self.used = self._closure([*self._nodes(shown), *stored])

    def behind(self, uses: Uses) -> Uses:
        """The tables, and all that is unknown, that these uses rest on through any datasets."""
        for node in self._nodes(uses):
            if node not in self._behind:
                found = together(self.uses[each] for each in self._closure([node]))
                self._behind[node] = _ends(found)
        return _ends(uses).union(*(self._behind[node] for node in self._nodes(uses)))

    def unknown_tables(self, uses: Uses) -> Uses:
        """An unknown use of a dataset may also be of a column for which it defines no field."""
        return together(
            unknown(each.cause, self.behind(frozenset({each._replace(kind=Kind.COPY)})))
            for each in self.behind(uses)
            if each.kind is Kind.UNKNOWN and isinstance(each.source, str)
        )

    def blind_spots(self, uses: Uses) -> Iterator[tuple[str, str]]:
        """The cause of each use that may be of any table, with the id of its dataset."""
        yield from (("", each.cause) for each in uses if each.source is None)
        if any(each.source is None for each in self.behind(uses)):
            for node in self._closure(self._nodes(uses)):
                yield from (
                    (node[0], each.cause) for each in self.uses[node] if each.source is None
                )

    def _flattened(self, dataset: Dataset, name: str) -> Uses:
        start = dataset.required if name == ROWS else dataset.fields[name].uses
        pending, seen = list(self._settled(start)), set[Use]()
        while pending:
            use = pending.pop()
            if use not in seen:
                seen.add(use)
                if use.source == dataset.id and use.column != ROWS:
                    names = dataset.fields if use.column == ANY else [use.column]
                    inner = together(dataset.fields[each].uses for each in names)
                    inner |= dataset.required if use.kind is Kind.UNKNOWN else NOTHING
                    pending += (_through(use, each) for each in self._settled(inner))
        return frozenset(each for each in seen if each.source != dataset.id)

    def _settled(self, uses: Uses) -> Uses:
        return together(map(self._settle, uses))

    def _settle(self, use: Use) -> Uses:
        """The use with its table mapped, or with its field spelled as its dataset does."""
        if isinstance(use.source, TableName):
            table = self.options.mapped(use.source)
            return frozenset({use._replace(source=table)}) if table else NOTHING
        dataset = self.content.datasets.get(use.source or "")
        if dataset is None or use.column in (ANY, ROWS) or use.column in dataset.fields:
            return frozenset({use})
        alike = [each for each in dataset.fields if each.lower() == use.column.lower()]
        if alike or not use.is_sure:
            return frozenset(use._replace(column=each) for each in alike)
        return unknown(f"{dataset.name} has no field {use.column}", dataset.rows)

    def _nodes(self, uses: Uses) -> Iterator[Node]:
        for use in uses:
            if isinstance(use.source, str):
                fields = self.content.datasets[use.source].fields
                names = fields if use.column == ANY else [use.column]
                yield from ((use.source, name) for name in (ROWS, *names))

    def _closure(self, starts: Iterable[Node]) -> set[Node]:
        found = set(starts)
        pending = list(found)
        while pending:
            new = set(self._nodes(self.uses[pending.pop()])) - found
            found |= new
            pending += new
        return found


def _through(outer: Use, inner: Use) -> Use:
    if outer.kind is Kind.UNKNOWN and inner.source is not None:
        return Use(inner.source, ANY, Kind.UNKNOWN, outer.cause)
    kind = max(outer.kind, inner.kind, key=_STRENGTH.index)
    return inner._replace(kind=kind)


def _ends(uses: Uses) -> Uses:
    return frozenset(
        each if each.kind is Kind.UNKNOWN else Use(each.source, ROWS, Kind.COPY)
        for each in uses
        if each.kind is Kind.UNKNOWN or isinstance(each.source, TableName)
    )
