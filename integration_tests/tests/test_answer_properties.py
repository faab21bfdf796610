"""Whole answers against rebuilds, on random projects. Set DBT_IMPACT_BATCHES for a longer run."""

import csv
import os
import re

import pytest

from dbt_impact.cli import main
from harness.joins import JoinProject

pytestmark = pytest.mark.only_on("duckdb")


def verify(project, capsys, *options):
    folder = str(project.root)
    database = str(next(project.root.glob("*.duckdb")))
    places = ["--project-dir", folder, "--profiles-dir", folder, "--database", database]
    status = main(["verify", *places, "--answers", "1000", *options])
    return status, capsys.readouterr().out


def built(project):
    project.without_extras().dbt("build", "--exclude", "package:dbt_impact")
    project.parse()
    project.refresh()
    return project


@pytest.mark.parametrize("seed", range(int(os.environ.get("DBT_IMPACT_BATCHES", "1"))))
def test_no_changed_model_or_column_is_missed(new_project, capsys, seed):
    project = built(new_project().write(JoinProject(seed, models=24).files))

    status, report = verify(project, capsys)

    print(report)
    changed, named, table_level = (
        int(re.search(rf"{label} ([\d,]+)", report)[1].replace(",", ""))
        for label in ("changed:", "Named:", "Table level names")
    )
    assert (status, "Missed: 0\n" in report) == (0, True), report
    assert 0 < changed <= named < table_level
    if seed == 0:  # Not every project has a lookup, but the one that always runs must.
        assert project.rows("impact_edges", where="kind = 'inspect' and target_column != '*'")


def test_a_key_that_is_trusted_too_far_shows_as_missed(new_project, capsys):
    project = new_project().write(
        {
            "seeds/loans.csv": "loan_id,band\n1,1\n2,2\n3,3\n4,4",
            "models/rates.sql": "select band, count(*) as n from {{ ref('loans') }} group by 1",
            "models/priced.sql": "select loan_id, n from {{ ref('loans') }}"
            " left join {{ ref('rates') }} using (band)",
            "models/ids.sql": "select loan_id from {{ ref('priced') }}",
        }
    )
    built(project)
    assert verify(project, capsys, "--select", "rates")[0] == 0

    # Take away what says that the join multiplies rows when the key itself is bad.
    seed = project.root / "seeds/impact_parsed_lineage.csv"
    rows = list(csv.reader(seed.read_text().splitlines()))
    with seed.open("w", newline="") as file:
        csv.writer(file).writerows([*r[:5], "kept", *r[6:]] if r[4] == "key" else r for r in rows)
    project.refresh()

    status, report = verify(project, capsys, "--select", "rates")
    assert status == 1
    assert "rates.band -> model.shop.ids\n" in report
    assert "rates.band -> model.shop.priced: only in *, loan_id\n" in report
