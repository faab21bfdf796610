"""A plain `dbt build` publishes the right columns, or keeps the last refresh and says so."""

import pytest

from harness.project import names

KEPT = "so the last refresh stays in place. To bring it up to date now, run: dbt build -s +package:"


def present(project, model):
    where = f"asset_id = 'model.shop.{model}' and column_state = 'present'"
    return {name for (name,) in project.rows("impact_columns", "column_name", where)}


def in_warehouse(project, model):
    query = f"select column_name from information_schema.columns where table_name = '{model}'"
    return {name for (name,) in project.sql(query)}


def published(project):
    return [project.rows(f"impact_{table}") for table in ("refresh", "columns", "catalog")]


def log_read(project, day):
    project.sql(f"""
        delete from main.reads;
        insert into main.reads
        values (current_date - {day}, 'user_{day}', 'select fee from main.step_1')
    """)


@pytest.fixture(scope="module")
def project(new_project):
    """The last step is so deep that dbt builds it after the package has read the columns."""
    tables = [{"name": "loans"}, {"name": "reads"}]
    project = new_project().write(
        {
            "models/sources.yml": {
                "sources": [{"name": "raw", "schema": "main", "tables": tables}]
            },
            "macros/extra.sql": "{% macro extra() %}1 as one{% endmacro %}",
            "models/step_1.sql": "select *, {{ extra() }} from {{ source('raw', 'loans') }}",
            **{
                f"models/step_{n + 1}.sql": f"select * from {{{{ ref('step_{n}') }}}}"
                for n in (1, 2)
            },
            "models/statuses.sql": "select name, status from {{ ref('impact_status') }}",
        }
    )
    project.configure(vars={"impact_history_input": "raw.reads"})
    project.configure(models={"shop": {"+materialized": "table"}})
    project.sql("""
        create table main.loans (fee int, days int);
        create table main.reads (started_at timestamp, user_name text, query_text text)
    """)
    return project


def test_the_first_one_answers_for_tables_and_vouches_for_no_column_of_a_model(project):
    log = project.dbt("--warn-error", "build").log

    assert "step_3, so the registry has them as unverified" in log
    assert "main_impact.\n" in log
    assert present(project, "step_3") == set()
    assert {"step_1", "step_3"} <= set(names(project.ask("impact", table="raw.loans")["affected"]))
    assert ("step_3", "ok") in project.sql("select * from main.statuses")


def test_the_second_one_publishes_the_columns(project):
    log = project.dbt("build").log

    assert "dbt_impact:" not in log
    assert present(project, "step_3") == {"fee", "days", "one"}


def test_a_changed_macro_keeps_the_last_refresh_and_loses_no_history(project):
    before = published(project)
    project.write({"macros/extra.sql": "{% macro extra() %}2 as two{% endmacro %}"})
    project.write({"models/added.sql": "select 1 as id"})
    log_read(project, 2)

    assert f"added, step_1, step_2, step_3, {KEPT}" in project.dbt("--warn-error", "build").log
    assert published(project) == before

    log_read(project, 1)
    project.dbt("build")

    assert present(project, "step_3") == in_warehouse(project, "step_3") == {"fee", "days", "two"}
    assert project.rows("impact_readers", "user_name") == [("user_1",), ("user_2",)]


def test_so_does_a_changed_source(project):
    before = published(project)
    project.sql("alter table main.loans rename column days to weeks")

    assert f"of step_1, step_2, step_3, {KEPT}" in project.dbt("build").log
    assert published(project) == before


def test_a_project_that_changes_every_day_is_not_left_on_an_old_registry(project):
    for (table,) in project.sql(
        "select table_name from information_schema.columns where column_name = 'refresh_id'"
    ):
        project.sql(f"update main_impact.{table} set refresh_id = refresh_id - 86400000000")
    project.write({"models/step_3.sql": "select weeks from {{ ref('step_2') }}"})

    assert "of step_3, so the registry has them as unverified" in project.dbt("build").log
    assert present(project, "step_2") == {"fee", "weeks", "two"}
    assert present(project, "step_3") == set()


def test_a_refresh_reads_an_inputs_columns_after_building_it(project):
    project.write(
        {
            "models/deep.sql": "select 'payout' as name from {{ ref('step_3') }}",
            "models/assets.sql": "select name, 'internal' as audience from {{ ref('deep') }}",
        }
    )
    project.configure(vars={"impact_assets_input": "assets"})

    assert "dbt_impact:" not in project.refresh().log
    assert present(project, "assets") == {"name", "audience"}
    assert present(project, "step_3") == {"weeks"}
