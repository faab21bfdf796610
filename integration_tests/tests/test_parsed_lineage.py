"""The parsed seed in the warehouse: effects, staleness, and columns that are gone."""

import os

import pytest

from harness.project import effects, names

MODELS = {
    "starred": "select * from {{ source('bank', 'loans') }}",
    "copied": "select loan_id, fee as cost from {{ ref('starred') }}",
    "doubled": "select loan_id, cost * 2 as twice from {{ ref('copied') }}",
    "ids": "select loan_id from {{ ref('copied') }}",
    "filtered": "select loan_id from {{ ref('starred') }} where fee > 0",
    "counted": "select count(*) as loans from {{ ref('filtered') }}",
    "branches": "select branch from {{ ref('starred') }}",
    "unused": """
        with picked as (select branch, fee from {{ ref('starred') }}) select branch from picked
    """,
    "priced": """
        {{ config(materialized='ephemeral') }}
        select branch, fee * days as gross from {{ ref('starred') }}
    """,
    "inlining": "select branch from {{ ref('priced') }}",
    "after_inlining": "select branch from {{ ref('inlining') }}",
    "odd": """select "007", "null" as "true" from {{ ref('starred') }}""",
    "without_ref": "select sum(days) as days from bank.loans",
}
FEE = {
    "starred": ["copy"],
    "copied": ["copy"],
    "doubled": ["transform"],
    "filtered": ["inspect"],
    "counted": ["inherited"],
    "unused": ["mention"],
    "priced": ["transform"],
    "inlining": ["mention"],
}
FEE_DROPPED = {**FEE, "ids": ["blocked"], "after_inlining": ["blocked"]} | {
    "doubled": ["transform", "blocked"],
    "counted": ["inherited", "blocked"],
}
LOANS = (
    'create table bank.loans (loan_id int, branch text, fee int, days int, "007" int, "null" int)'
)


SEED = "seeds/impact_parsed_lineage.csv"
COUNTED_EDGE = "model.shop.filtered,*,model.shop.counted,*,mention,from,,,,,,,,,\n"


def hits(project, column, table="bank.loans", **arguments):
    return effects(project.ask("impact", table=table, column=column, **arguments)["affected"])


def on_day(project, day, *flags):
    """The day comes from the environment, as a changed var makes dbt parse the whole project."""
    os.environ["PARSED_DAY"] = f"2026-03-{day:02}"
    project.refresh(*flags)


@pytest.fixture(scope="module")
def project(new_project):
    """The tests below are one story, in order."""
    project = (
        new_project()
        .without_extras()
        .write({f"models/{name}.sql": sql for name, sql in MODELS.items()})
    )
    project.write(
        {"models/bank.yml": {"sources": [{"name": "bank", "tables": [{"name": "loans"}]}]}}
    )
    project.configure(models={"shop": {"+materialized": "table"}})
    project.configure(vars={"impact_as_of": "{{ env_var('PARSED_DAY', '2026-03-01') }}"})
    # Set now, since a later change of a var makes dbt parse the whole project again.
    project.configure(vars={"impact_parsed_input": "impact_parsed_lineage"})
    project.sql(f"create schema bank; {LOANS}")
    project.dbt("run", "-s", "package:shop")
    project.parse()
    on_day(project, 1)
    yield project
    del os.environ["PARSED_DAY"]


def test_each_effect(project):
    answer = project.ask("impact", table="bank.loans", column="fee")

    assert effects(answer["affected"]) == FEE
    assert set(names(answer["unaffected"])) == set(MODELS) - set(FEE)
    assert names(answer["blocked_by_drop"]) == ["after_inlining", "ids"]
    assert answer["parsed_on"] is not None


def test_a_drop_blocks_what_comes_after_a_model_that_names_the_column(project):
    drop = {"table": "bank.loans", "column": "fee", "change": "drop"}
    recursive, levels = project.ask_by_each_walk("impact", **drop)

    assert effects(recursive["affected"]) == FEE_DROPPED
    assert levels == recursive


def test_text_folds_inherited_models_and_counts_what_a_drop_would_block(project):
    text = project.text("impact", table="bank.loans", column="fee")

    assert "7 direct, 1 inherited, 0 unknown. A drop would block 2 more." in text
    assert "Inherited (1): counted." in text


def test_names_that_dbts_loader_would_change_survive(project):
    [_, odd] = project.ask("impact", table="bank.loans", column=["007", "null"])["affected"]

    assert (odd["name"], odd["columns"]) == ("odd", ["007", "true"])


def test_a_table_read_without_a_ref_is_an_edge(project):
    assert hits(project, "days")["without_ref"] == ["transform"]


def test_a_column_that_nothing_reads_has_no_dependants(project):
    assert "no dependants" in project.text("impact", table="doubled", column="twice")


def test_an_edited_or_truncated_model_alone_falls_back_and_a_new_column_is_unknown(project):
    project.write({"models/branches.sql": MODELS["branches"] + " where days > 0"})
    project.write({"models/without_ref.sql": MODELS["without_ref"] + " where fee > 0"})
    project.write({SEED: project.read(SEED).replace(COUNTED_EDGE, "")})
    project.sql("alter table bank.loans add column promo text")
    on_day(project, 2)

    answer = project.ask("impact", table="bank.loans", column="fee")
    stale = {"branches": ["unknown"], "without_ref": ["unknown"]}
    assert effects(answer["affected"]) == FEE | stale
    assert [g["asset_id"] for g in answer["gaps"] if g["gap_type"] == "model_stale"] == [
        "model.shop.branches",
        "model.shop.counted",
        "model.shop.without_ref",
    ]
    assert project.rows("impact_coverage", "covered, total", "measure = 'models_resolved'") == [
        (len(MODELS) - 3, len(MODELS))
    ]
    assert hits(project, "promo") == {name: ["unknown"] for name in MODELS}


def test_a_missing_table_drops_no_column(project):
    project.write({f"models/{name}.sql": MODELS[name] for name in ("branches", "without_ref")})
    project.write({SEED: project.read(SEED) + COUNTED_EDGE})
    project.sql("drop table bank.loans")
    on_day(project, 3)

    assert project.rows("impact_columns", "count(*)", "column_state = 'dropped'") == [(0,)]
    assert hits(project, "fee") == FEE


def test_a_dropped_column_gives_the_full_answer_after_a_new_parse_before_any_rebuild(project):
    project.sql(LOANS.replace("fee int, ", ""))
    project.parse()
    on_day(project, 4, "--full-refresh")

    answer = project.ask("impact", table="bank.loans", column="fee")
    assert (answer["column_state"], answer["change"]) == ("dropped", "drop")
    assert answer["column_last_seen_at"] == "2026-03-02T00:00:00Z"
    assert effects(answer["affected"]) == FEE_DROPPED


def test_it_still_does_once_every_reader_is_repaired(project):
    repaired = {name: sql.replace("fee", "days") for name, sql in MODELS.items()}
    project.write({f"models/{name}.sql": sql for name, sql in repaired.items()})
    project.dbt("run", "-s", "package:shop")
    project.parse()
    on_day(project, 5, "--full-refresh")

    assert hits(project, "fee") == FEE_DROPPED
    upstream = project.ask("impact_trace", table="copied", column="cost")["upstream"]
    assert [row["columns"] for row in upstream] == [["days"], ["days"]]


def test_a_model_newer_than_the_drop_is_cleared_only_if_it_has_no_star(project):
    newer = {
        "models/new_star.sql": "select * from {{ source('bank', 'loans') }}",
        "models/new_list.sql": "select days from {{ source('bank', 'loans') }}",
        "models/growing.sql": """
            {{ config(materialized='incremental') }} select * from {{ ref('doubled') }}
        """,
        "models/after_growing.sql": "select loan_id from {{ ref('growing') }}",
    }
    project.write(newer).parse()
    on_day(project, 5)

    found = hits(project, "fee")
    assert (found["new_star"], "new_list" in found) == (["unknown"], False)
    assert hits(project, "twice", "doubled", change="drop") == {
        "growing": ["copy"],
        "after_growing": ["blocked"],
    }
    project.write(dict.fromkeys(newer))


def test_memory_never_widens_the_answer_for_a_column_that_is_back(project):
    project.sql("alter table bank.loans add column fee int")
    project.dbt("run", "-s", "starred")
    project.parse()
    on_day(project, 6)

    assert hits(project, "fee") == {"starred": ["copy"]}


@pytest.mark.only_on("postgres")
def test_columns_that_differ_by_case_stay_apart(new_project):
    project = (
        new_project()
        .without_extras()
        .write(
            {
                "models/tariffs.sql": 'select 1 as "Fee", 2 as fee',
                "models/upper_fee.sql": """select "Fee" as a from {{ ref('tariffs') }}""",
                "models/lower_fee.sql": "select fee as b from {{ ref('tariffs') }}",
            }
        )
    )
    project.dbt("run", "-s", "package:shop")
    project.parse()
    project.refresh()

    assert set(hits(project, "Fee", "tariffs")) == {"upper_fee"}
    assert set(hits(project, "fee", "tariffs")) == {"lower_fee"}
    assert set(hits(project, "FEE", "tariffs")) == {"upper_fee", "lower_fee"}


@pytest.mark.only_on("duckdb")
def test_the_clinic_shows_the_kinds(new_project):
    clinic = new_project("clinic").without_extras()
    clinic.build()

    answer = clinic.ask("impact", table="stg_measurement", column="value_quantity")

    assert sorted(row["effects"] for row in answer["affected"]) == (
        [["copy"]] * 2 + [["inspect"]] + [["transform"]] * 3
    )
    assert len(answer["unaffected"]) == 23 - 6
    assert clinic.rows("impact_assets", "count(*)", "parse_state != 'resolved'") == [(0,)]
