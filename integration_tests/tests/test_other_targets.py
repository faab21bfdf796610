"""Production's names in another target, a view that raises an error, and a read-only role."""

import uuid

import pytest
import yaml

from harness.project import effects, names

TABLE = "{{ config(materialized='table') }} "
FILES = {
    "seeds/raw_loans.csv": "fee,days,branch\n1,2,east",
    "models/loans.sql": TABLE + "select * from {{ ref('raw_loans') }}",
    "models/rates.sql": TABLE + "select 1 as band, 2 as rate",
    "models/bands.sql": TABLE + "select 1 as band",
    "models/sources.yml": {
        "sources": [
            {"name": name, "schema": "main", "tables": [{"name": "notes"}]}
            for name in ("first", "second")
        ]
    },
    "models/noted.sql": TABLE + "select * from {{ source('second', 'notes') }}",
    "models/contacts.sql": TABLE + "select 1 as score",
    "models/bad_value.sql": "{{ config(meta={'tier': 1}) }}"
    " select cast(branch as integer) as code from {{ ref('loans') }}",
    "models/bad_filter.sql": "{{ config(meta={'tier': 1}) }}"
    " select fee from {{ ref('loans') }} where cast(branch as integer) > 0",
    "models/sound.sql": "{{ config(meta={'tier': 1}) }}"
    " select nullif(fee, 1) as fee from {{ ref('loans') }}",
    "models/exposures.yml": {
        "exposures": [
            {"name": "panel", "type": "dashboard", "owner": {"name": "Bo Chart"},
             "depends_on": ["ref('loans')"]},
        ]
    },
    "seeds/assets.csv": """
        name,audience,asset_type
        payout,payment,
        quotes,customer,
        loader,internal,
        crm.contacts,customer,export
        SHOP.PROD.RATES,executive,
        PROD.BANDS,internal,
        filler,internal,
        chart,internal,
    """,
    "seeds/edges.csv": '''
        source_asset,source_column,target_asset
        SHOP.PROD.LOANS,fee,payout
        """SHOP"".""PROD"".""LOANS""",fee,panel
        SHOP.PROD.RATES,rate,quotes
        loader,,PROD.LOANS
        payout,,crm.contacts
        filler,,PROD.BANDS
        PROD.BANDS,band,chart
    ''',
    "seeds/glossary.csv": "term,table_name,column_name\ncost,SHOP.PROD.LOANS,fee",
    "seeds/history.csv": "started_at,user_name,query_text\n"
    "2026-03-25T07:15:00-05:00,ana,select fee from main.loans",
    "seeds/alerts.csv": "asset,raised_at\nloans,2026-03-25T06:00:00+01:00",
}  # fmt: skip
INPUTS = ["assets", "edges", "glossary", "history", "alerts"]


@pytest.fixture(scope="module")
def project(new_project):
    """Its build fails no test."""
    project = new_project().write(FILES)
    project.sql("create table main.notes (note text)")
    settings = {f"impact_{name}_input": name for name in INPUTS}
    project.configure(vars=settings | {"impact_as_of": "2026-03-25 13:00"}).build()
    return project


def outside(project, **question):
    affected = project.ask("impact", **question)["affected"]
    return effects([asset for asset in affected if not asset["asset_id"].startswith("model.")])


def test_a_name_from_production_means_this_target_s_table(project):
    assert outside(project, table="loans", column="fee")["payout"] == ["read"]
    assert outside(project, term="cost")["payout"] == ["read"]
    assert "payout" in outside(project, table="loader")


def test_it_narrows_no_dependency_that_dbt_declares(project):
    assert outside(project, table="loans", column="days") == {"panel": ["unknown"]}


def test_a_row_of_the_assets_input_hides_no_reader_of_the_table(project):
    assert set(outside(project, table="rates", column="rate")) == {"SHOP.PROD.RATES", "quotes"}
    assert set(outside(project, table="rates", column="band")) == {"SHOP.PROD.RATES"}
    assert "chart" in outside(project, table="bands")
    assert "bands" in names(project.ask("impact", table="filler")["affected"])


def test_each_assumption_is_a_gap_and_an_asset_of_another_type_is_none(project):
    assumed = project.rows("impact_gaps", "distinct asset_id", "gap_type = 'table_in_other_schema'")

    gaps = project.ask("impact", table="loans")["gaps"]
    assert "table_in_other_schema" in [gap["gap_type"] for gap in gaps]
    assert assumed == [("model.shop.bands",), ("model.shop.loans",), ("model.shop.rates",)]


def test_a_view_that_raises_an_error_is_a_gap(project):
    gaps = project.rows("impact_gaps", "asset_id, detail", "gap_type = 'not_counted'")

    assert [asset_id for asset_id, _ in gaps] == ["model.shop.bad_filter", "model.shop.bad_value"]
    assert "east" not in str(gaps)
    is_sound = "asset_id like '%.sound'"
    assert project.rows("impact_daily_counts", "column_name, null_count", is_sound) == [
        ("*", None), ("fee", 1),
    ]  # fmt: skip


def test_and_stops_no_check(project):
    answer = project.ask("impact_trace", table="bad_value", column="code", check=True)

    assert {table["name"]: table["rows"] for table in answer["checked"]} == {
        "raw_loans": 1, "loans": 1, "bad_value": None,
    }  # fmt: skip
    assert "not_checked" in [gap["gap_type"] for gap in answer["gaps"]]


def test_two_sources_on_one_empty_table_do_not_excuse_each_other(project):
    answer = project.ask("impact_trace", table="noted", check=True)

    assert names(answer["suspects"]) == ["first.notes"]


QUESTIONS = [
    ("impact", {"table": "loans", "column": "fee", "since": "2026-03-25 10:00"}),
    ("impact", {"term": "cost"}),
    ("impact_trace", {"table": "bad_filter", "check": True}),
    ("impact_sweep", {"table": "loans"}),
    ("impact_retirement_plan", {"table": "rates"}),
    ("impact_alerts", {}),
    ("impact_status", {}),
    ("impact_coverage", {}),
]


def test_a_role_that_can_only_read_gets_the_owner_s_answers_by_either_walk(project):
    answers = [project.ask(name, **arguments) for name, arguments in QUESTIONS]
    assert "payout" in names(answers[0]["affected"])
    profiles = yaml.safe_load(project.read("profiles.yml"))
    output = profiles["shop"]["outputs"]["test"]
    if project.warehouse.name == "duckdb":
        output["config_options"] = {"access_mode": "read_only"}
    else:
        role = output["user"] = f"reader_{uuid.uuid4().hex[:8]}"
        project.sql(f"""
            create role {role} login;
            revoke temporary on database {project.warehouse.database} from public;
            grant usage on schema main, main_impact to {role};
            grant select on all tables in schema main, main_impact to {role}
        """)
    project.write({"profiles.yml": profiles})

    for walk in ("recursive", "levels"):
        project.configure(vars={"impact_walk": walk})
        assert [project.ask(name, **arguments) for name, arguments in QUESTIONS] == answers
