"""An incident is followed, repaired and closed, on the real clock. The tests run in order."""

import time
from datetime import datetime, timezone

import pytest

from harness.project import names

FILES = {
    "models/rates.sql": "select 1 as id, {{ env_var('RATE', '1') }} as rate, 2 as other",
    "models/payouts.sql": "select id, rate from {{ ref('rates') }}",
    "models/live.sql": "{{ config(materialized='view') }} select rate from {{ ref('payouts') }}",
    "models/ledger.sql": "{{ config(materialized='incremental') }}"
    " select rate from {{ ref('rates') }}",
    "models/totals.sql": "select sum(rate) as rate from {{ ref('ledger') }}",
    "models/monthly.sql": "select rate from {{ ref('rates') }}",
    "seeds/assets.csv": """
        name,asset_type,owner,owner_email,audience,on_incident,notify,url
        rates,,Ola Source,,,,,
        payouts,,Kit Ledger,kit@shop.example,payment,hold,,https://pay.example/run_1?a=1&b=2
        ledger,,Lee Tally;Al,lee@shop.example;al@shop.example,,hold,,
        totals,,Al,other.al@shop.example,,,,
        mailer,sync,Bo Stamp,bo@shop.example,customer,hold,Kit Ledger,
        """,
    "seeds/edges.csv": "source_asset,target_asset\nrates,mailer",
}
RATE = {"table": "rates", "column": "rate"}


@pytest.fixture(scope="module")
def shop(new_project):
    project = new_project().without_extras().write(FILES)
    project.configure(
        models={"shop": {"+materialized": "table"}},
        vars={"impact_assets_input": "assets", "impact_edges_input": "edges"},
    )
    hooks = 'on-run-start: "{{ dbt_impact.record_start() }}"\n'
    hooks += 'on-run-end: "{{ dbt_impact.record_runs(results) }}"\n'
    project.write({"dbt_project.yml": project.read("dbt_project.yml") + hooks}).build()
    since = datetime.now(timezone.utc).isoformat()
    project.dbt("run", "-s", "rates+", "--exclude", "monthly")
    opened = project.ask(
        "impact_incident", **RATE, since=since, reason="Zeroes", open=True, by="Ana"
    )
    project.id, project.since = opened["incident_id"], opened["since"]
    return project


def show(shop, **arguments):
    return shop.ask("impact_incident", incident_id=shop.id, **arguments)


def repaired(answer):
    return {each["name"]: each["repaired"] for each in answer["affected"]}


def plan(answer):
    return [(step["action"], sorted(names(step["assets"]))) for step in answer["repair"]]


def test_it_is_shown_again_by_its_id_and_that_writes_nothing(shop):
    entries = shop.rows("impact_incident_log")

    answer = show(shop)

    assert (answer["reason"], answer["column"], answer["since"]) == ("Zeroes", "rate", shop.since)
    assert repaired(answer) == {
        "payouts": False, "live": False, "ledger": False, "totals": False,
        "monthly": None, "mailer": None,
    }  # fmt: skip
    assert plan(answer) == [
        ("fix", ["rates"]),
        ("rebuild", ["live", "monthly", "payouts"]),
        ("backfill", ["ledger"]),
        ("rebuild", ["totals"]),
        ("rerun", ["mailer"]),
        ("tell", ["payouts"]),
    ]
    assert answer["repair"][2]["from"] == shop.since
    assert shop.rows("impact_incident_log") == entries


def test_another_reason_updates_it_and_its_banners(shop):
    again = shop.ask(
        "impact_incident", **RATE, since="0m", reason="Zeroes, fix by 19:00", open=True
    )
    [(banner,)] = shop.rows("impact_status", "banner_text", "name = 'monthly'")

    assert (again["incident_id"], again["since"]) == (shop.id, shop.since)
    assert banner.startswith("Zeroes, fix by 19:00.")

    show(shop, reason="Zeroes", remark="The feed is back", by="Bo")
    assert shop.rows("impact_incidents", "reason, opened_by") == [("Zeroes", "Ana")]


def test_a_separate_one_is_opened_only_when_asked_for(shop):
    other = shop.ask("impact_incident", **RATE, since="0m", reason="Late", separate=True)
    typed = RATE | {"since": "0m", "reason": "A third", "open": True}

    assert other["incident_id"] != shop.id
    assert "To update one, give its incident_id" in shop.error("impact_incident", **typed)
    later = shop.ask("impact_incident", incident_id=other["incident_id"], since="2026-01-02")
    assert later["since"] == "2026-01-02T00:00:00Z"
    shop.ask("impact_resolve", incident_id=other["incident_id"], force=True)


def test_a_person_gets_only_their_part(shop):
    part = show(shop, owner="KIT@shop.example")

    assert names(part["affected"]) == ["payouts", "mailer"]
    assert plan(part) == [("rebuild", ["payouts"]), ("tell", ["payouts"])]
    assert "On hold, so do not run: payouts, mailer." in part["note"]
    assert "ledger" not in part["note"]
    assert "Kit Ledger" in shop.error("impact_incident", incident_id=shop.id, owner="Nobody")


def test_markdown_has_links_addresses_and_the_timeline(shop):
    text = shop.text("impact_incident", incident_id=shop.id, format="markdown")

    assert "<https://pay.example/run_1?a=1&b=2>" in text
    assert "| Bo Stamp | bo@shop.example | mailer |" in text
    assert "| Bo | The feed is back |" in text


def test_a_held_asset_that_is_still_bad_is_not_released(shop):
    refusal = shop.error("impact_resolve", incident_id=shop.id)

    assert "On hold, and still bad: ledger, payouts." in refusal
    assert "still bad: ledger." in shop.error("impact_resolve", incident_id=shop.id, asset="ledger")
    assert shop.ask("impact_status", asset="payouts")["status"] == "hold"


def test_neither_a_run_before_the_fix_nor_a_routine_rebuild_repairs(shop):
    shop.dbt("run", "-s", "payouts")
    assert repaired(show(shop))["payouts"] is False

    # A run at this time yesterday makes today's look like a scheduled one.
    shop.sql(
        "insert into main_impact.impact_run_log select 'yesterday', asset_id, status,"
        " started_at - interval '1 day', finished_at - interval '1 day'"
        " from main_impact.impact_run_log where asset_id = 'model.shop.rates'"
    )
    shop.dbt("run", "-s", "rates")
    answer = show(shop)
    assert (answer["table_repaired"], repaired(answer)["payouts"]) == (None, False)

    shop.dbt("run", "-s", "rates", "--vars", f"{{impact_repair: {shop.id}}}")
    answer = show(shop)
    assert (answer["table_repaired"], repaired(answer)["payouts"]) == (True, False)
    assert repaired(answer)["monthly"] is True


def test_an_ordinary_run_does_not_repair_an_incremental_model(shop):
    shop.dbt("run", "-s", "rates+")

    answer = show(shop)

    assert repaired(answer) == {
        "payouts": True, "live": True, "ledger": False, "totals": False,
        "monthly": True, "mailer": None,
    }  # fmt: skip
    # Its first run since the fault was on repaired data.
    assert names(answer["already_ran"]) == ["payouts", "ledger", "live", "totals"]
    assert [action for action, _ in plan(answer)] == ["backfill", "rebuild", "rerun", "tell"]


def test_a_full_refresh_does_and_then_what_reads_it_needs_a_run(shop):
    shop.dbt("run", "-s", "ledger", "--full-refresh")

    assert [repaired(show(shop))[name] for name in ("ledger", "totals")] == [True, False]
    assert shop.rows("impact_runs", "is_full_refresh", "name = 'ledger'") == [
        (False,), (False,), (True,),
    ]  # fmt: skip


def test_a_stated_time_of_the_fix_wins(shop):
    time.sleep(1)  # A typed time has whole seconds.
    answer = show(shop, fixed_at="0m")

    assert (answer["table_repaired"], repaired(answer)["payouts"]) == (True, False)
    shop.dbt("run", "-s", "payouts", "ledger", "monthly", "--full-refresh")


def test_resolving_lists_what_is_not_known_to_be_repaired(shop):
    answer = shop.ask("impact_resolve", incident_id=shop.id, remark="Done", by="Cy")

    assert [(each["name"], each["repaired"]) for each in answer["unrepaired"]] == [
        ("totals", False),
        ("mailer", None),
    ]
    assert {each["email"] for each in answer["notify"]} == {
        None, *(f"{name}@shop.example" for name in ("kit", "bo", "lee", "al", "other.al")),
    }  # fmt: skip
    assert shop.rows("impact_status", "name", "status != 'ok'") == []


def test_the_timeline_says_who_did_what(shop):
    answer = show(shop)

    assert [each["event"] for each in answer["timeline"]] == [
        "opened", "hit", "updated", "updated", "remark", "fixed", "remark", "resolved",
    ]  # fmt: skip
    assert [answer["timeline"][at]["by"] for at in (0, 4, -1)] == ["Ana", "Bo", "Cy"]
    assert answer["note"].startswith(f"{shop.id} is resolved")
    assert "Still bad: totals." in answer["note"]


def test_a_fix_can_be_moved_and_withdrawn_and_a_new_fault_voids_it(shop):
    def table_repaired(**arguments):
        shop.ask("impact_incident", **arguments)
        return shop.ask("impact_incident", **chosen)["table_repaired"]

    typed = {"table": "ledger", "reason": "Doubled", "open": True}
    opened = shop.ask("impact_incident", **typed, since="3h")
    chosen = {"incident_id": opened["incident_id"]}

    assert plan(opened) == [("fix", ["ledger"]), ("backfill", ["ledger"]), ("rebuild", ["totals"])]
    assert (
        "On hold, so do not run: ledger."
        in shop.ask("impact_incident", **chosen, owner="Lee Tally")["note"]
    )
    assert table_repaired(**chosen, fixed_at="1h") is True
    assert table_repaired(**chosen, fixed_at="none") is False
    assert table_repaired(**chosen, fixed_at="2h") is True
    assert table_repaired(**typed, since="90m") is False


def test_a_refresh_does_not_fix_a_drop_that_it_never_saw(shop):
    opened = shop.ask(
        "impact_incident", **RATE, since="1h", reason="Gone", change="drop", open=True
    )
    time.sleep(1)  # A refresh's time has whole seconds.
    shop.refresh()

    assert shop.ask("impact_incident", incident_id=opened["incident_id"])["table_repaired"] is False
