"""Follows a template into the source of the macros that it calls."""

from __future__ import annotations

import re
from collections.abc import Iterable

from dbt_impact.jinja.tags import without_comments
from dbt_impact.project.artifacts import PACKAGE, Project

# A pattern that starts with plain text is found many times faster. So a call is read backwards from
# its bracket, and what stands before `var` is looked at afterwards.
_CALL_BACKWARDS = re.compile(r"\(\s*(\w+)")
_VARIABLE = re.compile(
    r"""var(?:(?<=\b(env_)var)|(?<=\bvar))\s*\(\s*(?:['"]([^'"]+)['"]\s*[,)])?"""
)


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
        self._called: dict[str, list[str]] = {}
        self._closures: dict[frozenset[str], list[str]] = {}
        self._values_in: dict[str, list[str]] = {}
        self._values = project.values
        self._behind: dict[str, tuple[str, ...]] = {}

    def named(self, name: str) -> list[str]:
        macros = (self._macros[each] for each in self._by_name.get(name, ()))
        return [without_comments(macro["macro_sql"]) for macro in macros]

    def called_in(self, template: str) -> list[str]:
        if template not in self._called:
            names = {each[::-1] for each in _CALL_BACKWARDS.findall(template[::-1])}
            ids = frozenset(each for name in names for each in self._by_name.get(name, ()))
            if ids not in self._closures:
                self._closures[ids] = self._closure(ids)
            self._called[template] = self._closures[ids]
        return self._called[template]

    def behind(self, template: str) -> tuple[str, ...]:
        """The macros that the template calls, and the values of the variables that any names."""
        if template not in self._behind:
            texts = [template, *self.called_in(template)]
            seen = set(texts)
            for text in texts:
                for value in self.values_in(text):
                    found = [each for each in (value, *self.called_in(value)) if each not in seen]
                    seen.update(found)
                    texts += found
            self._behind[template] = tuple(texts[1:])
        return self._behind[template]

    def values_in(self, text: str) -> list[str]:
        """The value of each var and environment variable that the text itself names."""
        if text not in self._values_in:
            values = self._values_in[text] = []
            for is_environment, name in _VARIABLE.findall(text):
                if is_environment:
                    values.append(self._values.environment.get(name) or "")
                else:
                    values += map(str, self._values.every_value(name))
        return self._values_in[text]

    def _closure(self, macro_ids: Iterable[str]) -> list[str]:
        seen: set[str] = set()
        pending = list(macro_ids)
        while pending:
            macro_id = pending.pop()
            if macro_id in self._macros and macro_id not in seen:
                seen.add(macro_id)
                pending += (self._macros[macro_id].get("depends_on") or {}).get("macros") or ()
        return [without_comments(self._macros[each]["macro_sql"]) for each in sorted(seen)]
