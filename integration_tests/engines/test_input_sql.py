"""The SQL that reads an input from its file, in one query for each part."""

import pytest

from engines.conftest import ENGINE
from harness.probe import install_queries, run_queries

ALERTS = """
    asset;alert_type;raised_at
    007;"a;b";20 Mar 2026 7:15 PM
    b;it's;2026-03-20T07:15:00-05:00
    c;;20-Mar-2026 12:30am GMT+01:00
    d;;20 Mar 2026 07:15 IST
"""
QUERIES = {
    "offsets": """
        {{ dbt_impact.read_input('impact_history_input', {'started_at': 'time'}, ['started_at']) }}
    """,
    "spellings": "{{ dbt_impact.input_alerts() }}",
    "lists": """
        with lists as ({{ dbt_impact.select_rows(
            {'place': 'integer', 'cell': 'text'}, [[1, 'a ; "x;""y";'], [2, none], [3, ' ; ']]
        ) }})
        select place, item
        from ({{ dbt_impact.select_list_items('lists', ['place'], 'cell', 'item', '*') }}) as items
    """,
    "names": """
        with names as ({{ dbt_impact.select_rows(
            {'name_key': 'text'}, [['"shop"."prod"."loans"'], ['loans'], ['asset.loans']]
        ) }}),
        assets as ({{ dbt_impact.select_rows(
            {'asset_id': 'text', 'table_name': 'text', 'bare_name': 'text'}, [['m', 'LOANS', none]]
        ) }})
        {{ dbt_impact.assumed_tables('names', 'assets') }}
    """,
}


@pytest.fixture(scope="module")
def project(new_project):
    project = new_project().write(
        {"seeds/alerts.csv": ALERTS, "seeds/history.csv": "started_at\n2026-03-25 07:15:00"}
    )
    project.configure(
        seeds={"shop": {"alerts": {"+delimiter": ";"}}},
        vars={"impact_alerts_input": "alerts", "impact_history_input": "history"},
    )
    install_queries(project, QUERIES)
    project.dbt("seed")
    return project


@pytest.fixture(scope="module")
def results(project):
    # The table now holds what a loader that drops offsets would have stored.
    project.write({"seeds/history.csv": "started_at\n2026-03-25T07:15:00-05:00"})
    return run_queries(project, *QUERIES)


def test_an_offset_comes_from_the_file(results):
    assert [row["started_at"] for row in results["offsets"]] == ["2026-03-25 12:15:00"]


def test_spellings_of_a_time(results):
    assert {
        row["asset"]: (row["alert_type"], row["raised_at"]) for row in results["spellings"]
    } == {
        "007": ("a;b", "2026-03-20 19:15:00"),
        "b": ("it's", "2026-03-20 12:15:00"),
        "c": ("freshness", "2026-03-19 23:30:00"),
        "d": ("freshness", None),
    }


def test_lists(results):
    assert sorted((row["place"], row["item"]) for row in results["lists"]) == [
        (1, "a"), (1, 'x;"y'), (2, "*"), (3, "*"),
    ]  # fmt: skip


def test_names_from_another_target(results):
    assert results["names"] == [{"name_key": '"shop"."prod"."loans"', "asset_id": "m"}]


@pytest.mark.skipif(ENGINE not in ("snowflake", "bigquery"), reason="for statements under 1 MB")
def test_a_file_too_large_for_a_statement_is_refused_only_if_its_table_is_wrong(project):
    project.write({"seeds/history.csv": "started_at\n" + "2026-03-25T07:15:00Z\n" * 12_000})
    [row] = run_queries(project, "offsets")["offsets"]
    assert row["started_at"] == "2026-03-25 07:15:00"

    project.write({"seeds/history.csv": "started_at\n" + "2026-03-25T07:15:00-05:00\n" * 12_000})
    assert "Set column_types" in project.error("probe", wanted=["offsets"])
