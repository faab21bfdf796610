"""Runs the package's operations against one registry."""

from __future__ import annotations

import hashlib
import json
import os
import re
import sys
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from unittest.mock import patch

from dbt_impact.doors.compiled_macros import macros_compiled_once
from dbt_impact.doors.settings import rendered
from dbt_impact.doors.small_project import small_project
from dbt_impact.errors import UserError
from dbt_impact.project.settings import dbt_environment, read_settings, read_yaml

_QUIET = ("--log-level", "none", "--log-level-file", "none", "--no-use-colors", "--no-write-json")


@dataclass(frozen=True)
class Place:
    """Where the registry is. Within a project, its dbt_project.yml fills in what is left out."""

    project_dir: Path = Path()
    profiles_dir: Path | None = None
    profile: str | None = None
    target: str | None = None
    schema: str | None = None
    database: str | None = None
    variables: Mapping[str, Any] = field(default_factory=dict)

    @property
    def all_variables(self) -> dict[str, Any]:
        chosen = {"impact_schema": self.schema, "impact_database": self.database}
        return {**self.variables, **{name: value for name, value in chosen.items() if value}}


class Refusal(UserError):
    """An operation failed. Under `fail_on`, and for a hold, it has printed its answer first."""

    def __init__(self, message: str, printed: str) -> None:
        super().__init__(message)
        self.printed = printed


class Registry:
    """The first question starts dbt. Later ones reuse what it parsed, and connect anew."""

    def __init__(self, place: Place) -> None:
        project = read_yaml(place.project_dir / "dbt_project.yml")
        if not project and place.project_dir != Path():
            raise UserError(f"no dbt_project.yml in {place.project_dir}; correct --project-dir")
        profiles_dir = _profiles_dir(place)
        variables = read_settings(place.project_dir).variables | place.all_variables
        named = place.profile or dbt_environment("PROFILE") or project.get("profile")
        profile = rendered(named, variables) if named else _only_profile(profiles_dir)
        # The registry knows its own inputs.
        self._settings = {
            name: rendered(value, variables)
            for name, value in variables.items()
            if str(name).startswith("impact_") and not name.endswith("_input")
        }
        options = ["--profiles-dir", str(profiles_dir), "--profile", profile]
        options += ["--target", place.target] if place.target else []
        if re.search(rb"\bvar\(", (profiles_dir / "profiles.yml").read_bytes()):
            options += ["--vars", _as_yaml(place.variables)]
        self._folder = small_project(project.get("quoting"))
        # dbt parses again for another profile or target, so each has its own artifacts.
        artifacts = (
            self._folder / "target" / hashlib.sha256(repr(options).encode()).hexdigest()[:20]
        )
        self._options = [*options, "--project-dir", str(self._folder)]
        self._options += ["--target-path", str(artifacts), "--log-path", str(artifacts)]
        self._manifest: Any = None

    def answer(self, operation: str, **arguments: Any) -> dict[str, Any]:
        return dict(json.loads(self.run(operation, **arguments | {"format": "json"})))

    def run(self, operation: str, **arguments: Any) -> str:
        """What the operation prints."""
        given = {name: value for name, value in arguments.items() if value is not None}
        call = {"operation": operation, "arguments": given, "settings": self._settings}
        return self._invoke("run-operation", "answer_without_project", "--args", _as_yaml(call))[0]

    def warm_up(self) -> None:
        """Keep the parsed project, for a caller who will ask more than once."""
        self._manifest = self._manifest or self._invoke("parse")[1]

    def _invoke(self, *command: str) -> tuple[str, Any]:
        try:
            from dbt.cli.main import dbtRunner
        except ModuleNotFoundError:
            raise UserError(
                "this needs dbt-core 1.x and your adapter; install dbt-impact where they are"
            ) from None
        printed: list[str] = []
        errors: list[str] = []

        def listen(event: Any) -> None:
            if event.info.name == "PrintEvent":
                printed.append(event.data.msg)
            elif event.info.name.startswith("RunningOperation"):
                errors.append(event.data.exc)

        runner = dbtRunner(manifest=self._manifest, callbacks=[listen])
        try:
            with macros_compiled_once(self._folder / "target"), patch.dict(os.environ):
                os.environ.pop("DBT_NO_PRINT", None)  # It would win over --print.
                result = runner.invoke([*command, *self._options, *_QUIET, "--print"])
        finally:
            _release_duckdb()
        if not result.success:
            raise Refusal(_cause("\n".join(errors) or str(result.exception)), "\n".join(printed))
        return "\n".join(printed), result.result


def _as_yaml(arguments: Mapping[str, Any]) -> str:
    """JSON is YAML, except that YAML does not join the two halves of an escaped emoji."""
    text = json.dumps(arguments, ensure_ascii=False, default=str)
    return re.sub("[\x7f-\x9f\u2028\u2029\ufffe\uffff]", lambda m: f"\\u{ord(m[0]):04x}", text)


def _profiles_dir(place: Place) -> Path:
    named = place.profiles_dir or dbt_environment("PROFILES_DIR")
    folders = [Path(named)] if named else [place.project_dir, Path(), Path.home() / ".dbt"]
    for folder in folders:
        if (folder / "profiles.yml").is_file():
            return folder.resolve()
    raise UserError(f"there is no profiles.yml in {folders[-1]}; pass --profiles-dir")


def _only_profile(profiles_dir: Path) -> str:
    names = [name for name in read_yaml(profiles_dir / "profiles.yml") if name != "config"]
    if len(names) != 1:
        raise UserError(f"pass --profile, with one of: {', '.join(map(str, names))}")
    return str(names[0])


def _release_duckdb() -> None:
    """dbt-duckdb keeps its file open, and so locked, until the process ends."""
    if connections := sys.modules.get("dbt.adapters.duckdb.connections"):
        connections.DuckDBConnectionManager.close_all_connections()


def _cause(error: str) -> str:
    """The message without dbt's heading and its list of macros."""
    message = re.split(r"\n\s*> in macro ", error)[0]
    message = re.sub(r"\A(?:\s*\w+ Error(?: in macro .*)?\n)+", "", message)
    return textwrap.dedent(message).strip().removeprefix("dbt_impact: ")
