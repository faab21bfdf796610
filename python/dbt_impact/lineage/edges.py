"""The parser's answer: each model's edges, and each asset's columns."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from dbt_impact.sql.relation import Path, Premise

ANY = None  # In place of a column: any column of the source, or the target as a whole.

#: After a drop the model still builds. It loses its own column too, or keeps all that it has.
VANISHES, SURVIVES = "vanishes", "survives"


class Edge(NamedTuple):
    source: str
    source_column: str | None
    target_column: str | None
    kind: str
    #: For an edge from or into a member of a struct or a JSON value.
    source_member: Path = ()
    target_member: Path = ()


class Place(NamedTuple):
    """Where a model uses a column. A line is one of the model's own file."""

    expression: str = ""
    line: int | None = None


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
    places: dict[Edge, Place] = field(default_factory=dict)
    #: For each (asset, column), the first line that names it.
    named_at: dict[tuple[str, str | None], int] = field(default_factory=dict)
    #: For an edge whose source can be dropped although the model uses it: VANISHES or SURVIVES.
    on_drop: dict[Edge, str] = field(default_factory=dict)
    #: The edges along which a struct keeps its members.
    carrying: set[Edge] = field(default_factory=set)
    #: The keys that its lookups rely on.
    premises: set[Premise] = field(default_factory=set)

    def add(self, edge: Edge, clause: str) -> None:
        self.edges.setdefault(edge, set()).add(clause)

    def distrust(self, source: str, reason: str) -> None:
        self.add(Edge(source, ANY, ANY, "unknown"), reason)

    @property
    def is_whole(self) -> bool:
        """Whether the columns that it reads are known for each of its parents."""
        return not self.reason and all(edge.kind != "unknown" for edge in self.edges)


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
    #: The digest of each seed's file that is too large for dbt to keep a checksum.
    files: dict[str, str] = field(default_factory=dict)
