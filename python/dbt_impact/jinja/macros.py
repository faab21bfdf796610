"""Follows a template into the source of the macros that it calls."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from dbt_impact.project.artifacts import PACKAGE, Project

_COMMENT = re.compile(r"\{#.*?#\}", re.S)
_CALL = re.compile(r"\b(\w+)\s*\(")
_VARIABLE = re.compile(r"""\b(env_)?var\s*\(\s*(?:['"]([^'"]+)['"]\s*[,)])?""")


def without_comments(template: str) -> str:
    return _COMMENT.sub("", template)


class Macros:
    """The macros of the project and its packages. Those of dbt and dbt_impact are left out."""

    def __init__(self, project: Project) -> None:
        self._macros = {
            macro_id: macro
            for macro_id, macro in project.macros.items()
            if macro["package_name"] != PACKAGE and not project.is_builtin(macro["package_name"])
        }
        self._by_name: dict[str, list[str]] = {}
        for macro_id, macro in self._macros.items():
            self._by_name.setdefault(macro["name"], []).append(macro_id)
        self._sources: dict[str, str] = {}
        self._values = project.values
        self._behind: dict[str, tuple[str, ...]] = {}

    def named(self, name: str) -> list[str]:
        macros = (self._macros[each] for each in self._by_name.get(name, ()))
        return [without_comments(macro["macro_sql"]) for macro in macros]

    def called_in(self, template: str) -> list[str]:
        names = _CALL.findall(template)
        return self._closure(each for name in names for each in self._by_name.get(name, ()))

    def behind(self, template: str) -> tuple[str, ...]:
        """The macros that the template calls, and the values of the variables that any names."""
        if template not in self._behind:
            texts = [template, *self.called_in(template)]
            for text in texts:
                for value in self.values_in(text):
                    found = (value, *self.called_in(value))
                    texts += [each for each in found if each not in texts]
            self._behind[template] = tuple(texts[1:])
        return self._behind[template]

    def values_in(self, text: str) -> Iterator[str]:
        """The value of each var and environment variable that the text itself names."""
        for is_environment, name in _VARIABLE.findall(text):
            if is_environment:
                yield self._values.environment.get(name) or ""
            else:
                yield from map(str, self._values.every_value(name))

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
