"""Reads the columns that a data source gets from its own connections."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element

from dbt_impact.bi.options import Options
from dbt_impact.bi.tableau.connections import read_connections
from dbt_impact.bi.tableau.data_source import DataSource, Field
from dbt_impact.bi.tableau.document import line_of
from dbt_impact.bi.tableau.names import bare, ref_of
from dbt_impact.bi.tableau.relations import Relations
from dbt_impact.bi.uses import Uses, needed, together


class Record(NamedTuple):
    """Where a field comes from."""

    name: str
    relation: str
    remote_name: str
    line: int
    caption: str = ""
    is_number: bool = False


def records_of(connection: Element) -> Iterator[Record]:
    for each in connection.findall("metadata-records/metadata-record"):
        if each.get("class") in ("column", "measure") and each.findtext("local-name"):
            name = bare(each.findtext("local-name"))
            yield Record(
                name,
                bare(each.findtext("parent-name")),
                each.findtext("remote-name") or name,
                line_of(each),
                each.findtext("caption", ""),
                each.findtext("local-type") in ("integer", "real"),
            )
    for each in connection.findall("cols/map"):
        remote = ref_of(each.get("value", ""), "")
        yield Record(bare(each.get("key")), remote.source, remote.name, line_of(each))


class OwnColumns:
    def __init__(self, source: DataSource, element: Element, options: Options) -> None:
        self._source = source
        self._table_of: dict[str, str] = {}
        connection = element.find("connection")
        connection = Element("connection") if connection is None else connection
        self._relations = Relations(read_connections(connection, options))
        self._add_relations(element, connection)
        for record in records_of(connection):
            found = source.fields.setdefault(record.name, Field(record.name, record.line))
            found.is_column = True
            found.is_measure |= record.is_number
            is_placed = record.relation in self._relations.sources
            if is_placed or not found.uses:
                found.uses |= self._relations.column(record.relation, record.remote_name)
            found.tables |= self._tables_of(record.relation)

    def complete(self, column: Field) -> None:
        """Fill in a field that is no calculation, and that the connection does not list.

        Tableau then looks for a column of the field's name, or for `id` if that is `id (orders)`.
        """
        relations = self._relations
        suffixed = re.fullmatch(r"(.+?) \((.+)\)", column.name)
        if suffixed and suffixed[2] in relations.sources:
            column.uses = relations.column(suffixed[2], suffixed[1])
        else:
            cause = f"its connection does not give the field {column.caption or column.name}"
            column.uses = relations.column_of_any(column.name) or relations.anything(cause)
        column.tables = frozenset(self._source.tables.rows)
        column.is_column = True

    def expression(self, text: str | None) -> Uses:
        return self._relations.expression(text)

    def _add_relations(self, element: Element, connection: Element) -> None:
        relations, dataset = self._relations, self._source.dataset
        tables = element.findall("object-graph/objects/object")
        for table in tables:
            # The other contexts describe the copy in an extract.
            live = (each for each in table.findall("properties") if not each.get("context"))
            known = set(relations.sources)
            rows = together([relations.add(each) for p in live for each in p.findall("relation")])
            if len(tables) == 1:
                dataset.require(rows)
                continue
            table_id = table.get("id", "")
            label = self._source.new_label(f"rows of {table.get('caption', table_id)}")
            self._source.tables.rows[table_id] = label
            self._table_of.update(dict.fromkeys(relations.sources.keys() - known, table_id))
            dataset.define(label, rows, line_of(table))
            # Tableau runs each custom SQL as it connects, to learn its columns.
            dataset.require(needed(rows))

        # The connection repeats the relations of the logical tables, or is alone in listing them.
        outer = connection.findall("relation")
        parts = (each if each.get("type") == "collection" else [each] for each in outer)
        for relation in (each for part in parts for each in part):
            leaves = [each for each in relation.iter("relation") if each.find("relation") is None]
            if any(each.get("name", "") not in relations.sources for each in leaves):
                dataset.require(relations.add(relation))

        connections = relations.connections.values()
        if not relations.sources:
            cause = "its connection lists no tables"
            relations.sources.update(
                {name: each.unseen(cause) for name, each in relations.connections.items()}
            )
            dataset.require(together(each.rows for each in relations.sources.values()))
        dataset.require(relations.joins | together(each.required for each in connections))

    def _tables_of(self, relation: str) -> frozenset[str]:
        if relation in self._table_of:
            return frozenset({self._table_of[relation]})
        return frozenset(self._source.tables.rows)
