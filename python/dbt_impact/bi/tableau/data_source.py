"""A data source of a document, with its fields by the names that the document uses."""

from __future__ import annotations

from collections.abc import Iterable, Set
from dataclasses import dataclass, field
from itertools import chain, count

from dbt_impact.bi.content import Dataset
from dbt_impact.bi.tableau.logical_tables import LogicalTables
from dbt_impact.bi.tableau.names import Ref
from dbt_impact.bi.uses import ANY, NOTHING, Uses

# An instance's name has a few short parts on each side of the field's.
_MAX_PARTS = 5


@dataclass(eq=False)
class Field:
    name: str
    line: int | None
    caption: str = ""
    #: Its name in the dataset: the caption, made distinct.
    label: str = ""
    #: What it reads besides the fields in `refs`.
    uses: Uses = NOTHING
    refs: list[Ref] = field(default_factory=list)
    #: The ids of the logical tables that it reads besides those of `refs`.
    tables: frozenset[str] = frozenset()
    #: Whether it is a column of the connection, as opposed to a calculation, a set or the like.
    is_column: bool = False
    is_measure: bool = False
    is_hidden: bool = False
    #: Whether it only passes on a field of a published data source.
    is_borrowed: bool = False
    #: The fields by which it is sorted unless a sheet says otherwise.
    sorted_by: list[Ref] = field(default_factory=list)
    #: The levels below it in a hierarchy, to which a viewer can drill down.
    drills_to: list[Ref] = field(default_factory=list)


@dataclass(eq=False)
class DataSource:
    name: str
    dataset: Dataset
    fields: dict[str, Field] = field(default_factory=dict)
    #: The field behind each instance, such as `Sales` for `sum:Sales:qk`.
    instances: dict[str, str] = field(default_factory=dict)
    tables: LogicalTables = field(default_factory=LogicalTables)
    #: The logical tables that its filters bring into every query.
    filtered_tables: frozenset[str] = frozenset()
    #: The published data source that it stands for.
    published: DataSource | None = None
    #: What any field depends on, if the published data source was not found.
    missing: Uses = NOTHING
    _labels: set[str] = field(default_factory=lambda: {"", ANY})
    _by_spelling: dict[str, list[Field]] = field(default_factory=dict)

    def label_fields(self) -> None:
        for each in self.fields.values():
            each.label = self.new_label(each.caption or each.name, each.name)
            for spelling in {each.name.lower(), each.caption.lower()} - {""}:
                self._by_spelling.setdefault(spelling, []).append(each)

    def new_label(self, wanted: str, hint: str = "") -> str:
        """A name that no other field has, whatever becomes of its case and spaces."""
        hinted = [f"{wanted} ({hint})"] if hint not in ("", wanted) else []
        labels = chain([wanted], hinted, (f"{wanted} ({number})" for number in count(2)))
        label = next(each for each in labels if _folded(each) not in self._labels)
        self._labels.add(_folded(label))
        return label

    def find(self, name: str) -> list[Field]:
        """The field of a name or an instance. A caption, which also works, can fit several."""
        name = self.instances.get(name, name)
        if name in self.fields:
            return [self.fields[name]]
        parts = name.split(":")
        inner = (
            ":".join(parts[start:-end])
            for start in range(1, _MAX_PARTS)
            for end in range(1, _MAX_PARTS)
        )
        if found := [each for each in inner if each in self.fields]:
            return [self.fields[max(found, key=len)]]
        return self._by_spelling.get(name.lower(), [])

    def captioned(self, caption: str) -> Iterable[Field]:
        alike = self._by_spelling.get(caption.lower(), [])
        return (each for each in alike if (each.caption or each.name).lower() == caption.lower())

    def joining(self, tables: Set[str]) -> list[str]:
        """The dataset's fields for what it takes to query these logical tables together."""
        labels = self.tables.joining(tables | self.filtered_tables if tables else tables)
        if self.published:
            for label in labels:
                self.dataset.define(label, self.published.dataset.column(label))
        return labels


def _folded(label: str) -> str:
    return " ".join(label.lower().split())
