"""Finds the tables that hooks write to, whose content their own SQL does not explain.

The manifest holds hooks unrendered, so they and the macros that they call are read as text.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from dbt_impact.artifacts import Asset, Project
from dbt_impact.macros import Macros, without_comments
from dbt_impact.tables import TableIndex, split_name

_TARGET = r"((?:\{\{.*?\}\}|[^\s(;{])+)"
_WRITES = [
    re.compile(pattern, re.I | re.S)
    for pattern in (
        r"\b(?:insert\s+(?:or\s+\w+\s+)?(?:into|overwrite)|merge\s+into|delete\s+from|copy\s+into)"
        rf"\s+(?:table\s+)?{_TARGET}",
        rf"\b(?:insert|merge|delete)\s+(?=\{{\{{){_TARGET}",
        rf"\bupdate\s+{_TARGET}(?:\s+as)?(?:\s+\w+)?\s+set\b",
        rf"\bcopy\s+{_TARGET}\s*(?:\([^)]*\))?\s*from\b",
        rf"\bcreate\s+(?:or\s+replace\s+)(?:table|view)\s+{_TARGET}",
        rf"\balter\s+table\s+(?:if\s+exists\s+)?{_TARGET}\s+"
        r"(?:rename|swap|(?:add|drop)\s+(?!constraint|primary|foreign|unique|row\s+access|search))",
    )
]
_REFERENCE = re.compile(r"\b(ref|source)\s*\(([^()]*)\)")


@dataclass
class Hooks:
    #: For each model that a hook writes to, the other assets which that hook seems to read.
    written: dict[str, set[str]] = field(default_factory=dict)
    #: The same for each seed and source.
    filled: dict[str, set[str]] = field(default_factory=dict)
    #: For each model, the assets that its hooks refer to.
    read: dict[str, set[str]] = field(default_factory=dict)
    #: For each model, the views and functions in its hooks that dbt does not know.
    outside: dict[str, set[tuple[str, str]]] = field(default_factory=dict)
    #: For each asset that a hook copies out of the warehouse, the hooks that do.
    exports: dict[str, set[str]] = field(default_factory=dict)


def scan_hooks(project: Project, macros: Macros, tables: TableIndex) -> Hooks:
    by_name: dict[str, list[Asset]] = {}
    for asset in project.assets.values():
        by_name.setdefault(asset.node["name"], []).append(asset)

    def referenced(text: str) -> set[str]:
        calls = (re.findall(r"""['"]([^'"]+)['"]""", call) for _, call in _REFERENCE.findall(text))
        return {asset.id for names in calls for name in names for asset in by_name.get(name, ())}

    def written(target: str, owner: Asset | None) -> set[str]:
        if found := referenced(target):
            return found
        if target.rstrip("\"'`]").endswith("}}"):
            return {owner.id} if owner else set()
        name = split_name(re.sub(r".*\}\}[^.]*", "", target, flags=re.S))
        return {asset.id for asset in tables.find(name)} if name else set()

    owned: list[tuple[Asset | None, str]] = [
        (None, node.get("raw_code") or "") for node in project.operations
    ]
    for asset in project.assets.values():
        if not asset.internal:
            owned += [(asset, hook) for hook in asset.hooks("pre") + asset.hooks("post")]

    hooks = Hooks()
    scanned: dict[str, tuple[set[str], set[str]]] = {}
    for owner, hook in owned:
        targets: set[str] = set()
        reads: set[str] = set()
        for text in (without_comments(hook), *macros.called_in(hook)):
            if text not in scanned:
                scanned[text] = (
                    {target for pattern in _WRITES for target in pattern.findall(text)},
                    referenced(text) | {asset.id for asset in tables.seemingly_read(text)},
                )
            targets |= scanned[text][0]
            reads |= scanned[text][1]
        if owner:
            hooks.read.setdefault(owner.id, set()).update(reads)
        for target in targets:
            for asset_id in written(target, owner):
                sources = reads | ({owner.id} if owner else set())
                hooks.written.setdefault(asset_id, set()).update(sources - {asset_id})
    return hooks
