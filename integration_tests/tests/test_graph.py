"""What the registry takes from dbt's graph, and how names resolve."""

import pytest

from harness.project import effects, names

ODD = "D'Arcy\\'s \"desk\" | {{ 1 }} <b>*x*</b> 100% 🐑 D:\\shelf\\"
FILES = {
    "seeds/branches.csv": "branch\neast",
    "seeds/offices.csv": "city\nOslo",
    "macros/schemas.sql": """
        {% macro generate_schema_name(custom, node) %}{{ custom or target.schema }}{% endmacro %}
    """,
    "models/sources.yml": {
        "sources": [
            {"name": "bank", "schema": "bank", "tables": [{"name": "loans"}, {"name": "rates"}]},
            {
                "name": "seeded",
                "schema": "main",
                "tables": [{"name": "o", "identifier": "offices"}],
            },
            {"name": "again", "schema": "market", "tables": [{"name": "r", "identifier": "rates"}]},
            {"name": "market", "schema": "market", "tables": [{"name": "rates"}]},
        ]
    },
    "models/loans.sql": "select * from {{ source('bank', 'loans') }}",
    "models/priced.sql": "{{ config(materialized='ephemeral') }} select * from {{ ref('loans') }}",
    "models/east_loans.sql": """
        {{ config(alias='ledger', schema='east') }} select * from {{ ref('priced') }}
    """,
    "models/west_loans.sql": """
        {{ config(alias='ledger', schema='west') }} select * from {{ ref('loans') }}
    """,
    "models/fees_v1.sql": "select * from {{ ref('loans') }}",
    "models/fees_v2.sql": "select * from {{ ref('west_loans') }}",
    "models/off.sql": "{{ config(enabled=false) }} select * from {{ ref('loans') }}",
    "models/stg_impact_nodes.sql": "select 1 as mine",
    "models/metricflow_time_spine.sql": "select cast('2026-01-01' as date) as date_day",
    "models/registry_report.sql": "select name from {{ ref('dbt_impact', 'impact_assets') }}",
    "models/after_vendor.sql": "select * from {{ ref('vendor', 'vendor_step') }}",
    "dbt_packages/vendor/dbt_project.yml": {"name": "vendor", "config-version": 2},
    "dbt_packages/vendor/models/vendor_step.sql": "select * from {{ source('market', 'rates') }}",
    "snapshots/history.sql": """
        {% snapshot loan_history %}
        {{ config(unique_key='loan_id', strategy='check', check_cols='all') }}
        select * from {{ ref('loans') }}
        {% endsnapshot %}
    """,
    "models/models.yml": {
        "groups": [{"name": "credit", "owner": {"name": "Gro Upp", "email": "gro@bank.example"}}],
        "models": [
            {
                "name": "fees",
                "latest_version": 2,
                "versions": [{"v": 1, "deprecation_date": "2099-01-31"}, {"v": 2}],
            },
            {
                "name": "loans",
                "description": "{% raw %}" + ODD + "{% endraw %}",
                "config": {"group": "credit", "meta": {"impact": {"tier": "Tier 1"}}},
                "columns": [
                    {"name": "FEE", "description": "see D:\\shelf\\", "data_tests": ["not_null"]},
                ],
            },
            {"name": "off", "columns": [{"name": "fee", "data_tests": ["unique"]}]},
            {
                "name": "west_loans",
                "config": {"meta": {"audience": "Marketing", "owner": "Wes Tward"}},
                "columns": [
                    {"name": "branch", "config": {"meta": {"source_columns": ["loans.branch"]}}},
                    {
                        "name": "fee",
                        "config": {
                            "meta": {"source_columns": [{"model": "loans", "column": "fee"}]}
                        },
                    },
                ],
            },
            {
                "name": "metricflow_time_spine",
                "time_spine": {"standard_granularity_column": "date_day"},
                "columns": [{"name": "date_day", "granularity": "day"}],
            },
        ],
        "semantic_models": [
            {
                "name": "loans",
                "model": "ref('loans')",
                "defaults": {"agg_time_dimension": "lent_on"},
                "entities": [{"name": "loan", "type": "primary", "expr": "loan_id"}],
                "dimensions": [
                    {"name": "lent_on", "type": "time", "type_params": {"time_granularity": "day"}}
                ],
                "measures": [{"name": "fee", "agg": "sum"}],
            }
        ],
        "metrics": [
            {"name": "total_fee", "label": "F", "type": "simple", "type_params": {"measure": "fee"}}
        ],
        "exposures": [
            {
                "name": "old_fees_board",
                "type": "dashboard",
                "owner": {"email": "olga@bank.example"},
                "depends_on": ["ref('fees', v=1)"],
                "config": {"meta": {"impact": {"columns": {"Fees": ["Fee"]}}}},
            },
            {
                "name": "elementary_board",
                "type": "dashboard",
                "owner": {"name": "Ele Mentary"},
                "depends_on": ["ref('fees')"],
                "config": {
                    "meta": {
                        "audience": "executive",
                        "referenced_columns": [{"column_name": "branch", "node": "ref('fees')"}],
                    }
                },
            },
        ],
    },
}


def quoted(text):
    return '"' + text.replace('"', '""') + '"'


@pytest.fixture(scope="module")
def project(new_project):
    project = new_project().write(FILES)
    project.write(
        {
            "seeds/assets.csv": f"""
                name,owner,audience,on_incident,description
                {quoted(ODD)},{quoted(ODD)},customer,,{quoted(ODD)}
                crm,Cora Sync,customer,hold,
                elementary_board,Ina Put,,,
            """,
            "seeds/edges.csv": f"""
                source_asset,source_column,target_asset,target_column,kind,complete
                branches,branch,{quoted(ODD)},,,
                fees,fee,crm,score,transform,
                crm,score,bank.loans,fee,copy,true
            """,
        }
    )
    project.configure(
        vars={
            "impact_assets_input": "assets",
            "impact_edges_input": "edges",
            "impact_hide_packages": ["vendor"],
        },
        models={
            "dbt_impact": {
                "+schema": "main_impact",
                "published": {"impact_edges": {"+alias": "lineage", "+schema": "audit"}},
            }
        },
        seeds={"dbt_impact": {"+schema": "main_impact"}},
    )
    project.sql("create schema bank; create schema market; create table market.rates (rate int)")
    project.sql("create table bank.loans (loan_id int, branch text, fee int)")
    project.dbt("build", "--exclude", "package:dbt_impact", "registry_report")
    project.refresh()
    return project


def test_every_kind_of_node_is_downstream_and_disabled_ones_are_not(project):
    answer = project.ask("impact", table="bank.loans")

    assert {row["asset_id"] for row in answer["affected"]} == {
        "model.shop.loans",
        "model.shop.priced",
        "model.shop.east_loans",
        "model.shop.west_loans",
        "model.shop.fees.v1",
        "model.shop.fees.v2",
        "snapshot.shop.loan_history",
        "semantic_model.shop.loans",
        "metric.shop.total_fee",
        "exposure.shop.old_fees_board",
        "exposure.shop.elementary_board",
        "asset.crm",
    }
    selected = project.dbt("ls", "-s", answer["rebuild_selector"], "--resource-type", "model")
    assert set(selected.printed.split()) == {
        "shop.loans", "shop.east_loans", "shop.west_loans", "shop.fees.v1", "shop.fees.v2",
    }  # fmt: skip


def test_owners_come_from_the_input_then_meta_then_dbt(project):
    owners = {
        row[0]: row[1:] for row in project.rows("impact_assets", "asset_id, owner, owner_email")
    }

    assert owners["model.shop.loans"] == ("Gro Upp", "gro@bank.example")
    assert owners["model.shop.west_loans"] == ("Wes Tward", None)
    assert owners["exposure.shop.old_fees_board"] == ("olga@bank.example",) * 2
    assert owners["exposure.shop.elementary_board"] == ("Ina Put", None)
    assert project.rows("impact_gaps", "asset_id", "gap_type = 'conflicting_values'") == [
        ("exposure.shop.elementary_board",)
    ]


def test_meta_is_read_and_a_foreign_value_is_only_a_gap(project):
    fields = "name, tier, audience, cast(deprecation_date as text)"
    rows = project.rows("impact_assets", fields, "resource_type in ('model', 'exposure')")

    assert {
        ("loans", 1, "pipeline", None),
        ("west_loans", None, "pipeline", None),
        ("fees.v1", None, "pipeline", "2099-01-31"),
        ("elementary_board", None, "executive", None),
        ("old_fees_board", None, "unclassified", None),
    } <= set(rows)
    gaps = project.rows("impact_gaps", "asset_id, severity", "gap_type = 'invalid_value'")
    assert gaps == [("model.shop.west_loans", "warning")] * 2


def test_exposure_lists_narrow_and_follow_the_pinned_version(project):
    assert effects(project.ask("impact", table="fees.v1", column="fee")["affected"]) == {
        "old_fees_board": ["read"]
    }
    assert names(project.ask("impact", table="fees.v1", column="branch")["unaffected"]) == [
        "old_fees_board"
    ]
    assert effects(project.ask("impact", table="fees", column="branch")["affected"]) == {
        "elementary_board": ["read"]
    }


def test_source_columns_only_add(project):
    named = effects(project.ask("impact", table="loans", column="fee")["affected"])
    other = project.ask("impact", table="loans", column="branch")

    assert "read" in named["west_loans"]
    assert effects(other["affected"])["west_loans"] == ["unknown"]
    assert not other["complete"]


def test_a_round_trip_comes_back_through_the_source(project):
    answer = project.ask("impact", table="fees", column="fee")
    hits = {row["name"]: row for row in answer["affected"]}

    assert (hits["bank.loans"]["effects"][0], hits["bank.loans"]["hops"]) == ("transform", 2)
    assert names(hits["fees.v1"]["path"]) == ["fees.v2", "crm", "bank.loans", "loans", "fees.v1"]
    assert "fees.v2" not in hits


def test_a_source_on_a_seeds_table_is_downstream_of_the_seed(project):
    [hit] = project.ask("impact", table="offices", column="city")["affected"]

    assert (hit["name"], hit["effects"], hit["columns"]) == ("seeded.o", ["copy"], ["city"])


def test_a_source_declared_twice_has_the_readers_of_both(project):
    answer = project.ask("impact", table="again.r", column="rate")

    assert effects(answer["affected"]) == {"market.rates": ["copy"], "after_vendor": ["unknown"]}


def test_an_unclassified_consumer_meets_any_fail_on(project):
    assert "old_fees_board" in project.error("impact", table="fees.v1", fail_on="payment")


def test_hidden_packages_are_walked_through(project):
    answer = project.ask("impact", table="market.rates")

    assert names(answer["affected"]) == ["again.r", "after_vendor"]
    assert answer["rebuild_selector"] == "after_vendor vendor_step"
    assert names(project.ask("impact", table="assets")["affected"]) == ["registry_report"]
    assert project.rows("impact_assets", "count(*)", "package_name = 'dbt_impact'") == [(0,)]


def test_tests_of_disabled_models_are_not_listed(project):
    assert names(project.ask("impact", table="loans", column="fee")["tests"]) == [
        "not_null_loans_FEE"
    ]


def test_aliases_and_schemas_are_followed(project):
    in_default = "select table_name from information_schema.tables where table_schema = 'main'"

    assert [name for (name,) in project.sql(in_default) if "impact" in name] == ["stg_impact_nodes"]
    assert project.sql("select mine from main.stg_impact_nodes") == [(1,)]
    assert project.sql("select count(*) > 10 from audit.lineage") == [(True,)]


@pytest.mark.parametrize(
    ("typed", "asset_id"),
    [
        (" LOANS ", "model.shop.loans"),
        ("fees", "model.shop.fees.v2"),
        ("fees_v1", "model.shop.fees.v1"),
        ('"west"."ledger"', "model.shop.west_loans"),
        ("{database}.bank.rates", "source.shop.bank.rates"),
        ("semantic_model.shop.loans", "semantic_model.shop.loans"),
    ],
)
def test_typed_names_resolve(project, typed, asset_id):
    [(database,)] = project.sql("select current_database()")
    answer = project.ask("impact_trace", table=typed.format(database=database), max_hops=1)
    assert answer["asset_id"] == asset_id


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ({"table": "ledger"}, "model.shop.east_loans, model.shop.west_loans"),
        (
            {"table": "rates"},
            "source.shop.again.r, source.shop.bank.rates, source.shop.market.rates",
        ),
        ({"table": "west_laons"}, "Did you mean west_loans"),
        ({"table": "loans", "column": "feee"}, 'has no column "feee". Did you mean fee?'),
        ({"table": "loans", "column": ["fee", "zzz"]}, "Its columns include: branch, fee, loan_id"),
        ({"table": "loans", "column": 7}, "read column as a number (7), not as text. Quote it"),
        ({"table": False}, "read table as a boolean"),
        ({"table": "loans", "colum": "fee"}, "has no argument colum"),
        ({"table": "loans", "format": "xml"}, "Use one of: text, json, markdown"),
        ({"table": "loans", "max_hops": 0}, "1 or more"),
        ({"table": "loans", "fail_on": "custmer"}, "Use one of: payment, customer"),
        ({"table": "x'); drop table loans; --"}, "no table or asset is named"),
    ],
)
def test_bad_arguments_say_what_to_do(project, arguments, said):
    assert said in project.error("impact", **arguments)


def test_odd_text_comes_back_unchanged(project):
    [hit] = project.ask("impact", table="branches", column="branch")["affected"]

    assert (hit["name"], hit["owner"], hit["on_incident"]) == (ODD, ODD, None)
    assert project.ask("impact_trace", table=ODD)["table"] == ODD
    assert len(project.rows("impact_assets", "name", "description like 'D''Arcy%'")) == 2
    assert set(project.rows("impact_assets", "description", "description != ''")) == {(ODD,)}
    assert project.rows(
        "impact_columns", "column_name, description", "is_documented and description != ''"
    ) == [("fee", "see D:\\shelf\\")]


def test_odd_text_stays_text_in_a_document(project):
    text = project.text("impact", table="branches")
    markdown = project.text("impact", table="branches", format="markdown")

    assert ODD in text.splitlines()
    assert max(len(line) + line.count("🐑") for line in text.splitlines()) <= 100
    escaped = r"""D'Arcy\\'s "desk" \| {{ 1 }} &lt;b&gt;\*x\*&lt;/b&gt; 100% 🐑 D:\\shelf\\"""
    assert f"\n| {escaped} | " in markdown
    assert f" | customer | hold (suggested) | inherited | 1 | - | {escaped} |" in markdown
