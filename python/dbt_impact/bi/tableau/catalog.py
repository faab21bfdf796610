"""Turns the data sources of one document into datasets, and resolves the names of their fields."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element

from dbt_impact.bi.content import Content
from dbt_impact.bi.options import Options
from dbt_impact.bi.tableau.columns import OwnColumns, records_of
from dbt_impact.bi.tableau.data_source import DataSource, Field
from dbt_impact.bi.tableau.document import Document, line_of, walk
from dbt_impact.bi.tableau.fields import Origin, read_fields
from dbt_impact.bi.tableau.links import link_to
from dbt_impact.bi.tableau.logical_tables import Relationship
from dbt_impact.bi.tableau.names import GENERATED, PARAMETERS, Ref, Scanner, bare, ref_of
from dbt_impact.bi.tableau.published import Published, PublishedColumns, proxy_of
from dbt_impact.bi.uses import NOTHING, Uses, blind, computed, filtering, together, unknown

# The parts of a data source that choose no rows, or that are read on their own. The fields in any
# other part, such as a filter, count for every reader.
_NO_FILTER = {
    *("connection", "column", "column-instance", "group", "extract", "object-graph", "aliases"),
    *("datasource-dependencies", "default-sorts", "drill-paths", "folder", "folders-common"),
    *("folders-parameters", "field-sort-info", "layout", "semantic-values", "style"),
}

Found = tuple[DataSource, Field]


class Catalog:
    def __init__(
        self, document: Document, published: Published, options: Options, content: Content
    ) -> None:
        root = document.root
        listed = [root] if root.tag == "datasource" else root.findall("datasources/datasource")
        elements = {each.get("name", ""): each for each in listed}
        parameters = elements.pop(PARAMETERS, None)
        self.scanner = Scanner(elements)
        self.sources: dict[str, DataSource] = {}
        self._defined: set[Field] = set()
        declared = [] if parameters is None else parameters.findall("column")
        self._captions = {bare(each.get("name")): each.get("caption") for each in declared}
        self._parameters = self._read_parameters(root, declared)

        copies: dict[str, list[Element]] = {}
        for each in root.iter("datasource-dependencies"):
            copies.setdefault(each.get("datasource", ""), []).append(each)
        for name, element in elements.items():
            source = self.sources[name] = _new_source(name, element, document, options, content)
            origin: Origin
            if (proxy := proxy_of(element)) is None:
                origin = OwnColumns(source, element, options)
            else:
                found = published.find(element, proxy)
                origin = PublishedColumns(source, element.findall("connection")[0], found)
            read_fields(source, element, copies.get(name, []), origin, self.scanner)
        # A calculation can use another data source's fields, so all are read before any is defined.
        for name, element in elements.items():
            self._finish(self.sources[name], element)

    def find(self, ref: Ref) -> list[Found]:
        source = self.sources.get(ref.source)
        return [(source, each) for each in source.find(ref.name)] if source else []

    def named(self, ref: Ref) -> Iterator[tuple[str, Uses]]:
        """The name that people see for a field, and the use of it."""
        self._define(
            self.reach(self._parameters.get(ref.name, []) if _is_parameter(ref) else [ref])
        )
        if found := self.find(ref):
            yield from ((each.label, source.dataset.column(each.label)) for source, each in found)
        elif uses := self._column(ref):
            yield (self._captions.get(ref.name) if _is_parameter(ref) else None) or ref.name, uses

    def use(self, refs: Iterable[Ref]) -> Uses:
        return together(uses for ref in refs for _, uses in self.named(ref))

    def reach(self, refs: Iterable[Ref]) -> list[Found]:
        """These fields, and all that they are calculated from."""
        seen: dict[Field, DataSource] = {}
        pending = list(refs)
        while pending:
            for source, found in self.find(pending.pop()):
                if found not in seen:
                    seen[found] = source
                    pending += found.refs
        return [(source, found) for found, source in seen.items()]

    def tables_of(self, source: DataSource, refs: Iterable[Ref]) -> frozenset[str]:
        reached = self.reach(refs) if source.tables.rows else []
        return frozenset(
            table for owner, each in reached if owner is source for table in each.tables
        )

    def _read_parameters(self, root: Element, declared: list[Element]) -> dict[str, list[Ref]]:
        """The fields from which each parameter gets its value, or its list of values."""
        found: dict[str, list[Ref]] = {}
        for each in declared:
            found[bare(each.get("name"))] = self.scanner.in_elements([each], PARAMETERS)
        for action in root.iter("edit-parameter-action"):
            values = {each.get("name"): each.get("value", "") for each in action.iter("param")}
            refs = list(self.scanner.in_text(values.get("source-field", "")))
            found.setdefault(bare(values.get("target-parameter")), []).extend(refs)
        return {name: [e for e in refs if not _is_parameter(e)] for name, refs in found.items()}

    def _finish(self, source: DataSource, element: Element) -> None:
        own = (each for each in source.fields.values() if not each.is_borrowed or each.refs)
        self._define(self.reach(Ref(source.name, each.name) for each in own))
        if not source.published:
            self._read_relationships(source, element)
        parts = (each for part in element if part.tag not in _NO_FILTER for each in walk(part))
        filters = self.scanner.in_elements(parts, source.name)
        for connection in element.findall("connection"):
            physical = walk(connection, {"metadata-records", "cols", "calculations"})
            filters += filter(_is_parameter, self.scanner.in_elements(physical, source.name))
        for extract in element.findall("extract[@enabled='true']"):
            filters += self._read_extract(source, extract)
        source.dataset.require(filtering(self.use(filters)))
        source.filtered_tables |= self.tables_of(source, filters)
        # A workbook on this data source sees a field's tables, but not what it is calculated from.
        for each in source.fields.values():
            each.tables |= self.tables_of(source, each.refs)

    def _read_relationships(self, source: DataSource, element: Element) -> None:
        tables = element.findall("object-graph/objects/object")
        captions = {each.get("id", ""): each.get("caption") or each.get("id") for each in tables}
        for each in element.findall("object-graph/relationships/relationship"):
            ends = [end.attrib["object-id"] for end in each.findall("*[@object-id]")]
            keys = self.use(self.scanner.in_elements(each.iter("expression"), source.name))
            if len(ends) == 2 and set(ends) <= source.tables.rows.keys():
                first, second = ends
                label = source.new_label(
                    f"relationship of {captions[first]} and {captions[second]}"
                )
                source.dataset.define(label, computed(keys), line_of(each))
                source.tables.relationships.append(Relationship(first, second, label))
            else:
                source.dataset.require(filtering(keys))

    def _read_extract(self, source: DataSource, extract: Element) -> list[Ref]:
        """Mark what a refresh loads. Return the fields that choose the rows which it stores."""
        dataset = source.dataset
        dataset.is_extract = True
        listed = [e.name for each in extract.findall("connection") for e in records_of(each)]
        held = [Ref(source.name, name) for name in listed if name in source.fields]
        if not listed or len(held) < len(listed):
            visible = (e for e in source.fields.values() if e.is_column and not e.is_hidden)
            held += (Ref(source.name, each.name) for each in visible)
        dataset.loaded.update(label for ref in held for label, _ in self.named(ref))
        dataset.loaded.update(source.joining(set()))

        choosing = self.scanner.in_elements(walk(extract, {"connection"}), source.name)
        for each in extract.findall("connection/refresh[@incremental-updates='true']"):
            if key := each.get("increment-key"):
                choosing.append(ref_of(key, source.name))
        if any(each.tag not in ("connection", "filter") for each in extract):
            # An extract that is rolled up has a row for each combination of its dimensions.
            choosing += (each for each in held if not source.fields[each.name].is_measure)
        return choosing

    def _define(self, fields: list[Found]) -> None:
        while fields:
            source, each = fields.pop()
            if each not in self._defined:
                self._defined.add(each)
                uses = each.uses | computed(together(map(self._column, each.refs)))
                source.dataset.define(each.label, uses, each.line)
                for ref in filter(_is_parameter, each.refs):
                    fields += self.reach(self._parameters.get(ref.name, []))

    def _column(self, ref: Ref) -> Uses:
        if _is_parameter(ref):
            return together(map(self._column, self._parameters.get(ref.name, [])))
        if found := self.find(ref):
            return together(source.dataset.column(each.label) for source, each in found)
        source = self.sources.get(ref.source)
        name = source.instances.get(ref.name, ref.name) if source else ref.name
        if not ref.is_sure or name in GENERATED:
            return NOTHING
        if source is None:
            return blind("it uses a data source that its file lacks")
        cause = f"{source.dataset.name} has no field {name}"
        return source.missing or unknown(cause, source.dataset.rows)


def _is_parameter(ref: Ref) -> bool:
    return ref.source == PARAMETERS


def _new_source(
    name: str, element: Element, document: Document, options: Options, content: Content
) -> DataSource:
    is_alone = element is document.root
    key = document.path if is_alone else f"{document.path}/{name}"
    title = element.get("caption") or (document.name if is_alone else name)
    dataset = content.dataset("data source", key, title)
    dataset.file = document.file
    dataset.folder = document.folder
    dataset.url = link_to(element, options.url)
    return DataSource(name, dataset)
