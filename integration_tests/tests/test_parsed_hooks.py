"""What the parser finds in hooks and in unusual SQL, followed through to the answers."""

import pytest

from dbt_impact.sql.builtins import HARMLESS
from harness.history import Query, load_history, use_history
from harness.project import names

TABLE = "{{ config(materialized='table') }}\n"
STREET = '"ΟΔΟΣ"'
FILES = {
    "seeds/waivers.csv": "amount\n0\n",
    "macros/fill.sql": """
        {% macro fill(into_table, from_table) %}
            insert into {{ into_table }} select fee from {{ from_table }}
        {% endmacro %}
    """,
    "models/loans.sql": TABLE
    + f"select 1 as loan_id, 5 as fee, 'a' as {STREET} union all select 2, 7, 'b'",
    "models/charges.sql": TABLE + "select 0 as fee where false",
    "models/streets.sql": TABLE + f"select {STREET} from {{{{ ref('loans') }}}}",
    "models/whole_copy.sql": TABLE + "select * from {{ ref('loans') }}",
    "models/one_loan.sql": TABLE + "select * from {{ ref('loans') }} limit 1",
    "models/shipped.sql": """
        {{ config(materialized='table', post_hook="copy {{ this }} to '/dev/null'") }}
        select loan_id from {{ ref('loans') }}
    """,
    "models/billed.sql": """
        {{ config(materialized='table', post_hook="{{ fill(ref('charges'), this) }}") }}
        select fee from {{ ref('loans') }}
    """,
}


@pytest.fixture(scope="module")
def shop(new_project):
    project = use_history(new_project().write(FILES), "2026-03-22 12:00:00")
    hook = "{{ fill(ref('waivers'), ref('whole_copy')) }}"
    project.write({"dbt_project.yml": project.read("dbt_project.yml") + f'on-run-end: "{hook}"\n'})
    # Set now, since a later change of a var makes dbt parse the whole project again.
    project.configure(vars={"impact_parsed_input": "impact_parsed_lineage"})
    load_history(project, [Query("2026-03-21 09:00:00", "ana", "select 1")])
    project.dbt("build", "--exclude", "package:dbt_impact")
    project.parse()
    project.refresh()
    return project


def test_the_tables_that_hooks_fill_are_hit(shop):
    for table in ("charges", "waivers"):
        assert {(5,), (7,)} <= set(shop.sql(f"select * from main.{table}"))
    assert {"charges", "waivers"} <= set(
        names(shop.ask("impact", table="loans", column="fee")["affected"])
    )


def test_a_name_that_python_and_sql_lower_differently(shop):
    assert "streets" in names(shop.ask("impact", table="loans", column="ΟΔΟΣ")["affected"])
    assert "shipped" not in names(shop.ask("impact", table="loans", column="ΟΔΟΣ")["affected"])


def test_a_copy_of_some_rows_is_no_duplicate(shop):
    found = shop.rows("impact_retirement", "name", "finding = 'duplicate'")
    assert found == [("whole_copy",)]


def test_an_export_is_a_gap_until_its_consumer_is_registered(shop):
    def gaps(column):
        answer = shop.ask("impact", table="loans", column=column)
        return [
            gap["asset_id"] for gap in answer["gaps"] if gap["gap_type"] == "export_not_registered"
        ]

    assert (gaps("loan_id"), gaps("fee")) == (["model.shop.shipped"], [])
    shop.write(
        {
            "seeds/assets.csv": "name,asset_type\nfeed,export\n",
            "seeds/edges.csv": "source_asset,target_asset\nshipped,feed\n",
        }
    )
    shop.configure(vars={"impact_assets_input": "assets", "impact_edges_input": "edges"}).refresh()
    assert gaps("loan_id") == []


@pytest.mark.only_on("postgres")
def test_no_function_that_counts_as_harmless_makes_rows_in_postgres(shop):
    listed = ", ".join(f"'{name}'" for name in ["unnest", *HARMLESS["postgres"]])
    making_rows = (
        f"select distinct proname::text from pg_proc where proretset and proname in ({listed})"
    )
    assert shop.sql(making_rows) == [("unnest",)]
