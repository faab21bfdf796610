"""Compares whole answers of `impact` with what rebuilding showed."""

from __future__ import annotations

from dataclasses import dataclass, field

from dbt_impact.oracle.rebuilds import Damage
from dbt_impact.project.artifacts import Json


@dataclass
class Score:
    """Each count is of pairs of a spoiled column and a model that can be rebuilt."""

    changed: int = 0
    named: int = 0
    downstream: int = 0
    missed: list[str] = field(default_factory=list)
    #: For each column, the models that its answer names and that did not change.
    needless: dict[str, list[str]] = field(default_factory=dict)

    def add(self, label: str, answer: Json, damage: Damage, models: set[str]) -> None:
        named = {hit["asset_id"]: hit for hit in answer["affected"] if hit["asset_id"] in models}
        changed = damage.changed.keys() | damage.failed
        self.changed += len(changed)
        self.named += len(named)
        self.downstream += len(named) + sum(e["asset_id"] in models for e in answer["unaffected"])
        if needless := sorted(named[each]["name"] for each in named.keys() - changed):
            self.needless[label] = needless
        for model in sorted(damage.proven.keys() | damage.failed):
            if model not in named:
                self.missed.append(f"{label} -> {model}")
            elif columns := _unlisted(named[model], damage.proven.get(model, set())):
                self.missed.append(f"{label} -> {model}: only in {', '.join(sorted(columns))}")


def _unlisted(hit: Json, changed: set[str]) -> set[str]:
    """The changed columns that an answer, which names the model, takes for unaffected."""
    if any(step["own_column"] == "*" and step["effect"] != "mention" for step in hit["via"]):
        return set()
    listed = {
        name for each in hit["columns"] for name in (each.lower(), each.lower().split(".")[0])
    }
    return changed - listed
