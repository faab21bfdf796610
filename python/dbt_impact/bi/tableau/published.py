"""Finds the file of the published data source that a workbook connects to."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple
from xml.etree.ElementTree import Element

from dbt_impact.bi.tableau.columns import records_of
from dbt_impact.bi.tableau.data_source import DataSource, Field
from dbt_impact.bi.tableau.document import Document
from dbt_impact.bi.uses import Uses, blind, together, unknown


class _Entry(NamedTuple):
    source: DataSource
    id: str
    site: str
    names: set[str | None]


@dataclass
class Published:
    """The data sources that have a file of their own."""

    _entries: list[_Entry] = field(default_factory=list)

    def add(self, source: DataSource, document: Document) -> None:
        root = document.root
        names = {document.name, root.get("caption"), root.get("formatted-name")} - {None, ""}
        self._entries.append(_Entry(source, *_location(root), names))

    def find(self, element: Element, proxy: Element) -> DataSource | Uses:
        """The data source, or a blind use that says how to supply it."""
        wanted, site = _location(element)
        wanted = wanted or proxy.get("dbname", "")
        # The caption is the name on the server until someone changes it in the workbook.
        name = proxy.get("server-ds-friendly-name") or element.get("caption") or wanted
        entries = [each for each in self._entries if not site or each.site in ("", site)]
        found = [each for each in entries if wanted and each.id == wanted] or [
            each for each in entries if not each.id and each.names & {name, wanted}
        ]
        if len(found) == 1:
            return found[0].source
        if found:
            files = " and ".join(each.source.dataset.file for each in found)
            return blind(f"the published data source {name} fits {files}; keep only one of them")
        return blind(f"the published data source {name} is missing; add {name}.tds or {name}.tdsx")


class PublishedColumns:
    """The columns of a data source that stands for a published one."""

    def __init__(self, source: DataSource, proxy: Element, origin: DataSource | Uses) -> None:
        self._source = source
        self._rows = origin.dataset.rows if isinstance(origin, DataSource) else origin
        source.dataset.require(self._rows)
        if isinstance(origin, DataSource):
            source.published, source.tables = origin, origin.tables
            source.filtered_tables = origin.filtered_tables
            for each in origin.tables.joining(set()):
                source.new_label(each)
        else:
            source.missing = origin
        for record in records_of(proxy):
            column = Field(record.name, record.line, record.caption, is_measure=record.is_number)
            self._borrow(source.fields.setdefault(record.name, column), record.remote_name)
        for name in source.published.fields if source.published else ():
            if name not in source.fields:
                self._borrow(source.fields.setdefault(name, Field(name, None)), name)

    def complete(self, column: Field) -> None:
        self._borrow(column, column.name)

    def expression(self, text: str | None) -> Uses:
        return unknown("it runs RAWSQL on a published data source", self._rows)

    def _borrow(self, column: Field, name: str) -> None:
        column.is_column = column.is_borrowed = True
        origin = self._source.published
        found = origin.find(name) if origin else []
        if origin is None or not found:
            cause = (
                f"the file of its published data source lacks the field {column.caption or name}"
            )
            column.uses = unknown(cause, self._rows)
            return
        column.uses = together(origin.dataset.column(each.label) for each in found)
        column.tables = column.tables.union(*(each.tables for each in found))
        first = found[0]
        column.caption = column.caption or first.caption
        column.is_measure, column.is_hidden = first.is_measure, first.is_hidden
        column.sorted_by = [each._replace(source=self._source.name) for each in first.sorted_by]
        column.drills_to = [each._replace(source=self._source.name) for each in first.drills_to]


def proxy_of(element: Element) -> Element | None:
    """The connection of a data source, if that is to a published one and nothing else."""
    named = element.findall("connection/named-connections/named-connection/connection")
    inner = named or element.findall("connection")
    return inner[0] if [each.get("class") for each in inner] == ["sqlproxy"] else None


def _location(element: Element) -> tuple[str, str]:
    location = element.find("repository-location")
    return ("", "") if location is None else (location.get("id", ""), location.get("site", ""))
