"""A dev target that is cloned from production, or defers to it, writes only to its own tables."""

import json

import pytest

from harness.project import names

DEV = ["--target", "dev"]


def contents(project, schema):
    """The rows of each relation in a schema."""
    listed = f"select table_name from information_schema.tables where table_schema = '{schema}'"
    return {
        table: sorted(project.sql(f"select * from {schema}.{table}"), key=repr)
        for (table,) in project.sql(listed)
    }


def affected(project, *flags):
    asked = ["run-operation", "impact", "--args", "{table: loans, format: json}", *flags]
    return names(json.loads(project.dbt(*asked).printed)["affected"])


def work(outcome):
    """The statements that the package's nodes sent."""
    return [sql for sql in outcome.statements if ".dbt_impact." in sql.partition("*/")[0]]


@pytest.fixture(scope="module")
def project(new_project):
    """Production has history, runs and an open incident. The branch has one more model."""
    project = new_project().write(
        {
            "models/loans.sql": "select 1 as fee",
            "models/first.sql": "select fee from {{ ref('loans') }}",
            "models/held.sql": "select name from {{ ref('impact_status') }} where status = 'hold'",
            "models/assets.sql": """
                select 'payout' as name, 'payment' as audience, 'hold' as on_incident
            """,
            "models/edges.sql": "select 'loans' as source_asset, 'payout' as target_asset",
            "models/reads.sql": """
                select cast('2026-02-27 07:00:00' as timestamp) as started_at, 'ana' as user_name,
                    'select fee from main.loans' as query_text
            """,
        }
    )
    output = project.warehouse.output()
    outputs = {name: {**output, "schema": name} for name in ("dev", "pr", "deferred")}
    project.write(
        {"profiles.yml": {"shop": {"target": "test", "outputs": {"test": output, **outputs}}}}
    )
    inputs = {"assets": "assets", "edges": "edges", "history": "reads"}
    project.configure(vars={f"impact_{kind}_input": name for kind, name in inputs.items()})
    project.configure(vars={"impact_as_of": "2026-03-01"})
    hook = 'on-run-end: "{{ dbt_impact.record_runs(results) }}"\n'
    project.write({"dbt_project.yml": project.read("dbt_project.yml") + hook})
    project.dbt("build", "--exclude", "package:dbt_impact+")
    project.refresh()
    project.dbt("run", "-s", "held")
    project.ask("impact_incident", table="loans", since="2026-02-28", reason="Null", open=True)
    project.dbt("docs", "generate", "--empty-catalog", "-s", "first")
    project.write({"state/manifest.json": (project.root / "target/manifest.json").read_bytes()})
    project.write({"models/second.sql": "select fee from {{ ref('loans') }}"})
    return project


@pytest.fixture(scope="module")
def production(project):
    stored = contents(project, "main_impact")
    assert all(stored[f"impact_{name}"] for name in ("table_reads", "run_log", "incident_log"))
    return stored


@pytest.fixture(scope="module")
def state(project):
    return ["--state", str(project.root / "state")]


def test_nothing_is_recorded_through_a_clone(project, production, state):
    project.dbt("clone", *state, *DEV)
    [(incident_id,)] = project.rows("impact_incidents", "incident_id")
    resolve = ["run-operation", "impact_resolve", "--args", f"{{incident_id: {incident_id}}}"]

    project.dbt("run", "-s", "second", *DEV)
    refused = project.dbt(*resolve, *DEV, succeeds=False)

    assert contents(project, "main_impact") == production
    assert "is a view" in refused.log


def test_half_a_clone_is_not_published(project, production):
    refused = project.dbt("run", "-s", "impact_refresh", *DEV, succeeds=False)

    assert "is a view of another target's" in refused.log
    assert contents(project, "main_impact") == production


def test_a_refresh_replaces_the_clone_with_a_registry_of_its_own(project, production):
    project.refresh(*DEV)
    project.dbt("run", "-s", "second", *DEV)

    assert contents(project, "main_impact") == production
    assert {"first", "second", "payout"} <= set(affected(project, *DEV))
    assert project.sql("select count(*) from dev_impact.impact_incidents") == [(0,)]
    assert ("model.shop.second",) in project.sql("select asset_id from dev_impact.impact_run_log")
    # Production's tables are not remembered as ones that dev once had.
    catalog = "select distinct schema_name from dev_impact.impact_catalog where schema_name != ''"
    assert project.sql(catalog) == [("dev",)]


def test_a_deferred_refresh_is_whole_and_its_own(project, production, state):
    flags = ["--target", "deferred", "--defer", "--favor-state", *state]
    project.dbt("build", "-s", "impact_edges+", "impact_status", "held", *flags)
    assert project.sql("select name from deferred.held") == [("payout",)]

    project.dbt("build", "-s", "package:dbt_impact", *flags)
    own = contents(project, "deferred_impact")
    project.dbt("build", "-s", "int_impact_written_edges+", "--exclude", "held", *flags)

    assert contents(project, "main_impact") == production
    assert contents(project, "deferred_impact") | {"impact_run_log": own["impact_run_log"]} == own
    assert "second" in affected(project, "--target", "deferred")
    assert project.sql("select distinct status from deferred_impact.impact_status") == [("ok",)]


@pytest.mark.parametrize(
    "flags", [["--exclude", "held", "second"], ["--defer", "--favor-state"], ["--defer"]]
)
def test_a_pull_request_that_edits_an_input_builds_no_registry(project, production, state, flags):
    """Without --defer, dbt cannot build a model whose parent is only in production."""
    project.write({"models/assets.sql": project.read("models/assets.sql") + "\n-- Edited"})

    built = project.dbt(
        "--warn-error", "build", "-s", "state:modified+", "--target", "pr", *state, *flags
    )

    assert built.statuses["impact_refresh"] == "success"
    assert "dbt build -s +package:dbt_impact" in built.log
    written = [sql for sql in work(built) if "create table" in sql or "insert into" in sql]
    assert written == []
    assert 0 < len(work(built)) < 30
    assert contents(project, "main_impact") == production
    if "--defer" in flags:
        assert project.sql("select name from pr.held") == [("payout",)]
