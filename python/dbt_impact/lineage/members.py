"""Gives each member of a struct or a JSON value, that some model names, all the edges it needs.

A model that reads `address.zip` is hit by a change to all of `address`. One that reads all of
`address` is hit by a change to its `zip`, and one that copies it has a `zip` of its own.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping

from dbt_impact.lineage.edges import SURVIVES, VANISHES, Edge, ModelLineage
from dbt_impact.sql.members import MAX_DEPTH
from dbt_impact.sql.relation import STAR, Path

#: The clause of an edge from a member, into a model that reads all of what holds it.
WHOLE = "whole"

_Column = tuple[str, str | None]


def add_member_edges(models: Mapping[str, ModelLineage]) -> None:
    members = _members(models)
    for lineage in models.values():
        for edge, clauses in list(lineage.edges.items()):
            if (edge.source, edge.source_column) not in members or edge.kind == "key":
                continue
            read = edge.source_member
            for member in {(), *members[edge.source, edge.source_column]} - {read}:
                other = edge._replace(source_member=member)
                if _starts_with(read, member):
                    added, on_drop = clauses, lineage.on_drop.get(edge)
                elif not _starts_with(member, read) or edge.kind == "mention":
                    continue
                elif edge in lineage.carrying:
                    carried = _moved(member, read, edge.target_member)
                    other, added, on_drop = other._replace(target_member=carried), {STAR}, VANISHES
                else:
                    added = clauses if clauses == {"lookup"} else {WHOLE}
                    # `address.*` gives a column for each member.
                    on_drop = VANISHES if member[len(read) :] == (edge.target_column,) else SURVIVES
                if other in lineage.edges and lineage.on_drop.get(other) != on_drop:
                    lineage.on_drop.pop(other, None)
                elif on_drop:
                    lineage.on_drop[other] = on_drop
                for clause in added:
                    lineage.add(other, clause)
                if edge in lineage.places:
                    lineage.places.setdefault(other, lineage.places[edge])


def _members(models: Mapping[str, ModelLineage]) -> dict[_Column, set[Path]]:
    """The members that some SQL names, of each column and of each copy of it."""
    pending: list[tuple[_Column, Path]] = []
    copies: dict[_Column, list[tuple[Path, _Column, Path]]] = defaultdict(list)
    for target, lineage in models.items():
        for edge in lineage.edges:
            ends = _ends(edge, target)
            pending += (end for end in ends if end[1])
            if edge in lineage.carrying:
                for (column, path), (other, other_path) in (ends, ends[::-1]):
                    copies[column].append((path, other, other_path))

    members: dict[_Column, set[Path]] = {}
    while pending:
        column, member = pending.pop()
        if member and member not in members.setdefault(column, set()):
            members[column].add(member)
            pending.append((column, member[:-1]))
            pending += (
                (other, _moved(member, path, other_path))
                for path, other, other_path in copies[column]
                if _starts_with(member, path)
            )
    return members


def _ends(edge: Edge, target: str) -> tuple[tuple[_Column, Path], tuple[_Column, Path]]:
    return (
        ((edge.source, edge.source_column), edge.source_member),
        ((target, edge.target_column), edge.target_member),
    )


def _starts_with(path: Path, start: Path) -> bool:
    return path[: len(start)] == start


def _moved(member: Path, old_start: Path, new_start: Path) -> Path:
    return (*new_start, *member[len(old_start) :])[:MAX_DEPTH]
