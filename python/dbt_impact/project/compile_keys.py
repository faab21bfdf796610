"""Tells when a model would compile to the same SQL as before, but for a quoted timestamp.

A model's key digests all that its Jinja can read. A model whose Jinja can read the warehouse, the
clock or the target has no key, and is compiled every time.
"""

from __future__ import annotations

import json
import re
from functools import cache
from typing import Any

from dbt_impact.project.artifacts import PACKAGE, Asset, Project
from dbt_impact.project.uses import Facts, Uses, digest, template_uses
from dbt_impact.project.values import NotRecorded

# The members of dbt's Jinja context whose values no key holds. `run_query`, `is_incremental` and
# the like are macros that lead to `adapter`.
_CHANGING = {
    *("adapter", "target", "flags", "invocation_args_dict", "modules", "graph", "model"),
    *("run_started_at", "invocation_id", "thread_id", "selected_resources", "dbt_metadata_envs"),
    *("defer_relation", "context", "builtins", "render", "lipsum", PACKAGE),
}
_STEADY = {
    *("adapter.dispatch", "adapter.quote", "adapter.type", "adapter.behavior", "target.type"),
    *("modules.re", "modules.itertools", "modules.datetime", "modules.pytz"),
}
_CLOCK_OR_CHANCE = re.compile(r"""\|\s*random\b|[.'"]\s*(?:now|today|utcnow)\b""")
_TIME_OF_RUN = re.compile(
    r"""\{\{\s*run_started_at
        (?: \.astimezone\(modules\.pytz\.timezone\(['"][\w/]+['"]\)\)
          | \.strftime\(['"](?:%[YmdHMSfz]|[-:./ TZ])+['"]\) | \.(?:date|isoformat)\(\) )*
    \s*\}\}""",
    re.X,
)


class _UsesBesidesTimestamps(Uses):
    """The time of the run in a string, as in `'{{ var("loaded_at") }}'`, changes no lineage."""

    def is_only_data(self, value: Any) -> bool:
        return super().is_only_data(value) or bool(_TIME_OF_RUN.fullmatch(str(value)))


class CompileKeys:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._uses = _UsesBesidesTimestamps(project)
        self._keys: dict[str, str | None] = {}
        root = project.values.projects.get(project.name, {})
        builtins = (e for e in project.macros.values() if project.is_builtin(e["package_name"]))
        self._shared = _digest_of(
            project.dbt_version,
            project.adapter,
            project.name,
            [root.get(each) for each in ("flags", "quoting", "dispatch")],
            sorted(each["macro_sql"] for each in builtins),
        )

    def of(self, model: Asset) -> str | None:
        if model.id not in self._keys:
            try:
                self._keys[model.id] = self._key(model)
            except NotRecorded:
                self._keys[model.id] = None
        return self._keys[model.id]

    def macros_of(self, model: Asset) -> list[str]:
        """The ids of the project's and its packages' macros that the model may call."""
        ids = (f"macro.{name}" for name in self._facts(model).macros)
        return [each for each in ids if each in self._project.macros]

    def _facts(self, model: Asset) -> Facts:
        return self._uses.facts([model.node.get("raw_code") or ""], model.node["package_name"])

    def _key(self, model: Asset) -> str | None:
        code, facts, assets = model.node.get("raw_code"), self._facts(model), self._project.assets
        if code in (None, "", "--placeholder--") or facts.not_recorded or self._may_change(facts):
            return None
        # A microbatch filters its parents by the clock.
        if model.config.get("incremental_strategy") == "microbatch":
            return None
        values = self._values(model, facts)
        if any(map(_reads_clock_or_chance, [code, *facts.texts, *values.values()])):
            return None
        tables = []
        for asset in (model, *map(assets.get, model.parents)):
            # Under --defer, a `ref` names one of two tables, depending on which exists.
            if asset is None or asset.node.get("defer_relation"):
                return None
            is_inlined = asset is not model and asset.materialized == "ephemeral"
            inlined = self.of(asset) if is_inlined else ""
            if inlined is None:
                return None
            names = [asset.node.get(each) for each in ("relation_name", "latest_version")]
            tables.append([asset.id, asset.path, names, inlined])
        return _digest_of(self._shared, code, model.config, tables, facts.macros, values)

    def _may_change(self, facts: Facts) -> bool:
        for kind, name in facts.uses:
            if kind == "name" and name.partition(".")[0] in _CHANGING and name not in _STEADY:
                return True
            if kind == "env_var" and not name:
                return True
            # The facts leave out the vars that dbt's own macros read.
            builtin = self._uses.builtin_text(name) if kind == "macro" else ""
            if builtin and (_reads_values(builtin) or _reads_clock_or_chance(builtin)):
                return True
        return False

    def _values(self, model: Asset, facts: Facts) -> dict[str, str]:
        """Unlike a fingerprint, the SQL changes with a value that is only quoted."""
        values, found = self._project.values, dict(facts.values)
        for kind, name in facts.uses:
            if kind.endswith("env_var"):
                found[f"env_var {name}"] = repr(values.env_var(name))
            elif kind.endswith("var"):
                variables = values.vars_for(model.node["package_name"])
                found[f"var {name}"] = repr(variables.get(name, ...) if name else variables)
        return found


@cache
def _reads_values(template: str) -> bool:
    return any(kind.endswith("var") for kind, _ in template_uses(template))


@cache
def _reads_clock_or_chance(template: str) -> bool:
    return bool(_CLOCK_OR_CHANCE.search(template))


def _digest_of(*parts: Any) -> str:
    return digest(json.dumps(parts, default=str))
