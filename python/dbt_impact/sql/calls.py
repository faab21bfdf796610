"""What a function may do beyond computing a value from its arguments: make rows, or read tables."""

from __future__ import annotations

import re
from collections.abc import Iterator

from sqlglot import exp

from dbt_impact.sql.dialects import Engine

_MAKES_ROWS = re.compile(
    r"unnest|unlist|stack|arrayjoin|(pos|variant_)?explode(_outer)?|inline(_outer)?"
    r"|generate_(series|subscripts)|regexp_(matches|split_to_table)|string_to_table"
    r"|jsonb?_(array_elements|each|object_keys|path_query|(to|populate)_recordset)(_text|_tz)?"
)
_ROW_MAKERS = (exp.UDTF, exp.ExplodingGenerateSeries)
#: Without a node of these types, an expression makes no rows.
MAY_MAKE_ROWS = (exp.Anonymous, *_ROW_MAKERS)
# These take SQL or a table's name as text, and may get it from anywhere.
_READS_TEXT = re.compile(
    r"external_query|identifier|open(query|rowset|datasource)|query(_table)?|result_scan|to_query"
    r"|crosstab\d?|connectby|dblink|ts_stat|(query|table|cursor|schema|database)_to_xml\w*"
    r"|json_execute_serialized_sql|system\$(query_)?reference|table_changes|remote_query"
    r"|(postgres|mysql|sqlite)_query|(dict|join)(get|has|isin)\w*"
)
_READS_TEXT_IN_FROM = {"merge", "remote", "remotesecure", "cluster", "dictionary"}  # ClickHouse
_BUILT_IN_TABLES = re.compile(
    r"(read|parquet|duckdb|pragma|pg)_\w+|json_(each|tree)|range|glob|repeat|numbers|string_split"
    r"|jsonb?_(to|populate)_record"
)
_OF_AGGREGATES = (exp.Window, exp.Filter, exp.WithinGroup)
_BUILT_IN_SCHEMAS = {"pg_catalog", "system", "builtin"}


def path_of(call: exp.Expr, engine: Engine) -> tuple[str, ...]:
    """The dotted name by which a function is called."""
    parent = call.parent
    qualifier: list[exp.Expr] = []
    if isinstance(parent, exp.Dot) and call is parent.expression:
        qualifier = list(parent.flatten())[:-1]
    elif isinstance(parent, exp.Table) and call is parent.this:
        qualifier = [parent.args[key] for key in ("catalog", "db") if parent.args.get(key)]
    # In DuckDB, what stands before the dot is mostly the first argument, as in `name.upper()`.
    if engine.has_method_calls:
        qualifier = []
    names = [each.name for each in qualifier if isinstance(each, (exp.Identifier, exp.Column))]
    return tuple(".".join([*names, call.name]).split("."))


def is_in_from(call: exp.Expr) -> bool:
    holder = call.parent
    while isinstance(holder, (exp.Dot, exp.Window)):
        holder = holder.parent
    return isinstance(holder, (exp.Table, exp.Lateral, exp.TableFromRows))


def reads_text(call: exp.Expr) -> bool:
    name = call.name.lower()
    return bool(_READS_TEXT.fullmatch(name)) or (name in _READS_TEXT_IN_FROM and is_in_from(call))


def is_unknown(call: exp.Expr, engine: Engine) -> bool:
    """Whether it may be somebody's own function, which can do anything."""
    if not isinstance(call, exp.Anonymous):
        return False
    *qualifier, name = (part.lower() for part in path_of(call, engine))
    if qualifier and qualifier[-1] not in _BUILT_IN_SCHEMAS:
        return True
    parser = engine.dialect.parser_class
    return not (
        name in (engine.harmless_functions or ())
        or name.upper() in parser.FUNCTIONS
        or name.upper() in parser.FUNCTION_PARSERS
        or _MAKES_ROWS.fullmatch(name)
        or (is_in_from(call) and _BUILT_IN_TABLES.fullmatch(name))
    )


def makes_rows(call: exp.Expr) -> bool:
    """Whether a call outside FROM is known to return any number of rows for each that it gets."""
    if isinstance(call, exp.Anonymous):
        return bool(_MAKES_ROWS.fullmatch(call.name.lower()))
    return isinstance(call, _ROW_MAKERS) and call.arg_key != "unnest"  # Not `x in unnest(xs)`.


def row_makers(node: exp.Expr, engine: Engine, scalars: frozenset[str]) -> Iterator[exp.Expr]:
    """The calls in an expression that make rows or could, leaving its subqueries out."""
    if not node.find(*MAY_MAKE_ROWS):
        return
    pending = [(node, engine.harmless_functions is not None)]
    while pending:
        each, could = pending.pop()
        if isinstance(each, (exp.Query, exp.Values, exp.Pivot)):
            continue
        if makes_rows(each) or (
            could
            and is_unknown(each, engine)
            and each.name.lower() not in scalars
            and not (each.arg_key == "this" and isinstance(each.parent, _OF_AGGREGATES))
        ):
            is_method = isinstance(each.parent, exp.Dot) and each.arg_key == "expression"
            yield each.parent if is_method and each.parent else each
        # No engine lets a call within these make rows.
        could = could and not isinstance(each, (exp.AggFunc, exp.Lambda))
        pending += ((child, could) for child in each.iter_expressions())
