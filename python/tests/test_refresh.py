"""`dbt-impact refresh` with the real dbt and the real package."""

import duckdb

from dbt_impact.cli import main
from testkit.examples import DBT, install_package

FILES = {
    "dbt_project.yml": "name: shop\nprofile: shop\n"
    "vars: {impact_parsed_input: impact_parsed_lineage}",
    "profiles.yml": "shop: {target: absent, outputs: {test: {type: duckdb, path: shop.duckdb}}}",
    "models/loans.sql": "select 1 as fee, 2 as days",
    "models/costs.sql": "select fee as cost from {{ ref('loans') }}",
}


def test_the_first_refresh_works_before_the_seed_exists(tmp_path, monkeypatch, capfd):
    (tmp_path / "models").mkdir()
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    install_package(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DO_NOT_TRACK", "1")

    assert main(["refresh", "--dbt", DBT, "--target", "test", "--profiles-dir", "."]) == 0
    assert capfd.readouterr().out.endswith("\nModels resolved: 2 of 2 (100.0%)\n")

    with duckdb.connect("shop.duckdb", read_only=True) as connection:
        listing = (
            "select table_schema from information_schema.tables where table_name = 'impact_edges'"
        )
        ((schema,),) = connection.sql(listing).fetchall()
        edges = connection.sql(
            "select source_asset_id, source_column, target_asset_id, target_column, kind "
            f"from {schema}.impact_edges where derivation = 'parsed'"
        ).fetchall()
    assert edges == [("model.shop.loans", "fee", "model.shop.costs", "cost", "copy")]
