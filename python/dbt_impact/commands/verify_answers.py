"""`verify --answers`: the registry's answers, against rebuilds of a copy of the database."""

from __future__ import annotations

import random
from argparse import Namespace
from fnmatch import fnmatchcase
from pathlib import Path

from dbt_impact.commands import common
from dbt_impact.commands.dbt import Dbt, find_executable
from dbt_impact.errors import UserError
from dbt_impact.oracle.answers import Score
from dbt_impact.oracle.rebuilds import copy_of
from dbt_impact.project.artifacts import Project

_MOST_LISTED = 5


def verify_answers(args: Namespace, project: Project, files: list[Path]) -> int:
    if args.answers < 1:
        raise UserError("--answers takes the number of columns to spoil, 1 or more")
    dbt = Dbt(find_executable(args.dbt), [*args.dbt_args, "--project-dir", str(args.project_dir)])
    score, progress = Score(), common.progress("Spoiled", "columns")
    with copy_of(files, project) as rebuilder:
        columns = [
            (asset_id, column)
            for asset_id, column in rebuilder.columns()
            if fnmatchcase(project.assets[asset_id].name, args.select)
        ]
        if not columns:
            raise UserError(f"no table that a model reads matches {args.select!r} and has rows")
        chosen = random.Random(args.sample).sample(columns, min(args.answers, len(columns)))
        answers = dbt.answers(chosen)
        models = {e.id for e in project.models if e.materialized != "ephemeral"} - rebuilder.skipped
        for done, ((asset_id, column), answer) in enumerate(zip(chosen, answers, strict=True), 1):
            label = f"{project.assets[asset_id].name}.{column}"
            score.add(label, answer, rebuilder.spoil(asset_id, column), models - {asset_id})
            progress(done, len(chosen))

    print(f"Columns spoiled: {len(chosen):,} of {len(columns):,}")
    for asset_id in sorted(rebuilder.skipped):
        print(f"  {asset_id} cannot be rebuilt here, and is not counted")
    print(f"Models that changed: {score.changed:,}")
    print(f"Missed: {len(score.missed):,}", *score.missed, sep="\n  ")
    ratio = f", or {score.named / score.changed:.2f} for each that changed" if score.changed else ""
    print(f"Named: {score.named:,}{ratio}. Table level names {score.downstream:,}")
    widest = sorted(score.needless.items(), key=lambda each: -len(each[1]))[:_MOST_LISTED]
    for label, names in widest:
        print(f"  {label} names {len(names):,} that did not change, such as {names[0]}")
    return 1 if score.missed else 0
