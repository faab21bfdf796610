"""Traces a BI tool's custom SQL with the parser that traces dbt's models.

The import does not know a table's columns. A bare name in a join may so belong to either table, and
the refresh keeps the use for those that have such a column.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache

from sqlglot import exp

from dbt_impact.bi.sources import Columns, Opaque, Source, Table
from dbt_impact.bi.sql_text import tables_in
from dbt_impact.bi.uses import (
    ANY,
    NOTHING,
    TableName,
    Uses,
    blind,
    computed,
    filtering,
    needed,
    together,
    unknown,
    unsure,
)
from dbt_impact.errors import Unresolved
from dbt_impact.sql import relation as bound
from dbt_impact.sql.calls import is_in_from
from dbt_impact.sql.dialects import Engine
from dbt_impact.sql.from_clause import is_outside_table
from dbt_impact.sql.query import trace
from dbt_impact.sql.scope import Statement

_DATE_PART = re.compile(r"(?i)(iso|milli|micro)?(year|quarter|month|week|day|hour|minute|second)s?")

engine_named = cache(Engine)


class _AnyColumns(bound.Unlisted):
    """A source's columns, where one that uses them all is not refused: it uses `ANY`."""

    def field(self, name: str) -> bound.Field:
        return bound.Field(name, frozenset({bound.Input(self.label, name, bound.STAR)}))


@dataclass
class _Binding:
    """The sources of one statement. The parser knows each by its place in the list."""

    find: Callable[[tuple[str, ...]], Source]
    sources: list[Source] = field(default_factory=list)
    relations: dict[tuple[str, ...], bound.Relation] = field(default_factory=dict)
    #: The names that may be no column of the table that they were taken for.
    is_sure: Callable[[str], bool] = lambda name: True

    def relation(self, path: tuple[str, ...]) -> bound.Relation:
        if path not in self.relations:
            label, source = str(len(self.sources)), self.find(path)
            self.sources.append(source)
            columns = _AnyColumns(label, None, frozenset({bound.Input(label, ANY, bound.STAR)}))
            rows = frozenset({bound.Input(label, bound.ROWS, "from")})
            if isinstance(source, Columns):
                fields = tuple(map(columns.field, source.columns))
                self.relations[path] = bound.Relation(fields, (), frozenset({label}), rows)
            else:
                self.relations[path] = bound.Relation(unlisted=(columns,), rows=rows)
        return self.relations[path]

    def uses(self, inputs: Iterable[bound.Input]) -> Uses:
        found = []
        for each in inputs:
            source = self.sources[int(each.asset)]
            uses = source.rows if each.column == bound.ROWS else source.column(each.column)
            if not self.is_sure(each.column):
                uses = unsure(uses)
            is_same = each.role in (bound.STAR, bound.COPY) and not each.member
            found.append(uses if is_same else computed(uses))
        return together(found)

    def rows(self, relation: bound.Relation) -> Uses:
        choosing = (each for each in relation.rows if each.column != bound.ROWS)
        return filtering(self.uses(choosing)) | together(each.rows for each in self.sources)

    def named(self, statement: Statement) -> Uses:
        return needed(self.uses(bound.Input(*pair, bound.COPY) for pair in statement.named))


@dataclass(frozen=True)
class _Query:
    relation: bound.Relation
    binding: _Binding
    rows: Uses

    def column(self, name: str) -> Uses:
        relation = self.relation
        if name == ANY:
            return self.binding.uses(relation.whole_row("a query"))
        fields = relation.by_name.get(name.lower()) or relation.guesses(name)
        cause = f"it names the column {name}, which its query does not give"
        return self.binding.uses(bound.inputs_of(fields)) if fields else unknown(cause, self.rows)


@dataclass(frozen=True)
class Sql:
    """The SQL of one connection."""

    engine: Engine
    #: The connection, database and schema that a table's name may leave out.
    home: TableName
    #: What a dotted name stands for, if not for the warehouse table of that name.
    resolve: Callable[[tuple[str, ...]], Source | None] = lambda path: None

    def source(self, path: tuple[str, ...]) -> Source:
        found = self.resolve(path)
        if found is not None:
            return found
        return Table(self.home.within(path)) if is_outside_table(path) else Opaque(NOTHING)

    def query(self, sql: str) -> Source:
        """A SELECT as a source. Its `rows` need each column that it names."""
        binding = _Binding(self.source)
        try:
            relation, statement = self._trace(sql, binding)
        except Unresolved as error:
            return Opaque(self.unreadable(sql, f"its SQL cannot be traced ({error})"))
        rows = binding.rows(relation) | binding.named(statement) | _hidden_reads(statement)
        if relation.unlisted or any(each.loose for each in relation.fields):
            return _Query(relation, binding, rows)
        columns = {
            each.name: binding.uses(bound.inputs_of(relation.by_name[each.name.lower()]))
            for each in relation.fields
        }
        is_in_order = len(columns) == len(relation.fields)
        return Columns(columns, rows) if is_in_order else _Query(relation, binding, rows)

    def expression(self, sql: str, sources: Mapping[str, Source]) -> Uses:
        """What one value depends on, such as `sum(amount)`, without the rows of the `sources`.

        Each key of `sources` is an alias by which the SQL may name that source. To put other
        fields into the SQL, write a name for each, and add a `Columns` that lists those names.
        """
        aliases: dict[tuple[str, ...], str]
        aliases = {(f"dbt_impact_{at}",): alias for at, alias in enumerate(sources)}
        binding = _Binding(
            lambda path: sources[aliases[path]] if path in aliases else self.source(path)
        )
        tables = ", ".join(
            f"{path[0]} as {exp.to_identifier(alias, quoted=True).sql(self.engine.dialect)}"
            for path, alias in aliases.items()
        )
        try:
            # The line break ends a comment that the SQL may end in.
            select = f"select {sql}\n" + (f"from {tables}" if tables else "")
            relation, statement = self._trace(select, binding)
        except Unresolved as error:
            cause = f"its SQL cannot be traced ({error})"
            near = together(each.rows | each.column(ANY) for each in sources.values())
            has_query = re.search(r"(?i)\bselect\b", sql)
            return unknown(cause, near) | (self.unreadable(sql, cause) if has_query else NOTHING)
        own = {str(at) for at, path in enumerate(binding.relations) if path in aliases}
        inputs = relation.whole_row("an expression")
        # `count(*)` in a subquery reads a table's rows and none of its columns.
        others = (each.rows for at, each in enumerate(binding.sources) if str(at) not in own)
        uses = binding.uses(each for each in inputs if each.column != bound.ROWS)
        choosing = binding.uses(each for each in relation.rows if each.column != bound.ROWS)
        return uses | filtering(choosing) | together(others) | _hidden_reads(statement)

    def unreadable(self, sql: str, cause: str) -> Uses:
        """For a query that cannot be traced: any column of the tables that its text names."""
        paths, is_blind = tables_in(sql)
        uses = unknown(cause, together(self.source(path).rows for path in paths))
        return uses | (blind(cause) if is_blind else NOTHING)

    def _trace(self, sql: str, binding: _Binding) -> tuple[bound.Relation, Statement]:
        try:
            relation, statement = trace(sql, self.engine, binding.relation)
        except RecursionError:
            raise Unresolved("it is nested too deeply") from None
        except Unresolved as error:
            raise Unresolved(re.sub(r" of \d+$", "", str(error))) from None
        except Exception as error:  # A fault in sqlglot, or in us, costs only this field.
            raise Unresolved(f"the parser failed with {type(error).__name__}") from None
        aliases = {
            each.alias.lower() for each in statement.tree.find_all(exp.Alias, exp.TableAlias)
        }
        unlisted = {id(each) for each in binding.sources if not isinstance(each, Columns)}
        binding.is_sure = lambda name: (
            len(unlisted) < 2 and name.lower() not in aliases and not _DATE_PART.fullmatch(name)
        )
        return relation, statement


def _hidden_reads(statement: Statement) -> Uses:
    calls = (each for each in statement.unknown_calls if is_in_from(each))
    return together(blind(f"its SQL reads from the function {each.name}") for each in calls)
