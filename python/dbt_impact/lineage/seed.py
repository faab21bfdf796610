"""The seed that carries the lineage into the warehouse."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from dbt_impact.errors import UserError
from dbt_impact.lineage.edges import Edge, Lineage, ModelLineage, Place
from dbt_impact.lineage.outside import EXPORT
from dbt_impact.lineage.readings import UNCOMPILED_BRANCH
from dbt_impact.project.artifacts import Project
from dbt_impact.project.fingerprint import Fingerprints
from dbt_impact.project.seeds import write_csv

FORMAT = "v2"

_FRAGILE = re.compile(
    r"""
      | null | none | true | false | \* | ".* | \s.* | .*\s
      | [-+]? ( [\d.,_]* \d [\d.,_]* (e[-+]?\d+)? | nan | inf | infinity )
    """,
    re.I | re.S | re.X,
)


class Row(NamedTuple):
    source_asset_id: str = ""
    source_column: str = ""
    target_asset_id: str = ""
    target_column: str = ""
    kind: str = ""
    clause: str = ""
    status: str = ""
    fingerprint: str = ""
    detail: str = ""
    source_member: str = ""
    target_member: str = ""
    expression: str = ""
    line: str = ""
    named_line: str = ""
    on_drop: str = ""


#: Format v1 ends with `detail`.
_HEADERS = (Row._fields, Row._fields[:9])


@cache
def cell(column: str | None) -> str:
    """A column's name, quoted if dbt's loader could change it or it could pass for our syntax."""
    if column is None:
        return "*"
    return f'"{column}"' if _FRAGILE.fullmatch(column) else column


def seed_rows(project: Project, lineage: Lineage) -> list[Row]:
    return sorted(_rows(project, lineage))


def _rows(project: Project, lineage: Lineage) -> Iterator[Row]:
    # Text in `detail` and `fingerprint` keeps dbt's seed loader from guessing another type.
    yield Row("", "*", "*", "*", "", project.generated_on, "format", FORMAT, "dbt-impact parse")
    fingerprints = Fingerprints(project)
    on_edges: set[tuple[str, str | None]] = set()
    missing: set[tuple[str, str]] = set()
    for target, model in lineage.models.items():
        yield Row(
            target_asset_id=target,
            clause=_tally(len(model.edges)),
            status="unresolved" if model.reason else "resolved",
            fingerprint=fingerprints.of(project.assets[target]),
            detail=model.reason or "",
        )
        for status, name in model.outside:
            yield Row(target_asset_id=target, status=status, detail=name)
        missing |= model.missing
        for asset, parts, basis in model.premises:
            key = f"{asset}({','.join(parts)})"
            yield Row(target_asset_id=target, clause=basis, status="relies_on", detail=key)
        for edge in model.edges:
            on_edges.update([edge[:2], (target, edge.target_column)])
            yield _edge_row(edge, target, model)
    for target, sources in lineage.filled.items():
        yield from (Row(source, "*", target, "*", "unknown", "hook") for source in sources)
    for target, names in lineage.filled_from_outside.items():
        yield from (Row(target_asset_id=target, status=kind, detail=name) for kind, name in names)
    for name, hooks in lineage.outside_exports.items():
        yield Row(target_asset_id="*", clause=", ".join(sorted(hooks)), status=EXPORT, detail=name)
    for asset, hooks in lineage.exports.items():
        yield Row(target_asset_id=asset, status="export", detail=", ".join(sorted(hooks)))
    for asset, digest in lineage.files.items():
        yield Row(target_asset_id=asset, status="file", detail=digest)
    for asset, column in missing:
        yield Row(target_asset_id=asset, target_column=cell(column), status="missing_column")
    for asset, columns in lineage.columns.items():
        for column in columns:
            if (asset, column) not in on_edges:
                yield Row(target_asset_id=asset, target_column=cell(column), status="column")


def _edge_row(edge: Edge, target: str, model: ModelLineage) -> Row:
    expression, line = model.places.get(edge, Place())
    return Row(
        edge.source,
        cell(edge.source_column),
        target,
        cell(edge.target_column),
        edge.kind,
        ";".join(sorted(model.edges[edge])),
        source_member=_member(edge.source_member),
        target_member=_member(edge.target_member),
        # A spreadsheet would take these for a formula.
        expression=f"({expression})" if expression.startswith(tuple("=+-@")) else expression,
        line=str(line or ""),
        named_line="" if edge.kind == "key" else str(model.named_at.get(edge[:2], "")),
        on_drop=model.on_drop.get(edge, ""),
    )


def _member(path: tuple[str, ...]) -> str:
    """As in `$.zip`, which dbt's loader can take for nothing but text."""
    return ".".join(["$", *path]) if path else ""


def _tally(edges: int) -> str:
    """On a model's status row, so that the package can tell when the file has lost rows."""
    return str(edges)


def write(rows: list[Row], path: Path, delimiter: str = ",") -> None:
    write_csv(path, [Row._fields, *rows], delimiter)


def read(path: Path) -> list[Row]:
    remedy = "run `dbt-impact parse` and commit the seed"
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            delimiter = file.readline().removeprefix(Row._fields[0])[:1]
            file.seek(0)
            header, *rows = filter(None, csv.reader(file, delimiter=delimiter))
        if tuple(header) not in _HEADERS or any(len(row) != len(header) for row in rows):
            raise ValueError(header)
        return [Row(*row) for row in rows]
    except OSError as error:
        raise UserError(f"cannot read {path} ({error.strerror}); {remedy}") from None
    except (ValueError, TypeError, csv.Error):
        raise UserError(f"{path} is not a seed that this parser wrote; {remedy}") from None


def changed_assets(old: list[Row], new: list[Row]) -> list[str]:
    """The assets whose rows differ, apart from the date, the quotes and which branch was compiled.

    An incremental model compiles to other SQL once its table exists, and a seed made in either
    state must pass in the other. So a column that one side only saw in an uncompiled branch is
    compared by its copy and transform edges alone, and a count of edges only with its own seed.
    """
    guessed = {row[:3] for row in old + new if UNCOMPILED_BRANCH in row.clause}
    guessed_columns = {key[:2] for key in guessed}

    def comparable(rows: list[Row]) -> set[Row]:
        edges = Counter(row.target_asset_id for row in set(rows) if row.source_asset_id)

        def timeless(row: Row) -> Row:
            if row.status == "format":
                return row._replace(clause="")
            if row.status and row.clause == _tally(edges[row.target_asset_id]):
                return row._replace(clause="all edges")
            return row._replace(expression="", line="", named_line="", on_drop="")

        return {
            timeless(row)
            for row in rows
            if not (row[:3] in guessed and row.target_column == "*")
            and not (row.status == "column" and row[2:4] in guessed_columns)
        }

    return sorted({row.target_asset_id for row in comparable(old) ^ comparable(new)})
