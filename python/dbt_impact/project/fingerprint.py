"""What tells the dbt package that a model has changed since it was parsed.

The package computes the same digest in macros/refresh/project/parse_fingerprints.sql, so the two
must change together.
"""

from __future__ import annotations

import json
import re
from functools import cache
from typing import Any

from dbt_impact.project.artifacts import Asset, Project
from dbt_impact.project.uses import Facts, Uses, digest

_SHAPES = ("ephemeral", "incremental", "snapshot")
_CONFIG_KEYS = (
    *("unique_key", "incremental_strategy", "incremental_predicates", "merge_update_columns"),
    *("merge_exclude_columns", "strategy", "updated_at", "check_cols", "sql_header"),
    *("predicates", "partition_by", "partitioned_by", "event_time", "cluster_by", "clustered_by"),
    *("liquid_clustered_by", "sort", "dist", "order_by", "indexes", "hard_deletes"),
)
_PLAIN_TAG = r"\{\{\s*(?:this(?:\.\w+)?|target\.\w+|(?:env_)?var\([^(){}]*\))\s*\}\}"
_HARMLESS_HOOK = re.compile(
    r"\s*(?:(?:\{\{-?\s*dbt_impact\.\w+\([^(){}]*\)\s*-?\}\}"
    rf"|(?:grant|revoke|analyze|vacuum|optimize|comment\s+on)\b(?:[^;{{]|{_PLAIN_TAG})*(?:;|\Z))\s*)*",
    re.I,
)
_WRITE = re.compile(
    r"\b(?:into|overwrite|delete\s+from|copy|insert|merge|delete|update|(?:replace|alter|truncate)\s+(?:table|view))"
    r"\s+(?:(?:into|overwrite|from|table|only|if\s+exists)\s+)*((?:\{\{.*?\}\}|[^\s(;{])+)",
    re.S,
)
_NAMED_TARGET = re.compile(
    r"""[\w.`"\[\]-]+|.*\}\}.*\.[`"]?\w+[`"]?|\{\{\s*this\s*\}\}|.*ref\(\s*['"].*"""
)
#: In place of the digest of values that are not known. It matches none.
_UNKNOWN = "unrecorded"


class Fingerprints:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._uses = Uses(project)
        # A hook is judged by the macros that it names, as those are all that the parser reads.
        self._hook_uses = Uses(project, follows_computed_calls=False)
        #: For each name of a table, the hooks that could write to it, each with its package.
        self._writers: dict[str, set[tuple[str, str]]] = {}
        hooks = {(node["package_name"], _code(node) or "") for node in project.operations}
        for asset in project.assets.values():
            if not asset.internal:
                hooks |= {(asset.node["package_name"], hook) for hook in data_hooks(asset)}
        for package, hook in hooks:
            for name in _written_names([hook, *self._hook_uses.facts([hook], package).texts]):
                self._writers.setdefault(name, set()).add((package, hook))

    def of(self, model: Asset) -> str:
        """Digests of the model itself, of the macros that it uses, and of the values."""
        body, hooks = self._facts(model), self._hook_facts(model)
        macros, values = body.macros | hooks.macros, body.values | hooks.values
        for package, hook in self._hooks_into(model):
            writer = self._hook_uses.facts([hook], package)
            macros |= writer.macros
            # A var may name the tables. The environment mostly gives such a hook its credentials.
            values |= {key: each for key, each in writer.values.items() if key.startswith("var ")}
        return (
            digest(json.dumps(self._own_facts(model), sort_keys=True))[:12]
            + digest(json.dumps(sorted(macros.items())))[:10]
            + (
                _UNKNOWN
                if self.not_recorded(model)
                else digest(json.dumps(sorted(values.items())))[:10]
            )
        )

    def not_recorded(self, model: Asset) -> set[str]:
        return self._facts(model).not_recorded | self._hook_facts(model).not_recorded

    def computes_env_var(self, model: Asset) -> bool:
        """Jinja cannot list the environment, so the package could not see such a one change."""
        return ("env_var", "") in self._facts(model).uses

    def _hooks_into(self, model: Asset) -> list[tuple[str, str]]:
        names = {model.node["name"].lower(), model.path[-1].lower()}
        return sorted({hook for name in names for hook in self._writers.get(name, ())})

    def _facts(self, model: Asset) -> Facts:
        return self._uses.facts([_code(model.node) or ""], model.node["package_name"])

    def _hook_facts(self, model: Asset) -> Facts:
        return self._hook_uses.facts(data_hooks(model), model.node["package_name"])

    def _own_facts(self, model: Asset) -> list[Any]:
        config, uses = model.config, self._facts(model).uses
        assets = self._project.assets
        read: dict[str, Any] = {
            f"config {name}": str(config.get(name) or "") for kind, name in uses if kind == "config"
        }
        if (config.get("contract") or {}).get("enforced"):
            read["contract"] = True
        if names := sorted(filter(None, (config.get("snapshot_meta_column_names") or {}).values())):
            read["snapshot_columns"] = names
        for asset in (model, *(assets[each] for each in model.parents if each in assets)):
            if config.get("incremental_strategy") == "microbatch":
                read[f"event_time {asset.id}"] = asset.config.get("event_time") or None
            if ("properties", "") in uses:
                read[f"meta {asset.id}"] = _properties(asset)
        return [
            _code(model.node),
            model.parents,
            model.materialized if model.materialized in _SHAPES else "relation",
            {key: config[key] for key in _CONFIG_KEYS if config.get(key)},
            read,
            data_hooks(model),
            [hook for _, hook in self._hooks_into(model)],
        ]


def _code(node: dict[str, Any]) -> str | None:
    """Its text where dbt gives it, as dbt's checksum of one file differs between 1.11 and 1.12."""
    code: str = (node.get("raw_code") or "").replace("\r\n", "\n").strip()
    checksum: str | None = (node.get("checksum") or {}).get("checksum")
    return checksum if code in ("", "--placeholder--") else code


def data_hooks(asset: Asset) -> list[str]:
    """Those that could change what a table holds."""
    return list(filter(may_change_data, asset.hooks("pre") + asset.hooks("post")))


def may_change_data(hook: str) -> bool:
    return not _HARMLESS_HOOK.fullmatch(hook)


@cache
def _write_targets(text: str) -> list[str]:
    return _WRITE.findall(text.lower())


def _written_names(texts: list[str]) -> set[str]:
    """The tables that the texts write to. One that Jinja supplies could be any that they quote."""
    targets = [target for text in texts for target in _write_targets(text)]
    names = set(re.findall(r"\w+", " ".join(targets)))
    if not all(map(_NAMED_TARGET.fullmatch, targets)):
        names.update(re.findall(r"""(?:^|['".])(\w+)(?=['"]|$)""", "\n".join(texts).lower(), re.M))
    return names


def _properties(asset: Asset) -> str:
    """What a template is likely to take from `model` or `graph`."""
    columns = (asset.node.get("columns") or {}).items()
    return str([asset.config.get("meta") or {}, [[name, meta or {}] for name, meta in columns]])
