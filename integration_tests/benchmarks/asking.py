"""Times each way to ask a question, and holds each figure against its target.

Run it from integration_tests: python -m benchmarks.asking
"""

from __future__ import annotations

import argparse
import json
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

import anyio
from mcp import Client, StdioServerParameters

from benchmarks import layers, projects
from benchmarks.costs import Figure, dbt, medians, print_figures
from harness.project import Project

EMPTY = "empty run-operation"
OURS = [sys.executable, "-m", "dbt_impact"]
Question = dict[str, str]


def usual_question(models: list[layers.Model]) -> Question:
    """The key of the first model with 40 to 60 descendants. It affects all of them."""
    counts = layers.descendant_counts(models)
    return {
        "table": next(name for name in counts if 40 <= counts[name] <= 60),
        "column": layers.KEY,
    }


def widest_question(models: list[layers.Model]) -> Question:
    return {"table": layers.widest_root(models)[0], "column": layers.KEY}


def time_commands(folder: Path, count: int, runs: int) -> list[Figure]:
    models = layers.layered_models(count)
    project = projects.with_package(projects.without_package(folder, models), models)
    questions = {"usual": usual_question(models), "widest": widest_question(models)}
    commands = {EMPTY: dbt(project.root, "run-operation", "nothing")}
    for size, question in questions.items():
        arguments = ["--args", json.dumps(question)]
        commands[f"impact, {size}"] = dbt(project.root, "run-operation", "impact", *arguments)
        place = ["--project-dir", str(project.root)]
        commands[f"ask, {size}"] = [*OURS, "ask", ".".join(question.values()), *place]
    seconds = {name: cost.wall for name, cost in medians(commands, runs).items()}
    seconds["mcp, usual"] = anyio.run(time_agent, project, questions["usual"], runs)

    for name, wall in seconds.items():
        print(f"  {name:50}{wall:7.2f} s", flush=True)
    targets = {"impact": 1.15, "ask": 0.5, "mcp": 0.1}
    return [
        Figure(f"{count:,} models: {name} / {EMPTY}", wall / seconds[EMPTY], targets[door])
        for name, wall in seconds.items()
        if (door := name.split(",")[0]) in targets
    ]


async def time_agent(project: Project, question: Question, runs: int) -> float:
    """A call after the first, as the SDK's client sees it."""
    server = StdioServerParameters(
        command=OURS[0], args=[*OURS[1:], "mcp"], cwd=project.root, env=dict(os.environ)
    )
    seconds = []
    async with Client(server) as client:
        for _ in range(runs + 1):
            start = time.perf_counter()
            result = await client.call_tool("impact", question)
            seconds.append(time.perf_counter() - start)
            if result.is_error:
                sys.exit(str(result.content))
    return statistics.median(seconds[1:])


def time_sql(count: int, runs: int) -> list[Figure]:
    models = layers.layered_models(count)
    figures = []
    for project in projects.loaded_projects(models):
        seconds = []
        for question in [usual_question(models), widest_question(models)]:
            outcome = project.operation("impact", format="json", **question)
            times = [projects.replay(project, outcome.statements) for _ in range(runs)]
            seconds.append(statistics.median(times))
            found = len(json.loads(outcome.printed)["affected"])
            print(
                f"  {f'{project.warehouse.name}: {found:,} assets':50}{seconds[-1]:7.2f} s",
                flush=True,
            )
        name = f"{count:,} models: SQL of usual / widest on {project.warehouse.name}"
        figures.append(Figure(name, seconds[0] / seconds[1], 0.1))
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="a folder that keeps the built project")
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        figures = time_commands((options.keep or Path(scratch)).resolve(), 2000, options.runs)
    print_figures(figures + time_sql(20000, options.runs))


if __name__ == "__main__":
    main()
