"""The size and time of `impact_consumers` on a loaded graph.

Run it from integration_tests: python -m benchmarks.consumers
"""

from __future__ import annotations

import argparse
import csv
import random
import sys
from functools import partial
from pathlib import Path

from benchmarks import layers, projects
from harness.project import Project

REACH = "int_impact_consumer_reach"


def add_dashboards(models: list[layers.Model], folder: Path) -> None:
    """One for ten models. Each reads five columns, or unknown ones, of a model in a late layer."""
    rng = random.Random(0)
    assets, edges = [], []
    for number in range(len(models) // 10):
        name = f"dashboard_{number}"
        source, target = f"model.shop.{rng.choice(models[len(models) * 3 // 4 :]).name}", name
        kinds = ("exposure", "dashboard", None, "internal", 5, True, False, None)
        assets.append((target, name, name, None, None, "shop", None, *kinds))
        is_known = number % 10 > 0
        link = ("unknown", "declared", None, "declaration" if is_known else None, True)
        edges.append((source, "*", target, "*", *link, *[False] * 4))
        for column in rng.sample(layers.VALUES, 5 if is_known else 0):
            edges.append(
                (source, column, target, "*", "read", "declared", None, None, *[False] * 5)
            )
    for table, rows in {"impact_assets": assets, "impact_edges": edges}.items():
        with (folder / f"{table}.csv").open("a", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)


def report(project: Project, models: list[layers.Model]) -> None:
    """Run the model's compiled SQL as its build does, and read the view for the widest column."""
    [file] = project.root.glob(f"target/compiled/dbt_impact/**/{REACH}.sql")
    table = f"main_impact.{REACH}"
    build = [f"insert into {table} select * from ({file.read_text(encoding='utf-8')}) as built"]
    build += [f"analyze {table}"]
    if project.warehouse.name == "postgres":
        build = ["set local jit = off", *build, "commit"]
    built = projects.replay(project, build)

    root = layers.widest_root(models)[0]
    column = f"source_name = '{root}' and source_column = '{layers.KEY}'"
    read = projects.replay(project, [f"select * from main_impact.impact_consumers where {column}"])
    listed = {name for (name,) in project.rows("impact_consumers", "target_name", column)}
    answer = project.ask("impact", table=root, column=layers.KEY)
    if listed != {hit["name"] for hit in answer["affected"] if hit["resource_type"] == "exposure"}:
        sys.exit("impact_consumers and impact name different consumers")
    [(rows,)], [(edges,)] = (project.rows(name, "count(*)") for name in (REACH, "impact_edges"))
    print(
        f"{project.warehouse.name}: {rows:,} rows for {edges:,} edges, built in {built:.1f} s;"
        f" {len(listed):,} consumers of one column read in {read:.2f} s",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", type=int, default=20000)
    models = layers.layered_models(parser.parse_args().models)
    for project in projects.loaded_projects(models, partial(add_dashboards, models)):
        report(project, models)


if __name__ == "__main__":
    main()
