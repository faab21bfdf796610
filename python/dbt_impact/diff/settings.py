"""Compares what is not SQL: config, hooks, and where a table lies."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from dbt_impact.diff.changes import Finding
from dbt_impact.diff.states import State
from dbt_impact.jinja.tags import tags_in
from dbt_impact.jinja.text import flat
from dbt_impact.lineage.model import header_of
from dbt_impact.lineage.outputs import REBUILT_WHOLE
from dbt_impact.project.artifacts import Asset
from dbt_impact.project.fingerprint import data_hooks

# These say nothing of what a table holds, or are compared in another way. All others count.
_NOT_DATA = {
    *("enabled", "tags", "meta", "docs", "group", "access", "grants", "persist_docs", "labels"),
    *("description", "contract", "quoting", "packages", "freshness", "static_analysis"),
    *("loaded_at_field", "loaded_at_query", "on_configuration_change", "concurrent_batches"),
    *("indexes", "cluster_by", "liquid_clustered_by", "sort", "sort_type", "dist", "bind"),
    *("query_tag", "snowflake_warehouse", "databricks_compute", "copy_grants", "transient"),
    *("unlogged", "full_refresh", "materialized", "alias", "schema", "database", "sql_header"),
    *("pre-hook", "post-hook", "pre_hook", "post_hook", "target_schema", "target_database"),
}
#: These choose the rows of an incremental model or a snapshot, and do nothing for a table.
ROW_SETTINGS = {
    *("unique_key", "incremental_strategy", "incremental_predicates", "predicates", "strategy"),
    *("merge_update_columns", "merge_exclude_columns", "updated_at", "check_cols", "hard_deletes"),
    *("invalidate_hard_deletes", "partition_by", "partitioned_by", "event_time", "batch_size"),
    *("lookback", "begin", "on_schema_change"),
}
_OF_THE_RUN = re.compile(r"\btarget\b|\benv_var\b")


def namers(state: State) -> list[list[str]]:
    """The project's own macros that give a table its name, and those that give it its place."""
    return [
        state.recipe(*(text for e in parts for text in state.macros.named(f"generate_{e}_name")))
        for parts in (["alias"], ["schema", "database"])
    ]


def moved_by_macro(old: Asset, new: Asset, differ: list[bool]) -> Finding | None:
    """`differ` says which of the `namers` the branch has changed."""
    if old.node["resource_type"] == "source" or "ephemeral" in (old.materialized, new.materialized):
        return None
    if differ[0] and old.path[-1].lower() != new.path[-1].lower():
        return Finding("renamed", new_name=new.path[-1], detail="Its table gets another name.")
    if differ[1] and old.path[:-1] != new.path[:-1]:
        return Finding("unknown", detail="The macro that picks its schema or database has changed.")
    return None


def follows_target(key: str, old: Asset, new: Asset) -> bool:
    """Whether a setting is written alike in both states, and depends on where dbt runs."""
    written = _as_written(key, new)
    return _as_written(key, old) == written and bool(_OF_THE_RUN.search(written))


def moved(old: Asset, new: Asset) -> Finding | None:
    """The change, if readers must now name another table. Each target has its own schemas."""
    if old.node["resource_type"] == "source" or old.materialized == "ephemeral":
        return None
    if new.materialized == "ephemeral":
        return Finding("removed", detail="It becomes ephemeral, and so has no table.")
    keys = ("database", "target_database", "schema", "target_schema")
    places = [
        f"{key} {new.config.get(key) or 'the default'}" for key in keys if _differs(key, old, new)
    ]
    is_aliased = old.config.get("alias") or new.config.get("alias")
    is_same_alias = is_aliased and not _differs("alias", old, new)
    if is_same_alias or table_name(old) == table_name(new):
        detail = f"Its table moves to {' and '.join(places)}."
        return Finding("renamed", new_name=new.path[-1], detail=detail) if places else None
    return Finding("renamed", new_name=table_name(new), detail="Its table gets another name.")


def table_name(asset: Asset) -> str:
    version = asset.node.get("version")
    name = asset.node["name"] + ("" if version is None else f"_v{version}")
    return str(asset.config.get("alias") or name).lower()


def source_findings(old: Asset, new: Asset) -> Iterator[Finding]:
    for place, key in enumerate(("database", "schema")):
        written = [each.node.get(f"unrendered_{key}") for each in (old, new)]
        follows_target = written[0] == written[1] and (
            _OF_THE_RUN.search(written[0]) if written[0] else key == "database"
        )
        # Before dbt 1.9 a manifest does not say how the schema was written.
        is_told = key == "database" or all(f"unrendered_{key}" in e.node for e in (old, new))
        if old.path[place] != new.path[place] and not follows_target and is_told:
            yield Finding("rows", detail=f"It reads another {key}.")
    if old.path[-1] != new.path[-1]:
        yield Finding("rows", detail="It reads another table.")
    if _location(old) != _location(new):
        yield Finding("rows", detail="It reads from another location.")


def config_findings(old: Asset, new: Asset, is_same_dbt: bool) -> Iterator[Finding]:
    is_rebuilt = {old.materialized, new.materialized} <= REBUILT_WHOLE
    if not is_rebuilt and _differs("materialized", old, new):
        yield Finding("rows", detail=f"It is now materialized as {new.materialized}.")
    elif _OF_THE_RUN.search(_as_written("materialized", new)) and _differs(
        "materialized", old, new
    ):
        yield Finding("unknown", detail="Its materialization in production may be another.")
    if _differs("enabled", old, new):
        yield Finding("unknown", detail="It may now be disabled in production.")
    if not is_rebuilt and new.config.get("full_refresh") and _differs("full_refresh", old, new):
        yield Finding("rows", detail="Each run now discards its old rows.")
    # Another release of dbt has other defaults, and they are no change of the branch.
    keys = (
        old.config.keys() | new.config.keys()
        if is_same_dbt
        else old.config.keys() & new.config.keys()
    )
    is_table = is_rebuilt or old.node["resource_type"] == "seed"
    for key in sorted(keys - _NOT_DATA - (ROW_SETTINGS if is_table else set())):
        if key == "column_types" and old.is_query:
            continue
        if key == "column_types":
            before, after = (each.config.get(key) or {} for each in (old, new))
            retyped = (
                name for name in sorted(before | after) if before.get(name) != after.get(name)
            )
            yield from (Finding("type", name.lower()) for name in retyped)
        elif _differs(key, old, new):
            change = "rows" if key in ROW_SETTINGS else "unknown"
            yield Finding(change, detail=f"Its config {key} is another.")
    if has_contract(old) and has_contract(new):
        before, after = (each.node.get("column_types") or {} for each in (old, new))
        for name in sorted(before.keys() & after.keys()):
            if str(before[name]).lower() != str(after[name]).lower():
                yield Finding("type", name.lower(), detail=f"Its contract says {after[name]}.")


def has_contract(asset: Asset) -> bool:
    return bool((asset.config.get("contract") or {}).get("enforced"))


def builders(state: State, asset: Asset) -> list[str]:
    """The text of what dbt runs around the asset's SQL: hooks, a header, and macros that store
    it."""
    config = asset.config
    names = [
        f"get_incremental_{config.get('incremental_strategy') or 'default'}_sql",
        f"snapshot_{config.get('strategy')}_strategy",
        *(f"materialization_{asset.materialized}_{e}" for e in ("default", state.project.adapter)),
    ]
    names = names[2:] if asset.materialized in REBUILT_WHOLE else names
    macros = (text for name in names for text in state.macros.named(name))
    return list(map(flat, state.recipe(*data_hooks(asset), header_of(asset), *macros)))


def _differs(key: str, old: Asset, new: Asset) -> bool:
    """Whether the branch has changed a setting, and not just the target or the environment."""
    before, after = (_plain(each.config.get(key)) for each in (old, new))
    if before != after:
        return not follows_target(key, old, new)
    # This target gives the same value, and production's may not.
    written = [_as_written(key, each) for each in (old, new)]
    return written[0] != written[1] and bool(_OF_THE_RUN.search(written[1]))


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: each for key, each in value.items() if each is not None} or None
    return (value[0] if len(value) == 1 else value or None) if isinstance(value, list) else value


def _as_written(key: str, asset: Asset) -> str:
    tags = (each.text for each in tags_in(asset.node.get("raw_code") or ""))
    setting = re.compile(rf"\b{re.escape(key)}\s*=(?!=)((?:[^,()]|\([^()]*\))*)")
    found = [each for tag in tags if "config" in tag for each in setting.findall(tag)]
    return flat("".join(found)) or str((asset.node.get("unrendered_config") or {}).get(key))


def _location(source: Asset) -> list[Any]:
    metas = (source.node.get("source_meta"), source.node.get("meta"), source.config.get("meta"))
    places = [(each or {}).get("external_location") for each in metas]
    return [(source.node.get("external") or {}).get("location"), *places]
