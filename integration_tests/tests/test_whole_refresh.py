"""An answer comes from one whole refresh, whatever happened to the next."""

import json

import pytest

from harness.project import names

AS_OF = "2026-03-01T06:00:00Z"


def affected(project):
    return names(project.ask("impact", table="loans", column="fee")["affected"])


@pytest.fixture(scope="module")
def project(new_project):
    """A registry that knows one child of `loans`, in a project that has gained a second."""
    project = new_project().write(
        {
            "seeds/loans.csv": "fee\n1",
            "models/first.sql": "select fee from {{ ref('loans') }}",
            "models/schema.yml": """
                models:
                  - name: first
                    config: {meta: {impact: {owner: Ana, certified_on: 2026-01-31}, z: 1, a: 2}}
            """,
        }
    )
    fail_here = "{{ 'select * from no_such_table' if model.name == env_var('FAIL_AT', '') }}"
    project.configure(
        vars={"impact_as_of": AS_OF}, models={"dbt_impact": {"+post-hook": fail_here}}
    )
    assert "dbt build -s +package:dbt_impact" in project.error("impact", table="loans")
    project.dbt("build", "--empty")
    assert "no whole refresh" in project.error("impact", table="loans")
    project.dbt("--warn-error", "build")
    project.refresh()
    return project


def public_tables(project):
    tables = ["assets", "columns", "edges", "gaps", "coverage", "blast_radius"]
    return {table: project.rows(f"impact_{table}") for table in tables}


def test_a_refresh_run_twice_changes_nothing_and_keeps_users_views(project):
    before = public_tables(project)
    for table in before:
        project.sql(f"create view main.my_{table} as select * from main_impact.impact_{table}")

    project.refresh("--full-refresh")

    assert public_tables(project) == before
    assert project.sql("select target_name from main.my_blast_radius") == [("first",)]
    assert project.sql("select count(*) from main.my_assets") == [(2,)]


def test_an_unchanged_project_gets_no_warning_after_any_kind_of_parse(project):
    typed = ["run-operation", "impact", "--args", "{table: loans, format: json}"]
    for flags in ([], ["--no-partial-parse"], []):
        assert json.loads(project.dbt(*typed, *flags).printed)["warnings"] == []


def test_a_changed_project_is_warned_of_and_named(project):
    project.write({"models/second.sql": "select fee from {{ ref('loans') }}"})
    outcome = project.dbt("--warn-error", "run-operation", "impact", "--args", "{table: loans}")

    assert "Not complete" in outcome.printed.splitlines()[0]
    assert "Warning: The project has changed since the last refresh (second)" in outcome.printed


@pytest.mark.parametrize("flags", [["--empty"], ["--sample", "3 days"]])
def test_a_rehearsal_leaves_the_last_good_tables(project, flags):
    before = public_tables(project)
    project.refresh(*flags)

    assert public_tables(project) == before


@pytest.mark.parametrize("model", ["int_impact_edges", "impact_refresh"])
def test_a_failed_refresh_leaves_the_last_good_tables(project, model, monkeypatch):
    before = public_tables(project)
    monkeypatch.setenv("FAIL_AT", model)

    assert project.refresh(succeeds=False).statuses[model] == "error"
    assert public_tables(project) == before


def test_half_a_refresh_is_not_published(project):
    project.dbt("run", "-s", "int_impact_assets")
    refused = project.dbt("run", "-s", "impact_refresh", succeeds=False)

    assert "is older than int_impact_assets" in refused.log
    assert affected(project) == ["first"]


def test_the_next_whole_refresh_takes_the_change_in(project):
    project.sql("alter table main_impact.impact_columns__store add column from_elsewhere int")
    project.refresh()

    assert affected(project) == ["first", "second"]


def test_a_dev_target_reads_productions_registry(project):
    [(database,)] = project.sql("select current_database()")
    output = project.warehouse.output()
    outputs = {"test": output, "dev": {**output, "schema": "dev"}}
    project.write({"profiles.yml": {"shop": {"target": "test", "outputs": outputs}}})
    ask = ["run-operation", "impact", "--args", "{table: loans, format: json}", "--target", "dev"]
    production = f"{{impact_database: {database}, impact_schema: main_impact}}"

    assert "impact_schema" in project.dbt(*ask, succeeds=False).log
    answer = json.loads(project.dbt(*ask, "--vars", production).printed)
    assert names(answer["affected"]) == ["first", "second"]
    assert (answer["registry"], answer["refreshed_at"]) == (f"{database}.main_impact", AS_OF)
    assert answer["warnings"] == []


def test_a_deferred_build_of_some_models_passes(project):
    project.dbt("docs", "generate", "--empty-catalog", "-s", "first")
    project.write({"state/manifest.json": (project.root / "target/manifest.json").read_bytes()})
    deferred = ["--defer", "--state", str(project.root / "state"), "--target", "dev"]

    built = project.dbt("build", "-s", "int_impact_written_edges+", *deferred)

    assert built.statuses["impact_refresh"] == "success"
    assert project.sql("select count(*) from dev_impact.impact_assets") == [(3,)]


def test_an_unrelated_run_issues_no_sql_of_the_package(project):
    statements = project.dbt("run", "-s", "first").statements

    assert statements
    assert [sql for sql in statements if "impact_" in sql] == []
