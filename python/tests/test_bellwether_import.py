"""The seed that Bellwether commits is what its Superset export gives."""

from pathlib import Path

from testkit.bi import run_import

BELLWETHER = Path(__file__).parents[2] / "integration_tests" / "bellwether"
OPTIONS = ("--url", "https://superset.bellwether.example", "--as-of", "2026-03-20")


def test_the_committed_import_is_up_to_date(tmp_path):
    imported = run_import(tmp_path, "superset", BELLWETHER / "superset", *OPTIONS)

    assert imported.text == (BELLWETHER / "seeds/impact_bi_superset.csv").read_text("utf-8")
    assert imported.tiles("main.orders_daily.tax_cents") == {
        ("Trading", "Net sales by channel"): {"transform"}
    }


def test_a_second_server_gets_ids_of_its_own(tmp_path):
    first = run_import(tmp_path, "superset", BELLWETHER / "superset")
    second = run_import(tmp_path, "superset", BELLWETHER / "superset", "--name", "EU")

    assert {each.replace("superset.", "superset.eu.") for each in first.assets} == set(
        second.assets
    )
