"""Hooks and macros that reach a table through a view or a function that dbt does not know."""

import pytest

from harness.history import Query, load_history, use_history
from harness.project import names
from harness.warehouses import Postgres

TABLE = "{{ config(materialized='table') }}\n"
FIRST = {
    "models/loans.sql": TABLE + "select 1 as loan_id, 5 as fee, 3 as days, 'a' as branch",
    "models/rates.sql": TABLE + "select 9 as rate",
    "models/old_rates.sql": TABLE + "select 8 as rate",
    "seeds/waivers.csv": "amount\n0\n",
}
LATER = {
    "macros/all.sql": """
        {% macro fill(into_table, from_table) %}
            insert into {{ into_table }} select * from {{ from_table }}
        {% endmacro %}
        {% macro top_rate() %} initcap(1, 2) {% endmacro %}
    """,
    "models/priced.sql": TABLE + "select {{ top_rate() }} as rate",
}
OUTSIDE = """
    create schema bi;
    create view bi.fees as select fee from main.loans;
    create view bi.terms as select days from main.loans;
    create view bi.past as select rate from main.old_rates;
"""
ON_DUCKDB = "create macro main.initcap(a, b) as (select max(rate) from main.rates)"
ON_POSTGRES = """
    create schema if not exists public;
    create function public.initcap(a integer, b integer) returns integer
    language sql as 'select max(rate) from main.rates';
    create table bi.branches (branch text);
    create procedure bi.tidy() language sql
    as 'insert into bi.branches select branch from main.loans'
"""
HOOKS = [
    "{{ fill(ref('waivers'), 'bi.fees') }}",
    "copy (select * from bi.terms) to '/dev/null'",
    "copy (select * from bi.past) to '/dev/null'",
]


def exports(project, column):
    gaps = project.ask("impact", table="loans", column=column)["gaps"]
    return [gap["detail"] for gap in gaps if gap["gap_type"] == "export_not_registered"]


@pytest.fixture(scope="module")
def shop(new_project):
    project = use_history(new_project().write(FIRST), "2026-03-22 12:00:00")
    load_history(project, [Query("2026-03-21 09:00:00", "ana", "select 1")])
    project.dbt("build", "--exclude", "package:dbt_impact")
    is_postgres = isinstance(project.warehouse, Postgres)
    project.sql(OUTSIDE + (ON_POSTGRES if is_postgres else ON_DUCKDB))
    hooks = HOOKS + ["call bi.tidy()"] * is_postgres
    project.write(
        LATER | {"dbt_project.yml": f"{project.read('dbt_project.yml')}on-run-end: {hooks}\n"}
    )
    # Set now, since a later change of a var makes dbt parse the whole project again.
    project.configure(vars={"impact_parsed_input": "impact_parsed_lineage"})
    project.dbt("run", "--select", "priced")
    project.parse()
    project.refresh()
    return project


def test_a_seed_that_is_filled_through_a_view_is_hit(shop):
    assert (5,) in shop.sql("select * from main.waivers")
    assert "waivers" in names(shop.ask("impact", table="loans", column="fee")["affected"])
    assert "waivers" not in names(shop.ask("impact", table="loans", column="loan_id")["affected"])


def test_an_export_through_a_view_is_a_gap_for_the_columns_of_that_view(shop):
    [detail] = exports(shop, "days")
    assert detail.startswith("bi.terms is exported by on-run-end")
    assert exports(shop, "loan_id") == []


def test_a_table_that_is_exported_through_a_view_is_in_use(shop):
    states = dict(shop.rows("impact_catalog", "name, usage_state"))
    assert (states["bi.past"], states["old_rates"]) == ("in_use", "in_use")


def test_a_macro_calls_a_function_that_has_a_built_in_name(shop):
    assert shop.sql("select * from main.priced") == [(9,)]
    assert "priced" in names(shop.ask("impact", table="rates", column="rate")["affected"])


@pytest.mark.only_on("postgres")
def test_a_procedure_is_a_gap_until_an_edge_says_what_it_writes(shop):
    [detail] = exports(shop, "branch")
    assert detail.startswith("bi.tidy() is called by on-run-end")
    shop.write(
        {
            "seeds/assets.csv": "name,asset_type\nbi.branches,table\n",
            "seeds/edges.csv": "source_asset,target_asset\nbi.tidy(),bi.branches\n",
        }
    )
    shop.sql("""
        create function bi.rows_of(name text) returns xml language sql
        as $$ select query_to_xml('select * from ' || name, true, true, '') $$
    """)
    shop.configure(vars={"impact_assets_input": "assets", "impact_edges_input": "edges"}).refresh()
    assert exports(shop, "branch") == []
    [(hidden,)] = shop.rows("impact_gaps", "detail", "gap_type = 'view_unreadable'")
    assert "bi.rows_of()" in hidden
