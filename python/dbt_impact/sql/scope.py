"""Decides which column a name means."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import partial
from typing import NamedTuple

from sqlglot import exp

from dbt_impact.errors import Unresolved
from dbt_impact.sql.dialects import Engine
from dbt_impact.sql.kinds import Kinds
from dbt_impact.sql.members import member_of
from dbt_impact.sql.relation import (
    COPY,
    NOTHING,
    STAR,
    Field,
    Input,
    Inputs,
    Key,
    Relation,
    computed,
    inputs_of,
    stored_name,
)
from dbt_impact.sql.sites import Sites

Name = Sequence[exp.Expr]

_PSEUDO_COLUMNS = frozenset(
    """
    _dbt_max_partition _file_name _metadata _partitiondate _partitiontime _table_suffix
    cmax cmin ctid rowid tableoid xmax xmin
    """.split()  # noqa: SIM905
)
# Values that look like columns. With a qualifier or in quotes, they are columns.
_KEYWORDS = frozenset(
    """
    current_catalog current_database current_role current_schema current_user dbt_internal_dest
    default grouping__id localtime localtimestamp session_user sysdate systimestamp user
    """.split()  # noqa: SIM905
)
_CONNECT_BY_KEYWORDS = {"level", "connect_by_isleaf", "connect_by_iscycle"}
# Postgres reads `t.to_json` as `to_json(t)`.
_ROW_FUNCTIONS = {"row_to_json", "to_json", "to_jsonb"}
_NO_OUTPUT = Relation()


class Source(NamedTuple):
    """An item of a FROM clause. `path` is its alias, or else its dotted name, in lower case."""

    path: tuple[str, ...]
    relation: Relation
    #: Tells the item from any other, even one of the same table and name.
    token: object = None

    @property
    def alias(self) -> str:
        return self.path[-1] if self.path else ""

    def answers_to(self, qualifier: tuple[str, ...]) -> bool:
        shared = min(len(qualifier), len(self.path))
        return shared > 0 and qualifier[-shared:] == self.path[-shared:]


@dataclass
class Tables:
    """A FROM clause, or as much of one as has been joined so far."""

    sources: list[Source] = field(default_factory=list)
    #: What `*` expands to: each field with the alias of its source.
    columns: list[tuple[str, Field]] = field(default_factory=list)
    #: The columns that USING or NATURAL merged, by lower-case name.
    merged: dict[str, list[Field]] = field(default_factory=dict)
    rows: Inputs = NOTHING
    order: Inputs = NOTHING
    #: Each part of a key is a source's token and the name of one of its columns.
    keys: tuple[Key, ...] = ()
    #: For a merged column, the part that it always equals.
    merged_terms: dict[str, Hashable] = field(default_factory=dict)
    is_one_row: bool = False

    @classmethod
    def of(cls, path: tuple[str, ...], relation: Relation) -> Tables:
        source = Source(path, relation, object())
        alias = source.alias
        columns = [(alias, column) for column in relation.fields]
        keys = tuple(
            key._replace(parts=frozenset((source.token, name) for name in key.parts))
            for key in relation.keys
        )
        rows, order = relation.rows, relation.order
        return cls([source], columns, {}, rows, order, keys, {}, relation.is_one_row)

    def find(self, lower: str) -> list[Field]:
        return self.merged.get(lower) or [
            column for source in self.sources for column in source.relation.by_name.get(lower, ())
        ]

    def relation(self) -> Relation:
        relations = [source.relation for source in self.sources]
        return Relation(
            tuple(column for _, column in self.columns),
            tuple(dict.fromkeys(columns for each in relations for columns in each.unlisted)),
            frozenset(owner for each in relations for owner in each.owners),
            self.rows,
            self.order,
        )


@dataclass
class Statement:
    """What the scopes of one statement share, and what they learn on the way."""

    tree: exp.Expr
    kinds: Kinds
    sites: Sites
    engine: Engine
    #: The relation that a dotted table name means, or None if the project has no such table.
    find_table: Callable[[tuple[str, ...]], Relation | None]
    #: Binds a subquery. It is passed in because queries and expressions contain each other.
    bind_query: Callable[[exp.Expr, Scope], Relation]
    #: Binds an expression, and is passed in for the same reason.
    bind_value: Callable[[exp.Expr, Scope], Inputs]
    #: The user's own functions that are known to return one value, in lower case.
    scalars: frozenset[str] = frozenset()
    #: Whether to find lookups and excluded branches, which needs all the SQL to be in sight.
    narrows: bool = False
    #: Whether the text at an offset is the same on each run.
    is_written: Callable[[int], bool] = lambda offset: True
    #: The dotted names of the tables that it reads and the project does not have.
    unknown_tables: set[tuple[str, ...]] = field(default_factory=set)
    #: Its calls of functions that are not known to be built in.
    unknown_calls: list[exp.Expr] = field(default_factory=list)
    #: The (asset, column) pairs whose drop would break the statement, each with the offsets at
    #: which it or a copy is named. None stands for a use without a name, such as by position.
    named: dict[tuple[str, str], set[int | None]] = field(default_factory=dict)
    #: The members of those columns that it names.
    named_members: set[Input] = field(default_factory=set)
    #: The key of each lookup, by the `id` of its join, and the inputs that would choose rows
    #: without those keys.
    lookups: dict[int, Key] = field(default_factory=dict)
    lookup_inputs: set[Input] = field(default_factory=set)
    #: Those that it names although the asset does not have them.
    missing: set[tuple[str, str]] = field(default_factory=set)
    #: Every CTE, and every item of every FROM clause.
    sources: list[Source] = field(default_factory=list)
    #: How many times a query has been bound.
    bindings: int = 0

    def name(self, inputs: Inputs, at: exp.Expr | None = None) -> Inputs:
        """Record that the SQL depends on a value being there, so that it no longer just rides."""
        offset = at.meta_get("start") if at else None
        riding = []
        for each in inputs:
            if each.role in (STAR, COPY):
                self.named.setdefault((each.asset, each.column), set()).add(offset)
                riding += [each] if each.role == STAR else []
        if riding:
            copies = (Input(e.asset, e.column, COPY, e.site, e.member, e.into) for e in riding)
            inputs = inputs.difference(riding).union(copies)
        return self.sites.stamp(inputs, at) if at else inputs

    def is_fixed(self, literal: exp.Expr) -> bool:
        offset = literal.meta_get("start")
        return offset is not None and self.is_written(offset + literal.is_string)

    def member(self, inputs: Inputs, steps: Sequence[str | None]) -> Inputs:
        """The inputs of a member of a value."""
        inputs = member_of(inputs, steps)
        self.named_members.update(each for each in inputs if each.member)
        return inputs


class Prefer(Enum):
    """What a name means when it is both a table's column and an alias in the select list."""

    COLUMN = auto()
    BOTH = auto()


@dataclass
class Scope:
    statement: Statement
    outer: Scope | None = None
    #: None stands for a CTE that is defined further on.
    ctes: Mapping[str, Relation | None] = field(default_factory=dict)
    tables: Tables = field(default_factory=Tables)
    aliases: dict[str, Inputs] = field(default_factory=dict)
    windows: dict[str, exp.Expr] = field(default_factory=dict)
    #: Aliases that may be used before their place in the select list, each with its evaluator.
    later_aliases: dict[str, Callable[[], Inputs]] = field(default_factory=dict)
    #: The SELECT that is being bound.
    select: exp.Expr | None = None
    #: What it returns, once its select list is bound.
    output: Relation = _NO_OUTPUT

    def inner(self, tables: Tables | None = None) -> Scope:
        return Scope(self.statement, self, self.ctes, tables or Tables(), select=self.select)

    def with_aliases_ahead(self) -> Scope:
        """The scope, with the select list's aliases if the engine may let FROM use them."""
        if self.select is None or not self.statement.engine.aliases_ahead:
            return self
        scope = replace(self, aliases=dict(self.aliases), later_aliases={})
        for item in self.select.expressions:
            if isinstance(item, exp.Alias):
                bind = partial(self.statement.bind_value, item.this, scope)
                scope.later_aliases[item.alias.lower()] = bind
        return scope

    def is_table(self, name: Name) -> bool:
        """Whether a name that sqlglot took for a column's is a table's or a CTE's."""
        path = tuple(part.name for part in name)
        if self.has_column(path[0].lower()) or self.sources_called(name[:-1]):
            return False
        is_cte = len(path) == 1 and path[0].lower() in map(str.lower, self.ctes)
        return is_cte or self.statement.find_table(path) is not None

    def query(self, node: exp.Expr) -> Relation:
        return self.statement.bind_query(node, self)

    def column(self, name: Name, prefer: Prefer = Prefer.COLUMN) -> Inputs:
        """The inputs of a dotted name. One that nothing offers is taken to have been dropped."""
        found = self.existing(name, prefer)
        if found is None and len(name) > 1 and name[0].name.lower() == "alias":  # DuckDB
            found = self.aliases.get(name[1].name.lower())
        if found is not None:
            return found
        # Later clauses can use the names that the engine gives, as in `select s.a ... group by a`.
        if len(name) == 1 and (named := self.output.by_name.get(name[0].name.lower())):
            return self._use(named, name[0])
        unnamed = inputs_of(each for each in self.output.fields if each.loose)
        return self._absent(name) | self._alias_ahead(name) | computed(unnamed)

    def existing(self, name: Name, prefer: Prefer = Prefer.COLUMN) -> Inputs | None:
        found = self._qualified(name) if len(name) > 1 else None
        if found is None:
            # With a table of that name in sight, `t.x` is only a struct's member if `t` surely is.
            surely = len(name) > 1 and any(self._qualifiers(name))
            found = self._unqualified(name[0], prefer, surely)
            if found is not None and len(name) > 1:
                found = self._member(found, name[1:])
        return found

    def has_column(self, lower: str) -> bool:
        return any(scope.tables.find(lower) or lower in scope.aliases for scope in self._chain())

    def sources_called(self, qualifier: Name) -> list[Source]:
        path = tuple(part.name.lower() for part in qualifier)
        for scope in self._chain():
            if sources := [each for each in scope.tables.sources if each.answers_to(path)]:
                return sources
        return []

    def outer_tables(self) -> list[Tables]:
        """The FROM clauses around this one, whose columns a subquery can use."""
        return [scope.tables for scope in self._chain() if scope is not self]

    def spelled(self, fields: list[Field], identifier: exp.Expr) -> list[Field]:
        """Those of the fields, all alike but for case, that have the identifier's own case."""
        engine = self.statement.engine
        if not engine.case_sensitive:
            return fields
        stored = engine.fold(identifier)
        return [each for each in fields if each.name == stored]

    def _chain(self) -> Iterator[Scope]:
        scope: Scope | None = self
        while scope is not None:
            yield scope
            scope = scope.outer

    def _use(self, fields: list[Field], identifier: exp.Expr) -> Inputs:
        inputs = fields[0].inputs if len(fields) == 1 else inputs_of(fields)
        return self.statement.name(inputs, identifier)

    def _member(self, inputs: Inputs, names: Name) -> Inputs:
        return self.statement.member(inputs, [each.name for each in names]) if names else inputs

    def _qualifiers(self, name: Name) -> Iterator[tuple[Relation, int]]:
        """Each relation that a prefix of the name could mean, with the prefix's length."""
        path = tuple(part.name.lower() for part in name)
        for scope in self._chain():
            for length in range(len(name) - 1, 0, -1):
                for source in scope.tables.sources:
                    if source.answers_to(path[:length]):
                        yield source.relation, length

    def _qualified(self, name: Name) -> Inputs | None:
        found: Inputs | None = None
        for relation, length in self._qualifiers(name):
            identifier = name[length]
            listed = relation.by_name.get(identifier.name.lower(), [])
            fields = self.spelled(listed, identifier) or listed or relation.guesses(identifier.name)
            if fields:
                inputs = self._member(self._use(fields, identifier), name[length + 1 :])
                found = inputs if found is None else found | inputs
            if listed:
                break
        return found

    def _unqualified(self, identifier: exp.Expr, prefer: Prefer, surely: bool) -> Inputs | None:
        """Search outwards until a column is certain, keeping all that the name might mean."""
        lower = identifier.name.lower()
        either = prefer is Prefer.BOTH or self.statement.engine.aliases_everywhere
        candidates: list[Field] = []
        for scope in self._chain():
            listed = scope.tables.find(lower)
            if (either or not listed) and (alias := scope._alias(lower)) is not None:
                candidates.append(Field(lower, alias))
            if exact := self.spelled(listed, identifier):
                return self._use(candidates + exact, identifier)
            candidates += listed
            if not listed and not surely:
                for source in scope.tables.sources:
                    candidates += source.relation.guesses(identifier.name)
        if not surely and lower not in self.aliases:
            for source in self.sources_called([identifier]):
                row = source.relation.whole_row("a whole-row reference")
                candidates.append(Field(lower, computed(row)))
        return self._use(candidates, identifier) if candidates else None

    def _alias(self, lower: str) -> Inputs | None:
        if lower not in self.aliases and lower in self.later_aliases:
            self.aliases[lower] = self.later_aliases.pop(lower)()
        return self.aliases.get(lower)

    def _alias_ahead(self, name: Name) -> Inputs:
        """What the name means if it is no dropped column, but an alias further down the list."""
        item: exp.Expr | None = name[0]
        while item is not None and item.parent is not self.select:
            item = item.parent
        if not self.statement.engine.aliases_ahead or self.select is None or item is None:
            return NOTHING
        later = self.select.expressions[(item.index or 0) + 1 :]
        found = [
            self.statement.bind_value(each.this, self)
            for each in (later if item.arg_key == "expressions" else ())
            if isinstance(each, exp.Alias) and each.alias.lower() == name[0].name.lower()
        ]
        return computed(NOTHING.union(*found))

    def _absent(self, name: Name) -> Inputs:
        relation, length = next(self._qualifiers(name), (None, 0))
        column = stored_name(name[length].name)
        if (
            column in _PSEUDO_COLUMNS
            or column.startswith(("$", "metadata$"))
            or name[-1].name.lower() == "nextval"
        ):
            return NOTHING
        if relation is None and not name[0].args.get("quoted"):
            is_tree = self.select is not None and self.select.args.get("connect")
            if column in _KEYWORDS or (is_tree and column in _CONNECT_BY_KEYWORDS):
                return NOTHING
            if column == "rownum" and self.statement.engine.name == "oracle":
                return self.tables.order
        if relation is not None and column in _ROW_FUNCTIONS:
            return self.statement.name(computed(relation.whole_row("a whole-row reference")))
        if self.statement.engine.has_column_patterns and set(column) & set("*+?|"):
            raise Unresolved("columns are picked by a pattern")
        if relation is not None:
            owners = relation.owners
        else:
            sources = [source for scope in self._chain() for source in scope.tables.sources]
            owners = frozenset(owner for source in sources for owner in source.relation.owners)
        if not owners:
            raise Unresolved(f"no table in scope has the column {column}")
        self.statement.missing.update((owner, column) for owner in owners)
        inputs = frozenset(Input(owner, column, STAR) for owner in owners)
        inputs = self.statement.name(inputs, name[length])
        return computed(inputs) if length + 1 < len(name) else inputs
