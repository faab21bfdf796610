"""`fail_on` passes only if no such consumer could be hit."""

import json

import pytest

from harness.schemas import validator

FILES = {
    "models/loans.sql": "select 1 as loan_id, 2 as fee",
    "models/ids.sql": "select loan_id from {{ ref('loans') }}",
    "models/rates.sql": "select 3 as rate",
    "seeds/assets.csv": "name,audience\nstatements,customer\nboard,internal\n",
    "seeds/edges.csv": """
        source_asset,source_column,target_asset
        ids,loan_id,statements
        loans,fee,board
    """,
}


def exposure(name, parent, audience):
    return {
        "name": name,
        "type": "dashboard",
        "owner": {"name": "Olga"},
        "depends_on": [f"ref('{parent}')"],
        "config": {"meta": {"impact": {"audience": audience}}},
    }


def failing(project):
    outcome = project.operation(
        "impact", succeeds=None, table="loans", column="fee", fail_on="customer", format="json"
    )
    answer = json.loads(outcome.printed)
    validator("impact").validate(answer)
    assert outcome.success == (not answer["failing"])
    return {row["name"]: row["reason"] for row in answer["failing"]}


@pytest.fixture(scope="module")
def built(new_project):
    project = new_project().without_extras().write(FILES)
    project.dbt("run", "-s", "package:shop")
    project.parse()
    project.configure(vars={"impact_assets_input": "assets", "impact_edges_input": "edges"})
    project.refresh()
    return project


@pytest.fixture
def project(built):
    yield built
    built.write({**FILES, "models/new.sql": "", "models/new.yml": ""})
    built.write({"models/new.sql": None, "models/new.yml": None})


def test_it_passes_when_the_new_consumers_are_elsewhere_or_internal(project):
    exposures = [
        exposure("on_rates", "rates", "customer"),
        exposure("on_a_cleared_model", "ids", "customer"),
        exposure("for_colleagues", "loans", "internal"),
    ]
    project.write({"models/new.yml": {"exposures": exposures}})

    assert failing(project) == {}


def test_an_exposure_newer_than_the_refresh_fails_it_also_behind_a_new_model(project):
    exposures = [exposure("direct", "loans", "customer"), exposure("behind", "new", "payment")]
    project.write({"models/new.sql": "select fee from {{ ref('loans') }}"})
    project.write({"models/new.yml": {"exposures": exposures}})

    assert failing(project) == {"direct": "not_refreshed", "behind": "not_refreshed"}
    assert "may be met by direct, behind" in project.error(
        "impact", table="loans", column="fee", fail_on="customer"
    )


def test_so_does_a_consumer_of_a_model_edited_since(project):
    project.write({"models/ids.sql": FILES["models/ids.sql"] + " where fee > 0"})

    assert failing(project) == {"statements": "not_refreshed"}


def test_so_does_an_edited_input_and_then_each_row_that_does_not_resolve(project):
    assets = "sync,customer\nlonely,payment\nnotebook,internal\n"
    edges = "laons,fee,sync\nlaons,fee,notebook\nloans,fee,bord\nrates,rate,nobody\n"
    project.write({"seeds/assets.csv": project.read("seeds/assets.csv") + assets})
    project.write({"seeds/edges.csv": project.read("seeds/edges.csv") + edges})
    assert failing(project) == {"assets": "not_refreshed", "edges": "not_refreshed"}

    project.refresh("--exclude-resource-type", "test")
    found = failing(project)

    [unregistered] = set(found) - {"sync", "lonely"}
    assert '"bord"' in unregistered
    assert list(found.values()) == ["not_resolved"] * 3


def test_so_does_an_edit_to_a_seed_behind_an_input(project):
    project.write({"models/all_edges.sql": "select * from {{ ref('edges') }}"})
    project.configure(vars={"impact_edges_input": "all_edges"}).refresh()
    assert failing(project) == {}

    project.write({"seeds/edges.csv": project.read("seeds/edges.csv") + "loans,fee,statements\n"})

    assert failing(project) == {"edges": "not_refreshed"}
