"""Finds the tables that hooks can change, beside the table that a hook belongs to."""

from __future__ import annotations

import re

from dbt_impact.diff.sides import uses_vars
from dbt_impact.diff.states import State
from dbt_impact.jinja.text import flat
from dbt_impact.project.artifacts import PACKAGE
from dbt_impact.project.fingerprint import data_hooks, may_change_data

_CREATES = re.compile(
    r"\bcreate\s+(?:\w+\s+){0,4}?(?:macro|function|view|table)\s+(?:if\s+not\s+exists\s+)?"
    r"((?:\{\{.*?\}\}|[^\s(;])+)",
    re.I,
)


def reached_by_hooks(old: State, new: State) -> tuple[set[str], set[str]]:
    """The assets that an edit to the hooks may change, and those that a var in a hook may."""
    before, after = _recipes(old), _recipes(new)
    edited = _reached(old, before ^ after) | _reached(new, before ^ after)
    return edited, _reached(new, after) if uses_vars(sorted(after)) else set()


def _recipes(state: State) -> set[str]:
    operations = (each for each in state.project.operations if each["package_name"] != PACKAGE)
    own = filter(may_change_data, (each.get("raw_code") or "" for each in operations))
    of_models = {hook for each in state.assets.values() for hook in data_hooks(each)}
    return set(map(flat, state.recipe(*own, *of_models)))


def _reached(state: State, texts: set[str]) -> set[str]:
    """The tables that any hook writes to, and the models that use what these texts create."""
    if not texts:
        return set()
    hooks = state.tracer.around.hooks
    reached = {*hooks.written, *hooks.filled}
    paths = (
        re.search(r"(\w+)[\"`\]]?$", each) for text in texts for each in _CREATES.findall(text)
    )
    if names := {path[1].lower() for path in paths if path}:
        for model in state.project.models:
            if names.intersection(re.findall(r"\w+", (model.compiled_sql or "").lower())):
                reached.add(model.id)
    return reached
