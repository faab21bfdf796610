"""Binds a FROM clause: tables, subqueries, table functions and their joins."""

from __future__ import annotations

import re
from dataclasses import replace

from sqlglot import exp
from sqlglot.dialects.dialect import UsingColumnOrder

from dbt_impact.errors import Unresolved
from dbt_impact.sql.branches import filtered
from dbt_impact.sql.expressions import QUERIES, arguments, values
from dbt_impact.sql.lookups import depending_on, joined_keys, looked_up, match_of
from dbt_impact.sql.pivots import pivot
from dbt_impact.sql.relation import (
    LOOKUP,
    NOTHING,
    Field,
    Inputs,
    Relation,
    Unlisted,
    as_role,
    computed,
    riding,
)
from dbt_impact.sql.scope import Scope, Tables
from dbt_impact.sql.terms import named_term

_FILE_OR_SYSTEM_TABLE = re.compile(r"dual|(pg|duckdb|sqlite|stl|stv|svl|svv)_\w+|.*[./].*")
_SYSTEM_SCHEMAS = {"information_schema", "pg_catalog", "account_usage", "sys"}
_FLATTEN_COLUMNS = ["SEQ", "KEY", "PATH", "INDEX", "VALUE", "THIS"]


def bind_from(select: exp.Expr, scope: Scope) -> Tables:
    clause = select.args.get("from_")
    tables = bind_item(clause.this, scope) if clause else Tables()
    return _extend(tables, select, scope)


def bind_item(node: exp.Expr, scope: Scope) -> Tables:
    """One item of a FROM clause, with the pivots and joins that hang from it."""
    if isinstance(node, exp.Subquery) and _is_join_group(node.this):
        tables = bind_item(node.this, scope)
        if node.alias:
            tables = _source(node, (), tables.relation(), scope)
    elif isinstance(node, exp.Table) and isinstance(node.this, (exp.Identifier, exp.Dot)):
        path = tuple(part.name for part in node.parts)
        tables = _source(node, path, _table(node, path, scope), scope)
    elif isinstance(node, exp.AtIndex):
        # Redshift's `from orders o, o.items as item at place`.
        tables = _function(node.this, scope, node.expression)
    elif isinstance(node, QUERIES):
        tables = _source(node, (), scope.query(node), scope)
    elif isinstance(node, (exp.Lateral, exp.Table)) and isinstance(node.this, QUERIES):
        relation = scope.with_aliases_ahead().query(node.this)
        tables = _source(node if node.alias else node.this, (), relation, scope)
    elif isinstance(node, (exp.Table, exp.UDTF, exp.Func, exp.Alias, exp.Column)):
        tables = _function(node, scope, node.args.get("offset"))
    else:
        raise Unresolved("a FROM clause holds something that is not traced")
    if isinstance(node, (exp.Table, exp.TableFromRows)):
        tables.rows |= _rows_read(node, tables, scope)
        # A sample can repeat rows or lose them, and so can a table's history.
        if arguments(node, "sample", "version", "when", "system_time", "changes"):
            tables.keys, tables.is_one_row = (), False
    return tables if isinstance(node, exp.Select) else _extend(tables, node, scope)


def _rows_read(node: exp.Expr, tables: Tables, scope: Scope) -> Inputs:
    """What picks a sample of a table, or its state at some time."""
    options = arguments(node, "sample", "version", "when", "system_time")
    inputs = values(options, scope.inner(tables))
    for sample in arguments(node, "sample"):
        for key in arguments(sample, "bucket_field"):
            inputs |= (
                scope.inner(tables).column([key]) if isinstance(key, exp.Identifier) else NOTHING
            )
    if node.args.get("changes"):
        inputs |= tables.relation().whole_row("CHANGES")
    return as_role(inputs, "where")


def is_outside_table(path: tuple[str, ...]) -> bool:
    """Whether a name that the project lacks could be a view over the project's tables."""
    lower = [part.lower() for part in path]
    is_file = "/" in lower[-1] or (len(path) == 1 and _FILE_OR_SYSTEM_TABLE.fullmatch(lower[0]))
    return not is_file and not _SYSTEM_SCHEMAS.intersection(lower[:-1])


def rename(relation: Relation, alias: exp.Expr | None, scope: Scope) -> Relation:
    """Apply the column list of `AS t(a, b)`, and number duplicate names as the engine does."""
    engine = scope.statement.engine
    if names := [engine.fold(each) for each in arguments(alias, "columns")] if alias else []:
        keys = tuple(key for key in relation.keys if not key.parts)
        relation = replace(relation, keys=keys, branches=())
        if relation.unlisted:
            inputs = computed(relation.whole_row("a column list"))
            return replace(relation, fields=tuple(Field(name, inputs) for name in names))
        if len(names) > len(relation.fields):
            raise Unresolved("a column list is longer than the relation that it renames")
        used = scope.statement.name
        renamed = tuple(Field(name, used(relation.at(at))) for at, name in enumerate(names))
        relation = replace(relation, fields=renamed + relation.fields[len(names) :])
    if engine.numbers_duplicates and len(relation.by_name) < len(relation.fields):
        relation = replace(relation, fields=_numbered(relation.fields), keys=(), branches=())
    return relation


def _numbered(fields: tuple[Field, ...]) -> tuple[Field, ...]:
    taken: set[str] = set()
    earlier: dict[str, tuple[int, Inputs]] = {}
    result = []
    for each in fields:
        # `id_1` vanishes when an earlier `id` does, so it depends on that one too.
        number, inputs = earlier.get(each.name.lower(), (0, NOTHING))
        name = each.name
        while name.lower() in taken:
            number += 1
            name = f"{each.name}_{number}"
        taken.add(name.lower())
        earlier[each.name.lower()] = number, inputs | riding(each.inputs)
        result.append(Field(name, each.inputs | inputs, each.loose))
    return tuple(result)


def _is_join_group(node: exp.Expr) -> bool:
    """Whether parentheses hold a FROM item, as in `(a join b on ...)`, and not a query."""
    while isinstance(node, exp.Subquery):
        if node.alias or node.args.get("joins") or node.args.get("pivots"):
            return True
        node = node.this
    return not isinstance(node, QUERIES) or bool(isinstance(node, exp.Values) and node.alias)


def _source(node: exp.Expr, path: tuple[str, ...], relation: Relation, scope: Scope) -> Tables:
    path = (node.alias,) if node.alias else path
    if not isinstance(node, exp.Values):
        relation = rename(relation, node.args.get("alias"), scope)
    if scope.statement.narrows and not scope.statement.engine.aliases_everywhere:
        relation = filtered(node, "".join(path[-1:]).lower(), relation, scope)
    tables = Tables.of(tuple(part.lower() for part in path), relation)
    scope.statement.sources += tables.sources
    return tables


def _table(node: exp.Table, path: tuple[str, ...], scope: Scope) -> Relation:
    statement = scope.statement
    lower = path[-1].lower()
    key = cte_key(node.this, scope)
    if len(path) == 1 and key in scope.ctes:
        cte = scope.ctes[key]
        if cte is None:
            raise Unresolved(f"the CTE {lower} is read before it is defined")
        return cte
    if (relation := statement.find_table(path)) is not None:
        return relation
    if any(scope.sources_called(node.parts[:length]) for length in range(1, len(path))):
        # Redshift's `from orders o, o.items i` walks an array.
        items = computed(scope.column(node.parts))
        return Relation(unlisted=(Unlisted(lower, inputs=items),)).filtered(items, "unnest")
    if len(path) == 1 and not _FILE_OR_SYSTEM_TABLE.fullmatch(lower):
        raise Unresolved(f"{lower} is neither a CTE nor a table that dbt knows")
    if is_outside_table(path):
        statement.unknown_tables.add(path)
    return Relation(unlisted=(Unlisted("a table that dbt does not know"),))


def cte_key(identifier: exp.Expr, scope: Scope) -> str:
    engine = scope.statement.engine
    return engine.fold(identifier) if engine.case_sensitive else identifier.name.lower()


def _function(node: exp.Expr, scope: Scope, offset: exp.Expr | bool | None) -> Tables:
    """UNNEST, FLATTEN and the like: the arguments decide both the values and the rows."""
    calls = arguments(node, "this", "expressions", "rows_from")
    calls = [node] if isinstance(node, (exp.Column, exp.Func)) and not node.alias else calls
    for call in calls:
        is_name = isinstance(call, (exp.DynamicIdentifier, exp.Literal, exp.Parameter))
        if is_name and not isinstance(node, exp.Unnest):
            raise Unresolved("a table's name is computed")
        if any(_is_table_argument(each, scope) for each in call.walk(prune=_is_query)):
            raise Unresolved("a table is passed to a function")
    # ROWS FROM wraps each of its calls in a table.
    bare = [call.this if isinstance(call, exp.Table) else call for call in calls]
    inputs = values(bare, scope.with_aliases_ahead())

    fold = scope.statement.engine.fold
    holder = node if node.args.get("alias") or not calls else calls[0]
    alias = holder.args.get("alias")
    if isinstance(holder, (exp.Alias, exp.Column)):  # ClickHouse's ARRAY JOIN
        names = [holder.alias_or_name]
    else:
        names = [fold(each) for each in arguments(alias, "columns")] if alias else []
    if not names and calls and isinstance(calls[0], exp.Explode):
        names = _FLATTEN_COLUMNS if scope.statement.engine.name == "snowflake" else []
    # The members of an unnested struct can be named directly.
    loose = not isinstance(holder, (exp.Alias, exp.Column))
    fields = [Field(name, inputs, loose) for name in names]
    if offset:
        name = fold(offset) if isinstance(offset, exp.Expr) else "ordinality"
        fields.append(Field(name, inputs))
    unlisted = () if names else (Unlisted("a table function", inputs=inputs),)
    relation = Relation(tuple(fields), unlisted).filtered(inputs, "unnest")
    label = holder.alias or (names[0] if names else _function_name(node, calls))
    tables = Tables.of((label.lower(),), relation)
    scope.statement.sources += tables.sources
    return tables


def _is_query(node: exp.Expr) -> bool:
    return isinstance(node, QUERIES)


def _is_table_argument(node: exp.Expr, scope: Scope) -> bool:
    takers = (exp.Anonymous, exp.Kwarg, exp.TableFromRows)
    if isinstance(node, exp.Column) and isinstance(node.parent, takers):
        return scope.is_table(node.parts)
    return isinstance(node, exp.Table) and isinstance(node.this, exp.Identifier)


def _function_name(node: exp.Expr, calls: list[exp.Expr]) -> str:
    call = node if isinstance(node, exp.Unnest) or not calls else calls[0]
    if isinstance(call, exp.GenerateSeries):
        return "range" if call.args.get("is_end_exclusive") else "generate_series"
    return call.name if isinstance(call, exp.Anonymous) else call.key


def _extend(tables: Tables, node: exp.Expr, scope: Scope) -> Tables:
    if not isinstance(node, exp.Select):
        tables = _pivoted(tables, node, scope)
    for join in arguments(node, "joins"):
        tables = _pivoted(_join(tables, join, scope), join, scope)
    for lateral in arguments(node, "laterals"):
        tables = _side_by_side(tables, bind_item(lateral, scope.inner(tables)))
    return _pivoted(tables, node, scope) if isinstance(node, exp.Select) else tables


def _pivoted(tables: Tables, node: exp.Expr, scope: Scope) -> Tables:
    for each in arguments(node, "pivots"):
        path = tables.sources[-1].path if tables.sources else ()
        tables = _source(each, path, pivot(each, scope.inner(tables)), scope)
    return tables


def _side_by_side(left: Tables, right: Tables) -> Tables:
    return Tables(
        left.sources + right.sources,
        left.columns + right.columns,
        left.merged | right.merged,
        left.rows | right.rows,
        left.order | right.order,
        merged_terms=left.merged_terms | right.merged_terms,
    )


def _join(left: Tables, join: exp.Expr, scope: Scope) -> Tables:
    # Any item may be lateral: DuckDB needs no keyword for it.
    right = bind_item(join.this, scope.inner(left))
    for more in arguments(join, "expressions"):
        right = _side_by_side(right, bind_item(more, scope.inner(left)))
    both = _side_by_side(left, right)
    method, kind = join.text("method").upper(), join.text("kind").upper()

    conditions = arguments(join, "on", "match_condition", "nearest")
    keys = values(conditions, scope.inner(both).with_aliases_ahead())
    if method == "POSITIONAL":
        keys |= both.order
    using = [
        each.this if isinstance(each, exp.Column) else each for each in arguments(join, "using")
    ]
    if method == "NATURAL":
        using = _common_columns(left, right)
    side = join.text("side").upper()
    if using:
        keys |= _merge(using, left, right, both, side, scope)

    rows = both.rows | as_role(keys, "join")
    if kind in ("SEMI", "ANTI") and scope.statement.engine.name != "clickhouse":
        return replace(right if side == "RIGHT" else left, rows=rows, is_one_row=False)
    statement = scope.statement
    if not statement.narrows:
        return replace(both, rows=rows)

    match = match_of(join, using, left, right, scope)
    unique = joined_keys(join, match, left, right)
    if lookup := looked_up(join, match, left, right):
        found, key = lookup
        place = next(
            (n for each in (*conditions, *using) for n in each.find_all(exp.Identifier)), join
        )
        stamp = statement.sites.stamp
        inputs = as_role(keys | found.rows, LOOKUP)
        unplaced = frozenset(each for each in inputs if not each.site)
        inputs = inputs - unplaced | stamp(unplaced, place)
        statement.lookups[id(join)] = key
        statement.lookup_inputs |= inputs if key.premises else NOTHING
        left, right = (depending_on(e, inputs) if e is found else e for e in (left, right))
        both = _side_by_side(left, right)
        if using:
            _merge(using, left, right, both, side, scope)
        rows = both.rows | stamp(as_role(key.guards, "join"), place)
    return replace(both, rows=rows, keys=unique)


def _common_columns(left: Tables, right: Tables) -> list[exp.Expr]:
    for side in (left, right):
        side.relation().require_positions("a NATURAL join")
    names = dict.fromkeys(each.name for _, each in left.columns if right.find(each.name.lower()))
    return [exp.to_identifier(name, quoted=True) for name in names]


def _merge(
    using: list[exp.Expr], left: Tables, right: Tables, both: Tables, side: str, scope: Scope
) -> Inputs:
    """Merge the USING columns within `both`, and return the inputs of the join's condition."""
    statement = scope.statement
    keys = NOTHING
    merged: dict[str, Field] = {}
    for name in using:
        first, second = (Scope(statement, tables=each).column([name]) for each in (left, right))
        keys |= first | second
        inputs = {"RIGHT": second, "FULL": first | second}.get(side, first)
        merged[name.name.lower()] = Field(statement.engine.fold(name), inputs)
        term = named_term(name.name, right if side == "RIGHT" else left)
        both.merged_terms[name.name.lower()] = None if side == "FULL" else term
    both.merged |= {lower: [each] for lower, each in merged.items()}

    def others(tables: Tables) -> list[tuple[str, Field]]:
        return [each for each in tables.columns if each[1].name.lower() not in merged]

    order = statement.engine.dialect.USING_COLUMN_ORDER
    unplaced = dict(merged)
    in_place = [(alias, unplaced.pop(each.name.lower(), each)) for alias, each in left.columns]
    in_place += [("", each) for each in unplaced.values()]
    if order is UsingColumnOrder.IN_PLACE:
        both.columns = in_place + others(right)
    else:
        leading = [("", each) for each in merged.values()]
        if order is UsingColumnOrder.LEFT_TABLE:
            leading = [each for each in in_place if each[1].name.lower() in merged]
        both.columns = leading + others(left) + others(right)
    return keys
