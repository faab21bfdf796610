"""The graph changes while incidents are open. The code in docs/integrations.md runs here too."""

import re

import pytest
from jsonschema import ValidationError

from harness.project import PACKAGE

ASSETS = "name,asset_type,audience,on_incident\n"
EDGES = "source_asset,source_column,target_asset,target_column,kind,complete\n"
TABLE = "{{ config(materialized='table') }} "
EPHEMERAL = "{{ config(materialized='ephemeral') }} "
PAGE = (PACKAGE / "docs" / "integrations.md").read_text(encoding="utf-8")
BOARD = "exposure.shop.sales_board"
SALES_BOARD = {
    "name": "sales_board",
    "type": "dashboard",
    "owner": {"name": "Sam Shearer"},
    "depends_on": ["ref('orders_daily')"],
    "config": {"meta": {"impact": {"audience": "internal", "on_incident": "banner"}}},
}


def open_incident(project, table, **arguments):
    typed = {"table": table, "since": "1h", "reason": "Zeroes", "open": True} | arguments
    return project.ask("impact_incident", **typed)


@pytest.fixture(scope="module")
def project(new_project):
    assets = ASSETS + "let_go,sync,customer,hold\n"
    edges = EDGES + "loans,fee,let_go,,,\nloans,fee,board,,,\n"
    edges += "rates,band,bands,band,copy,true\nrates,rate,bands,rate,copy,true\n"
    project = new_project().write(
        {
            "models/loans.sql": TABLE + "select 1 as fee, 2 as days",
            "models/rates.sql": TABLE + "select 1 as band, 2 as rate",
            "models/bands.sql": TABLE + "select band, rate from {{ ref('rates') }}",
            "models/deleted.sql": TABLE + "select 1 as id",
            "models/orphan.sql": TABLE + "select id from {{ ref('deleted') }}",
            "models/orders_daily.sql": "select 1 as x",
            "models/board.yml": {"exposures": [SALES_BOARD]},
            "seeds/assets.csv": assets + "board,dashboard,internal,banner\n",
            "seeds/edges.csv": edges,
        }
    )
    project.configure(
        vars={"impact_assets_input": "assets", "impact_edges_input": "edges"},
        models={"shop": {"+pre-hook": "{{ dbt_impact.impact_guard() }}"}},
    )
    project.build()
    fee = open_incident(project, "loans", column="fee")["incident_id"]
    project.operation("impact_resolve", incident_id=fee, asset="let_go")
    days = open_incident(project, "loans", column="days")["incident_id"]
    project.operation("impact_resolve", incident_id=days)
    open_incident(project, "rates", column="band", change="drop")
    open_incident(project, "deleted")

    held = ["board", "payout", "reads_days", "after_drop", "after_orphan"]
    project.write(
        {
            "models/deleted.sql": None,
            "models/orphan.sql": TABLE + "select 1 as id",
            "models/inner_part.sql": "{{ config(meta={'impact': {'on_incident': 'hold'}}) }}"
            + EPHEMERAL
            + "select fee from {{ ref('loans') }}",
            "models/outer_part.sql": EPHEMERAL + "select fee from {{ ref('inner_part') }}",
            "models/fees.sql": TABLE + "select fee from {{ ref('outer_part') }}",
            "seeds/assets.csv": assets + "".join(f"{name},sync,customer,hold\n" for name in held),
            "seeds/edges.csv": edges
            + "loans,fee,payout,,,\nloans,days,reads_days,,,\n"
            + "bands,rate,after_drop,,,\norphan,,after_orphan,,,\n",
        }
    )
    project.last_refresh = project.refresh()
    return project


def test_a_refresh_gives_each_newly_reached_asset_its_status(project):
    statuses = dict(project.rows("impact_status", "name, status", "status != 'ok'"))

    assert {name for name, status in statuses.items() if status == "hold"} == {
        "payout", "board", "inner_part", "after_drop", "after_orphan",
    }  # fmt: skip
    assert statuses["fees"] == "banner"
    # The first was released, and the second reads a column whose incident is over.
    assert not {"let_go", "reads_days"} & set(statuses)
    assert project.ask("impact_status", asset="payout")["status"] == "hold"
    assert "payout is on hold" in project.error("impact_guard", asset="payout")


def test_a_held_ephemeral_model_stops_its_readers(project):
    outcome = project.dbt("run", "-s", "fees", "loans", succeeds=False)

    assert outcome.statuses == {"loans": "success", "fees": "error"}
    assert "inner_part is on hold" in outcome.log


def test_another_build_adds_no_entry(project):
    entries = project.rows("impact_incident_log")

    project.dbt("run", "-s", "impact_incident_log", "--full-refresh")

    assert project.rows("impact_incident_log") == entries


def test_the_note_says_that_a_deleted_model_is_missing(project):
    answer = open_incident(project, "deleted")

    assert "deleted has been missing since" in answer["note"]
    assert answer["was_open"] is True


def test_without_alerts_a_refresh_does_not_group_them(project):
    creates = re.compile(r"create .*table .*impact_alert_groups")
    built = list(filter(creates.search, project.last_refresh.statements))

    assert built
    assert not [sql for sql in built if "impact_edges" in sql]
    assert project.rows("impact_alert_groups") == []


def snippets(language):
    found = re.findall(rf"^```{language}\n(.*?)^```$", PAGE, re.MULTILINE | re.DOTALL)
    return [code.replace("analytics_impact", "main_impact") for code in found]


def test_the_manuals_banner_comes_and_goes_with_an_incident(project):
    banner, dependants = snippets("sql")
    assert project.sql(dependants) == [("sales_board", "internal", "Sam Shearer", 1)]
    assert project.sql(banner.replace(BOARD, "mistyped"))[0][0] == "unknown"

    opened = project.ask(
        "impact_incident", table="orders_daily", since="3h", reason="Half is missing", open=True
    )
    [(status, text)] = project.sql(banner)
    assert status == "banner"
    assert text.startswith("Half is missing.")

    project.ask("impact_resolve", incident_id=opened["incident_id"])
    assert project.sql(banner) == [("ok", None)]

    reader = {}
    exec(snippets("python")[0], reader)
    reader["check"](opened, PACKAGE / "schemas")
    with pytest.raises(ValidationError):
        reader["check"](opened | {"complete": "yes"}, PACKAGE / "schemas")
