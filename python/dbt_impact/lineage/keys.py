"""The keys that a model's readers can rely on, and the edges that say when they cannot.

A key that the model's SQL builds holds whatever happens upstream. One that only a test or a config
declares may break with any change to its own columns or to the table's rows.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from dbt_impact.lineage.edges import ANY, Edge, ModelLineage
from dbt_impact.lineage.outputs import REBUILT_WHOLE
from dbt_impact.lineage.readings import Reading
from dbt_impact.project.artifacts import Asset
from dbt_impact.project.keys import declared_keys, incremental_key
from dbt_impact.sql.keys import strongest
from dbt_impact.sql.relation import LOOKUP, Key, Premise, Relation, inputs_of

#: The basis of a premise: the SQL builds the key, or it keeps one that is declared upstream.
BUILT, KEPT = "sql", "kept"


def with_keys(asset: Asset, relation: Relation, built: Relation, adapter: str) -> Relation:
    """The asset as its readers see it. `built` is what its SQL returns."""

    def exported() -> Iterator[tuple[Key, str]]:
        for key in built.keys if asset.materialized in REBUILT_WHOLE else ():
            yield (_as_kept(key), KEPT) if key.guards else (key, BUILT)
        if incremental := incremental_key(asset, adapter):
            columns, is_merge = incremental
            own = Premise(asset.id, columns, KEPT)
            proofs = [
                _as_kept(key).premises | {own} for key in built.keys if key.parts <= {*columns}
            ]
            if is_merge or proofs:
                premises = frozenset() if is_merge else proofs[0]
                yield Key(frozenset(columns), premises=premises), "unique_key"
        for columns, basis in declared_keys(asset, adapter):
            yield Key(frozenset(columns)), basis

    keys = []
    for key, basis in exported():
        columns = tuple(sorted(map(str, key.parts)))
        fields = [relation.by_name.get(name, []) for name in columns]
        if all(len(each) == 1 and each[0].name.isascii() for each in fields):
            guards = inputs_of(each[0] for each in fields) | relation.rows
            premises = key.premises | {Premise(asset.id, columns, basis)}
            keys.append(Key(key.parts, frozenset() if basis == BUILT else guards, premises))
    is_one_row = built.is_one_row and asset.materialized in REBUILT_WHOLE
    return replace(relation, keys=strongest(keys), is_one_row=is_one_row)


def _as_kept(key: Key) -> Key:
    premises = (each._replace(basis=KEPT) if each.basis == BUILT else each for each in key.premises)
    return key._replace(premises=frozenset(premises))


def add_lookups(lineage: ModelLineage, readings: list[Reading], model_id: str) -> None:
    """Keep edges of kind `rows` only from the tables in which the model just looks values up."""
    tables = {each for reading in readings for each in reading.lookup_tables} - {model_id}
    tables -= {each.asset for reading in readings for each in reading.relation.rows}
    tables -= {
        edge.source
        for edge in lineage.edges
        if edge.kind in ("inspect", "unknown") and edge.target_column is ANY
    }
    if not all(reading.statement.narrows for reading in readings):
        tables = set()
    choosing = {
        edge[:2] + edge[4:5]
        for edge in lineage.edges
        if edge.kind == "inspect" and edge.target_column is ANY
    }
    for edge in list(lineage.edges):
        is_lookup = edge.kind == "inspect" and edge.target_column is not ANY
        if (edge.kind == "rows" and edge.source not in tables) or (
            is_lookup and edge[:2] + edge[4:5] in choosing
        ):
            del lineage.edges[edge]
    for table in tables:
        lineage.add(Edge(table, ANY, ANY, "rows"), LOOKUP)

    for reading in readings:
        lineage.premises.update(*(key.premises for key in reading.statement.lookups.values()))
        # These count only once a premise no longer holds.
        for each in reading.statement.lookup_inputs:
            if each.column and (each.asset, each.column, each.member) not in choosing:
                lineage.add(Edge(each.asset, each.column, ANY, "inspect", each.member), LOOKUP)
    for asset, columns, basis in lineage.premises:
        for column in (ANY, *columns):
            lineage.add(Edge(asset, column, ANY, "key"), basis)
