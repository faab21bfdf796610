"""The oracle must catch a wrong seed, or its silence about a right one would mean nothing."""

import pytest

from dbt_impact.cli import main
from dbt_impact.lineage import seed
from testkit.project import short

EMPTY_TABLES = """
create table loans (loan_id int, branch text, fee int, days int);
create table returns (fine int, loan_id int);
"""


@pytest.fixture
def database(project):
    project.model(
        "e",
        "select loan_id, fee, days from @loans where branch = 'east'",
        config={"materialized": "ephemeral"},
    )
    project.model(
        "m",
        "select r.*, fee * 2 as twice, random() as luck from @returns r join @e using (loan_id)",
    )
    return project.create_database(EMPTY_TABLES)


def without(rows, source, kind, /, **changes):
    """The rows with one edge removed or, given changes, altered."""
    (edge,) = (
        r
        for r in rows
        if f"{short(r.source_asset_id)}.{r.source_column} {r.kind}" == f"{source} {kind}"
    )
    return [row for row in rows if row != edge] + ([edge._replace(**changes)] if changes else [])


def test_a_right_seed_passes_even_on_empty_tables(project, database):
    result = project.audit(database)
    # All six columns but `days`, which is only named, can change the result.
    assert (result.proven, result.proven_by_values, result.missed) == (6, 5, [])


@pytest.mark.parametrize(
    ("source", "kind", "changes", "fault"),
    [
        ("loans.days", "copy", {}, "dropping it breaks the SQL"),
        ("loans.days", "copy", {"clause": "star"}, "dropping it breaks the SQL"),
        ("returns.fine", "copy", {}, "dropping it changes the columns"),
        ("loans.branch", "inspect", {"kind": "mention"}, "its values choose rows"),
        ("e.fee", "transform", {"target_column": "luck"}, "its values change twice"),
    ],
)
def test_a_wrong_seed_is_caught(project, database, source, kind, changes, fault):
    (missed,) = project.audit(database, without(project.rows(), source, kind, **changes)).missed
    assert missed.endswith(f"{source.split('.')[1]} -> model.shop.m: {fault}")


def test_falling_back_is_counted_and_makes_the_answer_wide(project):
    project.model("m", "select fee from @loans")
    result = project.audit(project.create_database(EMPTY_TABLES), rows=[])
    assert (result.missed, result.by_fallback) == ([], 1)
    assert len(result.needless) == result.unrelated == 3


def test_the_command_fails_on_a_miss_and_leaves_the_database_alone(project, database, capsys):
    root = project.write()
    before = database.read_bytes()
    assert main(["verify", "--project-dir", str(root)]) == 0
    seed.write(without(project.rows(), "returns.fine", "copy"), root / "wrong.csv")
    assert main(["verify", "--project-dir", str(root), "--seed", str(root / "wrong.csv")]) == 1
    assert "Missed: 1 of 6" in capsys.readouterr().out
    assert database.read_bytes() == before


def test_the_command_refuses_a_database_that_was_not_built(project, capsys):
    project.model("m", "select fee from @loans")
    project.create_database("select 1")
    assert main(["verify", "--project-dir", str(project.write())]) == 2
    assert "run `dbt build`" in capsys.readouterr().err
