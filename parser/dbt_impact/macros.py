"""Follows a template into the source of the macros that it calls."""

from __future__ import annotations

import re
from collections.abc import Iterable

from dbt_impact.artifacts import PACKAGE, Project

_COMMENT = re.compile(r"\{#.*?#\}", re.S)
_CALL = re.compile(r"\b(\w+)\s*\(")


def without_comments(template: str) -> str:
    return _COMMENT.sub("", template)


class Macros:
    """The macros of the project and its packages. Those of dbt and dbt_impact are left out."""

    def __init__(self, project: Project) -> None:
        builtin = {"dbt", f"dbt_{project.adapter}", "dbt_postgres", "dbt_spark", PACKAGE}
        self._macros = {
            macro_id: macro
            for macro_id, macro in project.macros.items()
            if macro["package_name"] not in builtin
        }
        self._by_name: dict[str, list[str]] = {}
        for macro_id, macro in self._macros.items():
            self._by_name.setdefault(macro["name"], []).append(macro_id)
        self._sources: dict[str, str] = {}

    def named(self, name: str) -> list[str]:
        macros = (self._macros[each] for each in self._by_name.get(name, ()))
        return [without_comments(macro["macro_sql"]) for macro in macros]

    def called_in(self, template: str) -> list[str]:
        names = _CALL.findall(template)
        return self._closure(each for name in names for each in self._by_name.get(name, ()))

    def _closure(self, macro_ids: Iterable[str]) -> list[str]:
        seen: set[str] = set()
        pending = list(macro_ids)
        while pending:
            macro_id = pending.pop()
            if macro_id in self._macros and macro_id not in seen:
                seen.add(macro_id)
                pending += (self._macros[macro_id].get("depends_on") or {}).get("macros") or ()
        for macro_id in seen - self._sources.keys():
            self._sources[macro_id] = without_comments(self._macros[macro_id]["macro_sql"])
        return [self._sources[macro_id] for macro_id in sorted(seen)]
