"""Times `impact` and a refresh on layered projects, and holds each figure against its target.

Run it from integration_tests: python -m benchmarks.scale
"""

from __future__ import annotations

import argparse
import itertools
import json
import os
import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks import layers, projects
from benchmarks.costs import Cost, Figure, dbt, measure, medians, print_figures
from harness.project import REFRESH, Project

BARE = "compile without the package"
EMPTY = "empty run-operation"
EDITED = "refresh after an edit"
FIRST_PARSED = "first dbt-impact refresh"
PARSED = "dbt-impact refresh after an edit"
AS_JSON = "impact as JSON"
SQL_SECONDS = {"duckdb": 1, "postgres": 3}


def ask_far(project: Project, models: list[layers.Model]) -> tuple[dict[str, str], list[str]]:
    """The question that reaches furthest, and its statements. Its answer must be whole."""
    table, descendants = layers.widest_root(models)
    question = {"table": table, "column": layers.KEY}
    outcome = project.operation("impact", format="json", **question)
    affected = len(json.loads(outcome.printed)["affected"])
    if affected != descendants:
        sys.exit(f"impact found {affected:,} of the {descendants:,} descendants of {table}")
    [(edges,)] = project.rows("impact_edges", "count(*)", "derivation = 'parsed'")
    print(
        f"\n{len(models):,} models and {edges:,} column edges on {project.warehouse.name}:"
        f" impact finds {affected:,} in {len(outcome.statements)} statements",
        flush=True,
    )
    return question, outcome.statements


def time_built(
    folder: Path, count: int, runs: int, only_refresh: bool = False
) -> tuple[dict[str, Cost], int]:
    """The cost of each command on a real project, and how many statements its answer takes."""
    models = layers.layered_models(count)
    bare = projects.without_package(folder, models)
    project = projects.with_package(bare, models)
    stored = project.rows("impact_edges", projects.HEADERS["impact_edges"])
    if stored != sorted(projects.edge_rows(models), key=repr):
        sys.exit("the registry's edges are not those that the generator gave the SQL")
    question, statements = ask_far(project, models)

    builds = {"refresh": dbt(project.root, *REFRESH)}
    if not only_refresh:
        builds = {BARE: dbt(bare.root, "compile"), "compile": dbt(project.root, "compile")} | builds
    costs = medians(builds, runs)
    steps = json.loads(project.read("target/run_results.json"))["results"]
    if not only_refresh:
        asked = {"impact": question, AS_JSON: question | {"format": "json"}}
        commands = {EMPTY: dbt(project.root, "run-operation", "nothing")} | {
            name: dbt(project.root, "run-operation", "impact", "--args", json.dumps(arguments))
            for name, arguments in asked.items()
        }
        costs |= medians(commands, 3 * runs + 2)
        costs |= time_edits(project, models[len(models) // 2], runs)

    for name, (wall, cpu, megabytes) in costs.items():
        print(f"  {name:50}{wall:7.2f} s{cpu:7.2f} s CPU{megabytes:6.0f} MB")
    for step in steps:
        if (
            step["execution_time"] > 0.04 * costs["refresh"].wall
            or "seed.shop" in step["unique_id"]
        ):
            name = f"in a refresh, {step['unique_id'].split('.')[-1]}"
            print(f"  {name:50}{step['execution_time']:7.2f} s", flush=True)
    return costs, len(statements)


def time_edits(project: Project, model: layers.Model, runs: int) -> dict[str, Cost]:
    """Each way to refresh, with one model's file edited before every run."""
    command = [sys.executable, "-m", "dbt_impact", "refresh"]
    command += ["--project-dir", str(project.root), "--profiles-dir", str(project.root)]
    commands = {EDITED: dbt(project.root, *REFRESH), PARSED: command}
    path, edits = f"models/{model.name}.sql", itertools.count()

    def edit() -> None:
        project.write({path: f"-- Edit {next(edits)}\n{model.sql()}"})

    # The first run has nothing compiled to start from.
    costs = {FIRST_PARSED: measure(command)} | medians(commands, runs, before_each=edit)
    project.write({path: model.sql()})
    measure(command)
    return costs


def time_loaded(count: int, runs: int) -> dict[str, tuple[float, int]]:
    """On each engine, the seconds that the statements of `impact` take, and how many they are."""
    models = layers.layered_models(count)
    found = {}
    for project in projects.loaded_projects(models):
        _, statements = ask_far(project, models)
        seconds = statistics.median(projects.replay(project, statements) for _ in range(runs))
        print(f"  {'its statements':50}{seconds:7.2f} s", flush=True)
        found[project.warehouse.name] = seconds, len(statements)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="a folder that keeps the built projects")
    parser.add_argument("--models", type=int, default=2000, help="also a tenth, and ten times")
    parser.add_argument("--runs", type=int, default=3, help="of a refresh; shorter things get more")
    options = parser.parse_args()
    count, runs = options.models, options.runs
    if count < 1 or count % (10 * layers.LAYERS) or runs < 1:
        parser.error(f"--models takes a multiple of {10 * layers.LAYERS}, and --runs 1 or more")

    print(f"Medians on {os.cpu_count()} cores, from a load of {os.getloadavg()[0]:.1f}")
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).resolve()
        small, few = time_built(folder, count // 10, runs, only_refresh=True)
        large, _ = time_built(folder, count, runs)
    loaded = time_loaded(count * 10, runs + 2)

    def ratio(name: str, other: str, target: float) -> Figure:
        return Figure(f"{name} / {other}", large[name].wall / large[other].wall, target)

    growth = large["refresh"].wall / small["refresh"].wall
    figures = [
        ratio(AS_JSON, EMPTY, 1.25),
        ratio("compile", BARE, 1.1),
        ratio("refresh", "compile", 0.5),
        ratio(EDITED, "compile", 0.5),
        ratio(PARSED, EDITED, 1.5),
        Figure(f"refresh / refresh of {count // 10:,}", growth, 12),
        Figure("refresh, GB", large["refresh"].megabytes / 1024, 2),
    ]
    figures = [figure._replace(name=f"{count:,} models: {figure.name}") for figure in figures]
    figures += [
        Figure(f"{count * 10:,} models: SQL of impact on {engine}, s", loaded[engine][0], target)
        for engine, target in SQL_SECONDS.items()
    ]
    name = f"{count * 10:,} models: statements of impact / those of {count // 10:,}"
    figures.append(Figure(name, loaded["duckdb"][1] / few, 1))

    print_figures(figures)


if __name__ == "__main__":
    main()
