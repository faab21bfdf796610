"""Finds the relationships through which one table filters another."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import product

from dbt_impact.bi.powerbi.definition import Relationship

_Steps = Mapping[str, set[str]]


class Network:
    """A model's tables, by their names in lower case, and the active relationships between them."""

    def __init__(self, relationships: Iterable[Relationship]) -> None:
        self._relationships = [each for each in relationships if each.is_active]
        self._down: dict[str, set[str]] = {}
        self._up: dict[str, set[str]] = {}
        self._paths: dict[tuple[str, str], frozenset[Relationship]] = {}
        for each in self._relationships:
            ends = (each.one[0], each.many[0])
            for source, target in [ends, ends[::-1]] if each.is_two_way else [ends]:
                self._down.setdefault(source, set()).add(target)
                self._up.setdefault(target, set()).add(source)

    def filtered_by(self, table: str) -> set[str]:
        """The tables that a filter on this one reaches, itself included."""
        return _reached(self._down, table)

    def between(self, sources: Iterable[str], targets: Iterable[str]) -> set[Relationship]:
        """The relationships that carry a filter from any source to any target."""
        found: set[Relationship] = set()
        for pair in product(sources, targets):
            if pair not in self._paths:
                self._paths[pair] = self._path(*pair)
            found |= self._paths[pair]
        return found

    def above(self, first: str, second: str) -> set[Relationship]:
        """Those from the lookup tables that two tables share."""
        shared = _reached(self._up, first) & _reached(self._up, second)
        return set() if shared & {first, second} else self.between(shared, [first, second])

    def below(self, first: str, second: str) -> set[Relationship]:
        """Those to the tables that tie two lookup tables together."""
        shared = self.filtered_by(first) & self.filtered_by(second)
        return set() if shared & {first, second} else self.between([first, second], shared)

    def _path(self, source: str, target: str) -> frozenset[Relationship]:
        tables = _reached(self._down, source, target) & _reached(self._up, target, source)
        while source != target and {source, target} <= tables:
            found = [each for each in self._relationships if {each.one[0], each.many[0]} <= tables]
            # A two-way relationship also leads into dead ends and back out of them.
            ends = Counter(end[0] for each in found for end in (each.one, each.many))
            dead = {each for each in tables - {source, target} if ends[each] < 2}
            if not dead:
                return frozenset(found)
            tables -= dead
        return frozenset()


def _reached(steps: _Steps, start: str, stop: str | None = None) -> set[str]:
    found, pending = {start}, [start]
    while pending:
        table = pending.pop()
        new = set() if table == stop else steps.get(table, set()) - found
        found |= new
        pending += new
    return found
