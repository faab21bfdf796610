"""Layered projects in a warehouse: built by dbt, or loaded straight into the registry's tables."""

from __future__ import annotations

import csv
import hashlib
import random
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import duckdb
import psycopg2

from benchmarks import layers
from benchmarks.costs import dbt, measure
from harness.project import REFRESH, Project
from harness.warehouses import DuckDB, Postgres, PostgresServer, Warehouse

SEED = "impact_parsed_lineage"
HEADERS = {
    "impact_assets": "asset_id, name, bare_name, table_name, selector, package_name, schema_name,"
    " resource_type, asset_type, materialization, audience, audience_rank, is_consumer, is_hidden,"
    " parse_state",
    "impact_columns": "asset_id, column_name, column_state, is_parsed, last_seen_at",
    "impact_edges": "source_asset_id, source_column, target_asset_id, target_column, kind,"
    " derivation, clause, narrowed_by, is_link, is_remembered, is_source_dropped,"
    " is_target_dropped, is_lookup",
}
Row = tuple[object, ...]


def write_project(root: Path, warehouse: Warehouse, models: list[layers.Model]) -> Project:
    """Over what an earlier run left, if anything."""
    shutil.rmtree(root / "dbt_packages", ignore_errors=True)
    project = Project(root, warehouse).configure(models={"shop": {"+materialized": "table"}})
    project.write({"macros/nothing.sql": "{% macro nothing() %}{% endmacro %}"})
    return project.write({f"models/{model.name}.sql": model.sql() for model in models})


def without_package(folder: Path, models: list[layers.Model]) -> Project:
    """The models alone, compiled. Each recipe has a folder, so nothing kept is out of date."""
    recipe = hashlib.sha256("".join(model.sql() for model in models).encode()).hexdigest()[:8]
    home = folder / f"{len(models)}_models_{recipe}"
    bare = write_project(home / "bare", DuckDB(home), models)
    bare.write({"packages.yml": None, "dbt_packages/dbt_impact": None})
    measure(dbt(bare.root, "compile"))
    return bare


def with_package(bare: Project, models: list[layers.Model]) -> Project:
    """The same project with its tables, parsed lineage and a registry."""
    project = write_project(bare.root.with_name("installed"), bare.warehouse, models)
    seed = project.root / "seeds" / f"{SEED}.csv"
    if not seed.exists():
        # The tables that `dbt run` would make, which would take it minutes.
        with cursor(bare) as connection:
            for model in models:
                sql = bare.read(f"target/compiled/shop/models/{model.name}.sql")
                connection.execute(f"create or replace table {model.name} as {sql}")
        measure(dbt(bare.root, "docs", "generate", "--no-compile"))
        options = ["--project-dir", str(bare.root), "--output", str(seed)]
        measure([sys.executable, "-m", "dbt_impact", "parse", *options])
    project.configure(vars={"impact_parsed_input": SEED})
    measure(dbt(project.root, *REFRESH))
    return project


def asset_rows(models: list[layers.Model]) -> Iterator[Row]:
    same = ("shop", "main", "model", "model", "table", "pipeline", 7, False, False, "resolved")
    for model in models:
        yield f"model.shop.{model.name}", *[model.name] * 4, *same


def column_rows(models: list[layers.Model]) -> Iterator[Row]:
    for model in models:
        for name in [layers.KEY, *layers.VALUES]:
            yield f"model.shop.{model.name}", name, "present", True, "2026-03-01 00:00:00"


def edge_rows(models: list[layers.Model]) -> Iterator[Row]:
    """What a refresh makes of the models' refs and of their parsed SQL."""
    for model in models:
        target = f"model.shop.{model.name}"
        for parent in model.parents:
            ends = (f"model.shop.{parent}", "*", target, "*")
            yield *ends, "unknown", "declared", None, "parse", True, *[False] * 4
        for source, own, kind, clause in model.edges():
            ends = (f"model.shop.{source.model}", source.name, target, own.name)
            yield *ends, kind, "parsed", clause, None, *[False] * 5


def write_graph(models: list[layers.Model], folder: Path) -> None:
    """One file for each table, shuffled, so that no engine gains from the order of the rows."""
    for table, generate in zip(HEADERS, [asset_rows, column_rows, edge_rows], strict=True):
        rows = list(generate(models))
        random.Random(0).shuffle(rows)
        with (folder / f"{table}.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)


def load_graph(project: Project, folder: Path) -> None:
    """Refresh a project that has no models, and give that refresh the rows of `write_graph`."""
    project.refresh()
    [(refresh_id,)] = project.rows("impact_refresh", "refresh_id")
    for table, header in HEADERS.items():
        store = f"main_impact.{table}__store"
        project.sql(f"alter table {store} alter column refresh_id set default {refresh_id}")
        file = folder / f"{table}.csv"
        project.sql(f"copy {store} ({header}) from '{file}' (format csv, header false)")
        project.sql(f"analyze {store}")


def loaded_projects(
    models: list[layers.Model], add: Callable[[Path], None] = lambda folder: None
) -> Iterator[Project]:
    """The graph on DuckDB, and then on Postgres. `add` may append to its files first."""
    server = PostgresServer()
    try:
        write_graph(models, server.folder)
        add(server.folder)
        with tempfile.TemporaryDirectory() as scratch:
            for warehouse in [DuckDB(Path(scratch)), Postgres(server)]:
                project = Project(Path(scratch) / warehouse.name, warehouse)
                load_graph(project, server.folder)
                yield project
    finally:
        server.stop()


@contextmanager
def cursor(project: Project) -> Iterator[Any]:
    output = project.warehouse.output()
    connection = (
        duckdb.connect(output["path"])
        if output["type"] == "duckdb"
        else psycopg2.connect(**{key: output[key] for key in ("host", "port", "user", "dbname")})
    )
    with closing(connection):
        yield connection.cursor()


def replay(project: Project, statements: list[str]) -> float:
    """Run the statements and fetch their rows, on a new connection as dbt does."""
    with cursor(project) as connection:
        start = time.perf_counter()
        for statement in statements:
            connection.execute(statement)
            if connection.description:
                connection.fetchall()
        return time.perf_counter() - start
