"""Works out what a query of an explore reads: its fields, and only the joins that they need."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from dbt_impact.bi.looker.formulas import Formula, bound
from dbt_impact.bi.looker.syntax import Block
from dbt_impact.bi.looker.views import View, unnesting
from dbt_impact.bi.uses import (
    NOTHING,
    ROWS,
    Kind,
    Use,
    Uses,
    blind,
    computed,
    filtering,
    together,
    unknown,
)

if TYPE_CHECKING:
    from dbt_impact.bi.looker.models import Defined, Model

#: Measures that repeated rows would change, so that Looker tells rows apart by the primary key.
_SYMMETRIC = {"average", "count", "median", "percentile", "sum"}
_KNOWN = {
    *("access_filter", "aggregate_table", "always_filter", "always_join", "cancel_grouping_fields"),
    *("case_sensitive", "conditionally_filter", "description", "extends", "extension", "fields"),
    *("final", "from", "group_label", "hidden", "join", "label", "persist_for", "persist_with"),
    *("query", "required_access_grants", "sql_always_having", "sql_always_where", "sql_preamble"),
    *("sql_table_name", "symmetric_aggregates", "tags", "view_label", "view_name"),
}
_KNOWN_IN_JOIN = {
    *("fields", "foreign_key", "from", "outer_only", "relationship", "required_access_grants"),
    *("required_joins", "sql", "sql_foreign_key", "sql_on", "sql_table_name", "sql_where", "type"),
    *("view_label", "label", "description"),
}


@dataclass
class Needs:
    """What a field or a clause brings into a query. Views go by their aliases in the explore."""

    uses: Uses = NOTHING
    views: set[str] = field(default_factory=set)
    #: The view and the type of each measure.
    aggregates: set[tuple[str, str]] = field(default_factory=set)
    #: Columns of whichever view of the query has them.
    bare: Uses = NOTHING

    def add(self, other: Needs, as_filter: bool = False) -> None:
        self.uses |= filtering(other.uses) if as_filter else computed(other.uses)
        self.views |= other.views
        self.aggregates |= other.aggregates
        self.bare |= other.bare


class Explore:
    def __init__(self, model: Model, defined: Defined) -> None:
        self.model = model
        self.block = block = defined.block
        self.doubt = defined.doubt
        self.base = block.values.get("view_name", block.name).lower()
        #: The block of each view by its alias. That of the base view is the explore's own.
        self.parts = {self.base: block} | {each.name.lower(): each for each in block.all("join")}
        self._fields: dict[tuple[str, str], Needs] = {}
        self._joins: dict[str, Needs] = {}

    def query(self) -> Query:
        return Query(self)

    def view(self, alias: str) -> View:
        part = self.parts[alias]
        return self.model.view(
            part.values.get("from", alias), "sql" in part.values, part.values.get("sql_table_name")
        )

    def find(self, reference: str, within: str | None = None) -> tuple[str, str] | None:
        """The alias and the field that a reference means. Without a view, it is one `within`."""
        alias, _, name = reference.strip().rpartition(".")
        alias = alias.lower() or within or self.base
        found = self.view(alias).find(name) if alias in self.parts else None
        return (alias, found) if found else None

    def is_measure(self, reference: str) -> bool:
        found = self.find(reference)
        return bool(found and all(e == "measure" for e, _ in self.view(found[0]).blocks[found[1]]))

    def referenced(self, reference: str, within: str | None = None) -> Needs:
        if found := self.find(reference, within):
            return self.field(*found)
        alias, _, name = reference.strip().rpartition(".")
        alias = alias.lower() or within or self.base
        if alias in self.parts:
            return Needs(self.view(alias).missing(name), {alias})
        near = together(self.view(each).dataset.rows for each in self.parts)
        return Needs(unknown(f"the explore {self.block.name} has no view {alias}", near))

    def shown(self, reference: str) -> Needs:
        """A field, with those that its links, its `html` and its order read."""
        own = self.referenced(reference)
        needs = Needs(own.uses, set(own.views), set(own.aggregates), own.bare)
        if found := self.find(reference):
            alias, view = found[0], self.view(found[0])
            for name in view.field(found[1]).shown_with:
                if other := self.find(name, alias) or self.find(view.own(name) or "", alias):
                    needs.add(self.field(*other))
        return needs

    def field(self, alias: str, name: str) -> Needs:
        if (alias, name) in self._fields:
            return self._fields[alias, name]
        view = self.view(alias)
        own = view.field(name)
        needs = self._fields[alias, name] = Needs(views={alias})
        needs.aggregates = {(alias, each) for each in own.aggregates}
        for reference in own.inputs | own.filters:
            needs.add(self._input(reference, alias), reference not in own.inputs)
        for formula in own.formulas:
            # The dataset has the columns that go by the view's own name.
            own_name = alias if alias == view.block.name.lower() else ""
            needs.add(self._qualified(e for e in formula.qualified if e[0] != own_name))
            needs.bare |= NOTHING if view.has_table else formula.bare
        if not view.has_table and any(e.columns or e.bare or e.qualified for e in own.formulas):
            needs.add(self._unnested(alias))
        needs.uses |= view.dataset.column(name)
        return needs

    def join(self, alias: str) -> Needs:
        """What it takes to bring one view into a query."""
        if alias in self._joins:
            return self._joins[alias]
        needs = self._joins[alias] = Needs(self.view(alias).dataset.rows, {alias})
        if alias == self.base:
            return needs
        part = self.parts[alias]
        needs.views.update(self._aliases(part.names("required_joins")))
        needs.add(self._unnested(alias), as_filter=True)
        for key in part.values.keys() & {"sql_on", "sql_where", "sql_foreign_key"}:
            needs.add(self._clause(part.values[key], [alias, self.base]), as_filter=True)
        for name in part.names("foreign_key"):
            needs.add(self.referenced(name), as_filter=True)
        if part.keys() & {"foreign_key", "sql_foreign_key"}:
            needs.add(self.key(alias), as_filter=True)
        near = needs.uses | self.view(self.base).dataset.rows
        needs.uses |= _not_followed(part.keys() - _KNOWN_IN_JOIN, near)
        return needs

    def key(self, alias: str) -> Needs:
        needs = Needs()
        for name in self.view(alias).primary_key:
            needs.add(self.field(alias, name))
        return needs

    def joined(self, aliases: Iterable[str]) -> set[str]:
        """These views, and those that their joins need."""
        found = {self.base, *aliases}
        pending = list(found)
        while pending:
            new = self.join(pending.pop()).views - found
            found |= new
            pending += new
        return found

    def is_keyed(self, alias: str, aggregate: str, joined: Iterable[str]) -> bool:
        """Whether a measure of the view reads the primary key, in a query of these views."""
        if aggregate.endswith("_distinct"):
            return aggregate != "count_distinct"
        if aggregate == "count" and alias != self.base:
            return True  # It counts the key, to leave out the rows that an outer join makes up.
        if aggregate not in _SYMMETRIC:
            return False
        way = self.joined([alias])
        # Where a join needs several views, the way may lead past one that repeats this one's rows.
        is_chain = all(len(self.join(each).views) <= 2 for each in way)
        for each in {*joined, *way} - {self.base}:
            part = self.parts[each].values
            before, _, after = part.get("relationship", "many_to_one").partition("_to_")
            if part.get("type") in ("cross", "full_outer") or (each in way and before != "one"):
                return True
            if after != "one" and not (each in way and is_chain):
                return True
        return False

    @cached_property
    def always(self) -> Needs:
        """What is in every query."""
        block = self.block
        needs = Needs(blind(self.doubt) if self.doubt else NOTHING)
        needs.views = {self.base, *self._aliases(block.names("always_join"))}
        for key in block.values.keys() & {"sql_always_where", "sql_always_having"}:
            needs.add(self._clause(block.values[key], [self.base]), as_filter=True)
        for each in block.all("always_filter", "conditionally_filter", "access_filter"):
            for name in each.filtered_fields() + each.names("field"):
                needs.add(self.referenced(name), as_filter=True)
        for sql in block.names("sql_preamble"):
            needs.uses |= self.model.tracer.preamble(sql, self._parameter)
        if others := block.keys() - _KNOWN:
            near = together(self.view(each).dataset.rows for each in self.parts)
            needs.uses |= _not_followed(others, near)
        return needs

    def _input(self, reference: str, alias: str) -> Needs:
        """What a field's input adds to the uses that the dataset already has."""
        view = self.view(alias)
        own = view.own(reference)
        is_elsewhere = "." in reference and self.find(reference) not in (None, (alias, own))
        if is_elsewhere or (own is None and "." in reference):
            return self.referenced(reference)
        if own is None:
            return Needs()
        inner = self.field(alias, own)
        uses = inner.uses - view.dataset.column(own)
        return Needs(uses, inner.views, inner.aggregates, inner.bare)

    def _unnested(self, alias: str) -> Needs:
        """What a join that is written as SQL reads, such as the array that it unnests."""
        view, sql = self.view(alias), self.parts[alias].values.get("sql")
        if sql is None and unnesting(view.block):
            sql = f"cross join {unnesting(view.block)}"
        if not sql:
            return Needs()
        select = f"(select 1 from (select 1) as looker_rows {sql}\n)"
        formula = self.model.tracer.formula(select, self._parameter, self.parts)
        # A field of the unnested view cannot be what is unnested.
        own = set() if view.has_table else {e for e in formula.fields if e.startswith(f"{alias}.")}
        formula.fields -= own
        needs = self._needs(formula, [alias, self.base])
        tables = frozenset(each for each in formula.elsewhere if each.column == ROWS)
        if others := tables - view.dataset.rows - view.table_rows:
            needs.uses |= unknown("a join is written as SQL that reads another table", others)
        return needs

    def _clause(self, sql: str, within: list[str]) -> Needs:
        return self._needs(self.model.tracer.formula(sql, self._parameter, self.parts), within)

    def _needs(self, formula: Formula, within: list[str]) -> Needs:
        """`within` has the views that a name without a view may belong to."""
        needs = Needs(formula.elsewhere, bare=formula.bare)
        needs.add(self._qualified(formula.qualified))
        for reference in formula.fields:
            having = [each for each in within if self.find(reference, each)]
            for alias in having or within[:1]:
                needs.add(self.referenced(reference, alias))
        columns = frozenset(Use(None, each, Kind.COPY) for each in formula.columns)
        for alias in within if columns else ():
            needs.uses |= bound(columns, self.view(alias).table, is_only=len(within) == 1)
        return needs

    def _qualified(self, columns: Iterable[tuple[str, str]]) -> Needs:
        needs = Needs()
        for alias, column in columns:
            if alias in self.parts:
                needs.add(Needs(self.view(alias).table.column(column), {alias}))
        return needs

    def _parameter(self, name: str) -> Block | None:
        found = self.find(name)
        return self.view(found[0]).parameter(found[1]) if found else None

    def _aliases(self, names: list[str]) -> set[str]:
        return {each.lower() for each in names} & self.parts.keys()


class Query:
    """Select every field first: each can add a join, which `rows` and `keys_of` depend on."""

    def __init__(self, explore: Explore) -> None:
        self.explore = explore
        self._needs = Needs()
        self._needs.add(explore.always)

    def select(self, reference: str) -> Uses:
        return self.include(self.explore.shown(reference))

    def include(self, needs: Needs) -> Uses:
        self._needs.views |= needs.views
        self._needs.bare |= needs.bare
        return needs.uses

    def keys_of(self, reference: str) -> Uses:
        return self.keys(self.explore.shown(reference).aggregates)

    def keys(self, aggregates: set[tuple[str, str]]) -> Uses:
        """The primary keys by which these measures tell rows apart."""
        explore = self.explore
        joined = explore.joined(self._needs.views) if aggregates else set()
        keyed = {alias for alias, kind in aggregates if explore.is_keyed(alias, kind, joined)}
        return together(explore.key(alias).uses for alias in keyed)

    def rows(self) -> Uses:
        explore = self.explore
        joined = explore.joined(self._needs.views)
        joins = [explore.join(alias) for alias in joined]
        bare = self._needs.bare.union(*(each.bare for each in joins))
        tables = (explore.view(alias).table for alias in joined if bare)
        found = [filtering(bound(bare, table, is_only=len(joined) == 1)) for table in tables]
        found += [explore.always.uses, filtering(self.keys(explore.always.aggregates))]
        return together([*found, *(each.uses for each in joins)])


def _not_followed(keys: set[str], near: Uses) -> Uses:
    return together(unknown(f"the parameter {key} is not followed", near) for key in keys)
