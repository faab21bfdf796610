"""Finds the model's fields in any part of a report's JSON.

Queries, filters, sorting and conditional formatting all write a field in the same way, so the walk
does not need to know the keys that lead to one.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, Literal, NamedTuple

#: Power BI keeps these after their field has left the visual or the model, and then ignores them.
_REMEMBERED = {"selector", "expansionStates"}
_AGGREGATING = {"Aggregation", "Min", "Max", "Percentile"}


class Reference(NamedTuple):
    form: Literal["field", "hierarchy", "table", "formula"]
    table: str
    #: The column, measure or hierarchy, or the DAX of a formula.
    name: str = ""
    level: str = ""
    is_aggregated: bool = False
    is_measure: bool = False
    #: Whether it is harmless if the model lacks it.
    is_optional: bool = False


def references_in(part: Any, is_optional: bool = False) -> list[Reference]:
    start = Reference("table", "", is_optional=is_optional)
    return list(dict.fromkeys(_walk(part, {}, start)))


def _walk(part: Any, aliases: Mapping[str, str | None], state: Reference) -> Iterator[Reference]:
    if isinstance(part, list):
        for each in part:
            yield from _walk(each, aliases, state)
    if not isinstance(part, dict) or "Literal" in part:
        return
    if isinstance(part.get("From"), list):
        # The alias of a subquery has no table. The walk finds its fields inside it.
        aliases = {**aliases, **{each.get("Name"): each.get("Entity") for each in part["From"]}}
    if found := _reference(part, aliases, state):
        yield found
        part = {key: each for key, each in part.items() if key != "Expression"}
    for key, each in part.items():
        if isinstance(each, dict | list):
            inner = state
            if key in _REMEMBERED:
                inner = state._replace(is_optional=True)
            elif key == "Measure":
                inner = state._replace(is_measure=True)
            elif key in _AGGREGATING:
                inner = state._replace(is_aggregated=True)
            elif key in ("NativeMeasure", "NativeColumn"):
                yield state._replace(form="formula", name=part[key]["Expression"])
            yield from _walk(each, aliases, inner)


def _reference(
    part: dict[str, Any], aliases: Mapping[str, str | None], state: Reference
) -> Reference | None:
    if "SourceRef" in part:
        source = part["SourceRef"]
        table = source.get("Entity") or aliases.get(source.get("Source"), "")
        return None if table is None else state._replace(table=table)
    inner = part.get("Expression")
    if not isinstance(inner, dict):
        return None
    holder = inner.get("Hierarchy") or inner.get("PropertyVariationSource") or inner
    found = _reference(holder, aliases, state)
    if found is None or found.form == "field":
        # Each level of an automatic date hierarchy is a part of the date column itself.
        return found
    if "Property" in part:
        return found._replace(form="field", name=part["Property"])
    if isinstance(part.get("Hierarchy"), str):
        return found._replace(form="hierarchy", name=part["Hierarchy"])
    return found._replace(level=part["Level"]) if "Level" in part else None
