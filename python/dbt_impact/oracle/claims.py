"""Reads what a seed claims about a column and a model, through any ephemeral models between."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from dbt_impact.lineage.seed import Row
from dbt_impact.project.artifacts import Asset, Project

_UNLESS_UNIQUE = ("inspect", "*", "lookup")


@dataclass
class Claim:
    #: Dropping the column would break the model's SQL, or might.
    named: bool = False
    #: The model's columns that it flows into.
    outputs: set[str] = field(default_factory=set)
    chooses_rows: bool = False
    #: The seed falls back to table level somewhere on the way.
    unknown: bool = False

    @property
    def reported(self) -> bool:
        return self.named or self.chooses_rows or self.unknown or bool(self.outputs)


class Claims:
    def __init__(self, project: Project, rows: Iterable[Row]) -> None:
        self._assets = project.assets
        self._edges: dict[tuple[str, str, str], list[Row]] = {}
        self._pairs: set[tuple[str, str]] = set()
        self.resolved: set[str] = set()
        #: For each model, the keys that its lookups rely on, each as an asset and its columns.
        self.keys: dict[str, set[tuple[str, tuple[str, ...]]]] = {}
        for row in rows:
            # The second kind of edge counts only where one of those keys does not hold.
            if row.source_member or (row.kind, row.target_column, row.clause) == _UNLESS_UNIQUE:
                continue
            if row.status == "relies_on":
                asset, _, columns = row.detail.removesuffix(")").rpartition("(")
                key = asset, tuple(filter(None, columns.split(",")))
                self.keys.setdefault(row.target_asset_id, set()).add(key)
            elif row.source_asset_id:
                if row.kind != "key":
                    self._pairs.add((row.source_asset_id, row.target_asset_id))
                ends = (row.source_asset_id, _name(row.source_column), row.target_asset_id)
                self._edges.setdefault(ends, []).append(row)
            elif row.status == "resolved":
                self.resolved.add(row.target_asset_id)

    def about(self, source: str, column: str, model: Asset) -> Claim:
        claim = Claim()
        targets = [*model.inlined, model.id]
        # "" stands for an ephemeral model whose rows, and so all of whose columns, are affected.
        seen = {(source, column.lower())}
        pending = list(seen)
        while pending:
            asset, name = pending.pop()
            for target in targets:
                reached = self._step(asset, name, target, claim, is_asked=asset == source)
                if target == model.id:
                    claim.chooses_rows |= "" in reached
                    claim.outputs |= reached - {""}
                else:
                    pending += {(target, each) for each in reached} - seen
                    seen |= {(target, each) for each in reached}
        return claim

    def _step(
        self, source: str, column: str, target: str, claim: Claim, is_asked: bool
    ) -> set[str]:
        declared = source in self._assets[target].parents
        table_level = self._edges.get((source, "*", target), [])
        if not column:
            if looked_up := {row.target_column for row in table_level if row.kind == "rows"}:
                return set(map(_name, looked_up - {"*"}))
            return {""} if declared or (source, target) in self._pairs else set()
        if (declared and target not in self.resolved) or any(
            row.kind == "unknown" for row in table_level
        ):
            claim.unknown = True
        reached = set()
        for row in self._edges.get((source, column, target), ()):
            if row.kind == "key" and not is_asked:
                continue
            claim.named |= row.clause != "star" and row.kind != "key"
            if row.kind != "mention":
                reached.add("" if row.target_column == "*" else _name(row.target_column))
        return reached


def _name(cell: str) -> str:
    """DuckDB's names ignore case."""
    return (cell[1:-1] if cell.startswith('"') else cell).lower()
