"""Reads the physical layer of a data source: its tables, custom SQL, joins and unions."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

from dbt_impact.bi.sources import Columns, Opaque, Source, if_present
from dbt_impact.bi.tableau.connections import Connection
from dbt_impact.bi.tableau.names import PARAMETERS, in_formula, ref_of
from dbt_impact.bi.uses import (
    ANY,
    NOTHING,
    Uses,
    blind,
    computed,
    filtering,
    together,
    unknown,
)


@dataclass(frozen=True)
class _Union:
    """Tableau lines up the columns by name, and fills in nulls for a table that lacks one."""

    parts: list[Source]

    def column(self, name: str) -> Uses:
        return together(if_present(each, name) for each in self.parts)

    @property
    def rows(self) -> Uses:
        return together(each.rows for each in self.parts)


@dataclass
class Relations:
    connections: dict[str, Connection]
    #: By the name that the data source gives to each.
    sources: dict[str, Source] = field(default_factory=dict)
    #: The keys of all joins.
    joins: Uses = NOTHING

    def add(self, relation: Element) -> Uses:
        """Add a relation and those in it. Return what its rows depend on, but for join keys."""
        kind, name = relation.get("type", ""), relation.get("name", "")
        inner = relation.findall("relation")
        rows = together([self.add(each) for each in inner])
        if kind == "join":
            for clause in relation.findall("clause"):
                texts = (each.get("op") or each.text or "" for each in clause.iter())
                self.joins |= filtering(self._in_formulas(texts))
        elif kind == "project":
            self._add_merged_columns(relation)
        elif kind != "collection":
            self.sources[name] = self._source(relation, kind, inner, rows)
            rows |= self.sources[name].rows
        return rows

    def column(self, relation: str, name: str) -> Uses:
        if relation in self.sources:
            return self.sources[relation].column(name)
        if len(self.sources) == 1:
            return next(iter(self.sources.values())).column(name)
        return self.anything(f"it names the table {relation}, which its connection lacks")

    def column_of_any(self, name: str) -> Uses:
        """A column whose table the file does not tell."""
        return together(if_present(each, name) for each in self.sources.values())

    def anything(self, cause: str) -> Uses:
        sources = self.sources.values()
        return unknown(cause, together(each.rows | each.column(ANY) for each in sources))

    def expression(self, text: str | None) -> Uses:
        """What the SQL of a RAWSQL call reads besides its arguments."""
        databases = [each.sql for each in self.connections.values() if each.sql]
        if text is None:
            return blind("the SQL of a RAWSQL call is no literal") if databases else NOTHING
        return together(sql.expression(text, self.sources) for sql in databases)

    def _source(self, relation: Element, kind: str, inner: list[Element], rows: Uses) -> Source:
        names = [each.get("name", "") for each in inner]
        if kind == "union" and inner and all(name in self.sources for name in names):
            return _Union([self.sources[name] for name in names])
        cause = f"a relation of the type {kind or 'none'} is not followed"
        if inner:
            below = (each.get("name", "") for each in relation.iter("relation"))
            columns = (self.sources[name].column(ANY) for name in below if name in self.sources)
            return Opaque(unknown(cause, rows | together(columns)))
        connection = self._connection(relation)
        if kind == "table" and relation.get("table"):
            return connection.table(relation.attrib["table"])
        if kind == "text":
            return connection.query(relation.text or "")
        causes = {
            "stored-proc": "it calls a stored procedure, whose SQL is not in the file",
            "batch-union": "it has a wildcard union, whose tables are not in the file",
        }
        return connection.unseen(causes.get(kind, cause))

    def _connection(self, relation: Element) -> Connection:
        name = relation.get("connection", "")
        if name in self.connections:
            return self.connections[name]
        if len(self.connections) == 1:
            return next(iter(self.connections.values()))
        return Connection(None, blind("one of its tables names no connection of the file"))

    def _add_merged_columns(self, relation: Element) -> None:
        merged: dict[str, dict[str, Uses]] = {}
        for binding in relation.iter("binding"):
            ref = ref_of(binding.get("name", ""), relation.get("name", ""))
            uses = computed(self._in_formulas([binding.get("expression", "")]))
            merged.setdefault(ref.source, {})[ref.name] = uses
        self.sources.update({name: Columns(columns) for name, columns in merged.items()})

    def _in_formulas(self, formulas: Iterable[str]) -> Uses:
        refs = (ref for formula in formulas for ref in in_formula(formula, ""))
        return together(
            self.column(ref.source, ref.name) if ref.source else self.column_of_any(ref.name)
            for ref in refs
            if ref.is_sure and ref.source != PARAMETERS
        )
