"""Two nights at Bellwether that use every input, model, hook and operation.

`python -m engines.tour FILE` takes the tour on DuckDB and keeps what it saw. The rest of the suite
holds DuckDB's answers to values worked out apart, and `test_tour` holds each engine to DuckDB's.
"""

from __future__ import annotations

import csv
import io
import json
import re
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from harness.probe import install_queries, run_queries
from harness.project import Project
from harness.warehouses import DuckDB

TABLES = [
    f"impact_{name}"
    for name in (
        *("assets", "columns", "edges", "blast_radius", "coverage", "gaps", "readers", "usage"),
        *("runs", "incidents", "status", "alert_groups", "catalog", "glossary"),
        *("classified_columns", "retirement", "daily_counts", "log_days", "table_reads"),
        *("column_reads", "build_reads", "first_mentions", "consumers", "tests"),
    )
]
REGION = {"table": "orders_daily", "column": "ship_region"}
REASON = 'Dana\'s "fix" in C:\\new\\table dropped 100% of it; ñ 日本 {x} $1 -- /* ?'
INCIDENT = {**REGION, "since": "2026-03-23 02:00", "reason": REASON, "changed_by": "Dana Fleece"}

# What differs by right: where tables live, how types are spelled, ids, and the real clock.
OWN_TO_ENGINE = {
    *("registry", "database_name", "relation_name", "data_type", "node_fingerprint"),
    "vars_fingerprint",
    *("opened_by", "by", "run_id", "refresh_id", "signature"),
}
CASED_BY_ENGINE = {"schema_name", "table_name", "tombstone_name"}


def _dataset(name: str, **facets: Any) -> dict[str, Any]:
    return {"namespace": "warehouse", "name": name, "facets": facets}


def _event(job: str, time: str, inputs: list[Any], outputs: list[Any], state: str) -> str:
    return json.dumps(
        {
            "eventType": state,
            "eventTime": time,
            "run": {"runId": f"{job}-{time[:10]}"},
            "job": {"namespace": "scheduler", "name": job},
            "inputs": inputs,
            "outputs": outputs,
        }
    )


def _events() -> list[str]:
    def source(column: str, *steps: tuple[str, str]) -> dict[str, Any]:
        kinds = [{"type": kind, "subtype": subtype} for kind, subtype in steps]
        return {**_dataset("main.orders_daily"), "field": column, "transformations": kinds}

    lineage = {
        "fields": {
            "Region Name": {"inputFields": [source("ship_region", ("DIRECT", "IDENTITY"))]},
            "parcels": {"inputFields": [source("item_count", ("DIRECT", "AGGREGATION"))]},
        },
        "dataset": [source("status", ("INDIRECT", "FILTER"))],
    }
    schema = {"fields": [{"name": "Region Name"}, {"name": "parcels"}]}
    orders = [_dataset("main.orders_daily")]
    depot = {**_dataset("depot/plan", columnLineage=lineage, schema=schema), "namespace": "file"}
    plan = [{"namespace": "file", "name": "depot/plan"}]
    return [
        _event("plan_depots", "2026-03-21T05:00:00Z", orders, [], "START"),
        _event("plan_depots", "2026-03-21T06:10:00.5+01:00", orders, [depot], "COMPLETE"),
        _event("print_labels", "2026-03-21T06:00:00Z", plan, [], "FAIL"),
        '{"eventType": "COMPLETE", "job": {"name": "cut off',
    ]


def _csv(*rows: tuple[str, ...]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode()


def prepare(project: Project) -> Project:
    """Give Bellwether the inputs and hooks that the demo does without."""
    alerts = _csv(
        ("asset", "raised_at", "resolved_at"),
        ("stg_orders", "2026-03-22T06:00:00+01:00", ""),
        ("revenue_monthly", "2026-03-22 06:30", ""),
        ("stg_customers", "2026-03-20 06:00", "2026-03-20 07:00"),
        ("nobody_knows", "30 February", ""),
    )
    events = _csv(("event",), *((line,) for line in _events()))
    project.write({"seeds/tour_alerts.csv": alerts, "seeds/tour_events.csv": events})
    hooks = (
        'on-run-start: "{{ dbt_impact.record_start() }}"\n'
        'on-run-end: "{{ dbt_impact.record_runs(results) }}"\n'
    )
    project.write({"dbt_project.yml": project.read("dbt_project.yml") + hooks})
    guard = '{{ config(pre_hook="{{ dbt_impact.impact_guard() }}") }}\n'
    project.write({"models/marts/guarded.sql": guard + "select 1 as one"})
    relation = "select * from {{ dbt_impact.own_relation('%s') }}"
    install_queries(project, {table: relation % table for table in TABLES})
    return project.configure(
        vars={
            "impact_alerts_input": "tour_alerts",
            "impact_bi_input": "impact_bi_superset",
            "impact_record_figures": True,
            "impact_events_input": "tour_events",
            "impact_events_namespaces": ["warehouse"],
        }
    )


def _build(project: Project, *arguments: str) -> dict[str, str]:
    return project.dbt("--warn-error", "build", *arguments).statuses


def _night_23(project: Project) -> dict[str, str]:
    project.configure(vars={"night": 23})
    return _build(project, "-s", "orders_daily")


def _refresh(project: Project) -> dict[str, str]:
    """The project's own nodes stand, so only the package's are built."""
    return _build(project, "-s", "package:dbt_impact")


def _resolve(project: Project) -> dict[str, Any]:
    (incident,) = project.ask("impact_status")["incidents"]
    chosen = {"incident_id": incident["incident_id"]}
    updated = project.ask(
        "impact_incident", **chosen, reason="Reverted", fixed_at="5m", remark="Soon"
    )
    return {"updated": updated, "resolved": project.ask("impact_resolve", **chosen, force=True)}


def _asking(operation: str, **arguments: Any) -> Callable[[Project], Any]:
    return lambda project: project.ask(operation, **arguments)


def _refused(operation: str, pattern: str, **arguments: Any) -> Callable[[Project], Any]:
    def refusal(project: Project) -> str:
        log = project.error(operation, **arguments)
        found = re.search(pattern, log)
        assert found, log
        return found[0]

    return refusal


STEPS: dict[str, Callable[[Project], Any]] = {
    "build": lambda project: _build(project, "--exclude", "package:dbt_impact"),
    "first_refresh": _refresh,
    "impact_of_a_column": _asking("impact", **REGION),
    "impact_of_a_table": _asking("impact", table="raw_orders", max_hops=3),
    "impact_of_a_term": _asking("impact", term="order value", change="drop"),
    "way_to_a_consumer": _asking("impact", table="orders_daily", column="status", to="board_pack"),
    "evidence_for_a_consumer": _asking("impact", **REGION, to="board_pack", change="drop"),
    "unknown_table": _refused("impact", r"Did you mean .*\?", table="order_daily"),
    "search": _asking("impact_search", text="net sales"),
    "impact_on_a_dashboard": _asking("impact", table="raw_orders.item_count", change="drop"),
    "sweep": _asking("impact_sweep", table="orders_daily"),
    "alerts": _asking("impact_alerts"),
    "night_23": _night_23,
    "second_refresh": _refresh,
    "incident": _asking("impact_incident", **INCIDENT, open=True),
    "guard": _refused("impact_guard", "crm_customer_sync is on hold.*", asset="crm_customer_sync"),
    "trace": _asking("impact_trace", table="revenue_monthly", column="revenue_cents", check=True),
    "coverage": _asking("impact_coverage"),
    "retirement_plan": _asking("impact_retirement_plan", table="basket_sizes"),
    "tables": lambda project: run_queries(project, *TABLES),
    "resolve": _resolve,
}


def comparable(value: Any, key: str = "") -> Any:
    """The value without what may differ between two right answers."""
    if isinstance(value, dict):
        return {k: comparable(v, k) for k, v in value.items() if k not in OWN_TO_ENGINE}
    if isinstance(value, list):
        items = [comparable(item) for item in value]
        if key == "impact_runs":
            clock = {"started_at": None, "finished_at": None}
            items = [row | clock if row["evidence"] == "dbt" else row for row in items]
        if key == "impact_daily_counts":
            # Only an engine that traps errors counts the nulls of a view.
            items = [r for r in items if ".stg_" not in r["asset_id"] or r["column_name"] == "*"]
        return sorted(items, key=lambda row: repr(sorted(row.items()))) if key in TABLES else items
    if isinstance(value, str):
        return value.lower() if key in CASED_BY_ENGINE else value.removesuffix("+00:00")
    return value


def take(project: Project) -> dict[str, Any]:
    """What each step gave, or how it failed. One failure does not hide the next."""
    prepare(project)
    seen = {}
    for name, step in STEPS.items():
        try:
            seen[name] = comparable(step(project))
        except AssertionError as error:
            seen[name] = error
    return seen


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        on_duckdb = take(Project(Path(folder), DuckDB(Path(folder)), "bellwether"))
    for outcome in on_duckdb.values():
        if isinstance(outcome, AssertionError):
            raise outcome
    Path(sys.argv[1]).write_text(json.dumps(on_duckdb, indent=1), encoding="utf-8")
