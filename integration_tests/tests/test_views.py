"""Readers and models that reach a table through views and functions that dbt does not know."""

from types import SimpleNamespace

import pytest

from harness.history import Query, load_history, use_history
from harness.project import effects, names
from harness.statements import dbt
from harness.warehouses import Postgres

TABLE = "{{ config(materialized='table') }} "
SOURCES = {"sources": [{"name": "desk", "schema": "bi", "tables": [{"name": "feed"}]}]}
PERSONAL = {"name": "email", "config": {"meta": {"classification": "personal"}}}
FIRST = {
    "models/loans.sql": TABLE + "select 1 as loan_id, 'a' as branch, 2 as fee, 3 as days",
    **{f"models/{name}.sql": TABLE + "select 1 as id, 2 as size" for name in ("quiet", "busy")},
    "models/streets.sql": "{{ config(schema='ΟΔΟΣ') }} select 1 as id",
    "models/rates.sql": TABLE + "select 1 as rate",
    "models/fallback.sql": TABLE + "select 1 as id",
}
LATER = {
    "models/sources.yml": SOURCES,
    "models/by_name.sql": TABLE + "select fee from bi.fees",
    "models/by_call.sql": TABLE + "select bi.longest() as longest",
    "models/by_source.sql": TABLE + "select branch from {{ source('desk', 'feed') }}",
    "models/by_macro.sql": "select fee from {{ 'bi.' ~ 'fees' }}",
    "models/by_logged_macro.sql": TABLE + "select days from {{ 'bi.stored, main.fallback' }}",
    "models/by_table_name.sql": TABLE + "select rate from {{ target.schema }}.rates",
    "models/emails.sql": TABLE + "select 'a' as email",
    "models/emails.yml": {"models": [{"name": "emails", "columns": [PERSONAL]}]},
    "models/by_cte.sql": TABLE + "with fees as (select 1 as fee) select fee from fees",
    "seeds/assets.csv": """
        name,audience,reads_as,registered_on
        bi.statement,customer,,
        board,internal,svc_board,
        quiet,,,2020-01-01
    """,
    "seeds/edges.csv": "source_asset,target_asset\nbi.top_fees,board\n",
}
VIEWS = """
    create schema bi;
    create schema scratch;
    create table scratch.loans as select 1 as fee;
    create view bi.fees as select loan_id, fee from main.loans;
    create view bi.top_fees as select fee from bi.fees where fee > 1;
    create view bi.feed as select branch from main.loans;
    create view bi.statement as select l.loan_id from main.loans as l where l.days > 1;
    create view bi.counted as select count(*) as n from main.loans;
    create view bi.whole as select cast(l as text) as line from main.loans as l;
    create view bi.shadow as with loans as (select 1 as fee) select fee from loans;
    create view bi.elsewhere as select fee from scratch.loans;
    create view bi.on_quiet as select id from main.quiet;
    create view bi.on_busy as select id from main.busy;
"""
ON_DUCKDB = """
    create view bi.stored as select days from main.loans;
    create macro bi.longest() as (select max(days) from main.loans);
"""
ON_POSTGRES = """
    create materialized view bi.stored as select days from main.loans;
    create function bi.longest() returns integer language sql as 'select max(days) from main.loans';
"""
HIDDEN_ON_DUCKDB = "create macro bi.any_table(name) as table select * from query_table(name)"
HIDDEN_ON_POSTGRES = """
    create function bi.any_table(name text) returns void language plpgsql
    as $$ begin execute 'select * from ' || name; end $$
"""
READS = {
    "svc_fees": "select fee from bi.fees",
    "svc_board": "select fee from bi.top_fees",
    "svc_feed": "select * from bi.feed",
    "svc_stored": "select * from bi.stored",
    "svc_caller": "select bi.longest()",
    "svc_count": "select n from bi.counted",
    "svc_busy": "select id from bi.on_busy",
    "svc_other": "select fee from bi.elsewhere, bi.shadow",
}
LOG = [
    Query(f"2026-03-{day:02} 04:00", user, text, "service")
    for day in range(1, 23)
    for user, text in READS.items()
]
BUILD = "create table tmp as select days from bi.stored, main.fallback"
LOG.append(Query("2026-03-22 02:00", "dbt", dbt(BUILD, value="model.shop.by_logged_macro")))


def hit(project, column):
    return set(names(project.ask("impact", table="loans", column=column)["affected"]))


def names_of(project, table):
    return {name for (name,) in project.rows(table, "name")}


def swept(answer):
    return {row["user_name"]: (row["matched_by"], row["columns"]) for row in answer["readers"]}


@pytest.fixture(scope="module")
def shop(new_project):
    project = new_project().write(FIRST)
    project.dbt("run", "--exclude", "package:dbt_impact")
    project.sql(VIEWS + (ON_POSTGRES if isinstance(project.warehouse, Postgres) else ON_DUCKDB))
    project.write(LATER).configure(
        vars={"impact_assets_input": "assets", "impact_edges_input": "edges"}
    )
    project.dbt("run", "--select", *(name for name in LATER if name.endswith(".sql")))
    project.configure(vars={"impact_as_of": "2026-03-01 07:00", "impact_unused_days": 10})
    project.refresh()
    return project


@pytest.fixture(scope="module")
def without_history(shop):
    return {column: hit(shop, column) for column in ("fee", "branch", "days")}


@pytest.fixture(scope="module")
def with_history(shop, without_history):
    load_history(use_history(shop, "2026-03-22 07:00"), LOG)
    shop.refresh()
    return SimpleNamespace(
        fee=shop.ask("impact", table="loans", column="fee"),
        days=hit(shop, "days"),
        dependants=dict(shop.rows("impact_catalog", "name, dependants")),
        sweep=shop.ask("impact_sweep", table="loans"),
        catalog=dict(shop.rows("impact_catalog", "name, usage_state")),
        columns=shop.rows("impact_retirement", "name, column_name", "finding = 'column'"),
        plan=shop.ask("impact_retirement_plan", table="quiet"),
    )


@pytest.fixture(scope="module")
def changed(shop, with_history):
    """One view is new, one is gone, a function takes its table as an argument, a model is
    deleted, and one refresh lacks the inputs."""
    shop.sql("create view bi.fresh as select size from main.busy; drop view bi.on_busy")
    shop.sql(HIDDEN_ON_POSTGRES if isinstance(shop.warehouse, Postgres) else HIDDEN_ON_DUCKDB)
    load_history(shop, [*LOG, Query("2026-03-22 06:00", "ann", "select * from bi.fresh")])
    sweep = shop.ask("impact_sweep", table="busy", column="size")
    shop.write({"models/emails.sql": None, "models/emails.yml": None})
    shop.configure(vars={"impact_assets_input": None, "impact_edges_input": None}).refresh()
    without_input = names_of(shop, "impact_catalog")
    shop.configure(vars={"impact_assets_input": "assets", "impact_edges_input": "edges"}).refresh()
    return SimpleNamespace(
        without_input=without_input,
        sweep=sweep,
        answer=shop.ask("impact", table="busy", column="id"),
        catalog=dict(shop.rows("impact_catalog", "name, usage_state")),
    )


def test_with_no_history_a_column_hits_the_views_that_use_it_and_the_models_on_them(
    without_history,
):
    assert without_history == {
        "fee": {"bi.whole", "bi.fees", "bi.top_fees", "board", "by_name", "by_macro"},
        "branch": {"bi.whole", "desk.feed", "by_source"},
        "days": {"bi.whole", "bi.statement", "bi.stored", "bi.longest()", "by_call"},
    }


def test_an_answer_has_the_readers_of_those_views_and_clears_the_others(with_history):
    answer = with_history.fee

    assert effects(answer["affected"])["svc_fees"] == ["inherited"]
    assert {"svc_feed", "svc_stored", "svc_caller", "svc_count"} < set(names(answer["unaffected"]))
    assert "svc_other" not in names(answer["affected"] + answer["unaffected"])
    assert answer["complete"]


def test_a_row_of_the_assets_input_annotates_a_view(shop, with_history):
    assert shop.rows("impact_assets", "name, asset_type, audience", "name like '%statement'") == [
        ("bi.statement", "view", "customer")
    ]
    assert shop.rows("impact_assets", "audience", "name = 'bi.fees'") == [("pipeline",)]


def test_the_sweep_has_each_reader_with_the_columns_that_its_view_uses(with_history):
    assert swept(with_history.sweep) == {
        "svc_fees": ("view", ["fee", "loan_id"]),
        "svc_board": ("view", ["fee", "loan_id"]),
        "svc_feed": ("view", ["branch"]),
        "svc_stored": ("view", ["days"]),
        "svc_caller": ("view", ["days"]),
        "svc_count": ("view", []),
    }


def test_retirement_measures_a_table_by_the_readers_of_its_views(with_history):
    catalog = with_history.catalog

    assert (catalog["busy"], catalog["bi.on_busy"]) == ("in_use", "in_use")
    assert (catalog["quiet"], catalog["bi.on_quiet"]) == ("unread", "unread")
    assert catalog["bi.longest()"] == "in_use"
    assert ("busy", "size") in with_history.columns
    assert ("busy", "id") not in with_history.columns
    assert with_history.plan["step"] == 2


def test_the_sweep_sees_a_view_that_is_newer_than_the_refresh(changed):
    assert swept(changed.sweep) == {"ann": ("view", ["size"])}
    assert changed.sweep["views"] == ["bi.fresh"]


def test_a_reader_stays_hit_when_its_view_is_dropped(changed):
    assert "svc_busy" in names(changed.answer["affected"])


def test_a_definition_that_hides_its_table_is_a_gap_and_nothing_is_unread(changed):
    [gap] = [gap for gap in changed.answer["gaps"] if gap["gap_type"] == "view_unreadable"]

    assert "bi.any_table()" in gap["detail"]
    assert not changed.answer["complete"]
    assert changed.catalog["quiet"] == "not_measured"


def test_a_model_that_names_one_of_dbts_tables_without_ref_is_hit(shop, without_history):
    assert names(shop.ask("impact", table="rates")["affected"]) == ["by_table_name"]


def test_the_log_shows_a_name_that_a_macro_writes_into_a_table_model(with_history):
    assert "by_logged_macro" in with_history.days
    assert with_history.dependants["fallback"] == "by_logged_macro"


def test_an_asset_that_missed_a_refresh_keeps_its_age(shop, changed):
    [(known_since,)] = shop.rows("impact_catalog", "known_since", "name = 'board'")

    assert "board" not in changed.without_input
    assert str(known_since) == "2026-03-01"


def test_the_table_of_a_deleted_model_stays_classified(shop, changed):
    assert "emails" not in names_of(shop, "impact_assets")
    assert shop.rows("impact_classified_columns", "name, column_name") == [("emails", "email")]


def test_a_schema_is_found_whichever_way_its_letters_are_lowered(shop, without_history):
    assert shop.rows("impact_catalog", "warehouse_state, column_count", "name = 'streets'") == [
        ("present", 1)
    ]
