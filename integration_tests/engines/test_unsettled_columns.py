"""Each engine can record a plain build, and withhold the columns that it may still change."""

BUILD = ("run", "-s", "+stg_impact_node_columns", "orders")
SEEN = "select column_name from main_impact.stg_impact_node_columns"


def test_a_models_columns_count_from_the_second_build_of_its_code(new_project):
    project = new_project().write(
        {"models/orders.sql": "{{ config(materialized='table') }} select 1 as id"}
    )
    project.dbt("run", "-s", "orders")

    project.dbt(*BUILD)
    assert project.sql(SEEN) == []
    project.dbt(*BUILD)
    assert project.sql(SEEN) == [("id",)]
