"""The vars and environment variables that dbt compiled with.

They need not be those of this process, so they come from the records that dbt leaves beside its
manifest. What no record vouches for raises `NotRecorded`. Values may be secrets: digest them, and
never write or print one.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

Vars = Mapping[str, Any]


class NotRecorded(Exception):
    """The compile's value cannot be known. The message says of what."""


@dataclass(frozen=True, repr=False)
class Values:
    #: The name of the root project.
    root: str = ""
    #: The vars and the dispatch order of each project whose files are as dbt read them.
    projects: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    command_line: Vars | None = None
    #: Each environment variable whose state is known. None stands for one that was not set.
    environment: Mapping[str, str | None] = field(default_factory=dict)
    #: Whether all other environment variables are known not to have been set.
    is_whole_environment: bool = False

    def vars_for(self, package: str) -> Vars:
        """What `var` gives in a model of that package, in dbt's order of precedence."""
        if self.command_line is None or not {package, self.root} <= self.projects.keys():
            raise NotRecorded("the vars")
        merged: dict[str, Any] = {}
        for name in (package, self.root):
            declared = self.projects[name].get("vars") or {}
            scoped = declared.get(package)
            merged |= declared | (scoped if isinstance(scoped, dict) else {})
        return merged | dict(self.command_line)

    def every_value(self, name: str) -> list[Any]:
        """Each value that a var of this name has, in any package. Any var's, if it is empty."""
        scopes = [self.command_line or {}]
        for project in self.projects.values():
            declared = project.get("vars") or {}
            scopes += [declared, *(each for each in declared.values() if isinstance(each, dict))]
        return [
            value
            for scope in scopes
            for key, value in scope.items()
            if key == name or not (name or str(key).startswith(("impact_", "dbt_impact")))
        ]

    def env_var(self, name: str) -> str | None:
        if name not in self.environment and not self.is_whole_environment:
            raise NotRecorded(f"the environment variable {name}")
        return self.environment.get(name)

    def overriders_of_dbt(self) -> list[str]:
        """The packages in which dbt's own macros look for another implementation."""
        orders = self.search_orders() if self.root in self.projects else []
        return [each for namespace, order in orders if namespace == "dbt" for each in order]

    def search_orders(self) -> list[Any]:
        if self.root not in self.projects:
            raise NotRecorded("the dispatch order")
        entries = self.projects[self.root].get("dispatch") or []
        return [[entry.get("macro_namespace"), entry.get("search_order")] for entry in entries]
