"""Configs directly under `models:` apply to every package, and must not break this one."""

import pytest

from harness.project import names


def kinds(project, schema="main_impact"):
    listed = "select table_name, table_type from information_schema.tables"
    return dict(project.sql(f"{listed} where table_schema = '{schema}'"))


def shop(new_project):
    return new_project().write(
        {
            "models/loans.sql": "select 1 as fee",
            "models/first.sql": "select fee from {{ ref('loans') }}",
        }
    )


@pytest.fixture(scope="module")
def project(new_project):
    project = shop(new_project).configure(models={"+materialized": "table"})
    project.build()
    project.ask("impact_incident", table="loans", since="1h", reason="Null", open=True)
    project.sql("create view main.mine as select * from main_impact.impact_incident_log")
    return project


def test_a_status_is_right_the_moment_that_an_incident_opens(project):
    assert kinds(project, "main")["first"] == "BASE TABLE"
    assert project.rows("impact_status", "status", "name = 'first'") == [("banner",)]


@pytest.mark.parametrize(
    "configs",
    [
        {"+materialized": "incremental", "+full_refresh": True, "+on_schema_change": "fail"},
        {
            "+materialized": "view",
            "+persist_docs": {"relation": True, "columns": True},
            "+contract": {"enforced": True},
            "+unlogged": True,
            "+tags": ["nightly"],
            "+pre-hook": "select 1",
            "+post-hook": "select count(*) from {{ this }}",
        },
    ],
    ids=["incremental", "view"],
)
def test_nothing_is_lost(project, configs):
    before = kinds(project), project.rows("impact_incident_log")
    if project.warehouse.name == "postgres":
        configs = configs | {"+grants": {"select": ["pg_monitor"]}}
    project.configure(models=configs)

    project.refresh("--warn-error", "--full-refresh")

    assert (kinds(project), sorted(project.sql("select * from main.mine"), key=repr)) == before
    assert names(project.ask("impact", table="loans")["affected"]) == ["first"]


@pytest.mark.parametrize("cause", ["config", "macro"])
def test_the_first_refresh_says_how_to_get_a_schema_of_its_own(new_project, cause):
    project = shop(new_project)
    macro = (
        "{%% macro generate_schema_name(custom, node) -%%}%s{{ target.schema }}{%%- endmacro %%}"
    )
    if cause == "config":
        project.configure(models={"+schema": "all"})
    else:
        project.write({"macros/schema.sql": macro % ""})

    said = project.refresh().log.partition("dbt_impact: the registry is in the schema ")[2]
    place, fix = said.split("\n\n")[:2]

    assert f".{'main_all' if cause == 'config' else 'main'}, among your own models" in place
    if cause == "config":
        project.write(
            {"dbt_project.yml": f"name: shop\nprofile: shop\nmodels:\n  +schema: all\n{fix}"}
        )
    else:
        project.write({"macros/schema.sql": macro % fix})
    project.dbt("run", "-s", "impact_run_log")
    assert kinds(project).keys() == {"impact_run_log"}
    assert kinds(project)["impact_run_log"] == "BASE TABLE"
