"""Incidents, the guard and the hook, in real builds on the real clock. The tests run in order."""

import json
import re
import subprocess
import sys
from contextlib import closing
from datetime import datetime, timezone
from pathlib import Path

import psycopg2
import pytest

from harness.project import names

REASON = 'Rates\' "feed" | sent 0% <b>{{ 1 + 1 }}</b> \\ $$'
RATES = {"table": "rates", "since": "3h", "reason": REASON}
ASSETS = """
    name,asset_type,owner,owner_email,audience,on_incident,notify
    rates,,Ola Source,,,,kit@shop.example
    payouts,,Kit Ledger,kit@shop.example,payment,hold,
    mailer,sync,,,customer,, kit LEDGER ; Bo Stamp <bo@shop.example>;
    wallboard,dashboard,Wes Wall,,internal,banner,BO@shop.example
    mystery,,Una Known,,,,
"""
EDGES = """
    source_asset,target_asset
    rates,mailer
    rates,wallboard
    rates,mystery
    rates,hidden
    stock,wallboard
    stock,mailer
"""


@pytest.fixture(scope="module")
def shop(new_project):
    project = (
        new_project()
        .without_extras()
        .write(
            {
                "models/rates.sql": "select {{ env_var('RATE', '1') }} as rate",
                "models/stock.sql": "select 1 as items",
                "models/payouts.sql": "select rate from {{ ref('rates') }}",
                "models/payout_totals.sql": "select sum(rate) as rate from {{ ref('payouts') }}",
                "models/rate_report.sql": "select rate from {{ ref('rates') }}",
                "dbt_packages/vendor/dbt_project.yml": {"name": "vendor"},
                "dbt_packages/vendor/models/hidden.sql": "select 1 as rate",
                "seeds/assets.csv": ASSETS,
                "seeds/edges.csv": EDGES,
                "dbt_project.yml": {
                    "name": "shop",
                    "profile": "shop",
                    "on-run-start": "{{ dbt_impact.record_start() }}",
                    "on-run-end": "{{ dbt_impact.record_runs(results) }}",
                    # For every package, the package's own models included.
                    "models": {
                        "+pre-hook": "{{ dbt_impact.impact_guard() }}",
                        "shop": {"+materialized": "table"},
                    },
                    "vars": {
                        "impact_assets_input": "assets",
                        "impact_edges_input": "edges",
                        "impact_hide_packages": ["vendor"],
                    },
                },
            }
        )
    )
    project.dbt("compile", "--warn-error")
    project.build("--warn-error")
    return project


def statuses(project):
    return dict(project.rows("impact_status", "name, status", "status != 'ok'"))


def run(project, *arguments, succeeds=True):
    outcome = project.dbt("run", "-s", *arguments, succeeds=succeeds)
    outcome.statuses = {name: s for name, s in outcome.statuses.items() if "-on-run-" not in name}
    return outcome


def open_id(project, table="rates"):
    [(found,)] = project.rows(
        "impact_incidents", "incident_id", f"name = '{table}' and state = 'open'"
    )
    return found


def test_the_hook_records_in_one_insert_and_order_counts(shop):
    since = datetime.now(timezone.utc).isoformat()

    outcome = run(shop, "rates", "rate_report", "payout_totals")
    answer = shop.ask("impact", table="rates", since=since)

    inserts = [sql for sql in outcome.statements if re.search("insert into .*run_log", sql)]
    assert [sql.count("model.shop.") for sql in inserts] == [0, 3]
    assert {row["name"]: row["already_ran"] for row in answer["affected"]} == {
        "rate_report": True, "payouts": False, "payout_totals": False,
        "mailer": None, "wallboard": None, "mystery": None,
    }  # fmt: skip


def test_the_note_tells_each_person_once_and_records_nothing(shop):
    answer = shop.ask("impact_incident", **RATES, changed_by="wes wall")

    assert [(person["name"], person["email"]) for person in answer["notify"]] == [
        ("Kit Ledger", "kit@shop.example"),
        ("Bo Stamp", "bo@shop.example"),
        ("Una Known", None),
        ("Wes Wall", None),
        ("Ola Source", None),
    ]
    broke, _, _, decisions, people = answer["note"].splitlines()
    assert broke.endswith(REASON)
    assert decisions == (
        "Hold: payouts, mailer (suggested). Banner: mystery (not agreed), wallboard."
    )
    assert "Wes Wall (owns wallboard, made the change)" in people
    assert people.endswith("NO OWNER: mailer.")
    assert (answer["incident_id"], statuses(shop)) == (None, {})


def test_a_reason_stays_text_on_one_line_in_markdown(shop):
    typed = {**RATES, "reason": f"{REASON}\n# Not a heading"}

    note = shop.text("impact_incident", **typed, format="markdown").split("\n\n")[0]

    assert [line[:2] for line in note.splitlines()] == ["- "] * 5
    assert r"\| sent 0% &lt;b&gt;{{ 1 + 1 }}&lt;/b&gt;" in note


def test_opening_twice_makes_one_and_the_status_needs_no_rebuild(shop):
    first = shop.ask("impact_incident", **RATES, open=True)
    entries = shop.rows("impact_incident_log")
    second = shop.text("impact_incident", **{**RATES, "table": " RATES"}, open=True)

    assert f"{first['incident_id']} was already open" in second
    assert shop.rows("impact_incident_log") == entries
    assert statuses(shop) == {
        "payouts": "hold", "mailer": "hold", "wallboard": "banner", "mystery": "banner",
        "rates": "banner", "rate_report": "banner", "payout_totals": "banner", "hidden": "banner",
    }  # fmt: skip
    assert shop.rows("impact_status", "asset_id") == shop.rows("impact_assets", "asset_id")
    [(banner,)] = shop.rows("impact_status", "banner_text", "name = 'wallboard'")
    assert banner.startswith(REASON)
    assert banner.endswith("UTC, 3 hours ago.")


def test_a_held_model_and_its_children_do_not_build(shop, monkeypatch):
    monkeypatch.setenv("RATE", "0")

    outcome = run(shop, "rates+", "--full-refresh", succeeds=False)

    assert outcome.statuses == {
        "rates": "success", "rate_report": "success",
        "payouts": "error", "payout_totals": "skipped",
    }  # fmt: skip
    assert f"payouts is on hold for incident {open_id(shop)}" in outcome.log
    assert shop.sql("select * from main.payouts, main.payout_totals, main.rate_report") == [
        (1, 1, 0)
    ]
    assert shop.rows("impact_runs", "status", "name = 'payouts'") == [("held",)]


def test_the_refresh_still_builds_and_no_refresh_lifts_a_hold(shop):
    before = statuses(shop)

    shop.refresh("--full-refresh")
    assert statuses(shop) == before

    shop.write({"seeds/assets.csv": "title\nno name column"})
    shop.refresh("--full-refresh", succeeds=False)
    shop.write({"seeds/assets.csv": ASSETS})
    assert statuses(shop) == before
    assert "mailer is on hold" in shop.error("impact_guard", asset="mailer")


def test_the_guard_passes_a_banner_and_refuses_an_unknown_name(shop):
    assert shop.text("impact_guard", asset="wallboard").startswith("wallboard: banner.")
    assert "Did you mean mailer" in shop.error("impact_guard", asset="mailler")


def test_a_var_lets_the_repair_through_for_its_incident_only(shop, monkeypatch):
    monkeypatch.setenv("RATE", "2")

    other = run(shop, "payouts", "--vars", "{impact_repair: inc-00000000}", succeeds=False)
    run(shop, "rates+", "--vars", f"{{impact_repair: [{open_id(shop)}]}}")

    assert other.statuses == {"payouts": "error"}
    assert shop.sql("select * from main.payouts, main.payout_totals") == [(2, 2)]
    assert statuses(shop)["payouts"] == "hold"


def test_overlapping_incidents_are_lifted_one_by_one(shop):
    rates = open_id(shop)
    # As typed, so that YAML makes a datetime of it.
    typed = "{table: stock, since: 2026-03-01T06:00:00Z, reason: Counted twice, open: true}"
    shop.dbt("run-operation", "impact_incident", "--args", typed)
    stock = open_id(shop, "stock")
    [(banner,)] = shop.rows("impact_status", "banner_text", "name = 'mailer'")
    assert banner.startswith(f"On hold. Counted twice. {REASON}.")
    assert "before 2026-03-01 06:00 UTC" in banner

    released = shop.text("impact_resolve", incident_id=rates, asset="mailer")
    assert "Still on hold for another incident: mailer." in released

    left = shop.ask("impact_resolve", incident_id=stock.upper())
    assert [incident["incident_id"] for incident in left["incidents"]] == [rates]
    assert {row["name"]: row["status"] for row in left["assets"]} == statuses(shop)
    assert "mailer" not in statuses(shop)
    assert (statuses(shop)["payouts"], statuses(shop)["wallboard"]) == ("hold", "banner")


def test_unknown_incidents_and_assets_are_errors(shop):
    rates = open_id(shop)

    assert f"These are open: {rates} (rates)" in shop.error("impact_resolve", incident_id="inc-1")
    assert "did not hit stock" in shop.error("impact_resolve", incident_id=rates, asset="stock")
    assert "asset is required" in shop.error("impact_resolve", incident_id=rates, asset="")
    assert "since is required" in shop.error("impact_incident", table="rates", reason="Zeroes")
    assert statuses(shop)["payouts"] == "hold"


def test_resolving_lifts_the_hold(shop):
    shop.operation("impact_resolve", incident_id=open_id(shop))

    assert statuses(shop) == {}
    assert run(shop, "payouts").statuses == {"payouts": "success"}


def test_a_laptop_opens_it_again_in_productions_registry(shop, new_project):
    laptop = new_project().without_extras()
    output = {**shop.warehouse.output(), "schema": "laptop"}
    laptop.write({"profiles.yml": {"shop": {"target": "dev", "outputs": {"dev": output}}}})
    laptop.configure(vars={"impact_schema": "main_impact"})
    resolved = shop.rows("impact_incidents", "incident_id")

    answer = laptop.ask("impact_incident", **RATES, open=True)

    assert (answer["incident_id"],) not in resolved
    assert answer["incident_id"] == open_id(shop)
    assert statuses(shop)["mailer"] == "hold"
    assert names(laptop.ask("impact_status", asset="mailer")["assets"]) == ["mailer"]


@pytest.mark.only_on("postgres")
def test_incidents_opened_at_once_are_all_kept(shop):
    command = [str(Path(sys.executable).parent / "dbt"), "run-operation", "impact_incident"]
    command += ["--profiles-dir", ".", "--no-send-anonymous-usage-stats", "--no-write-json"]
    address = {"host": "127.0.0.1", "port": shop.warehouse.server.port, "user": "postgres"}
    gate = psycopg2.connect(**address, dbname=shop.warehouse.database)
    with closing(gate), gate.cursor() as cursor:
        # Each command reads the log and then waits to write, so that none sees another's rows.
        cursor.execute("lock table main_impact.impact_incident_log in exclusive mode")
        processes = [
            subprocess.Popen(
                [*command, "--args", json.dumps({**RATES, "reason": reason, "separate": True})],
                cwd=shop.root,
            )
            for reason in ("First", "Second", "Second")
        ]
        waiting = "select count(*), pg_sleep(0.2) from pg_locks where not granted"
        while shop.sql(waiting)[0][0] < 3:
            assert all(process.poll() is None for process in processes)

    assert [process.wait() for process in processes] == [0, 0, 0]
    assert shop.rows("impact_incidents", "reason, assets_hit", "length(reason) < 9") == [
        ("First", 8),
        ("Second", 8),
    ]


def test_the_hook_never_fails_a_run(shop):
    shop.sql("alter table main_impact.impact_run_log rename column status to renamed")

    outcome = run(shop, "stock", "--warn-error")

    assert outcome.statuses == {"stock": "success"}
    assert "nothing more was recorded" in outcome.log
