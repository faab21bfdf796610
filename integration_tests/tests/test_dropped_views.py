"""Postgres drops a view with the table that dbt replaces. What read that view is then broken."""

import pytest

from harness.project import names

TABLE = "{{ config(materialized='table') }} "
SOURCES = {"sources": [{"name": "desk", "schema": "bi", "tables": [{"name": "feed"}]}]}
VIEWS = """
    create schema bi;
    create view bi.fees as select fee from main.loans;
    create view bi.top_fees as select fee from bi.fees;
    create view bi.feed as select fee from main.loans;
"""
READERS = {
    "models/sources.yml": SOURCES,
    "models/by_name.sql": TABLE + "select fee from bi.top_fees",
    "models/by_source.sql": TABLE + "select fee from {{ source('desk', 'feed') }}",
}


@pytest.fixture(scope="module")
def shop(new_project):
    project = new_project().write({"models/loans.sql": TABLE + "select 1 as loan_id, 2 as fee"})
    project.dbt("run", "--select", "loans")
    project.sql(VIEWS)
    project.write(READERS).dbt("run", "--select", "by_name", "by_source")
    project.refresh()
    project.write({"models/loans.sql": TABLE + "select 1 as loan_id"})
    project.dbt("run", "--select", "loans")
    project.sql("; ".join(f"drop view if exists bi.{v}" for v in ("top_fees", "fees", "feed")))
    project.refresh()
    return project


def hit(project):
    return set(names(project.ask("impact", table="loans", column="fee")["affected"]))


def test_the_models_on_a_dropped_view_stay_hit(shop):
    assert {"by_name", "by_source"} <= hit(shop)


def test_they_stay_hit_over_more_refreshes_and_no_dropped_view_is_a_dependant(shop):
    shop.refresh()
    assert {"by_name", "by_source"} <= hit(shop)
    [(dependants,)] = shop.rows("impact_catalog", "dependants", "name = 'loans'")
    assert "by_name" in dependants
    assert "bi.fees" not in dependants


def test_they_are_forgotten_with_the_reads_of_that_time(shop):
    shop.configure(vars={"impact_as_of": "2099-01-01 07:00"}).refresh()
    assert "by_name" not in hit(shop)
