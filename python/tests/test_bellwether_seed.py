"""The Bellwether example's committed seed, judged by DuckDB."""

from dbt_impact.cli import main
from testkit.examples import copy_example, dbt


def test_duckdb_agrees_with_the_committed_seed(tmp_path, capsys):
    root = copy_example("bellwether", tmp_path)
    dbt(root, "build", "--exclude-resource-type", "test")
    committed = root / "seeds/impact_parsed_lineage.csv"
    assert main(["verify", "--project-dir", str(root), "--seed", str(committed)]) == 0
    report = capsys.readouterr().out
    assert "(100.0%)" in report
    assert " 0 are known only at table level" in report
    assert "Unrelated but reported: 0 of" in report
