"""A project that ran the first release upgrades, and loses no stored row and no documented name."""

import json
import re
import shutil
from collections import Counter

import pytest
import yaml

from dbt_impact import cli
from engines import tour
from harness.project import PACKAGE, effects
from harness.releases import FIRST_RELEASE, install, unpack
from harness.schemas import validator

# Each table that keeps its name and holds or shows memory, with the columns that say what was
# remembered.
MEMORY = {
    "impact_assets": "asset_id, name, audience, owner",
    "impact_columns": "asset_id, column_name, column_state, first_seen_at, last_seen_at",
    "impact_catalog": "asset_id, known_since, last_read_on",
    "impact_readers": "asset_id, user_name, queries, first_seen, last_seen",
    "impact_usage": "asset_id, last_read_at",
    "impact_runs": "asset_id, evidence, run_id, status, started_at, finished_at",
    "impact_incidents": "incident_id, reason, since, opened_at, resolved_at",
    "impact_status": "asset_id, status, banner_text",
    "impact_alert_groups": "asset, alert_type, raised_at, resolved_at",
    "impact_run_log": "*",
    "impact_incident_log": "*",
    "impact_freshness_log": "*",
}
# The tables that took over rows of the first release's: from which, which rows, and their columns.
MOVED = {
    "impact_log_days": ("impact_history", "grain = 'log'", "activity_date, queries, last_at"),
    "impact_table_reads": (
        "impact_history",
        "grain = 'table'",
        "activity_date, asset_id, user_name, queries, last_at",
    ),
    "impact_column_reads": (
        "impact_history",
        "grain = 'column'",
        "asset_id, column_name, user_name, last_at",
    ),
    "impact_first_mentions": ("impact_history", "grain = 'named'", "asset_id, first_at"),
    "impact_events": ("stg_impact_events", "fact = 'event'", "emitter_key, run_id, event_at"),
    "impact_event_datasets": (
        "stg_impact_events",
        "fact in ('input', 'output')",
        "emitter_key, run_id, dataset_key",
    ),
    "impact_event_fields": (
        "stg_impact_events",
        "fact = 'field'",
        "emitter_key, run_id, dataset_key, column_name",
    ),
    "impact_event_lineage": (
        "stg_impact_events",
        "fact = 'lineage'",
        "emitter_key, run_id, dataset_key, column_name, source_key, source_column",
    ),
    "impact_daily_counts": ("impact_figures", "true", "*"),
    "impact_known_assets": ("int_impact_holdings", "true", "asset_id, node_id, first_seen_at"),
}
# What the first release would store if it ran again after the upgrade.
AFTER_A_ROLLBACK = [
    "impact_history (grain, activity_date, asset_id, user_name, role_name, is_failed, queries)"
    " values ('table', date '2026-03-22', 'model.bellwether.gone', 'late_reader', '', false, 1)",
    "stg_impact_events (fact, emitter_key, run_id, event_hash, event_type, event_at, name)"
    " values ('event', 'job.x/late', 'r', 'h', 'START', timestamp '2026-03-22 01:00:00', 'late')",
    "impact_figures (asset_id, column_name, measured_on, row_count)"
    " values ('model.bellwether.gone', '*', date '2026-03-22', 7)",
]
REGION = {"table": "orders_daily", "column": "ship_region"}
SINCE = "2026-03-23 02:00"
QUESTIONS = {
    "impact": {**REGION, "since": SINCE},
    "impact_trace": {"table": "revenue_monthly", "column": "revenue_cents", "check": True},
    "impact_incident": {**REGION, "since": SINCE, "reason": "Dropped"},
    "impact_sweep": {"table": "orders_daily"},
    "impact_status": {},
    "impact_guard": {"asset": "stg_orders"},
    "impact_alerts": {},
    "impact_coverage": {},
    "impact_retirement_plan": {"table": "basket_sizes"},
}
LATE_SOURCE = {
    "name": "feeds",
    "schema": "main",
    "tables": [
        {
            "name": "prices",
            "config": {
                "loaded_at_field": "loaded_at",
                "freshness": {"warn_after": {"count": 1, "period": "day"}},
            },
        }
    ],
}


def ask(project, operation, **arguments):
    return json.loads(project.text(operation, format="json", **arguments))


def columns_of(project, table):
    return [
        name
        for (name,) in project.sql(
            "select column_name from information_schema.columns where table_schema = 'main_impact'"
            f" and table_name = '{table}' order by ordinal_position"
        )
    ]


def keys_in(value, path=""):
    if isinstance(value, dict):
        return {f"{path}.{key}" for key in value}.union(
            *(keys_in(item, f"{path}.{key}") for key, item in value.items())
        )
    return (
        set().union(*(keys_in(item, path) for item in value)) if isinstance(value, list) else set()
    )


def properties(package, section):
    files = [*package.glob("models/**/*.yml"), *package.glob("macros/**/*.yml")]
    found = [yaml.safe_load(file.read_text(encoding="utf-8")).get(section, []) for file in files]
    return {entry["name"]: entry for entries in found for entry in entries}


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    return unpack(FIRST_RELEASE, tmp_path_factory.mktemp("first_release"))


@pytest.fixture(scope="module")
def project(new_project, first):
    """Two nights of the first release's Bellwether, after which its logs are rotated away."""
    project = install(new_project("bellwether"), first)
    for folder in ("models", "seeds"):
        shutil.rmtree(project.root / folder)
        shutil.copytree(first / "integration_tests/bellwether" / folder, project.root / folder)
    shutil.copy(first / "integration_tests/bellwether/dbt_project.yml", project.root)
    tour.prepare(project).write({"models/feeds.yml": {"sources": [LATE_SOURCE]}})
    project.write({"macros/probe.sql": None}).configure(vars={"impact_bi_input": None})
    project.sql("create schema if not exists main")
    project.sql("create table main.prices as select timestamp '2020-01-01' as loaded_at")
    project.build()

    project.configure(vars={"night": 23}).dbt("build", "-s", "orders_daily")
    project.dbt("source", "freshness")
    project.refresh()
    opening = {**REGION, "since": SINCE, "open": True}
    closed = ask(project, "impact_incident", **opening, reason="A false alarm")["incident_id"]
    ask(project, "impact_resolve", incident_id=closed)
    still_open = ask(project, "impact_incident", **opening, reason="Dropped")["incident_id"]
    ask(project, "impact_resolve", incident_id=still_open, asset="region_mix_panel")

    header, *queries = project.read("seeds/registry/bellwether_history.csv").splitlines()
    last_day = [line for line in queries if "2026-03-23" in line]
    project.write({"seeds/registry/bellwether_history.csv": "\n".join([header, *last_day])})
    project.write({"seeds/tour_events.csv": "event\n"})
    project.dbt("seed", "-s", "bellwether_history", "tour_events")
    project.dbt("build", "-s", "package:dbt_impact")
    return project


@pytest.fixture(scope="module")
def before(project):
    def rows(table, where, columns):
        select = ", ".join(columns_of(project, table)) if columns == "*" else columns
        return select, project.rows(table, select, where)

    stored = {table: (table, "true", columns) for table, columns in MEMORY.items()} | MOVED
    return {
        "rows": {table: rows(*place) for table, place in stored.items()},
        "counts": {former: len(project.rows(former)) for former, _, _ in MOVED.values()},
        "answers": {name: ask(project, name, **asked) for name, asked in QUESTIONS.items()},
    }


@pytest.fixture(scope="module")
def unrefreshed(project, before):
    """What the new package answers from the old registry."""
    install(project, PACKAGE)
    return {name: project.ask(name, **asked) for name, asked in QUESTIONS.items()}


@pytest.fixture(scope="module")
def upgraded(project, unrefreshed):
    """`--empty` makes the new tables without rows. The last refresh has only them to go by."""
    project.refresh("--empty")
    project.refresh()
    for statement in AFTER_A_ROLLBACK:
        project.sql(f"insert into main_impact.{statement}")
    project.refresh()
    return project


@pytest.mark.parametrize("operation", QUESTIONS)
def test_each_operation_answers_before_the_first_refresh_with_every_key(
    before, unrefreshed, operation
):
    assert keys_in(before["answers"][operation]) <= keys_in(unrefreshed[operation])


@pytest.mark.parametrize("table", [*MEMORY, *MOVED])
def test_every_row_is_still_there(before, upgraded, table):
    select, rows = before["rows"][table]

    assert rows
    assert Counter(rows) - Counter(upgraded.rows(table, select)) == Counter()


def test_all_rows_of_a_former_table_are_looked_for_and_none_stays_behind(before, upgraded):
    moved = Counter()
    for table, (former, _, _) in MOVED.items():
        moved[former] += len(before["rows"][table][1])

    assert moved == before["counts"]
    assert [row for former in moved for row in upgraded.rows(former)] == []


def test_rows_that_the_first_release_stores_after_a_rollback_move_too(upgraded):
    assert upgraded.rows("impact_table_reads", "queries", "user_name = 'late_reader'") == [(1,)]
    assert upgraded.rows("impact_events", "run_id", "emitter_key = 'job.x/late'") == [("r",)]
    assert upgraded.rows("impact_daily_counts", "row_count", "asset_id like '%.gone'") == [(7,)]


def test_the_first_release_refuses_the_upgraded_registry(upgraded, first):
    try:
        refusal = install(upgraded, first).error("impact", table="orders_daily")
    finally:
        install(upgraded, PACKAGE)

    assert "a newer dbt_impact built" in refusal


def test_the_dropped_column_still_hits_its_readers_and_the_hold_stands(upgraded, first):
    answer = upgraded.ask("impact", **QUESTIONS["impact"])
    validator("impact", first / "schemas").validate(answer)
    readers = {name: hit for name, hit in effects(answer["affected"]).items() if "read" in hit}
    [sync] = [hit for hit in answer["affected"] if hit["name"] == "crm_customer_sync"]

    assert set(readers) >= {"crm_customer_sync", "region_mix_panel"}
    assert (answer["column_state"], sync["already_ran"]) == ("dropped", True)
    assert "is on hold" in upgraded.error("impact_guard", asset="crm_customer_sync")


def test_the_old_parse_narrows_each_model_without_a_macro_or_variable(upgraded, first):
    models = first / "integration_tests/bellwether/models"
    plain = {
        file.stem
        for file in models.rglob("*.sql")
        if not re.search(r"\{[{%]", re.sub(r"\{\{ ref\('\w+'\) \}\}", "", file.read_text("utf-8")))
    }
    resolved = upgraded.rows("impact_assets", "name", "parse_state = 'resolved'")

    assert "channel_mix" in plain and "orders_daily" not in plain
    assert {name for (name,) in resolved} == plain


def test_every_documented_table_has_its_columns(upgraded, first):
    listed = (first / "docs/tables.md").read_text("utf-8").split("other tables are private")[0]
    tables = properties(first, "models")
    public = set(re.findall(r"`(impact_\w+)`", listed)) & set(tables)

    assert len(public) == 17
    for table in public:
        documented = {column["name"] for column in tables[table]["columns"]}
        assert documented <= set(columns_of(upgraded, table)), table


def test_every_documented_macro_has_its_arguments(first):
    def arguments(package):
        macros = properties(package, "macros").items()
        return {name: [a["name"] for a in macro.get("arguments", [])] for name, macro in macros}

    then, now = arguments(first), arguments(PACKAGE)

    assert set(QUESTIONS) < set(then)
    assert {name: now[name][: len(names)] for name, names in then.items()} == then


def test_every_documented_var_is_still_read(first):
    documented = set(re.findall(r"`(impact_\w+)`", (first / "docs/vars.md").read_text("utf-8")))
    files = [*PACKAGE.glob("macros/**/*.sql"), *PACKAGE.glob("models/**/*.sql")]
    code = "".join(file.read_text(encoding="utf-8") for file in files)
    # These two are read as 'impact_' ~ part, and `test_whole_refresh` uses them.
    names = documented - {"impact_database", "impact_schema", "impact_blast_radius"}

    assert len(names) == 22
    assert {name for name in names if f"'{name}'" not in code} == set()


@pytest.mark.parametrize("command", ["parse", "refresh", "verify"])
def test_every_documented_flag_is_still_taken(first, command, capsys):
    page = (first / "docs/column-lineage.md").read_text(encoding="utf-8")
    rows = re.findall(r"(?m)^\| (`--.*?) \| (.*?) \|", page)
    flags = [re.findall(r"--[\w-]+", names) for names, of in rows if of == "all" or command in of]
    with pytest.raises(SystemExit):
        cli.main([command, "--help"])

    assert len(flags) >= 5
    assert {flag for row in flags for flag in row} <= set(
        re.findall(r"--[\w-]+", capsys.readouterr().out)
    )
