"""Models whose Jinja lists a parent's columns.

The branch's tables are not built, so such a model has compiled with production's columns.
"""

from __future__ import annotations

import re

from dbt_impact.diff.changes import Finding, Verdict
from dbt_impact.diff.sides import Side
from dbt_impact.lineage.edges import VANISHES
from dbt_impact.project.artifacts import Asset
from dbt_impact.sql.relation import NOTHING, Field, asset_relation


def adapt(old: Side, new: Side, reshaped: list[Asset], verdict: Verdict) -> bool:
    """Give the model the columns that it will list. Return whether that is all that changes in
    it."""
    recipe = " ".join(new.recipe)
    listed = [e for e in reshaped if re.search(rf"""['"]{re.escape(e.node["name"])}['"]""", recipe)]
    if "columns_in_relation" not in recipe or not listed:
        return False

    lineage, model = old.state.tracer.models[old.model.id], new.model
    columns = [each.name for each in new.state.tracer.trace(model).fields]
    is_all = not verdict.is_edited and len(listed) == len(reshaped)
    for parent in listed:
        old_id = new.state.old_id(parent.id)
        before = old.state.tracer.trace(old.state.project.assets[old_id]).by_name
        after = new.state.tracer.trace(parent).by_name
        outcomes = {
            edge: outcome for edge, outcome in lineage.on_drop.items() if edge.source == old_id
        }
        gained = [name for name in after if name not in before]
        is_passed_on = set(outcomes.values()) == {VANISHES}
        is_passed_on &= all(edge.source_column == edge.target_column for edge in outcomes)
        # Other parents' columns, or a list that leaves some out by name, could meet a new one.
        others = (new.state.tracer.relations.get(key) for key in model.parents if key != parent.id)
        taken = {
            *map(str.lower, columns),
            *(name for each in others if each for name in each.by_name),
        }
        if not is_passed_on or taken.intersection(gained):
            detail = f"Its Jinja lists the columns of {parent.name}, which are others now."
            verdict.add(Finding("unknown", detail=detail))
            continue
        lost = {edge.target_column for edge in outcomes if edge.source_column not in after}
        columns = [name for name in columns if name.lower() not in lost] + gained
        verdict.findings += (Finding("removed", name) for name in sorted(filter(None, lost)))
        verdict.findings += (Finding("added", name) for name in gained)
    fields = [Field(name, NOTHING) for name in columns]
    new.state.tracer.settle(model.id, asset_relation(model.id, model.name, fields or None))
    return is_all
