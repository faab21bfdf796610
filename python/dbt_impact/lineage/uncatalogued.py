"""Finds the columns of a source that the catalog lacks, from a built model that copies them all."""

from __future__ import annotations

from dataclasses import replace

from dbt_impact.lineage.materializations import apply_config
from dbt_impact.project.artifacts import Asset, Catalog, Project
from dbt_impact.project.tables import TableIndex
from dbt_impact.sql.dialects import Engine
from dbt_impact.sql.query import trace
from dbt_impact.sql.relation import NOTHING, Field, Relation, asset_relation, inputs_of, stored_name


def with_inferred_columns(project: Project, engine: Engine) -> Project:
    """The project as if the catalog had listed those sources.

    The model's table may be older than the source. That is as safe as an old catalog is: the
    package trusts the parse only for the columns that it knew.
    """
    tables = TableIndex(project.assets.values())
    readers: dict[str, list[Asset]] = {}
    for model in project.models:
        for parent in model.parents:
            readers.setdefault(parent, []).append(model)

    assets = dict(project.assets)
    for source in project.assets.values():
        is_outside = source.node["resource_type"] == "source" or source.is_imported
        if is_outside and source.built_columns is None:
            models = readers.get(source.id, [])
            lists = [_through_star(source, each, tables, engine, len(models)) for each in models]
            if columns := max(lists, key=len, default=None):
                assets[source.id] = replace(source, catalog=Catalog({source.id: columns}))
    return replace(project, assets=assets)


def _through_star(
    source: Asset, model: Asset, tables: TableIndex, engine: Engine, readers: int
) -> list[str]:
    """The source's columns in order, or none if this model does not tell them."""

    def find_table(name: tuple[str, ...]) -> Relation | None:
        found = tables.find(name, model)
        if len(found) != 1:
            return None
        names = found[0].built_columns
        columns = [Field(each, NOTHING) for each in names] if names else None
        return asset_relation(found[0].id, found[0].name, columns)

    if "*" not in (model.compiled_sql or "") or not model.built_columns:
        return []
    try:
        relation, statement = trace(model.compiled_sql or "", engine, find_table)
        relation = apply_config(model, relation, statement)
    except Exception:  # The model's own trace reports it.
        return []
    if [each.asset for each in relation.unlisted] != [source.id]:
        return []
    copied = [name for name in model.built_columns if name.lower() not in relation.by_name]
    # The engine named one of these columns, so it cannot be told from the source's.
    if any(each.loose for each in relation.fields) or any(
        name.lower().rpartition("_")[0] in relation.by_name and name.rpartition("_")[2].isdigit()
        for name in copied
        if engine.numbers_duplicates
    ):
        return []
    named = {column for asset, column in statement.named if asset == source.id}
    left_out = named - {stored_name(name) for name in copied} - set(copied)
    used = {each.column for each in inputs_of(relation.fields) if each.asset == source.id}
    # The place of a column that the star leaves out is not known, and other SQL may count on it.
    if left_out and (readers > 1 or left_out & used):
        return []
    return copied + sorted(left_out)
