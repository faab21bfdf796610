"""`impact_trace` with `check`: where the data stops making sense."""

import pytest

from harness.project import names

CHAIN = [
    "raw_encounter", "stg_encounter", "int_visit_completed", "int_inpatient_stay",
    "int_stay_sequence", "fct_readmission", "readmission_rate_30d",
]  # fmt: skip
# A trace reads none of them.
WITHOUT_MARTS = ("--exclude", "dbt_impact.marts", "tag:impact_catalog")
REVENUE = {"table": "report", "column": "amount", "check": True}
FILES = {
    "models/sources.yml": {
        "sources": [
            {
                "name": "raw",
                "schema": "main",
                "tables": [{"name": "sales"}, {"name": "shops"}, {"name": "notes"}],
            }
        ]
    },
    "models/clean.sql": """
        {{ config(materialized='table') }}
        select id, shop_id, state, amount, voided_on from {{ source('raw', 'sales') }}
    """,
    "models/paid.sql": """
        {{ config(materialized='ephemeral') }}
        select id, shop_id, amount from {{ ref('clean') }}
        where state = 'paid' and voided_on is null
    """,
    "models/joined.sql": """
        {{ config(materialized='table') }}
        select paid.id, paid.amount from {{ ref('paid') }} as paid
        inner join {{ source('raw', 'shops') }} as shops on paid.shop_id = shops.id
    """,
    "models/report.sql": """
        {{ config(materialized='table', meta={'tier': 1}) }}
        select id, amount from {{ ref('joined') }}
    """,
    "models/aside.sql": "select id from {{ source('raw', 'notes') }}",
}


def found(answer):
    return {
        suspect["name"]: [(finding["type"], finding["column"]) for finding in suspect["findings"]]
        for suspect in answer["suspects"]
    }


def test_the_clinic_s_renamed_status(new_project):
    """The registry is first built during the incident, so its only counts are bad ones."""
    clinic = new_project("clinic")
    seed = "seeds/raw_encounter.csv"
    clinic.write({seed: clinic.read(seed).replace("finished", "completed")})
    clinic.dbt("build", "-s", "+readmission_rate_30d")
    clinic.refresh(*WITHOUT_MARTS)
    question = {"table": "readmission_rate_30d", "column": "readmission_rate", "check": True}

    outcome = clinic.operation("impact_trace", **question)
    assert "scanning 7 relations" in outcome.log
    assert "Suspect: int_visit_completed." in outcome.printed.splitlines()[0]
    assert "chooses rows by stg_encounter.status (where)" in outcome.printed
    assert max(map(len, outcome.printed.splitlines())) <= 100

    clinic.sql("delete from main_impact.impact_daily_counts")
    answer = clinic.ask("impact_trace", **question)
    assert found(answer) == {"int_visit_completed": [("empty", None)]}
    assert [use["column"] for use in answer["suspects"][0]["inspects"]] == ["status"]
    assert names(answer["checked"]) == CHAIN


@pytest.fixture(scope="module")
def built(new_project):
    project = new_project().write(FILES).configure(vars={"impact_as_of": "2026-03-10"})
    project.sql("""
        create table main.sales as
        select id, id % 10 as shop_id, 'paid' as state, 5 as amount,
            cast(null as date) as voided_on, 1 as "Odd ""name"" 's"
        from generate_series(1, 100) as ids (id);
        create table main.shops as select id from generate_series(0, 9) as ids (id);
        create table main.notes (id int)
    """)
    project.dbt("run", "--exclude", "package:dbt_impact")
    project.parse()
    project.refresh(*WITHOUT_MARTS)
    for table in ("sales", "shops", "clean", "joined", "report"):
        project.sql(f"create table main.kept_{table} as select * from main.{table}")
    project.sql("create table main.kept_counts as select * from main_impact.impact_daily_counts")
    return project


@pytest.fixture
def shop(built):
    """The healthy shop, with one day's counts."""
    yield built
    built.sql("drop schema if exists hidden cascade")
    for table in ("sales", "shops", "clean", "joined", "report"):
        built.sql(f"drop table if exists main.{table} cascade")
        built.sql(f"create table main.{table} as select * from main.kept_{table}")
    built.sql("""
        delete from main_impact.impact_daily_counts;
        insert into main_impact.impact_daily_counts select * from main.kept_counts
    """)


def change(project, statement, *tables):
    for table in tables:
        project.sql(statement.format(f"main.{table}"))


def record(project, days_later=1):
    """Age the counts instead of moving the clock, which would make dbt parse again."""
    project.sql(
        f"update main_impact.impact_daily_counts set measured_on = measured_on - {days_later}"
    )
    project.dbt("run", "-s", "impact_daily_counts", "--full-refresh")


def test_counts_are_for_tier_one_and_its_ancestors_once_a_day(shop):
    counts = shop.rows("impact_daily_counts", "asset_id, row_count", "column_name = '*'")
    assert {asset_id.split(".")[-1]: rows for asset_id, rows in counts} == {
        "sales": 100, "shops": 10, "clean": 100, "joined": 100, "report": 100,
    }  # fmt: skip
    assert shop.rows("impact_daily_counts", "distinct column_name", "null_count = 100") == [
        ("voided_on",)
    ]
    before = shop.rows("impact_daily_counts")
    change(shop, "delete from {}", "report")
    record(shop, days_later=0)
    assert shop.rows("impact_daily_counts") == before


def test_a_drop_shows_after_days_of_bad_counts(shop):
    change(shop, "delete from {} where id <= 30", "joined", "report")
    record(shop)
    shop.sql("""
        insert into main_impact.impact_daily_counts
        select asset_id, column_name, measured_on - 2, row_count, null_count, is_unusual, problem
        from main_impact.impact_daily_counts where measured_on = '2026-03-10';
        -- As for a view, whose nulls a refresh on DuckDB does not count.
        delete from main_impact.impact_daily_counts
        where asset_id like '%.clean' and column_name != '*'
    """)

    answer = shop.ask("impact_trace", **REVENUE)

    # The column that was always null neither is a suspect nor excuses the model that filters on it.
    assert found(answer) == {"joined": [("fewer_rows", None)]}
    [suspect] = answer["suspects"]
    assert (suspect["findings"][0]["figure"], suspect["findings"][0]["usual"]) == (70, 100)
    assert {(use["inspected_in"], use["name"], use["column"]) for use in suspect["inspects"]} == {
        ("joined", "paid", "shop_id"),
        ("joined", "raw.shops", "id"),
        ("paid", "clean", "state"),
        ("paid", "clean", "voided_on"),
    }


def test_the_usual_count_is_the_median(shop):
    shop.sql("""
        insert into main_impact.impact_daily_counts
        select 'model.shop.report', '*', cast('2026-03-01' as date) + day, size, null, false, null
        from (values (1, 90), (2, 104), (3, 900), (-60, 1)) as counts (day, size)
    """)
    assert shop.ask("impact_trace", **REVENUE)["checked"][-1]["usual_rows"] == 102


@pytest.mark.parametrize(
    ("changes", "suspects"),
    [
        (
            {"update {} set amount = null where id <= 40": ["clean", "joined", "report"]},
            {"clean": [("more_nulls", "amount")]},
        ),
        (
            {"insert into {0} select * from {0}": ["shops", "joined", "report"]},
            {"raw.shops": [("more_rows", None)]},
        ),
        (
            {
                "delete from {} where id <= 30": ["sales", "joined", "report"],
                "delete from {} where id <= 15": ["clean"],
            },
            {"raw.sales": [("fewer_rows", None)]},
        ),
        (
            {
                "update {} set amount = null": ["sales", "clean"],
                "delete from {}": ["joined", "report"],
            },
            {"raw.sales": [("all_null", "amount")], "joined": [("empty", None)]},
        ),
        (
            {"alter table {} drop column state": ["sales"], "delete from {}": ["report"]},
            {"raw.sales": [("missing_column", "state")], "report": [("empty", None)]},
        ),
    ],
    ids=["nulls", "fan-out", "a parent that only drifts", "two faults", "a dropped column"],
)
def test_the_top_of_each_fault_is_named(shop, changes, suspects):
    for statement, tables in changes.items():
        change(shop, statement, *tables)

    assert found(shop.ask("impact_trace", **REVENUE)) == suspects


def test_missing_and_unreadable_ancestors_fail_nothing(shop):
    shop.sql("drop table main.shops; drop table main.clean; create schema hidden")
    if shop.warehouse.name == "duckdb":
        shop.sql("""
            create table hidden.gone as select * from main.kept_clean;
            create view main.clean as select * from hidden.gone;
            drop table hidden.gone
        """)
    else:
        shop.sql("create view main.clean as select * from kept_clean where state::int = 1")
    change(shop, "delete from {}", "joined", "report")

    record(shop)
    answer = shop.ask("impact_trace", **REVENUE)
    shop.sql("drop view main.clean")

    assert found(answer) == {"joined": [("empty", None)]}
    assert set(names(answer["suspects"][0]["unjudged_parents"])) == {"clean", "raw.shops"}
    unread = [gap for gap in answer["gaps"] if gap["gap_type"] == "not_checked"]
    assert {gap["asset_id"] for gap in unread} == {"model.shop.clean", "source.shop.raw.shops"}
    assert "paid" not in str(unread)
    assert not answer["complete"]
    today = "measured_on = '2026-03-10' and column_name = '*' and problem is null"
    assert shop.rows("impact_daily_counts", "row_count", today) == [(0,), (0,), (100,)]
    assert shop.rows("impact_daily_counts", "asset_id", "problem is not null") == [
        ("model.shop.clean",)
    ]


def test_a_value_that_a_view_cannot_cast_does_not_fail_the_refresh(shop):
    shop.sql("""
        drop table main.shops;
        create view main.shops as select cast(state as integer) as id from main.kept_clean
    """)
    record(shop)
    shop.sql("drop view main.shops")

    assert shop.rows("impact_daily_counts", "count(distinct measured_on)", "problem is null") == [
        (2,)
    ]


def test_nothing_is_scanned_without_check(shop):
    outcome = shop.operation("impact_trace", table="report", column="amount")

    assert "It would scan 5 relations" in outcome.printed
    assert not [statement for statement in outcome.statements if "as probed" in statement]
