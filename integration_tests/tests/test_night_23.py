"""The night that Bellwether's orders_daily loses ship_region, as `make demo` replays it."""

import json
import re
import shlex

import pytest

from dbt_impact.cli import main
from harness.project import PACKAGE, names

NIGHT_23 = ("--vars", "{night: 23}")
INCIDENT = """{table: orders_daily, column: ship_region, since: "2026-03-23 02:00",
    reason: promo_code replaced it, changed_by: Dana Fleece, open: true, format: %s}"""


@pytest.fixture(scope="module")
def night_23(new_project):
    project = new_project("bellwether")
    project.build()
    project.dbt("build", "-s", "orders_daily+", *NIGHT_23)
    project.refresh(*NIGHT_23)
    return project


def incident(project, format):
    arguments = ("--args", INCIDENT % format, *NIGHT_23)
    return project.dbt("run-operation", "impact_incident", *arguments).printed


def test_the_readme_shows_the_real_note(night_23, capfd, monkeypatch, tmp_path):
    readme = (PACKAGE / "README.md").read_text(encoding="utf-8")
    command, *sample = re.search(r"(?s)\$ dbt-impact (incident .*?)\n```", readme)[1].splitlines()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    capfd.readouterr()

    assert main([*shlex.split(command), "--project-dir", str(night_23.root), *NIGHT_23]) == 0
    assert capfd.readouterr().out.splitlines()[:5] == sample


def test_the_note_answers_the_four_questions(night_23):
    broke, affected, ran, decisions, people, blank, *_ = incident(night_23, "text").splitlines()

    assert "orders_daily.ship_region has been missing since 2026-03-23 02:00 UTC" in broke
    assert affected == (
        "2 affected: crm_customer_sync (customer), region_mix_panel (internal). 18 unaffected."
    )
    assert ran.startswith("Already ran on bad data: crm_customer_sync at 07:15 (query history).")
    assert decisions == (
        "Hold: crm_customer_sync (next run 2026-03-24 07:15). Banner: region_mix_panel."
    )
    assert people == (
        "Tell: Priya Loom (owns crm_customer_sync), Marco Spindle (follows crm_customer_sync), "
        "Sam Shearer (owns region_mix_panel), Dana Fleece (owns orders_daily, made the change)."
    )
    assert blank == ""


def test_the_sync_is_held_and_the_panel_bannered(night_23):
    answer = json.loads(incident(night_23, "json"))

    assert names(answer["already_ran"]) == ["crm_customer_sync"]
    assert len(answer["notify"]) == 4
    assert night_23.rows("impact_status", "name, status", "status != 'ok'") == [
        ("crm_customer_sync", "hold"),
        ("orders_daily", "banner"),
        ("region_mix_panel", "banner"),
    ]
    [(banner,)] = night_23.rows("impact_status", "banner_text", "name = 'region_mix_panel'")
    assert banner == (
        "promo_code replaced it. "
        "The last good data is from before 2026-03-23 02:00 UTC, 5 hours ago."
    )
    assert (
        night_23.rows("impact_columns", "column_state", "column_name = 'promo_code'")
        == [("present",)] * 3
    )
