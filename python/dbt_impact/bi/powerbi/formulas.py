"""Resolves the names in DAX against a model: which fields, tables and relationships it uses."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product

from dbt_impact.bi.content import Dataset
from dbt_impact.bi.powerbi.dax import Names, NotDax, names_in
from dbt_impact.bi.powerbi.definition import ColumnKey, Definition, Relationship
from dbt_impact.bi.powerbi.relationships import Network
from dbt_impact.bi.uses import NOTHING, Uses, blind, computed, filtering, together, unknown

#: The columns that DAX names itself, in a list of values, a series or a calendar.
_GENERATED = re.compile(r"value\d*|date")
#: The hidden measures that a KPI adds to its own.
_KPI_PART = re.compile(r"_(.+) (?:goal|status|trend)")


@dataclass(eq=False)
class Formula:
    """DAX that is worked out under the filters of whatever uses it, as a measure is."""

    #: The dataset's field for it, if it has one.
    name: str
    texts: Sequence[str]
    #: The table in which a bare column name is looked up.
    home: str = ""
    #: The measures of a report, which its formulas can name besides the model's.
    local: Mapping[str, Formula] = field(default_factory=dict)
    takes_columns: bool = True


@dataclass
class Usage:
    """What a formula or a field draws on. Tables are named in lower case."""

    uses: Uses = NOTHING
    columns: set[ColumnKey] = field(default_factory=set)
    tables: set[str] = field(default_factory=set)
    #: The tables whose rows filter the others through the lookup tables that they share.
    filters: set[str] = field(default_factory=set)
    #: The relationships that it turns on, or makes two-way, as they then are.
    switched: set[Relationship] = field(default_factory=set)
    formulas: set[Formula] = field(default_factory=set)

    def add(self, other: Usage) -> None:
        self.uses |= other.uses
        self.add_context(other)

    def add_context(self, other: Usage) -> None:
        self.columns |= other.columns
        self.tables |= other.tables
        self.filters |= other.filters
        self.switched |= other.switched
        self.formulas |= other.formulas


class Formulas:
    def __init__(self, model: Definition, dataset: Dataset) -> None:
        self.model = model
        self.dataset = dataset
        self.measures = {
            each.name.lower(): Formula(f"[{each.name}]", each.formulas, key)
            for key, table in model.tables.items()
            for each in table.measures
        }
        self.functions = {
            e.name.lower(): Formula(f"{e.name}()", e.formulas) for e in model.functions
        }
        #: For a calculation group or a field parameter, what picking one of its rows brings in.
        self.choices: dict[str, Formula] = {}
        #: What calculation groups apply to every measure.
        self.defaults: list[Formula] = []
        #: The warehouse tables behind each table that has a query.
        self.sources: dict[str, Uses] = {}
        self._direct: dict[Formula, Usage] = {}
        self._networks: dict[frozenset[Relationship], Network] = {}

    def column_field(self, key: ColumnKey) -> str:
        table = self.model.tables[key[0]]
        return f"{table.name}[{table.columns[key[1]].name}]"

    def rows_field(self, table: str) -> str:
        return f"rows of {self.model.tables[table].name}"

    def relationship_field(self, relationship: Relationship) -> str:
        many, one = self.column_field(relationship.many), self.column_field(relationship.one)
        return f"join of {many} to {one}"

    def has_column(self, key: ColumnKey) -> bool:
        return key[0] in self.model.tables and key[1] in self.model.tables[key[0]].columns

    def find_measure(self, name: str, local: Mapping[str, Formula]) -> Formula | None:
        kpi = _KPI_PART.fullmatch(name)
        return (
            local.get(name) or self.measures.get(name) or self.measures.get(kpi[1] if kpi else "")
        )

    def rows(self, tables: Iterable[str]) -> Uses:
        return filtering(together(self.dataset.column(self.rows_field(each)) for each in tables))

    def keys(self, relationships: Iterable[Relationship]) -> Uses:
        return filtering(
            together(map(self.dataset.column, map(self.relationship_field, relationships)))
        )

    def network(self, switched: Iterable[Relationship] = ()) -> Network:
        key = frozenset(switched)
        if key not in self._networks:
            kept = (e for e in self.model.relationships if all(e[:2] != new[:2] for new in key))
            self._networks[key] = Network([*kept, *key])
        return self._networks[key]

    def column(self, key: ColumnKey) -> Usage:
        """A column, without what its table's `choices` bring in. `complete` adds that."""
        choices = {self.choices[key[0]]} if key[0] in self.choices else set()
        return Usage(self.dataset.column(self.column_field(key)), {key}, {key[0]}, formulas=choices)

    def measure(self, formula: Formula) -> Usage:
        formulas = {formula, *self.defaults}
        return Usage(
            together(self.dataset.column(each.name) for each in formulas), formulas=formulas
        )

    def missing(self, cause: str, table: str = "") -> Usage:
        """Something that may use any column behind the table, or else behind the model."""
        if not self.model.tables:
            return Usage(blind("its semantic model has no tables"))
        return Usage(unknown(cause, self.sources.get(table) or self.dataset.rows))

    def complete(self, usage: Usage) -> Usage:
        """The usage with the tables and switches of the formulas that it leads to."""
        whole, seen = Usage(), set[Formula]()
        whole.add(usage)
        while pending := whole.formulas - seen:
            seen |= pending
            for formula in pending:
                whole.add_context(self.direct(formula))
        return whole

    def joins(self, usage: Usage) -> set[Relationship]:
        """The relationships among the tables of a complete usage."""
        network = self.network(usage.switched)
        found = network.between(usage.tables, usage.tables)
        for pair in product(usage.filters, usage.tables):
            found |= network.above(*pair)
        return found

    def uses(self, formula: Formula, row_of: str = "") -> Uses:
        """All that a formula depends on. `row_of` is the table for whose each row it is run."""
        usage = self.complete(self.direct(formula))
        if row_of:
            if usage.tables - {row_of}:
                usage.filters.add(row_of)
            usage.tables.add(row_of)
        return computed(usage.uses) | self.rows(usage.tables) | self.keys(self.joins(usage))

    def direct(self, formula: Formula) -> Usage:
        if formula not in self._direct:
            usage = self._direct[formula] = Usage()
            for text in formula.texts:
                try:
                    usage.add(self._resolved(names_in(text, formula.takes_columns), formula))
                except (NotDax, RecursionError):
                    usage.add(self.missing("a DAX formula cannot be read"))
        return self._direct[formula]

    def _resolved(self, names: Names, formula: Formula) -> Usage:
        tables = self.model.tables
        usage = Usage(tables=names.words & tables.keys(), filters=names.filters & tables.keys())
        for table in names.whole & tables.keys():
            for column in tables[table].columns:
                usage.add(self.column((table, column)))
        if names.quoted - tables.keys():
            usage.add(self.missing("a DAX formula names a table that the model lacks"))
        nearby = {formula.home, *usage.tables, *(table for table, _ in names.fields)}
        for table, name in names.fields:
            usage.add(self._field(table, name, nearby, names, formula))
        for name in names.functions & self.functions.keys():
            usage.add(self.measure(self.functions[name]))
        if "externalmeasure" in names.functions:
            usage.uses |= blind("a measure comes from another semantic model")
        if names.functions & {"userelationship", "crossfilter"}:
            is_two_way = "crossfilter" in names.functions
            usage.switched |= {
                each._replace(is_active=True, is_two_way=each.is_two_way or is_two_way)
                for each in self.model.relationships
                if {each.many, each.one} <= usage.columns
            }
        return usage

    def _field(
        self, table: str, name: str, nearby: set[str], names: Names, formula: Formula
    ) -> Usage:
        if self.has_column((table, name)):
            return self.column((table, name))
        # A word before a bare name may be a keyword or a variable, and so no table.
        is_bare = table not in self.model.tables
        columns = [(each, name) for each in nearby if is_bare and self.has_column((each, name))]
        measure = self.find_measure(name, formula.local)
        if not measure and not columns:
            # The functions of the INFO family list the model's own objects.
            is_listing = any(each.startswith("info.") for each in names.functions)
            is_made = name in names.texts or (
                is_bare and (is_listing or _GENERATED.fullmatch(name))
            )
            if not table and (not is_made or "related" in names.functions):
                columns = [(e, name) for e in self.model.tables if self.has_column((e, name))]
            if not columns and not is_made:
                return self.missing("a DAX formula names a field that the model lacks", table)
        usage = self.measure(measure) if measure else Usage()
        for key in columns:
            usage.add(self.column(key))
        return usage
