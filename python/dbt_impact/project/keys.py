"""The columns that a project declares to be unique. macros/refresh/project/keys.sql agrees."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from dbt_impact.project.artifacts import Asset, Json

_MERGES_BY_DEFAULT = {"bigquery", "databricks", "snowflake"}
# Elsewhere the warehouse takes a constraint's word, and nothing ever checks it.
_ENFORCING = {"duckdb", "postgres"}
_REPLACES_BY_DEFAULT = {"duckdb", "postgres", "redshift"}


def declared_keys(asset: Asset, adapter: str) -> Iterator[tuple[tuple[str, ...], str]]:
    """The columns of each key in lower case, and what declares it."""
    for test in asset.node.get("unique_tests", ()):
        if _fails_on_any_duplicate(test["config"]):
            arguments = test["test_metadata"].get("kwargs") or {}
            columns = arguments.get("combination_of_columns") or arguments.get("column_name")
            yield from _key(columns, "test")

    config = asset.config
    is_stored = asset.materialized in ("table", "incremental")
    if (config.get("contract") or {}).get("enforced") and is_stored and adapter in _ENFORCING:
        for constraint in asset.node.get("constraints") or ():
            if constraint.get("type") in ("primary_key", "unique"):
                yield from _key(constraint.get("columns"), "constraint")


def incremental_key(asset: Asset, adapter: str) -> tuple[tuple[str, ...], bool] | None:
    """The `unique_key` by which new rows replace old ones, and whether that is by a merge.

    A merge fails on duplicates. `delete+insert` is often used to replace many rows for each key.
    """
    config = asset.config
    strategy = config.get("incremental_strategy")
    is_merge = strategy == "merge" if strategy else adapter in _MERGES_BY_DEFAULT
    replaces = strategy == "delete+insert" if strategy else adapter in _REPLACES_BY_DEFAULT
    is_limited = config.get("incremental_predicates") or config.get("predicates")
    if asset.materialized != "incremental" or is_limited or not (is_merge or replaces):
        return None
    return next(((key, is_merge) for key, _ in _key(config.get("unique_key"), "")), None)


def _fails_on_any_duplicate(config: Json) -> bool:
    return (
        config.get("enabled", True)
        and str(config.get("severity") or "error").lower() == "error"
        and not config.get("where")
        and str(config.get("error_if") or "!= 0").replace(" ", "") in ("!=0", ">0")
    )


def _key(columns: str | Iterable[str] | None, basis: str) -> Iterator[tuple[tuple[str, ...], str]]:
    names = [columns] if isinstance(columns, str) else columns or ()
    if key := tuple(sorted({str(name).strip('"` ').lower() for name in names})):
        yield key, basis
