"""Serve the operations to an agent, by the Model Context Protocol over standard input."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from dbt_impact.commands import ask
from dbt_impact.doors.registry import Place, Registry
from dbt_impact.errors import UserError, missing_extra


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--allow-incidents", action="store_true", help="let the agent open and resolve incidents"
    )
    ask.add_place_options(parser)


def run(args: Namespace) -> int:
    try:
        from dbt_impact.doors.server import build_server
    except ModuleNotFoundError as error:
        raise missing_extra(error, "mcp") from None
    place = ask.place_of(args)
    registry = Registry(place)
    # An agent starts this in any folder, and a profile may name a DuckDB file by a relative path.
    place = replace(
        place, project_dir=Path(), profiles_dir=place.profiles_dir and place.profiles_dir.resolve()
    )
    os.chdir(args.project_dir)
    build_server(registry, partial(_review, place), args.allow_incidents).run("stdio")
    return 0


def _review(
    place: Place, state: str, fail_on: str | None, allow: str | list[str] | None
) -> dict[str, Any]:
    """`dbt-impact diff` loads the whole project, so it gets a process of its own."""
    options = {
        "state": state,
        "fail-on": fail_on,
        "project-dir": place.project_dir,
        "profiles-dir": place.profiles_dir,
        "profile": place.profile,
        "target": place.target,
        "vars": json.dumps(place.all_variables, default=str) if place.all_variables else None,
    }
    command = [sys.executable, "-m", "dbt_impact", "diff", "--format=json"]
    command += [f"--{name}={value}" for name, value in options.items() if value]
    command += [f"--allow={each}" for each in ([allow] if isinstance(allow, str) else allow or ())]
    result = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", check=False
    )
    if not result.stdout:
        raise UserError(result.stderr[-2000:].strip())
    return dict(json.loads(result.stdout))
