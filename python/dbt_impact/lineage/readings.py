"""One text of a model's SQL, traced, and tied to the template that wrote it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property

from dbt_impact.lineage.edges import ANY, Edge, ModelLineage, Place
from dbt_impact.lineage.source import ModelSource
from dbt_impact.sql.members import RENAMED
from dbt_impact.sql.relation import (
    COMPUTED,
    COPY,
    LOOKUP,
    MEMBER,
    ROWS,
    STAR,
    UNCHANGED,
    Field,
    Input,
    Relation,
    stored_names,
)
from dbt_impact.sql.scope import Statement
from dbt_impact.sql.sites import best_site, offset_of

UNCOMPILED_BRANCH = "uncompiled_branch"


@dataclass
class Reading:
    sql: str
    relation: Relation
    statement: Statement
    #: The columns that the model's table gets from it.
    columns: list[Field]
    source: ModelSource
    _lines: dict[int, int | None] = field(default_factory=dict, init=False)

    def add_edges(self, lineage: ModelLineage, stored: list[Field]) -> None:
        """`stored` has the columns that the model is known by."""
        sites: dict[Edge, list[int]] = {}
        for edge, clause, each in self._edges(stored):
            lineage.add(edge, clause)
            sites.setdefault(edge, []).append(each.site)
            if each.role in UNCHANGED and each.into != RENAMED and edge.target_column:
                lineage.carrying.add(edge)
        place = cache(self.place)
        for edge, found in sites.items():
            if edge not in lineage.places and (site := best_site(found)):
                lineage.places[edge] = place(site)
        for column, offsets in self.statement.named.items():
            lines = map(self.line_of, sorted(each for each in offsets if each is not None))
            if column not in lineage.named_at and (line := next(filter(None, lines), None)):
                lineage.named_at[column] = line
        lineage.missing |= self.statement.missing

    def place(self, site: int) -> Place:
        quote = self.statement.sites.quote(site, self._is_in_file)
        return Place(quote, self.line_of(offset_of(site)))

    def line_of(self, offset: int) -> int | None:
        if offset not in self._lines:
            word = self.statement.sites.word_at(offset)
            self._lines[offset] = self.source.line_of(self.sql, offset, word)
        return self._lines[offset]

    @cached_property
    def lookup_tables(self) -> set[str]:
        """The tables whose rows do not decide the model's."""
        read = {each.asset for source in self.statement.sources for each in source.relation.rows}
        return read - {each.asset for each in self.relation.rows}

    def _edges(self, stored: list[Field]) -> Iterator[tuple[Edge, str, Input]]:
        names = {name.lower(): each for name, each in stored_names(c.name for c in stored).items()}
        names |= stored_names(column.name for column in stored)
        for column in self.columns:
            target = names.get(column.name) or names.get(column.name.lower())
            for each in column.inputs:
                if target is None:  # Only another run's SQL has the column, so no reader is known.
                    yield from self._chooses_rows(each._replace(role=UNCOMPILED_BRANCH))
                elif each.column == ROWS:
                    yield Edge(each.asset, ANY, target, "rows"), LOOKUP, each
                else:
                    yield _into_column(each, target)
        for each in self.relation.rows:
            yield from self._chooses_rows(each)

    def _chooses_rows(self, each: Input) -> Iterator[tuple[Edge, str, Input]]:
        if each.column != ROWS:
            yield Edge(each.asset, each.column, ANY, "inspect", each.member), each.role, each

    def _is_in_file(self, literal: str) -> bool:
        """Whether a literal is in the model's own text, so that showing it gives nothing away."""
        template = self.source.template
        if literal[-1] not in "'\"$":
            return literal in _numbers_in(template)
        return literal in template or f'"{literal[1:-1]}"' in template


@cache
def _numbers_in(template: str) -> frozenset[str]:
    return frozenset(re.findall(r"[\w.]+(?:(?<=\d[eE])[-+]\d+)?", template))


def _into_column(each: Input, target: str) -> tuple[Edge, str, Input]:
    kind = {STAR: "copy", COPY: "copy", LOOKUP: "inspect"}.get(each.role, "transform")
    into = () if each.into == RENAMED else each.into
    clause = COMPUTED if each.role in (COPY, MEMBER) else each.role
    return Edge(each.asset, each.column, target, kind, each.member, into), clause, each
