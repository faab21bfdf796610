"""What dbt does with a model's columns after its SQL has run: merging, snapshots, layout."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import Any

from dbt_impact.project.artifacts import Asset
from dbt_impact.sql.relation import NOTHING, Field, Inputs, Relation, computed, inputs_of
from dbt_impact.sql.scope import Statement

NAMING_CONFIGS = (
    *("merge_update_columns", "merge_exclude_columns"),
    *("partition_by", "partitioned_by", "cluster_by", "clustered_by", "liquid_clustered_by"),
    *("sort", "dist", "order_by", "indexes"),
)
_MERGE_CONFIGS = ("unique_key", "incremental_predicates", "predicates")
_PARTITION_STRATEGIES = {"insert_overwrite", "microbatch"}


def apply_config(model: Asset, relation: Relation, statement: Statement) -> Relation:
    """The relation as it is stored."""
    if model.materialized == "ephemeral":
        return relation
    config = model.config

    def columns_in(key: str) -> Inputs:
        return statement.name(_columns_in(config.get(key), relation))

    for key in NAMING_CONFIGS:
        columns_in(key)
    if (config.get("contract") or {}).get("enforced"):
        statement.name(inputs_of(relation.fields))
    if model.materialized == "snapshot":
        return _snapshot(model, relation, statement)
    if model.materialized == "incremental":
        keys = list(_MERGE_CONFIGS)
        if config.get("incremental_strategy") in _PARTITION_STRATEGIES:
            keys += ["partition_by", "partitioned_by", "event_time"]
        for key in keys:
            relation = relation.filtered(columns_in(key), key)
    return relation


def _snapshot(model: Asset, relation: Relation, statement: Statement) -> Relation:
    config = model.config
    chosen = {
        key: statement.name(_columns_in(config.get(key), relation))
        for key in ("unique_key", "updated_at", "check_cols")
    }
    strategy = config.get("strategy")
    if strategy == "timestamp":
        chosen["check_cols"] = NOTHING
    elif strategy != "check" or config.get("check_cols") == "all":
        chosen["check_cols"] = relation.whole_row("a snapshot's check")
    for clause, inputs in chosen.items():
        relation = relation.filtered(inputs, clause)

    when = computed(chosen["updated_at"])
    added = {
        "dbt_scd_id": when | computed(chosen["unique_key"]),
        "dbt_updated_at": when,
        "dbt_valid_from": when,
        "dbt_valid_to": when,
    }
    if config.get("hard_deletes") == "new_record":
        added["dbt_is_deleted"] = computed(chosen["unique_key"])
    names = config.get("snapshot_meta_column_names") or {}
    fields = tuple(Field(names.get(name) or name, inputs) for name, inputs in added.items())
    return replace(relation, fields=relation.fields + fields)


def _columns_in(setting: Any, relation: Relation) -> Inputs:
    """The inputs of the columns that a setting names: alone, in an expression or in a list."""
    if isinstance(setting, dict):
        setting = [setting.get("field"), setting.get("columns")]
    if isinstance(setting, list):
        return NOTHING.union(*(_columns_in(each, relation) for each in setting))
    if not isinstance(setting, str):
        return NOTHING
    text = setting.lower()
    names = [text, *re.findall(r"[\w$]+", text), *re.findall(r'["`\[]([^"`\]]+)["`\]]', text)]
    return inputs_of(each for name in names for each in relation.by_name.get(name, ()))
