"""Writes the artifacts of a small dbt project without the cost of running dbt."""

from __future__ import annotations

import json
import re
from pathlib import Path

import duckdb

from dbt_impact.lineage import seed
from dbt_impact.lineage.tracer import trace_project
from dbt_impact.oracle.audit import Audit, audit
from dbt_impact.oracle.sandbox import Sandbox
from dbt_impact.project import artifacts
from dbt_impact.sql.dialects import Engine

_SIGNS = {"star": "*=", "window": "^", "lookup": "<"}


class FakeProject:
    """In a model's SQL, `@name` stands for a ref to that source or model."""

    def __init__(self, root: Path, adapter: str = "duckdb", database: str = "db") -> None:
        self.root = root
        self.adapter = adapter
        self.database = database
        self.nodes: dict[str, dict] = {}
        self.macros: dict[str, dict] = {}
        self.functions: dict[str, dict] = {}
        self.built: dict[str, list[str]] = {}

    def source(self, name: str, columns: str | list[str] | None, **fields) -> dict:
        """`columns` is None for a source that the catalog lacks."""
        return self._add(
            "source", name, columns, {"identifier": name, "source_name": "shop"} | fields
        )

    def model(self, name, sql, *, built=None, parents=(), config=None, **fields) -> dict:
        config = {"materialized": "table"} | (config or {})
        referenced = [self.nodes[each] for each in [*re.findall(r"@(\w+)", sql), *parents]]
        inlined: dict[str, str] = {}
        for parent in referenced:
            if parent["config"].get("materialized") == "ephemeral":
                inlined |= {cte["id"]: cte["sql"] for cte in parent["extra_ctes"]}
                inlined[parent["unique_id"]] = (
                    f" {self._relation(parent)} as (\n{parent['body']}\n)"
                )
        compiled = body = re.sub(r"@(\w+)", lambda ref: self._relation(self.nodes[ref[1]]), sql)
        if inlined:
            opening = re.match(r"\s*with( recursive)?\b", body)
            ctes = ", ".join(inlined.values())
            rest = f"{opening[0]}{ctes},{body[opening.end() :]}" if opening else None
            compiled = rest or f"with{ctes} {body}"
        node = {
            "alias": name,
            "language": "sql",
            "raw_code": sql,
            "body": body,
            "compiled_code": compiled,
            "config": config,
            "depends_on": {"nodes": [each["unique_id"] for each in referenced], "macros": []},
            "extra_ctes": [{"id": key, "sql": text} for key, text in inlined.items()],
        }
        kind = "snapshot" if config["materialized"] == "snapshot" else "model"
        return self._add(kind, name, built, node | fields)

    def macro(self, name: str, body: str) -> None:
        source = f"{{% macro {name}(argument) %}}{body}{{% endmacro %}}"
        self.macros[f"macro.shop.{name}"] = {
            "name": name,
            "package_name": "shop",
            "macro_sql": source,
        }

    def write(self) -> Path:
        """Write dbt_project.yml and the artifacts, and return the project's directory."""
        target = self.root / "target"
        target.mkdir(parents=True, exist_ok=True)
        (self.root / "dbt_project.yml").write_text("name: shop\n")
        manifest = self._document("manifest/v12", lambda node: node)
        manifest |= {"macros": self.macros, "functions": self.functions}
        catalog = self._document("catalog/v1", self._catalog_entry)
        (target / "manifest.json").write_text(json.dumps(manifest))
        (target / "catalog.json").write_text(json.dumps(catalog))
        return self.root

    def load(self) -> artifacts.Project:
        target = self.write() / "target"
        return artifacts.load(target / "manifest.json", target / "catalog.json")

    def rows(self) -> list[seed.Row]:
        project = self.load()
        return seed.seed_rows(project, trace_project(project, Engine(self.adapter), self.root))

    def edges(self, model: str = "m") -> set[str]:
        """The edges into a model, which must be resolved, in the notation of `edge_set`."""
        rows = self.rows()
        assert status(rows, model).status == "resolved", status(rows, model).detail
        return edges_into(rows, model)

    def create_database(self, setup: str, build: bool = False) -> Path:
        """Run `setup` in the schema `main`, and with `build` make every model too."""
        file = self.root / f"{self.database}.duckdb"
        with duckdb.connect(str(file)) as connection:
            connection.execute(setup)
            for name, node in self.nodes.items():
                if node["config"].get("materialized") == "table" and build:
                    connection.execute(f"create table {name} as {node['compiled_code']}")
                if connection.execute(
                    "from duckdb_tables() where table_name = ?", [name]
                ).fetchall():
                    self.built[node["unique_id"]] = connection.table(name).columns
        return file

    def audit(self, file: Path, rows: list[seed.Row] | None = None) -> Audit:
        project = self.load()
        models = [model for model in project.models if model.materialized != "ephemeral"]
        return audit(project, self.rows() if rows is None else rows, Sandbox([file], 500), models)

    def _add(self, kind: str, name: str, columns, fields: dict) -> dict:
        package = fields.get("package_name", "shop")
        self.nodes[name] = node = {
            "unique_id": f"{kind}.{package}.{name}",
            "resource_type": kind,
            "package_name": package,
            "name": name,
            "database": self.database,
            "schema": "main",
            "config": {},
        } | fields
        if columns is not None:
            self.built[node["unique_id"]] = columns.split() if isinstance(columns, str) else columns
        return node

    def _relation(self, node: dict) -> str:
        if node["config"].get("materialized") == "ephemeral":
            return f"__dbt__cte__{node['name']}"
        return f"{node['database']}.{node['schema']}.{node.get('alias', node['name'])}"

    def _catalog_entry(self, node: dict) -> dict | None:
        names = self.built.get(node["unique_id"], ())
        columns = {name: {"name": name, "index": at} for at, name in enumerate(names)}
        return {"columns": columns} if columns else None

    def _document(self, schema: str, entry) -> dict:
        metadata = {
            "dbt_schema_version": f"https://schemas.getdbt.com/dbt/{schema}.json",
            "adapter_type": self.adapter,
            "project_name": "shop",
            "generated_at": "2026-03-04T05:06:07Z",
        }
        document: dict = {"metadata": metadata, "nodes": {}, "sources": {}}
        for node in self.nodes.values():
            if value := entry(node):
                section = "sources" if node["resource_type"] == "source" else "nodes"
                document[section][node["unique_id"]] = value
        return document


def short(asset_id: str) -> str:
    return asset_id.split(".", 2)[-1]


def status(rows: list[seed.Row], model: str = "m") -> seed.Row:
    (row,) = (
        r for r in rows if short(r.target_asset_id) == model and r.status.endswith("resolved")
    )
    return row


def columns_with(rows: list[seed.Row], state: str) -> set[str]:
    return {f"{short(r.target_asset_id)}.{r.target_column}" for r in rows if r.status == state}


def edges_into(rows: list[seed.Row], model: str = "m") -> set[str]:
    found = set()
    for row in rows:
        if row.source_asset_id and short(row.target_asset_id) == model:
            source = f"{short(row.source_asset_id)}.{row.source_column}{row.source_member[1:]}"
            for clause in row.clause.split(";"):
                if row.target_column != "*":
                    sign = _SIGNS.get(clause, "=" if row.kind == "copy" else "~")
                    found.add(f"{row.target_column}{row.target_member[1:]} {sign} {source}")
                else:
                    found.add(f"{clause if row.kind == 'inspect' else row.kind} : {source}")
    return found


def edge_set(text: str) -> set[str]:
    """Expected edges, separated by `;`, each with one or more sources.

    `a = t.x` is a copy, `a *= t.x` a copy through stars alone, `a ~ t.x` a transform and
    `a ^ t.x` a window key. With `a < t.x`, the column decides which row `a` is looked up in, and
    with `a < t.*` the table's rows do. `where : t.x` is an inspect edge with its clause;
    `mention : t.x`, `rows : t.*`, `key : t.x` and `unknown : t.*` are those kinds.
    """
    entries = (entry.split() for entry in text.split(";") if entry.strip())
    return {f"{target} {sign} {each}" for target, sign, *sources in entries for each in sources}
