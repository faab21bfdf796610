"""Refuses syntax whose effect on the lineage is not known.

The binder takes an expression to depend on all that it holds, and reads the parts of a query by
name. That is only right for what is listed here, so all else falls back to table level. So does
whatever a later sqlglot learns to parse.
"""

from __future__ import annotations

import re

from sqlglot import exp

from dbt_impact.errors import Unresolved
from dbt_impact.sql.dropped import DROPPED

_FILTERS = "prewhere where connect having qualify order sort cluster distribute limit offset sample"
_HINTS = "locks options settings format for_"
_JOINS = "joins laterals pivots"
_QUERY = f"with_ {_FILTERS} {_HINTS}"

# The parts of a node that the binder reads, or that cannot change what depends on what.
_KEYS: dict[type[exp.Expr], str] = {
    exp.Select: f"{_QUERY} {_JOINS} expressions exclude distinct from_ group windows kind hint "
    "operation_modifiers",
    **dict.fromkeys(
        (exp.Union, exp.Intersect, exp.Except),
        f"{_QUERY} this expression distinct by_name side kind on",
    ),
    exp.Subquery: f"{_QUERY} {_JOINS} this alias",
    exp.With: "expressions recursive",
    exp.CTE: "this alias scalar materialized key_expressions",
    exp.From: "this",
    exp.Table: f"{_JOINS} this db catalog alias rows_from ordinality only hints indexed format "
    "pattern partition sample version when system_time changes",
    exp.TableAlias: "this columns",
    exp.TableFromRows: "this alias joins pivots sample",
    exp.Lateral: "this alias view outer cross_apply ordinality",
    exp.Unnest: "expressions alias offset explode_array",
    exp.Values: "expressions alias order limit offset pivots",
    exp.Join: "this expressions on using side kind method match_condition nearest pivots "
    "global_ hint directed",
    exp.Pivot: "this alias with_ expressions fields using group into unpivot columns "
    "include_nulls default_on_null identify_pivot_strings prefixed_pivot_columns "
    "pivot_column_naming value_columns_first",
    exp.Group: "expressions grouping_sets cube rollup totals all",
    exp.Ordered: "this desc nulls_first",
    exp.Window: "this partition_by order spec alias over first",
    exp.Star: "except_ replace rename ilike",
}
_PARTS = {kind: frozenset(keys.split()) for kind, keys in _KEYS.items()}

# Nodes whose value depends on their operands and on nothing else, or that the binder reads itself.
_FAMILIES = (exp.Func, exp.Binary, exp.Unary, exp.Predicate, exp.Column, exp.JSONPathPart)
_OTHERS = """
Alias Aliases All Any AtIndex AtTimeZone BitString Boolean Bracket ByteString Changes CharacterSet
Cluster CollateColumnConstraint ColumnConstraint ColumnDef CommentColumnConstraint Comprehension
Connect Cube DataType DataTypeParam Distinct Distribute Fetch Filter ForClause FormatJson
FormatPhrase FromTimeZone GroupingSets Having HavingMax Heredoc HexString Hint HistoricalData
Identifier IgnoreNulls IndexTableHint Interval IntervalSpan Introducer JSON JSONColumnDef
JSONExtractQuote JSONKeyValue JSONPath JSONSchema JSONValue JoinHint Lambda Limit LimitOptions
Literal Lock ModelAttribute National Nearest NotNullColumnConstraint Null ObjectIdentifier Offset
OnCondition OpenJSONColumnDef Order OverflowTruncateBehavior Parameter Partition
PathColumnConstraint PivotAlias PivotAny Placeholder PositionalColumn PreWhere Prior PseudoType
Qualify QueryOption RawString RespectNulls Rollup ScopeResolution SessionParameter Slice Sort
TableSample Tuple UnicodeString UnpivotColumns Var Variadic Version Where WindowSpec WithTableHint
WithinGroup XMLKeyValueOption XMLNamespace
""".split()  # noqa: SIM905
_LISTED = {
    kind
    for name, kind in vars(exp).items()
    if isinstance(kind, type) and (issubclass(kind, _FAMILIES) or name in _OTHERS)
}
_PART_NAMES = {"match": "MATCH_RECOGNIZE", "search": "SEARCH or CYCLE", "udfs": "WITH FUNCTION"}


def require_understood(tree: exp.Expr) -> set[type[exp.Expr]]:
    """Return the types of the tree's nodes, those of dropped arguments included."""
    if not isinstance(tree, (exp.Query, exp.Values, exp.Pivot, exp.Table)):
        raise Unresolved("the SQL is not a query that the parser can read")
    kinds = set()
    pending: list[exp.Expr] = [tree]
    while pending:
        node = pending.pop()
        kinds.add(kind := type(node))
        if (known := _PARTS.get(kind)) is not None:
            for key, part in node.args.items():
                if part and key not in known:
                    raise _refusal(_PART_NAMES.get(key, key))
        elif kind not in _LISTED:
            raise _refusal(kind.__name__)
        # ClickHouse takes filters as text among a query's settings.
        if node.arg_key == "settings" and "filter" in node.sql().lower():
            raise _refusal("a filter in SETTINGS")
        pending += node.iter_expressions()
        pending += node.meta_get(DROPPED) or ()
    return kinds


def _refusal(name: str) -> Unresolved:
    if " " not in name and not name.isupper():
        name = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", name).strip().upper()
    return Unresolved(f"{name} is not traced")
