"""Check the lineage of a built DuckDB project against the database itself."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from fnmatch import fnmatchcase
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from dbt_impact.commands import common
from dbt_impact.errors import UserError
from dbt_impact.lineage import seed
from dbt_impact.project.artifacts import Project
from dbt_impact.project.settings import read_settings

if TYPE_CHECKING:
    from dbt_impact.oracle.audit import Audit


def configure(parser: ArgumentParser) -> None:
    common.add_project_options(parser)
    common.add_artifact_options(parser)
    parser.add_argument(
        "--database",
        type=Path,
        action="append",
        help="the DuckDB file, then any attached ones (default: <database>.duckdb in the project)",
    )
    parser.add_argument("--seed", type=Path, help="check this seed instead of a fresh parse")
    parser.add_argument("--select", default="*", help="a glob for the names of models to check")
    parser.add_argument("--rows", type=int, default=500, help="rows to sample from each table")
    parser.add_argument(
        "--answers",
        type=int,
        metavar="N",
        help="check whole answers instead: spoil N random columns, and rebuild what follows each",
    )
    parser.add_argument("--sample", type=int, default=0, help="which sample of columns to take")
    common.add_dbt_options(parser)


def run(args: Namespace) -> int:
    if find_spec("duckdb") is None:
        raise UserError("verify needs DuckDB; run `pip install duckdb`")
    from dbt_impact.oracle.audit import audit
    from dbt_impact.oracle.sandbox import Sandbox

    settings = read_settings(args.project_dir, args.target_path)
    project = common.load_project(args, settings, (args.seed or settings.seed).stem)
    if project.adapter != "duckdb":
        raise UserError(f"verify needs a DuckDB project, not {project.adapter}; build it on DuckDB")
    files = args.database or [_database(project, args.project_dir)]
    if args.answers is not None:
        from dbt_impact.commands.verify_answers import verify_answers

        return verify_answers(args, project, files)
    if args.dbt_args:
        raise UserError(f"unknown option {args.dbt_args[0]}; only --answers passes any to dbt")
    models = [
        model
        for model in project.models
        if model.materialized != "ephemeral"
        and not model.is_python
        and fnmatchcase(model.name, args.select)
    ]
    if not models:
        raise UserError(f"no SQL model with a table matches {args.select!r}; change --select")
    sandbox = Sandbox(files, max(args.rows, 0))
    rows = (
        seed.read(args.seed) if args.seed else seed.seed_rows(project, common.trace(project, args))
    )
    result = audit(project, rows, sandbox, models, common.progress("Checked"))
    if not result.checked:
        raise UserError(
            "no model's SQL binds in this database; run `dbt build`, or pass --database"
        )
    _report(result)
    return 1 if result.missed else 0


def _database(project: Project, project_dir: Path) -> Path:
    file = project_dir / f"{project.models[0].path[0]}.duckdb"
    if not file.is_file():
        raise UserError(f"no database at {file}; run `dbt build`, or pass --database")
    return file


def _report(result: Audit) -> None:
    total = result.checked + len(result.not_checked)
    print(
        f"Models checked: {common.fraction(result.checked, total)}, {result.with_rows:,} with rows"
    )
    for asset_id in result.not_checked:
        print(f"  {asset_id}: its SQL does not bind in this database")
    print(
        f"Dependencies proven: {result.proven:,}, of which {result.proven_by_values:,} changed "
        f"values and {result.by_fallback:,} are known only at table level"
    )
    print(f"Missed: {common.fraction(len(result.missed), result.proven, 2)}")
    for line in result.missed:
        print(f"  {line}")
    print(f"Unrelated but reported: {common.fraction(len(result.needless), result.unrelated, 2)}")
    for line in result.needless:
        print(f"  {line}")
    if result.unread:
        reported = common.fraction(result.unread_reported, result.unread)
        print(f"Columns of declared parents that the SQL does not read, reported: {reported}")
        both = len(result.needless) + result.unread_reported, result.unrelated + result.unread
        print(f"Unrelated but reported, counting those too: {common.fraction(*both, 2)}")
