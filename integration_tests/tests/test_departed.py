"""What leaves the project or an input is remembered, and can still be asked about."""

from datetime import datetime, timezone

import pytest

from harness.project import effects, names

MODELS = {
    "models/loans.sql": "select 1 as loan_id, 2 as fee, 3 as days, 4 as branch",
    "models/fees.sql": "select loan_id, fee, branch from {{ ref('loans') }}",
    "models/doubled.sql": "select fee * 2 as twice from {{ ref('fees') }}",
    "models/counted.sql": "select count(*) as loans from {{ ref('fees') }}",
    "models/branches.sql": "select branch from {{ ref('fees') }}",
    "models/early.sql": "select fee from {{ ref('fees') }}",
}
ASSETS = "name,audience\npayout,payment\nboard,internal\nmap,internal\nfees,\n"
EDGES = """
    source_asset,source_column,target_asset
    loans,fee;days,payout
    doubled,twice,board
    branches,branch,map
"""
INPUTS = {"impact_assets_input": "assets", "impact_edges_input": "edges"}
WHEN = {}


def now():
    return datetime.now(timezone.utc).replace(tzinfo=None)


def refresh(project, number, *flags, **variables):
    """Note in WHEN when it ran. Only the first needs to build more than the graph."""
    started = now().replace(microsecond=0)
    select = "+package:dbt_impact" if number == 1 else "+impact_refresh"
    project.configure(vars=variables)
    project.dbt("build", "-s", select, "--exclude-resource-type", "test", *flags)
    WHEN[number] = started, now()


def is_during(number, moment):
    return WHEN[number][0] <= moment <= WHEN[number][1]


def rebuild(project):
    project.dbt("run", "-s", "package:shop")
    project.parse()


def hits(project, table, **arguments):
    return effects(project.ask("impact", table=table, **arguments)["affected"])


@pytest.fixture(scope="module")
def project(new_project):
    """The tests below are one story, in order."""
    project = new_project().write({**MODELS, "seeds/assets.csv": ASSETS, "seeds/edges.csv": EDGES})
    project.configure(models={"shop": {"+materialized": "table"}})
    rebuild(project)
    refresh(project, 1, **INPUTS)
    return project


def test_a_column_that_went_while_its_reader_was_unregistered_still_hits_it(project):
    refresh(project, 2, **dict.fromkeys(INPUTS))
    assert project.rows("impact_assets", "name", "resource_type = 'registered'") == []

    project.write({"models/loans.sql": "select 1 as loan_id, 2 as fee, 4 as branch"})
    project.write({"models/early.sql": "select fee from {{ ref('loans') }}"})
    project.write({"seeds/edges.csv": EDGES.replace("fee;days", "fee")})
    rebuild(project)
    refresh(project, 3, **INPUTS)

    assert hits(project, "loans", column="days") == {"payout": ["read"]}


def test_a_row_deleted_for_two_refreshes_erases_no_edge(project):
    project.write({"seeds/assets.csv": ASSETS.replace("payout,payment\n", "")})
    refresh(project, 4)
    refresh(project, 5, "--full-refresh")
    assert hits(project, "loans", column="days") == {}

    project.write({"seeds/assets.csv": ASSETS})
    refresh(project, 6)

    assert hits(project, "loans", column="days") == {"payout": ["read"]}


def test_a_renamed_model_is_answered_from_memory(project):
    """`fees` becomes `charges`, and `branches` goes with it. `early` stopped reading it before."""
    renamed = {name: MODELS[name].replace("'fees'", "'charges'") for name in MODELS}
    project.write({name: renamed[name] for name in ("models/doubled.sql", "models/counted.sql")})
    project.write({"models/charges.sql": MODELS["models/fees.sql"]})
    project.write({"models/fees.sql": None, "models/branches.sql": None})
    rebuild(project)
    refresh(project, 7)
    refresh(project, 8)

    recursive, levels = project.ask_by_each_walk("impact", table="fees")

    assert set(names(recursive["affected"])) == {"doubled", "counted", "board", "map"}
    assert (recursive["asset_id"], recursive["asset_state"]) == ("model.shop.fees", "departed")
    assert is_during(6, datetime.strptime(recursive["asset_last_seen_at"], "%Y-%m-%dT%H:%M:%SZ"))
    assert recursive["change"] == "drop"
    assert recursive["rebuild_selector"] == "counted doubled"
    assert levels == recursive


def test_so_are_its_columns_and_its_parents(project):
    answer = project.ask("impact", table="main.fees", column="fee")
    upstream = project.ask("impact_trace", table="branches", column="branch")["upstream"]

    assert effects(answer["affected"]) == {"doubled": ["transform"], "board": ["read", "blocked"]}
    assert set(names(answer["unaffected"])) == {"counted", "map"}
    assert effects(upstream) == {"fees": ["copy"], "loans": ["copy"]}
    assert "fees has left the project" in project.text("impact", table="fees")


def test_memory_adds_nothing_to_the_answer_about_a_model_that_is_there(project):
    assert set(hits(project, "loans")) == {
        "charges", "doubled", "counted", "early", "payout", "board",
    }  # fmt: skip


def test_an_incident_on_a_deleted_model_holds_its_readers(project):
    project.ask("impact_incident", table="branches", since="3h", reason="Deleted", open=True)

    assert project.rows("impact_status", "name", "status = 'banner' and name = 'map'") == [("map",)]


def test_a_model_that_is_back_has_its_age(project):
    project.write({"models/fees.sql": MODELS["models/fees.sql"]})
    refresh(project, 9)

    where = "asset_id = 'model.shop.fees'"
    [(first_seen_at,)] = project.rows("impact_columns", "distinct first_seen_at", where)
    assert is_during(1, first_seen_at)
    answer = project.ask("impact", table="fees")
    assert (answer["asset_state"], answer["affected"]) == ("present", [])


def test_a_column_that_leaves_a_list_before_the_refresh_sees_it_go_still_hits_the_reader(
    new_project,
):
    """The second refresh finds `loans` missing, and `rates` parsed anew but not yet rebuilt."""
    edges = "source_asset,source_column,target_asset\nloans,{0},payout\nrates,{0},board\n"
    exposure = {"name": "map", "type": "dashboard", "owner": {"name": "Olga"}}
    models = ["models/loans.sql", "models/rates.sql"]
    project = new_project().write(dict.fromkeys(models, "select 1 as fee, 2 as days"))
    project.write({"seeds/assets.csv": "name\npayout\nboard\n"})
    project.write({"seeds/edges.csv": edges.format("fee;days")})
    project.write({"models/map.yml": {"exposures": [{**exposure, "depends_on": ["ref('loans')"]}]}})
    rebuild(project)
    refresh(project, 1, **INPUTS)

    project.write(dict.fromkeys(models, "select 1 as fee") | {"models/map.yml": None})
    project.write({"seeds/assets.csv": "name\npayout\nboard\nmap\n"})
    project.write({"seeds/edges.csv": edges.format("fee") + "rates,fee,map\n"})
    project.sql("drop view main.loans")
    project.parse()
    refresh(project, 2)
    project.dbt("run", "-s", "package:shop")
    refresh(project, 3)

    assert hits(project, "loans", column="days") == {"payout": ["read"]}
    assert hits(project, "rates", column="days") == {"board": ["read"]}
    # The exposure became a registered asset meanwhile.
    assert project.ask("impact_trace", table="map")["asset_state"] == "present"


def test_a_deleted_model_is_not_mistaken_for_a_source_of_the_same_name(new_project):
    source = {"name": "raw", "tables": [{"name": "loans"}]}
    project = new_project().write(
        {
            "models/raw.yml": {"sources": [source]},
            "models/loans.sql": "select 1 as fee",
            "models/fees.sql": "select fee from {{ ref('loans') }}",
            "models/staged.sql": "select fee from {{ source('raw', 'loans') }}",
        }
    )
    refresh(project, 1)
    project.write({"models/loans.sql": None, "models/fees.sql": "select 1 as fee"})
    refresh(project, 2)

    assert set(hits(project, "loans")) == {"fees", "staged"}
    assert set(hits(project, "raw.loans")) == {"staged"}
