"""The registry keeps the last parse, and loads only what differs from it."""

import pytest

from dbt_impact import cli
from harness.project import effects

SEED = "seeds/impact_parsed_lineage.csv"
HANDED_OVER = "target/parse.csv"
LOANS = "{{ source('bank', 'loans') }}"
FILES = {
    "models/bank.yml": {"sources": [{"name": "bank", "tables": [{"name": "loans"}]}]},
    "models/fees.sql": "select fee from " + LOANS,
    "models/terms.sql": "select days from " + LOANS,
    "models/spare.sql": "select days from " + LOANS,
}


def parse(project, path):
    project.dbt("docs", "generate", "--exclude", "package:dbt_impact")
    output = str(project.root / path)
    assert cli.main(["parse", "--project-dir", str(project.root), "--output", output]) == 0


def refresh(project, *arguments, handed_over=None):
    """With `handed_over`, as `dbt-impact refresh` does it."""
    with pytest.MonkeyPatch.context() as patch:
        if handed_over:
            patch.setenv("DBT_IMPACT_PARSE_FILE", str(project.root / handed_over))
        return project.dbt("build", "-s", "+impact_refresh", "impact_assets", *arguments)


def states(project):
    return dict(project.rows("impact_assets", "name, parse_state", "parse_state is not null"))


def loaded(project):
    return {name for (name,) in project.rows("stg_impact_parse_changes", "target_asset_id")}


@pytest.fixture(scope="module")
def project(new_project):
    """The tests below are one story, in order."""
    project = new_project().write(FILES)
    # As a project-wide hook does, this gives each of the package's models a parent.
    project.configure(models={"dbt_impact": {"+pre-hook": f"select count(*) from {LOANS}"}})
    project.sql("create schema bank; create table bank.loans (fee int, days int)")
    parse(project, HANDED_OVER)
    refresh(project, handed_over=HANDED_OVER)
    return project


def test_a_plain_refresh_uses_what_is_still_current(project):
    project.write({HANDED_OVER: None, "models/spare.sql": "select fee from " + LOANS})
    project.refresh("--full-refresh")

    answer = project.ask("impact", table="bank.loans", column="fee")
    assert effects(answer["affected"]) == {"fees": ["copy"], "spare": ["unknown"]}
    assert answer["parsed_on"] is not None
    assert project.rows("impact_gaps", "gap_type", "gap_type like '%parsed_lineage'") == []
    assert project.rows("impact_gaps", "asset_id", "gap_type = 'model_stale'") == [
        ("model.shop.spare",)
    ]


def test_a_new_parse_loads_only_the_assets_that_differ(project):
    project.write({"models/terms.sql": None})
    parse(project, HANDED_OVER)
    refresh(project, handed_over=HANDED_OVER)

    assert loaded(project) == {
        "*",
        "model.shop.spare",
        "model.shop.terms",
        "source.shop.bank.loans",
    }
    assert states(project) == {"fees": "resolved", "spare": "resolved"}
    assert project.rows(
        "impact_parse_lines", "target_asset_id, source_column", "kind = 'copy'"
    ) == [
        ("model.shop.fees", "fee"),
        ("model.shop.spare", "fee"),
    ]


def test_with_the_var_set_the_seed_counts(project):
    lines = project.read(HANDED_OVER).splitlines(keepends=True)
    project.write({SEED: "".join(line for line in lines if "model.shop.spare" not in line)})
    project.configure(vars={"impact_parsed_input": "impact_parsed_lineage"})
    refresh(project, handed_over=HANDED_OVER)

    assert states(project) == {"fees": "resolved", "spare": "not_parsed"}


def test_an_unchanged_seed_is_not_loaded_again(project):
    outcome = refresh(project)

    assert "impact_parsed_lineage" not in outcome.statuses
    assert loaded(project) == set()
    assert states(project) == {"fees": "resolved", "spare": "not_parsed"}


def test_a_file_that_is_no_parse_is_refused(project):
    project.write({SEED: "name,owner\nloans,ann\n"})
    outcome = project.dbt("run", "-s", "stg_impact_parse_changes", succeeds=False)

    assert "is not a file that the parser wrote. Run `dbt-impact refresh`." in outcome.log


def test_a_seed_of_another_name_is_read_from_its_table_and_replaces_the_whole_parse(project):
    lines = project.read(HANDED_OVER).splitlines(keepends=True)
    without_fees = "".join(line for line in lines if "model.shop.fees" not in line)
    project.write({SEED: None, "seeds/lineage.csv": without_fees})
    refresh(project.configure(vars={"impact_parsed_input": "lineage"}))

    assert states(project) == {"fees": "not_parsed", "spare": "resolved"}
