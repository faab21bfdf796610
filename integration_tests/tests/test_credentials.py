"""Credentials in the namespaces and names of OpenLineage events."""

import json

import pytest
from openlineage.client.facet_v2 import documentation_dataset, symlinks_dataset

from harness.events import load_events, run_event, uses, written
from harness.project import PACKAGE
from harness.releases import FIRST_RELEASE, install, unpack

# Every secret below holds this, so one search finds any of them.
SECRET = "hunter2"
JDBC, CLEAN_JDBC = "sqlserver://db.test;password=a/hunter2", "sqlserver://db.test"
ORDERS = ("postgres://etl:hunter2@warehouse.test", "main.orders")
MONDAY = "2026-03-16T06:00:00Z"
INCIDENT = {"table": "raw.orders", "since": MONDAY, "reason": "Zeroes", "open": True}


def events(time):
    link = symlinks_dataset.Identifier("hive://etl:hunter2@meta.test", "lake.copy", "TABLE")
    about = documentation_dataset.DocumentationDatasetFacet("At ftp://a:hunter2@files.test today")
    outputs = [
        written((JDBC, "dbo.a"), {"id": [uses(ORDERS, "id")]}, documentation=about),
        written((JDBC, "dbo.b")),
        written(("mysql://etl:hunter2@db.test", "shop.c"), {"id": [uses(ORDERS, "id")]}),
        written(("s3://lake", "d.csv?sig=hunter2")),
        written(("s3://lake", "e"), symlinks=symlinks_dataset.SymlinksDatasetFacet([link])),
    ]
    twin = written(("mysql://bi:hunter22@db.test", "shop.c"), {"id": [uses(ORDERS, "id")]})
    second = run_event("second", time, [ORDERS], [twin])
    return [
        run_event("first", time, [ORDERS], outputs),
        second.replace('"scheduler"', '"https://hunter2@ci.test"'),
    ]


REACHED = [
    ("dataset.hive://meta.test/lake.copy",),
    ("dataset.mysql://db.test/shop.c",),
    ("dataset.s3://lake/d.csv",),
    (f"dataset.{CLEAN_JDBC}/dbo.a",),
    (f"dataset.{CLEAN_JDBC}/dbo.b",),
    ("job.https://ci.test/second",),
    ("job.scheduler/first",),
]
FROM_EVENTS = "(asset_id like 'job.%' or asset_id like 'dataset.%')"


def leaking_tables(project):
    tables = "select table_name from information_schema.tables where table_schema = 'main_impact'"
    return [name for (name,) in project.sql(tables) if SECRET in repr(project.rows(name)).lower()]


@pytest.fixture(scope="module", params=["set", "unset"])
def upgraded(new_project, request):
    """The first release stored the events and an incident. The events have left the input since."""
    project = new_project()
    install(project, unpack(FIRST_RELEASE, project.root / "first_release"))
    tables = [{"name": "events"}, {"name": "orders"}]
    project.write(
        {"models/raw.yml": {"sources": [{"name": "raw", "schema": "main", "tables": tables}]}}
    )
    project.configure(
        vars={"impact_events_input": "raw.events", "impact_events_namespaces": ORDERS[0]}
    )
    project.sql("create table main.orders (id int)")
    load_events(project, events(MONDAY))
    project.refresh()
    # Today's schemas do not describe the first release's answers, so this does without `ask`.
    incident, project.on_dataset = (
        json.loads(project.text("impact_incident", format="json", **asked))
        for asked in (INCIDENT, INCIDENT | {"table": "dbo.a"})
    )
    project.operation("impact_resolve", incident_id=incident["incident_id"], asset="dbo.b")
    project.entries = project.rows("impact_incident_log", "incident_id, entry, status, recorded_at")
    assert {"impact_incident_log", "stg_impact_events"} < set(leaking_tables(project))

    install(project, PACKAGE)
    load_events(project, [])
    # With the input unset, the state tables are not built, and the rows stay where they are.
    unset = "{impact_events_input: null}" if request.param == "unset" else "{}"
    project.upgrade = project.refresh("--no-partial-parse", "--vars", unset)
    return project


def test_an_upgrade_removes_them_from_every_table_and_loses_no_row(upgraded):
    assert leaking_tables(upgraded) == []
    assert SECRET not in "".join(upgraded.upgrade.statements) + upgraded.upgrade.log
    assert upgraded.rows("impact_assets__store", "asset_id", FROM_EVENTS) == REACHED
    assert upgraded.rows("impact_columns", "column_name", "asset_id like '%/shop.c'") == [("id",)]
    assert len(upgraded.rows("impact_runs", "run_id", "asset_id like 'job.%'")) == 2
    log = upgraded.rows("impact_incident_log", "incident_id, entry, status, recorded_at")
    assert log == upgraded.entries
    assert upgraded.rows("impact_status", "asset_id", FROM_EVENTS + " and status != 'ok'") == [
        row for row in REACHED if not row[0].endswith("dbo.b")
    ]


def test_an_incident_on_a_renamed_dataset_is_still_the_same_incident(upgraded):
    again = upgraded.ask("impact_incident", **INCIDENT | {"table": "dbo.a"})

    assert (again["incident_id"], again["was_open"]) == (upgraded.on_dataset["incident_id"], True)


def test_new_events_store_and_print_none(upgraded):
    load_events(upgraded, events(MONDAY) + events("2026-03-17T06:00:00Z"))
    # A seed row from before the upgrade names its dataset by the old id.
    row = "dataset.mysql://etl:hunter2@db.test/shop.c,Ada Quill"
    upgraded.write({"seeds/assets.csv": f"name,owner\n{row}"})
    upgraded.configure(vars={"impact_assets_input": "assets"})

    statements = "".join(upgraded.refresh().statements)

    assert leaking_tables(upgraded) == []
    assert "__cleaned" not in statements
    assert upgraded.rows("impact_assets", "owner", "name = 'shop.c'") == [("Ada Quill",)]
    assert upgraded.rows("impact_assets__store", "asset_id", FROM_EVENTS) == REACHED
    assert len(upgraded.rows("impact_runs", "run_id", "asset_id like 'job.%'")) == 4
    page = upgraded.text("impact", table="raw.orders", format="html")
    assert "dbo.a" in page
    assert SECRET not in page
