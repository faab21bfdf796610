"""Readers that dbt's graph leaves out, names beyond ASCII, and advice that repairs."""

import shlex

import pytest

from harness.project import effects, names


def semantic_model(name, key, *, foreign=(), dimensions=(), **more):
    return {
        "name": name,
        "model": f"ref('{name}')",
        "entities": [{"name": key, "type": "primary"}]
        + [{"name": entity, "type": "foreign"} for entity in foreign],
        "dimensions": [{"name": d, "type": "categorical"} for d in dimensions]
        + more.pop("times", []),
        **more,
    }


def metric(name, **more):
    return {"name": name, "label": name, "type": "simple", "type_params": {"measure": "fee"}} | more


LENT_ON = {"name": "lent_on", "type": "time", "type_params": {"time_granularity": "day"}}
GOLD = "{{ Dimension('member__tier') }} = 'gold'"
SEMANTICS = {
    "models": [
        {
            "name": "days",
            "time_spine": {"standard_granularity_column": "date_day"},
            "columns": [{"name": "date_day", "granularity": "day"}],
        }
    ],
    "semantic_models": [
        semantic_model(
            "loans",
            "loan",
            foreign=["member"],
            dimensions=["tier"],
            times=[LENT_ON],
            defaults={"agg_time_dimension": "lent_on"},
            measures=[
                {"name": "fee", "agg": "sum"},
                {
                    "name": "taxed",
                    "agg": "sum",
                    "expr": "-- it's due\ncase when tax > '0' then 1 end",
                },
            ],
        ),
        semantic_model("members", "member", foreign=["town"], dimensions=["tier"]),
        semantic_model("towns", "town", dimensions=["county"]),
    ],
    "metrics": [
        metric("all_fees"),
        metric("own_tier", filter="{{ Dimension('loan__tier') }} = 'gold'"),
        metric("gold_fees", filter=GOLD),
        metric("gold_measure", type_params={"measure": {"name": "fee", "filter": GOLD}}),
        metric("far", filter="{{ Dimension('town__county', entity_path=['member']) }} = 'Kent'"),
        metric("big_payers", filter="{{ Metric('gold_fees', group_by=['member']) }} > 9"),
        metric("running", type="cumulative"),
    ],
    "saved_queries": [
        {
            "name": "by_county",
            "query_params": {
                "metrics": ["all_fees"],
                "group_by": ["Dimension('town__county', entity_path=['member'])"],
            },
        }
    ],
    "exposures": [
        {
            "name": "gold_board",
            "type": "dashboard",
            "owner": {"name": "Olga"},
            "depends_on": ["metric('gold_fees')"],
        }
    ],
}
FILES = {
    "models/loans.sql": "select 1 as loan, 2 as member, 3 as fee, 4 as tax, 5 as note,"
    " 'gold' as tier, cast('2026-01-01' as date) as lent_on",
    "models/members.sql": "select 2 as member, 'gold' as tier, 4 as town",
    "models/towns.sql": "select 4 as town, 'Kent' as county",
    "models/days.sql": "select cast('2026-01-01' as date) as date_day",
    "models/semantics.yml": SEMANTICS,
    "models/streets.sql": 'select 1 as "ΟΔΟΣ", 2 as "İL", 3 as other',
    "models/routes.sql": """select "ΟΔΟΣ" as route from {{ ref('streets') }}""",
    "seeds/assets.csv": "name\nlabels",
    "seeds/edges.csv": "source_asset,source_column,target_asset\nstreets,ΟΔΟΣ;İL,labels",
    "models/bank.yml": {"sources": [{"name": "bank", "tables": [{"name": "rates"}]}]},
    "models/ledger.sql": """
        {{ config(materialized='incremental') }}
        select band, rate from {{ source('bank', 'rates') }}
        {% if is_incremental() %} where band > (select max(band) from {{ this }}) {% endif %}
    """,
    "models/total.sql": "select sum(rate) as rate from {{ ref('ledger') }}",
    "models/archive.sql": """
        {{ config(materialized='incremental', full_refresh=false) }}
        select rate from {{ source('bank', 'rates') }}
    """,
    "models/bands.sql": """
        {{ config(materialized='incremental') }} select band from {{ source('bank', 'rates') }}
    """,
    "snapshots/past.sql": """
        {% snapshot past_rates %}
        {{ config(unique_key='band', strategy='check', check_cols='all') }}
        select * from {{ source('bank', 'rates') }}
        {% endsnapshot %}
    """,
}


@pytest.fixture(scope="module")
def project(new_project):
    project = (
        new_project()
        .without_extras()
        .write(FILES)
        .configure(models={"shop": {"+materialized": "table"}})
    )
    project.sql("create schema bank; create table bank.rates as select 1 as band, -1 as rate")
    project.dbt("build", "-s", "package:shop")
    project.parse()
    project.configure(vars={"impact_assets_input": "assets", "impact_edges_input": "edges"})
    project.refresh()
    return project


@pytest.mark.parametrize(
    ("table", "readers"),
    [
        (
            "members",
            {"gold_fees", "gold_measure", "far", "big_payers", "by_county", "gold_board"},
        ),
        ("towns", {"far", "by_county"}),
        ("days", {"running"}),
    ],
)
def test_what_the_semantic_layer_joins_in_is_read(project, table, readers):
    assert set(names(project.ask("impact", table=table)["affected"])) - {table} == readers


EVERY_METRIC = {each["name"] for each in SEMANTICS["metrics"]} | {"by_county", "gold_board"}
BY_MEMBER = {"gold_fees", "gold_measure", "far", "big_payers", "by_county", "gold_board"}


@pytest.mark.parametrize(
    ("table", "column", "consumers"),
    [
        ("loans", "fee", EVERY_METRIC),
        ("loans", "lent_on", EVERY_METRIC),
        ("loans", "member", BY_MEMBER),
        ("loans", "tax", set()),
        ("loans", "note", set()),
        ("members", "tier", {"gold_fees", "gold_measure", "big_payers", "gold_board"}),
        ("members", "town", {"far", "by_county", "gold_board"}),
        ("towns", "county", {"far", "by_county"}),
    ],
)
def test_a_metric_is_hit_by_the_columns_that_it_uses(project, table, column, consumers):
    affected = project.ask("impact", table=table, column=column)["affected"]

    assert {hit["name"] for hit in affected if hit["audience"] != "pipeline"} == consumers


def test_a_semantic_model_is_a_step_and_fails_no_job(project):
    answer = project.ask("impact", table="loans", column="tax", fail_on="customer")

    [step] = answer["affected"]
    assert (step["asset_type"], step["columns"]) == ("semantic_model", ["taxed"])


def test_a_dashboard_may_slice_a_metric_by_any_dimension(project):
    found = effects(project.ask("impact", table="members", column="town")["affected"])

    assert found["gold_board"] == ["unknown"]
    assert "gold_fees" not in found


def test_a_trace_with_unknown_rows_is_not_complete_and_its_headline_counts_them(project):
    answer = project.ask("impact_trace", table="running")
    unknown = [row["name"] for row in answer["upstream"] if "unknown" in row["effects"]]

    assert (unknown, answer["counts"]["unknown"], answer["complete"]) == (["days"], 1, False)


@pytest.mark.parametrize("typed", ["ΟΔΟΣ", "οδος", "οδοσ"])
def test_a_name_that_python_and_sql_lower_differently(project, typed):
    answer = project.ask("impact", table="streets", column=typed)

    assert effects(answer["affected"]) == {"labels": ["read"], "routes": ["copy"]}
    assert answer["column_state"] == "present"


def test_a_dotted_capital_i(project):
    answer = project.ask("impact", table="streets", column="İL")

    assert effects(answer["affected"]) == {"labels": ["read"]}


def test_the_rebuild_advice_repairs_an_incremental_model_and_names_what_it_cannot(project):
    answer = project.ask("impact", table="bank.rates", column="rate")
    short, text = (
        " ".join(project.text("impact", table="bank.rates", column="rate", detail=each).split())
        for each in ("short", "full")
    )
    assert "need --full-refresh: ledger." in short
    assert {row["name"]: row["repair"] for row in answer["keeps_bad_rows"]} == {
        "ledger": "full_refresh",
        "archive": "by_hand",
        "past_rates": "by_hand",
    }
    assert "ledger: add --full-refresh to the command" in text
    assert "archive, past_rates: --full-refresh passes over" in text

    project.sql("update bank.rates set rate = 5")
    project.dbt("build", "--full-refresh", "-s", *shlex.split(answer["rebuild_selector"]))

    still_bad = {
        name
        for name in names(answer["affected"])
        if project.sql(f"select 1 from main.{name} where rate = -1")
    }
    assert still_bad == {"archive", "past_rates"}
