"""`dbt-impact diff` from a branch's target, against production's artifacts and registry."""

import json
import shutil

import pytest

from dbt_impact.cli import main
from dbt_impact.diff import report
from harness.project import effects, names
from harness.schemas import validator

ODD = "@everyone `x` <b>|</b>"
LOANS = (
    "select\n    loan_id,\n    {{ price() }} as fee,\n    days,\n    branch\nfrom {{ ref('raw') }}"
)
LOG = """
    {{ config(materialized='incremental') }}
    select loan_id, days from {{ ref('loans') }}
    {% if is_incremental() %} where loan_id > {{ var('after') }} {% endif %}
"""
FILES = {
    "seeds/raw.csv": "loan_id,fee,days,branch\n1,3,7,east\n2,5,2,west",
    "seeds/large.csv": "word\n" + f"{'w' * 999}\n" * 1100,
    "macros/price.sql": "{% macro price() %}fee{% endmacro %}",
    "macros/every.sql": """
        {% macro every(relation) %}
            {% set columns = adapter.get_columns_in_relation(relation) %}
            {{ columns | map(attribute='name') | join(', ') or '*' }}
        {% endmacro %}
    """,
    "models/loans.sql": LOANS,
    "models/fees.sql": "select sum(fee) as fees, '{{ run_started_at }}' as at_time"
    " from {{ ref('loans') }}",
    "models/towns.sql": "select distinct\n    branch\nfrom {{ ref('loans') }}",
    "models/town_count.sql": "select count(*) as n from {{ ref('towns') }}",
    "models/listed.sql": "select {{ every(ref('loans')) }} from {{ ref('loans') }}",
    "models/log.sql": LOG,
    "models/live.sql": "{{ config(enabled=target.name == 'test') }}"
    " select days from {{ ref('raw') }}",
    "models/cut.sql": """
        {{ config(post_hook="delete from {{ this }} where fee < {{ var('least') }}") }}
        select 1 as fee
    """,
    "seeds/assets.csv": f"name,asset_type,owner,audience\npayouts,job,Tomas Reel,payment\n"
    f"{ODD},dashboard,Ilse Tally,internal",
    "seeds/edges.csv": "source_asset,source_column,target_asset\n"
    f"fees,fees,payouts\nloans,branch,{ODD}",
}


@pytest.fixture(scope="module")
def production(new_project, tmp_path_factory):
    """The built project, and the folder of its artifacts. The target `ci` has built nothing."""
    project = new_project().without_extras().write(FILES)
    output = project.warehouse.output()
    outputs = {"test": output, "ci": output | {"schema": "pull_7"}}
    project.write({"profiles.yml": {"shop": {"target": "test", "outputs": outputs}}})
    project.configure(models={"shop": {"+materialized": "table"}})
    project.configure(
        vars={
            "after": 1,
            "least": 0,
            "impact_assets_input": "assets",
            "impact_edges_input": "edges",
        }
    )
    project.dbt("build", "--exclude", "package:dbt_impact")
    project.parse()
    project.refresh()
    project.dbt("docs", "generate", "--exclude", "package:dbt_impact")
    return project, shutil.copytree(
        project.root / "target", tmp_path_factory.mktemp("state") / "prod"
    )


@pytest.fixture
def diff(production, capfd):
    """Review a branch with these files, and then put production's back."""
    project, state = production

    def run(files, *options, status=0, schema="main_impact"):
        saved = {name: (project.root / name).exists() and project.read(name) for name in files}
        project.write(files)
        folder = str(project.root)
        places = ["--state", str(state), "--project-dir", folder, "--profiles-dir", folder]
        dbt = ["--target", "ci", "--vars", f"{{impact_schema: {schema}}}"]
        capfd.readouterr()
        try:
            code = main(["diff", *places, *dbt, "--format", "json", *options])
        finally:
            project.write({name: text.encode() if text else None for name, text in saved.items()})
        printed = capfd.readouterr()
        assert code == status, printed
        if status == 2:
            return printed.err
        review = json.loads(printed.out)
        validator("diff").validate(review)
        return review

    return run


def changes(review):
    return {(e["name"], e["column"], e["change"]) for e in review["changes"]}


def test_another_schema_another_time_and_harmless_edits_change_nothing(diff, production):
    edits = {
        "models/towns.sql": "with l as (select * from {{ ref('loans') }})"
        " select distinct branch from l"
    }
    edits["models/log.sql"] = LOG.replace("select", "SELECT")
    review = diff(edits, "--fail-on", "internal")

    assert (review["changes"], review["affected"], review["rebuild_selector"]) == ([], [], None)
    assert (review["warnings"], review["complete"]) == ([], True)
    assert report.as_text(review).startswith("Passed: No data can change.")
    schemas = production[0].sql("select schema_name from information_schema.schemata")
    assert not any(name.startswith("pull_7") for (name,) in schemas)


def test_a_macro_changes_one_column_and_the_gate_fails_unless_that_is_agreed(diff):
    edit = {"macros/price.sql": "{% macro price() %}fee * 2{% endmacro %}"}
    review = diff(edit, "--fail-on", "customer", status=1)

    [change] = review["changes"]
    assert (change["column"], change["change"]) == ("fee", "values")
    assert (change["file"], change["line"]) == ("models/loans.sql", 3)
    assert set(names(review["affected"])) == {"loans", "fees", "listed", "payouts"}
    assert review["affected"][0]["causes"] == [
        {"asset_id": "model.shop.loans", "name": "loans", "column": "fee", "change": "values"}
    ]
    assert (review["rebuild_selector"], review["state_modified_count"]) == ("fees listed loans", 6)
    assert names(review["failing"]) == ["payouts"]

    agreed = diff(edit, "--fail-on", "customer", "--allow", "Payouts")
    assert (agreed["failing"], names(agreed["allowed"])) == ([], ["payouts"])


def test_a_rename_breaks_each_reader_of_the_old_name_and_no_other(diff):
    renamed = {"models/loans.sql": LOANS.replace("branch", "branch as town")}
    review = diff(renamed, "--fail-on", "payment", status=1)

    assert changes(review) == {("loans", "branch", "renamed")}
    assert {e["name"]: e["line"] for e in review["broken"]} == {"towns": 2, ODD: None}
    assert effects(review["affected"])["town_count"] == ["blocked"]
    comment = report.as_markdown(review)
    assert comment.startswith("### Blocked: 2 would break.")
    assert f"`` {ODD} ``" in comment and comment.count("@everyone") == comment.count(f"`` {ODD} ``")

    fixed = renamed | {"models/towns.sql": "select distinct town as branch from {{ ref('loans') }}"}
    review = diff(fixed)
    assert names(review["broken"]) == [ODD]
    assert not {"towns", "town_count"} & set(names(review["affected"]))


def test_a_var_in_the_branch_that_was_not_compiled_and_a_seed(diff, production):
    settings = production[0].read("dbt_project.yml").replace("after: 1", "after: 2")
    assert changes(diff({"dbt_project.yml": settings})) == {("log", None, "unknown")}

    settings = production[0].read("dbt_project.yml").replace("least: 0", "least: 2")
    assert ("cut", None, "unknown") in changes(diff({"dbt_project.yml": settings}))

    review = diff({"seeds/raw.csv": FILES["seeds/raw.csv"].replace("east", "north")})
    assert changes(review) == {("raw", None, "rows")}
    assert review["unaffected"] == []


def test_a_seed_that_is_too_large_for_a_checksum(diff):
    large = FILES["seeds/large.csv"]

    assert changes(diff({"seeds/large.csv": large.replace("\n", "\r\n").encode()})) == set()
    assert changes(diff({"seeds/large.csv": large + "more"})) == {("large", None, "rows")}


def test_a_new_alias_leaves_the_readers_outside_dbt_behind(diff):
    review = diff({"models/fees.sql": "{{ config(alias='charges') }}" + FILES["models/fees.sql"]})

    assert changes(review) == {("fees", None, "renamed")}
    assert names(review["broken"]) == ["payouts"]


def test_a_state_or_a_registry_that_is_not_there_is_an_error(diff, production, tmp_path):
    assert "holds no manifest.json" in diff({}, "--state", str(tmp_path), status=2)

    manifest = json.loads((production[1] / "manifest.json").read_text())
    foreign = manifest | {"metadata": manifest["metadata"] | {"project_name": "other"}}
    (tmp_path / "manifest.json").write_text(json.dumps(foreign))
    assert "is of the project other" in diff({}, "--state", str(tmp_path), status=2)

    for node in manifest["nodes"].values():
        node.pop("compiled_code", None)
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    assert "has no compiled SQL" in diff({}, "--state", str(tmp_path), status=2)

    assert "Build it with `dbt build" in diff({}, schema="nowhere", status=2)


def test_impact_takes_several_changes(production):
    project, _ = production
    asked = [
        {"table": "loans", "column": "fee", "change": "values"},
        {"table": "loans", "column": "branch", "change": "removed"},
        {"table": "loans", "column": "new", "change": "added"},
    ]
    for answer in project.ask_by_each_walk("impact", changes=asked):
        causes = {hit["name"]: [e["column"] for e in hit["causes"]] for hit in answer["affected"]}
        assert (causes["payouts"], causes["listed"]) == (["fee"], ["fee", "branch"])
        assert set(names(answer["broken"])) == {"towns", ODD}
        assert names(answer["unaffected"]) == ["log"]
    assert project.text("impact", changes=asked).startswith("2 changes: ")
    assert "give changes alone" in project.error("impact", table="loans", changes=asked)
    assert "Did you mean fee" in project.error(
        "impact", changes=[{"table": "loans", "column": "fees"}]
    )


def test_a_comment_of_any_size_stays_within_the_limit(diff):
    review = diff({"models/loans.sql": LOANS.replace("branch", "branch as town")})
    for key in ("changes", "broken", "affected"):
        review[key] = [
            each | {"asset_id": f"{n}", "name": "名" * 500, "owner": "主" * 500}
            for n in range(400)
            for each in review[key]
        ]
    review["rebuild_selector"] = "model " * 20_000

    assert len(report.as_markdown(review).encode()) <= 65_000
