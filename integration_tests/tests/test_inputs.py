"""Seeds as spreadsheets save them, and faults in what they say."""

from datetime import date

import pytest

from harness.project import effects

ASSETS = """
    name,owner,audience,on_incident,tier,registered_on,view_count
    loans,Zoë Field,,,1,,
    statements,Ana Ledger,customer,hold,,2026-03-25,1200
    board,Bo Chart,internal,banner,,2026-02-02,
"""
EDGES = """
    source_asset,source_column,target_asset,kind
    loans,fee,statements,
    loans,days,statements,
    loans,branch,board,inspect
"""
MESSY_ASSETS = (
    "\ufeff Name ,OWNER,Audience,On Incident,tier ,registered_on,view_count,url,Notes\r\n"
    "LOANS ,\u00a0Zoë Field,,,Tier 1,,,,x\r\n"
    ",,,,,,,,\r\n"
    'statements\t,Ana Ledger, Customer,HOLD ,,25/03/2026,"1,200 ",,\r\n'
    "board,Bo Chart ,INTERNAL,Banner, ,2 Feb 2026,n/a,,\r\n"
    " ,,,,,,,,only a note\r\n"
    "\r\n"
).encode()
MESSY_EDGES = """
    Target_Asset,Source Asset,source_column,target_column,KIND,complete
    Statements, main.loans ,FEE ; Days;,,,
    ,,,,,
    BOARD,loans,branch ,, Inspect,
"""
TABLES = {
    "impact_assets": "name, owner, audience, on_incident, tier, registered_on, view_count",
    "impact_edges": "source_asset_id, source_column, target_asset_id, target_column, kind",
    "impact_blast_radius": "*",
}


@pytest.fixture(scope="module")
def project(new_project):
    project = new_project().write({"seeds/loans.csv": "branch,fee,days\neast,1,2"})
    project.configure(vars={"impact_assets_input": "assets", "impact_edges_input": "edges"})
    return project.write({"seeds/assets.csv": ASSETS, "seeds/edges.csv": EDGES})


def load(project, assets=ASSETS, edges=EDGES, select="+package:dbt_impact", succeeds=True):
    project.write({"seeds/assets.csv": assets, "seeds/edges.csv": edges})
    return project.dbt("build", "-s", select, "--full-refresh", succeeds=succeeds)


def compiled_assets(project, select):
    """The rows that the compiled SQL of the input's staging model gives."""
    project.dbt("compile", "-s", select)
    sql = project.read("target/compiled/dbt_impact/models/staging/stg_impact_assets.sql")
    return sorted(project.sql(f"select name, registered_on from ({sql}) as staged"))


def test_an_input_compiles_before_it_is_built_and_gives_its_rows_after(project):
    assert compiled_assets(project, "+int_impact_assets") == []
    shown = project.dbt("show", "-s", "stg_impact_edges", succeeds=False)
    assert "edges (impact_edges_input) is not in the warehouse" in shown.log

    project.dbt("seed", "-s", "package:shop")

    assert compiled_assets(project, "+int_impact_assets") == [
        ("board", date(2026, 2, 2)), ("loans", None), ("statements", date(2026, 3, 25)),
    ]  # fmt: skip
    assert "inspect" in project.dbt("show", "-s", "stg_impact_edges", "--output", "json").log


def test_a_messy_file_gives_the_same_tables_as_a_clean_one(project):
    load(project)
    clean = {table: project.rows(table, columns) for table, columns in TABLES.items()}
    load(project, MESSY_ASSETS, MESSY_EDGES)

    assert {table: project.rows(table, columns) for table, columns in TABLES.items()} == clean
    assert project.rows(
        "impact_assets", "cast(registered_on as text), view_count", "name = 'statements'"
    ) == [("2026-03-25", 1200)]
    assert effects(project.ask("impact", table="loans", column="days")["affected"]) == {
        "statements": ["read"]
    }
    assert ("statements", date(2026, 3, 25)) in compiled_assets(project, "stg_impact_assets")


def test_a_list_older_than_a_renamed_column_makes_its_answer_incomplete(project):
    project.sql("alter table main.loans rename column days to nights")
    project.dbt("build", "-s", "+impact_refresh")
    project.sql("alter table main.loans rename column nights to days")

    def hiding(column):
        gaps = project.ask("impact", table="loans", column=column)["gaps"]
        return [gap["asset_id"] for gap in gaps if gap["gap_type"] == "list_predates_column"]

    assert (hiding("nights"), hiding("fee")) == (["asset.statements"], [])


def test_an_edited_seed_is_warned_of_until_it_is_loaded(project):
    project.write({"seeds/edges.csv": EDGES + "loans,fee,board,\n"})
    project.dbt("run", "-s", "+impact_refresh")

    assert "(edges)" in project.ask("impact", table="loans")["warnings"][0]


def test_header_only_files_keep_every_node(project):
    load(project, "name,owner\n", "source_asset,target_asset\n", "+impact_refresh")

    assert project.rows("impact_assets", "name, owner") == [
        ("assets", None), ("edges", None), ("loans", None),
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("assets", "said"),
    [
        ("name;owner\nloans;Ana;Bo", ["more cells than its header", "loans;Ana;Bo", "quotes"]),
        ("asset,owner\nloans,Ana", ["missing the required column name", "asset, owner"]),
        ("name,certified_on\nloans,01/02/2026", ["certified_on", "ambiguous", "YYYY-MM-DD"]),
        ("name,drop_after\nloans,2026-02-30", ["drop_after", '"2026-02-30"', "YYYY-MM-DD"]),
    ],
)
def test_an_unreadable_file_is_named_with_its_cause_and_fix(project, assets, said):
    log = load(project, assets, select="+stg_impact_assets", succeeds=False).log

    assert [words for words in ["assets (impact_assets_input)", *said] if words not in log] == []
    project.dbt("compile", "-s", "+int_impact_registrations")


@pytest.fixture(scope="module")
def faulty(project):
    assets = """
        name,owner,audience,on_incident
        typo,Ana Ledger,custmer,hold
        undecided,Ana Ledger,internal,pause
        payouts,Ana Ledger,payment,banner
        twice,Ana Ledger,internal,banner
        Twice ,Ana Ledger,customer,hold
        orphan,,internal,banner
        teamed,data-team,internal,banner
        laons,Bo Chart,internal,banner
        misspelt,Bo Chart,internal,banner
        half_listed,Bo Chart,internal,banner
        loader,n/a,internal,banner
    """
    edges = """
        source_asset,source_column,target_asset,target_column,kind,complete
        loader,score,loans,feee,copy,true
        loans,fee,typo,,,
        loans,fee,undecided,,,
        loans,fee,payouts,,,
        loans,fee,twice,,,
        loans,fee,orphan,,,
        loans,fee,teamed,,,
        loans,fee,nobody,,,
        loans,brunch,misspelt,,,
        loans,fee,half_listed,,,
        lons,branch,half_listed,,,
    """
    return project, load(project, assets, edges, succeeds=False)


def test_each_hard_fault_fails_a_test_and_stops_no_model(faulty):
    _, refresh = faulty

    assert {n: s for n, s in refresh.statuses.items() if s not in ("success", "pass")} == {
        "impact_audiences_are_known": "fail",
        "impact_decisions_are_known": "fail",
        "impact_payment_assets_hold": "fail",
        "impact_asset_names_are_unique": "fail",
        "impact_edges_name_real_assets": "fail",
    }


def test_every_fault_is_a_gap_on_its_asset(faulty):
    project, _ = faulty
    where = "asset_id is not null and gap_type not like '%confirmed%'"

    assert set(project.rows("impact_gaps", "gap_type, asset_id, severity", where)) == {
        ("unknown_audience", "asset.typo", "error"),
        ("unknown_decision", "asset.undecided", "error"),
        ("payment_not_on_hold", "asset.payouts", "error"),
        ("duplicate_name", "asset.twice", "error"),
        ("unknown_edge_target", "seed.shop.loans", "error"),
        ("unknown_edge_source", "asset.half_listed", "error"),
        ("no_decision", "asset.undecided", "warning"),
        ("no_owner", "asset.orphan", "warning"),
        ("team_owner", "asset.teamed", "warning"),
        ("team_owner", "asset.loader", "warning"),
        ("asset_without_edges", "asset.laons", "warning"),
        ("edge_on_missing_column", "asset.misspelt", "warning"),
        ("edge_on_missing_column", "seed.shop.loans", "warning"),
        ("no_column_list", "asset.half_listed", "warning"),
    }


def test_a_fault_never_makes_an_asset_look_safer(faulty):
    project, _ = faulty
    answer = project.ask("impact", table="loans", column="branch")
    rows = project.rows("impact_assets", "asset_id, audience, on_incident")

    assert effects(answer["affected"]) == {"half_listed": ["unknown"], "misspelt": ["unknown"]}
    assert "payouts" in effects(project.ask("impact", table="loader", column="score")["affected"])
    assert {"unknown_edge_target", "unknown_edge_source"} <= {g["gap_type"] for g in answer["gaps"]}
    assert {("asset.typo", "unclassified", "hold"), ("asset.twice", "customer", "hold")} <= set(
        rows
    )


@pytest.mark.only_on("postgres")
def test_a_source_is_found_beside_a_view_on_a_model(project):
    project.sql("create schema ops; create table ops.assets as select 'board' as name")
    project.sql("create view ops.fees as select fee from main.loans")
    project.write(
        {"models/ops.yml": {"sources": [{"name": "ops", "tables": [{"name": "assets"}]}]}}
    )
    project.configure(
        vars={"impact_assets_input": "ops.assets", "impact_edges_input": None}
    ).refresh()

    assert project.rows("impact_assets", "asset_id", "is_in_input") == [("asset.board",)]
