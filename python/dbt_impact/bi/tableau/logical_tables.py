"""The logical layer of a data source. A sheet queries only the tables whose fields it uses."""

from __future__ import annotations

from collections import Counter
from collections.abc import Set
from dataclasses import dataclass, field
from typing import NamedTuple


class Relationship(NamedTuple):
    first: str
    second: str
    #: The dataset's field that holds its keys.
    label: str


@dataclass
class LogicalTables:
    """It is empty where a data source has one logical table, which every sheet reads."""

    #: For each table's id, the dataset's field that holds what its rows depend on.
    rows: dict[str, str] = field(default_factory=dict)
    relationships: list[Relationship] = field(default_factory=list)

    def joining(self, used: Set[str]) -> list[str]:
        """The fields for the rows of these tables, and for all that lies on a way between them."""
        used = used & self.rows.keys() or self.rows.keys()
        kept = self.relationships if len(used) > 1 else []
        while True:
            ends = Counter(end for each in kept for end in (each.first, each.second))
            dead_ends = {end for end, count in ends.items() if count == 1 and end not in used}
            if not dead_ends:
                break
            kept = [each for each in kept if not dead_ends & {each.first, each.second}]
        rows = [label for table, label in self.rows.items() if table in used or table in ends]
        return [*rows, *(each.label for each in kept)]
