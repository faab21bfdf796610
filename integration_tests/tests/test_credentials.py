"""Credentials in the namespaces and names of OpenLineage events."""

import json

import pytest
from openlineage.client.facet_v2 import documentation_dataset, symlinks_dataset

from harness.events import load_events, run_event, uses, written
from harness.probe import install_queries, run_queries
from harness.project import PACKAGE
from harness.releases import FIRST_RELEASE, install, unpack

# Every secret below holds this, so one search finds any of them.
SECRET = "hunter2"
CLEANED = {
    "mysql://etl:hunter2@db.test:3306": "mysql://db.test:3306",
    "mysql://etl:p@ss/hunter2?#@db.test:3306": "mysql://db.test:3306",
    "redis://:12hunter2@db.test": "redis://db.test",
    "redis://hunter2:1234@db.test": "redis://db.test",
    "postgres://me@corp.test:hunter2@db.test": "postgres://db.test",
    "https://hunter2@git.test/a/b": "https://git.test/a/b",
    "s3a://AKIA:/hunter2+x@bucket": "s3a://bucket",
    "etl:hunter2@tcp(db.test:3306)": "etl@tcp(db.test:3306)",
    "jdbc:oracle:thin:scott/hunter2@db.test:1521": "jdbc:oracle:thin:@db.test:1521",
    "sqlserver://db.test:1433;user=a@b;Password=x&y/hunter2;db=a": "sqlserver://db.test:1433;db=a",
    "Driver=x; PWD = {a;}}hunter2};Server=db.test": "Driver=x;Server=db.test",
    "Endpoint=sb://bus.test/;SharedAccessKey=hunter2=": "Endpoint=sb://bus.test/",
    "jdbc:teradata://db.test/DATABASE=a,PASSWORD=hunter2": "jdbc:teradata://db.test/DATABASE=a",
    "host=db.test password='a;b hunter2'": "host=db.test",
    "mysql://db.test/a?user=etl&password=a;hunter2&ssl=1": "mysql://db.test/a?ssl=1",
    "https://api.test/v1?table=a&API_KEY=hunter2": "https://api.test/v1?table=a",
    "a.csv?X-Amz-Credential=hunter2&X-Amz-Signature=hunter2/x": "a.csv",
    "a.csv?sv=2026&sig=hunter2%3D": "a.csv?sv=2026",
    "https://app.test/#access_token=hunter2": "https://app.test/",
}
UNTOUCHED = [
    "abfss://lake@account.dfs.core.windows.net",
    "https://api.test:8443/users/ada@shop.test",
    "jdbc:oracle:thin:@db.test:1521",
    "cassandra://db.test?keyspace=shop&author=ada",
    "s3://lake/token=btc/key=1",
    "arn:aws:glue:eu-west-1:123",
    "Is R&D up?",
]

JDBC, CLEAN_JDBC = "sqlserver://db.test;password=a/hunter2", "sqlserver://db.test"
ORDERS = ("postgres://etl:hunter2@warehouse.test", "main.orders")
MONDAY = "2026-03-16T06:00:00Z"
INCIDENT = {"table": "raw.orders", "since": MONDAY, "reason": "Zeroes", "open": True}


def test_each_kind_of_credential_goes_and_nothing_else(new_project):
    expected = CLEANED | {text: text for text in UNTOUCHED}
    query = f"""
        select given, {{{{ dbt_impact.without_credentials('given') }}}} as cleaned
        from (
            {{% for text in {json.dumps(list(expected))} %}}
            select {{{{ dbt_impact.literal(text) }}}} as given
            {{{{ 'union all' if not loop.last }}}}
            {{% endfor %}}
        ) as texts
    """
    project = new_project()
    install_queries(project, {"texts": query})

    rows = run_queries(project, "texts")["texts"]

    assert {row["given"]: row["cleaned"] for row in rows} == expected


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


@pytest.fixture(scope="module")
def upgraded(new_project):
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
    incident = project.ask("impact_incident", **INCIDENT)["incident_id"]
    project.operation("impact_resolve", incident_id=incident, asset="dbo.b")
    project.on_dataset = project.ask("impact_incident", **INCIDENT | {"table": "dbo.a"})
    project.entries = project.rows("impact_incident_log", "incident_id, entry, status, recorded_at")
    assert {"impact_incident_log", "stg_impact_events"} < set(leaking_tables(project))

    install(project, PACKAGE)
    load_events(project, [])
    project.upgrade = project.refresh("--no-partial-parse")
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

    statements = "".join(upgraded.refresh().statements)

    assert leaking_tables(upgraded) == []
    assert "__cleaned" not in statements
    assert upgraded.rows("impact_assets__store", "asset_id", FROM_EVENTS) == REACHED
    assert len(upgraded.rows("impact_runs", "run_id", "asset_id like 'job.%'")) == 4
    page = upgraded.text("impact", table="raw.orders", format="html")
    assert "dbo.a" in page
    assert SECRET not in page
