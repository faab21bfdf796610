"""What name resolution needs to know about each engine."""

from __future__ import annotations

from string import ascii_lowercase, ascii_uppercase

from sqlglot import exp
from sqlglot.dialects.dialect import Dialect, NormalizationStrategy

from dbt_impact.sql.builtins import HARMLESS

_DIALECT_OF_ADAPTER = {
    "alloydb": "postgres",
    "fabricspark": "spark",
    "glue": "spark",
    "greenplum": "postgres",
    "impala": "hive",
    "mariadb": "mysql",
    "sqlserver": "tsql",
    "synapse": "tsql",
    "timescaledb": "postgres",
    "vertica": "postgres",
}
_CASE_SENSITIVE = {
    NormalizationStrategy.LOWERCASE,
    NormalizationStrategy.UPPERCASE,
    NormalizationStrategy.CASE_SENSITIVE,
}
_ALIASES_ONLY_AFTERWARDS = {
    *("athena", "bigquery", "databricks", "duckdb", "hive", "mysql", "oracle", "postgres"),
    *("presto", "spark", "trino", "tsql"),
}
# Engines agree on the case of these letters only.
_LOWER = str.maketrans(ascii_uppercase, ascii_lowercase)
_UPPER = str.maketrans(ascii_lowercase, ascii_uppercase)


class Engine:
    """A sqlglot dialect with its scoping rules. Raises ValueError for an unknown name."""

    def __init__(self, adapter: str) -> None:
        name = _DIALECT_OF_ADAPTER.get(adapter, adapter)
        self.name = name
        self.dialect = Dialect.get_or_raise(name)
        #: A bare `day` among a function's arguments can be a keyword.
        self.has_date_part_keywords = name not in {"duckdb", "postgres"}
        self.case_sensitive = self.dialect.normalization_strategy in _CASE_SENSITIVE
        #: In GROUP BY, a table's column is known to win over an alias of the same name.
        self.groups_by_column = name in {"duckdb", "postgres", "redshift", "snowflake"}
        #: An alias can be used before it is defined, and can hide a table's column.
        self.aliases_everywhere = name == "clickhouse"
        #: An alias is not known to be out of reach in FROM, and earlier in its select list.
        self.aliases_ahead = name not in _ALIASES_ONLY_AFTERWARDS
        #: None where only built-in functions can make rows in a select list.
        self.harmless_functions = HARMLESS.get(name)
        #: `name.upper()` is `upper(name)`.
        self.has_method_calls = name == "duckdb"
        #: A CTE can read itself only after the keyword RECURSIVE.
        self.needs_recursive_keyword = name in {"bigquery", "duckdb", "postgres", "redshift"}
        #: A quoted name in a select list can be a regular expression.
        self.has_column_patterns = name in {"databricks", "hive", "spark"}
        #: A subquery's second `id` becomes `id_1`.
        self.numbers_duplicates = name == "duckdb"

    def fold(self, identifier: exp.Expr) -> str:
        """The name that the engine stores for an identifier."""
        name = identifier.name
        if identifier.args.get("quoted"):
            return name
        strategy = self.dialect.normalization_strategy
        if strategy is NormalizationStrategy.LOWERCASE:
            return name.translate(_LOWER)
        return name.translate(_UPPER) if strategy is NormalizationStrategy.UPPERCASE else name
