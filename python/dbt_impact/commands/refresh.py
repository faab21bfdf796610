"""Run `dbt docs generate`, parse, and build the package. Other options are passed to dbt."""

from __future__ import annotations

import json
import shutil
import subprocess
import sys
from argparse import ArgumentParser, Namespace
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from typing import Any

import yaml

from dbt_impact import seed
from dbt_impact.artifacts import PACKAGE
from dbt_impact.commands import common, parse
from dbt_impact.errors import UserError
from dbt_impact.settings import VAR, read_settings

_BUILD_ONLY = {"--full-refresh", "-f", "--store-failures"}
_SELECTING = {"-s", "--select", "-m", "--models", "--exclude", "--selector"}


def configure(parser: ArgumentParser) -> None:
    common.add_project_options(parser)
    parser.add_argument("--output", type=Path, help="default: seeds/impact_parsed_lineage.csv")
    parser.add_argument("--vars", default="{}", help="dbt's vars, as YAML")
    parser.add_argument("--dbt", help="the dbt executable (default: the one on PATH)")
    parser.set_defaults(manifest=None, catalog=None, check=False, dbt_args=[])


def run(args: Namespace) -> int:
    settings = read_settings(args.project_dir, args.target_path)
    if not settings.found:
        raise UserError(f"no dbt_project.yml in {args.project_dir}; pass --project-dir")
    if any(each.split("=")[0] in _SELECTING for each in args.dbt_args):
        raise UserError("refresh covers the whole project; leave out the selection")
    path = args.output or settings.seed
    variables = _variables(args.vars)
    executable = _executable(args.dbt)

    def dbt(command: list[str], options: list[str]) -> int:
        options = [*options, "--project-dir", str(args.project_dir)]
        options += ["--target-path", args.target_path] if args.target_path else []
        options += ["--vars", json.dumps(variables, default=str)] if variables else []
        print(f"Running dbt {' '.join(command)}", flush=True)
        return subprocess.run([executable, *command, *options], check=False).returncode

    # Both dbt commands get the same vars, or the second would parse the project afresh.
    if (variables.get(VAR) or settings.parsed_input) is None:
        variables[VAR] = path.stem
    # dbt cannot compile a project whose var names a seed that is not there.
    first_time = not path.exists()
    if first_time:
        seed.write([], path)
    report = StringIO()
    try:
        options = [each for each in args.dbt_args if each not in _BUILD_ONLY]
        if dbt(["docs", "generate"], options):
            raise UserError("`dbt docs generate` failed; fix the error above and run this again")
        with redirect_stdout(report):
            parse.run(args)
    except BaseException:
        if first_time:
            path.unlink()
        raise
    status = dbt(["build", "--select", f"+package:{PACKAGE}"], args.dbt_args)
    # Last, or a hundred lines of dbt's log would bury the unresolved models and the var to set.
    print(f"\n{report.getvalue()}", end="")
    return status


def _variables(text: str) -> dict[str, Any]:
    try:
        variables = yaml.safe_load(text)
    except yaml.YAMLError:
        variables = None
    if not isinstance(variables, dict):
        raise UserError("--vars is not a YAML mapping; write it as '{name: value}'")
    return variables


def _executable(chosen: str | None) -> str:
    found = shutil.which(chosen or "dbt")
    if not found and not chosen:
        found = shutil.which("dbt", path=Path(sys.executable).parent)
    if not found:
        raise UserError(f"cannot find {chosen or 'dbt'}; install dbt, or pass its path as --dbt")
    return found
