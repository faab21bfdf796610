"""Turns an import into the lines of its seed. docs/bi.md describes them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from datetime import date
from typing import NamedTuple

from dbt_impact.bi.content import Asset, Dataset, Report
from dbt_impact.bi.graph import Graph
from dbt_impact.bi.uses import ANY, ROWS, Kind, TableName, Use, Uses, needed, together

MAX_CELL = 1000


class Line(NamedTuple):
    asset_id: str
    record: str
    source: str = ""
    source_schema: str = ""
    source_database: str = ""
    source_column: str = ""
    target_column: str = ""
    kind: str = ""
    on_drop: str = ""
    detail: str = ""
    line: str = ""
    name: str = ""
    asset_type: str = ""
    folder: str = ""
    url: str = ""
    owner: str = ""
    owner_email: str = ""
    view_count: str = ""
    last_viewed_on: str = ""
    created_on: str = ""
    file: str = ""


def seed_lines(graph: Graph, imported_on: date) -> list[Line]:
    found = [
        Line(f"bi.{graph.content.tool}", "limit", detail=each) for each in graph.content.limits
    ]
    for dataset in graph.content.datasets.values():
        found += _dataset_lines(graph, dataset)
    for report in graph.content.reports.values():
        found += _report_lines(graph, report)
    lines = sorted({Line(*map(_cell, each)) for each in _merged(found)})
    # It comes last, so a file that was cut short lacks it. With text in every cell, dbt loads each
    # column as text, and keeps the zeros of a dashboard called 007.
    last = Line(*["-"] * len(Line._fields))._replace(
        asset_id=f"bi.{graph.content.tool}",
        record="import",
        detail=f"{len(lines)} lines",
        name=f"imported on {imported_on}",
    )
    return [*lines, last]


def _dataset_lines(graph: Graph, dataset: Dataset) -> Iterator[Line]:
    yield _asset_line(dataset, "extract" if dataset.is_extract else "dataset")
    required = graph.uses[dataset.id, ROWS]
    yield from _edges(dataset, ANY, required)
    everything = [required]
    must_exist = [needed(required)]
    for name, definition in dataset.fields.items():
        uses = graph.uses[dataset.id, name]
        everything.append(uses)
        must_exist.append(needed(uses if name in dataset.loaded else _of_kind(uses, Kind.NEEDED)))
        is_used = (dataset.id, name) in graph.used
        yield from _edges(dataset, name, uses if is_used else _of_kind(uses, Kind.UNKNOWN))
        for use in needed(uses):
            yield _edge(dataset, use, ANY)._replace(line=str(definition.line or ""))
    for use in together(must_exist):
        yield _edge(dataset, use, ANY)._replace(on_drop="fails")
    for use in together(everything):
        if use.source is not None:  # A source that no used field reads does not change any row.
            yield _edge(dataset, Use(use.source, ROWS, Kind.COPY), ANY)._replace(kind="rows")
    yield from _problems(dataset, together(everything))
    yield from _tables(dataset, graph.behind(dataset.column(ANY)))


def _report_lines(graph: Graph, report: Report) -> Iterator[Line]:
    yield _asset_line(report, "report")
    tiles = graph.tiles[report.id]
    for (tile, field), uses in tiles.items():
        for line in _edges(report, tile, uses | graph.unknown_tables(uses)):
            yield line if line.kind == "rows" else line._replace(detail=field)
    behind = graph.behind(together(tiles.values()))
    yield from _problems(report, frozenset(each for each in behind if each.source))
    for dataset_id, cause in graph.blind_spots(together(tiles.values())):
        yield Line(report.id, "blind", dataset_id, detail=cause)
    yield from _tables(report, behind)


def _tables(asset: Asset, behind: Uses) -> Iterator[Line]:
    for table in {each.source for each in behind if isinstance(each.source, TableName)}:
        yield Line(asset.id, "table", table.name, table.schema, table.database)


def _edges(target: Asset, column: str, uses: Uses) -> Iterator[Line]:
    """The edges into one field or tile, or with `ANY` into the whole asset."""
    is_dataset = isinstance(target, Dataset)
    for use in uses:
        if use.source is None or (is_dataset and use.kind is Kind.NEEDED):
            continue
        rows = _edge(target, Use(use.source, ROWS, Kind.COPY), column)
        yield rows._replace(kind="whole" if column == ANY else "rows")
        if use.column == ROWS:
            continue
        edge = _edge(target, use, column)
        if use.kind in (Kind.UNKNOWN, Kind.NEEDED):
            yield edge
            continue
        kind: Kind
        if not is_dataset:
            kind = Kind.TRANSFORM if use.kind is Kind.COPY else use.kind
        elif column == ANY:
            kind = Kind.INSPECT
        else:
            kind = Kind.COPY if use.kind is Kind.COPY else Kind.TRANSFORM
        is_field = is_dataset and column != ANY
        on_drop = "survives" if use.column == ANY else "vanishes" if is_field else ""
        yield edge._replace(kind=kind.value, on_drop=on_drop)


def _edge(target: Asset, use: Use, column: str) -> Line:
    is_table = isinstance(use.source, TableName)
    source = use.source if isinstance(use.source, TableName) else TableName(use.source or "")
    return Line(
        target.id,
        ("edge" if use.is_sure else "maybe") if is_table else "link",
        *source[:3],
        source_column=(use.column.lower() if is_table else use.column) or ANY,
        target_column=column,
        kind=use.kind.value,
    )


def _merged(lines: Iterable[Line]) -> Iterator[Line]:
    """One line for each edge, since the registry keeps one for each pair of columns and kind."""
    alike: dict[tuple[str, ...], list[Line]] = {}
    for line in lines:
        if line.record in ("edge", "maybe", "link"):
            alike.setdefault((line.asset_id, *line[2:8]), []).append(line)
        else:
            yield line
    for group in alike.values():
        numbers = [int(each.line) for each in group if each.line]
        yield min(group)._replace(
            on_drop=max(each.on_drop for each in group),
            detail="; ".join(sorted({each.detail for each in group} - {""})),
            line=str(min(numbers, default="")),
        )


def _problems(asset: Asset, uses: Uses) -> Iterator[Line]:
    for use in _of_kind(uses, Kind.UNKNOWN):
        yield Line(asset.id, "problem", detail=use.cause)


def _asset_line(asset: Asset, role: str) -> Line:
    return Line(
        asset.id,
        role,
        name=asset.name.strip() or asset.id,
        asset_type="extract" if role == "extract" else asset.type,
        folder=asset.folder.strip("/"),
        url=asset.url,
        owner=asset.owner,
        owner_email=asset.owner_email,
        view_count="" if asset.view_count is None else str(asset.view_count),
        last_viewed_on=str(asset.last_viewed_on or ""),
        created_on=str(asset.created_on or ""),
        file=asset.file,
    )


def _of_kind(uses: Uses, kind: Kind) -> Uses:
    return frozenset(each for each in uses if each.kind is kind)


def _cell(text: str) -> str:
    """One line of text. An apostrophe keeps it from being a formula, or dbt's `null`."""
    text = re.sub(r"[\s\x00-\x1f\ud800-\udfff]+", " ", text).strip()[:MAX_CELL]
    return f"'{text}" if text.startswith(tuple("=+-@'")) or text.lower() == "null" else text
