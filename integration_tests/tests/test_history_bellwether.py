"""Finding the CRM sync that nobody registered, on the example project."""

import re

import pytest

from harness.project import names

SHIP_REGION = {"table": "orders_daily", "column": "ship_region"}
SEEDS = {name: f"seeds/registry/bellwether_{name}.csv" for name in ("assets", "edges")}


@pytest.fixture(scope="module")
def story(new_project):
    """What Bellwether answers before two jobs are registered, and after pasting their rows."""
    project = new_project("bellwether")
    for seed in SEEDS.values():
        kept = re.sub(".*(crm_customer_sync|legacy_order_export).*\n", "", project.read(seed))
        project.write({seed: kept})
    project.build()
    told = {
        "sweep": project.ask("impact_sweep", table="orders_daily"),
        "text": project.text("impact_sweep", table="orders_daily"),
        "impact": project.ask("impact", **SHIP_REGION),
    }
    for name, seed in SEEDS.items():
        printed = re.search(rf"bellwether_{name}.*\n((?:.+\n)+)", told["text"])[1]
        project.write({seed: project.read(seed) + printed})
    project.refresh()
    return project, told


def test_nine_readers_of_whom_three_are_unknown(story):
    answer = story[1]["sweep"]

    fields = ("user_name", "role_name", "pattern", "queries", "active_days", "columns")
    assert [tuple(reader[field] for field in fields) for reader in answer["readers"][:3]] == [
        ("svc_legacy", "exporter", "scheduled", 30, 30, ["amount_cents", "order_id"]),
        ("svc_crm", "exporter", "scheduled", 30, 30, ["customer_id", "ordered_on", "ship_region"]),
        ("jo.skein", "analyst", "ad_hoc", 3, 2, ["*", "channel", "days_to_ship", "ship_region"]),
    ]
    assert [len(reader["registered_as"]) for reader in answer["readers"]] == [0] * 3 + [1] * 6
    assert (answer["window"]["start"], answer["window"]["end"]) == (
        "2026-02-21T02:00:00Z",
        "2026-03-22T07:15:00Z",
    )


def test_the_text_gives_the_verdict_first_and_fits(story):
    lines = story[1]["text"].splitlines()

    assert lines[0].startswith("orders_daily: 9 readers, 6 accounted for, 3 not.")
    assert any("svc_crm" in line and "30 days" in line for line in lines)
    assert "6/9 readers accounted for" in " ".join(lines)
    assert max(map(len, lines)) <= 100


def test_impact_lists_the_unregistered_sync_above_the_panel(story):
    answer = story[1]["impact"]

    assert [(row["name"], row["audience"], row["effects"]) for row in answer["affected"]] == [
        ("svc_crm", "unclassified", ["read"]),
        ("region_mix_panel", "internal", ["read"]),
    ]
    assert len(answer["unaffected"]) == 18
    assert "reader.svc_legacy" in [row["asset_id"] for row in answer["unaffected"]]
    assert answer["affected"][0]["via"][0]["clause"] == (
        "text match in bellwether_history, 2026-02-21 to 2026-03-22"
    )
    assert [g["asset_id"] for g in answer["gaps"] if g["gap_type"] == "unregistered_reader"] == [
        "reader.svc_crm"
    ]


def test_the_printed_rows_register_both_jobs(story):
    project, _ = story

    answer = project.ask("impact", **SHIP_REGION)

    assert answer["affected"][0]["asset_id"] == "asset.svc_crm"
    assert answer["affected"][0]["derivations"] == ["asserted", "observed"]
    assert "svc_legacy" in names(answer["unaffected"])
    assert (len(answer["affected"]), len(answer["unaffected"])) == (2, 18)
    assert project.rows("impact_assets", "name", "resource_type = 'reader'") == []
    assert project.ask("impact_sweep", table="orders_daily")["register"] is None


def test_the_committed_example_is_complete(bellwether):
    assert bellwether.ask("impact", **SHIP_REGION)["complete"]
    assert bellwether.rows(
        "impact_coverage", "covered, total", "measure = 'readers_accounted_for'"
    ) == [(8, 9)]


def test_a_column_sweep_sets_the_other_readers_apart(bellwether):
    answer = bellwether.ask("impact_sweep", **SHIP_REGION)

    assert [row["user_name"] for row in answer["readers"]] == [
        "jo.skein",
        "svc_crm",
        "svc_metabase",
    ]
    assert len(answer["other_readers"]) == 6


def test_the_sweep_sees_reads_since_the_refresh(bellwether):
    arguments = "{table: orders_daily, days: 1, format: json}"
    printed = bellwether.dbt(
        "run-operation", "impact_sweep", "--args", arguments, "--vars", "{night: 23}"
    ).printed

    assert '"last_seen": "2026-03-23T07:15:00Z"' in printed


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"table": "board_pack"}, "has no table or view that a query could name"),
        ({"table": "orders_daily", "days": 0}, "Use a whole number, 1 or more"),
    ],
)
def test_a_sweep_that_cannot_be_made_is_an_error(bellwether, arguments, message):
    assert message in bellwether.error("impact_sweep", **arguments)
