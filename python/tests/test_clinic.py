"""The clinic example, built by dbt."""

import duckdb
import pytest

from dbt_impact.cli import main
from dbt_impact.lineage import seed
from dbt_impact.project import artifacts
from testkit.examples import copy_example, dbt
from testkit.project import FakeProject, short

AWKWARD_NAMES = ["007", "null", "true", "1e3", " padded ", "*", '"quoted"', "a,b", "2026-01-02"]


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    """The built project, with an extra seed of awkward names, which the manifest then forgets."""
    root = copy_example("clinic", tmp_path_factory.mktemp("examples"))
    awkward = FakeProject(tmp_path_factory.mktemp("awkward"))
    awkward.source("odd", AWKWARD_NAMES)
    awkward.model("m", "select * from @odd")
    seed.write(awkward.rows(), root / "seeds/awkward.csv")
    dbt(root, "build")
    (root / "seeds/awkward.csv").unlink()
    dbt(root, "docs", "generate")
    return root


def test_the_committed_seed_is_current(clinic):
    assert main(["parse", "--check", "--project-dir", str(clinic)]) == 0


def test_duckdb_agrees_with_the_committed_seed(clinic, capsys):
    committed = clinic / "seeds/impact_parsed_lineage.csv"
    assert main(["verify", "--project-dir", str(clinic), "--seed", str(committed)]) == 0
    report = capsys.readouterr().out
    assert "(100.0%)" in report
    assert " 0 are known only at table level" in report
    assert "Unrelated but reported: 0 of" in report


def test_value_quantity_reaches_6_of_23_descendants(clinic):
    start = "model.clinic.stg_measurement"
    assets = artifacts.load(clinic / "target/manifest.json", None).assets
    descendants, size = {start}, 0
    while len(descendants) > size:
        size = len(descendants)
        descendants |= {key for key, asset in assets.items() if descendants & set(asset.parents)}
    assert len(descendants - {start}) == 23

    rows = seed.read(clinic / "seeds/impact_parsed_lineage.csv")
    effects, pending = set(), [(start, "value_quantity", "copy")]
    while pending:
        asset, column, so_far = pending.pop()
        for row in rows:
            if row.source_asset_id == asset and column in (row.source_column, "*"):
                effect = so_far if row.kind == "copy" else row.kind
                effects.add((short(row.target_asset_id), effect))
                pending.append((row.target_asset_id, row.target_column, effect))
    assert effects == {
        ("int_measurement_final", "copy"),
        ("lab_result_export", "copy"),
        ("int_body_mass", "transform"),
        ("patient_bmi_band", "transform"),
        ("lab_monthly_mean", "transform"),
        ("glucose_recall_list", "inspect"),
    }


def test_awkward_names_survive_the_seed_loader(clinic):
    with duckdb.connect(str(clinic / "clinic.duckdb"), read_only=True) as connection:
        loaded = connection.sql("select source_column from awkward where kind = 'copy'").fetchall()
    names = [name[1:-1] if name.startswith('"') else name for (name,) in loaded]
    assert sorted(names) == sorted(AWKWARD_NAMES)
