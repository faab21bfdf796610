"""The parser's answer: each model's edges, and each asset's columns."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

ANY = None  # In place of a column: any column of the source, or the target as a whole.


class Edge(NamedTuple):
    source: str
    source_column: str | None
    target_column: str | None
    kind: str


@dataclass
class ModelLineage:
    #: The edges into the model, each with its clauses.
    edges: dict[Edge, set[str]] = field(default_factory=dict)
    #: Why the model is only known at table level, if so.
    reason: str | None = None
    #: The (asset, column) pairs that its SQL names and that are gone.
    missing: set[tuple[str, str]] = field(default_factory=set)
    #: What it reads or calls that dbt does not know, each as the seed's (status, detail).
    outside: set[tuple[str, str]] = field(default_factory=set)

    def add(self, edge: Edge, clause: str) -> None:
        self.edges.setdefault(edge, set()).add(clause)

    def distrust(self, source: str, reason: str) -> None:
        self.add(Edge(source, ANY, ANY, "unknown"), reason)


@dataclass
class Lineage:
    models: dict[str, ModelLineage]
    columns: dict[str, list[str]]
    #: For each asset that a hook exports, the hooks that do.
    exports: dict[str, set[str]] = field(default_factory=dict)
    #: For each seed or source that a hook writes to, the assets which that hook reads.
    filled: dict[str, set[str]] = field(default_factory=dict)
    #: For the same, what that hook reads or calls and dbt does not know.
    filled_from_outside: dict[str, set[tuple[str, str]]] = field(default_factory=dict)
    #: For each view or procedure that dbt does not know, the hooks that export or call it.
    outside_exports: dict[str, set[str]] = field(default_factory=dict)
