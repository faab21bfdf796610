"""Settles which columns a model's table has, from its SQL and from the catalog."""

from __future__ import annotations

from dbt_impact.project.artifacts import Asset
from dbt_impact.sql.relation import NOTHING, Field, Relation, computed, inputs_of

REBUILT_WHOLE = {"table", "view", "ephemeral", "materialized_view", "dynamic_table"}


def output_columns(model: Asset, relation: Relation) -> list[Field]:
    """The SQL decides, since the catalog may be older. It only fills in what SQL cannot tell."""
    is_certain = not relation.unlisted and not any(each.loose for each in relation.fields)
    if is_certain and model.materialized in REBUILT_WHOLE:
        return list(relation.fields)
    built = model.built_columns
    for columns in relation.unlisted:
        if columns.asset is not None or built is None:
            raise columns.refuse("a star")
    fields = list(relation.fields)
    if built is None:
        return fields

    built_lower = {name.lower() for name in built}
    if len(fields) == len(built) and not relation.unlisted:
        for position, (each, name) in enumerate(zip(fields, built, strict=True)):
            if each.loose and name.lower() not in relation.by_name:
                fields[position] = Field(name, each.inputs)
    listed = {each.name.lower() for each in fields}
    extra = [name for name in built if name.lower() not in listed]
    loose = [each for each in fields if each.loose]
    if relation.unlisted or (loose and extra):
        inputs = inputs_of(loose).union(*(columns.inputs for columns in relation.unlisted))
        if extra:
            fields = [each for each in fields if not each.loose or each.name.lower() in built_lower]
        fields += [Field(name, computed(inputs)) for name in extra]
        if not extra and relation.unlisted:
            raise relation.unlisted[0].refuse("a star")
    elif model.materialized in REBUILT_WHOLE:
        return [
            each._replace(loose=each.loose and each.name.lower() not in built_lower)
            for each in fields
        ]
    else:
        # An incremental table keeps the columns that its SQL no longer returns.
        fields += [Field(name, NOTHING) for name in extra]
    place = {name.lower(): position for position, name in enumerate(built)}
    fields.sort(key=lambda each: place.get(each.name.lower(), len(place)))
    return [each._replace(loose=each.loose and each.name.lower() not in place) for each in fields]
