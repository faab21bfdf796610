"""The main job, on the example project."""

import re

import pytest

from harness.project import effects, names

READERS = {
    "basket_sizes", "channel_mix", "customer_value", "late_orders", "order_counts",
    "refunds_daily", "revenue_daily", "revenue_monthly",
    "board_pack", "channel_dashboard", "churn_scores", "finance_dashboard", "region_mix_panel",
    "warehouse_wallboard",
    "courier_payouts", "crm_customer_sync", "demand_forecast", "legacy_order_export",
    "support_lookup", "tax_filing_export",
}  # fmt: skip
SHIP_REGION = {"table": "orders_daily", "column": "ship_region"}


def test_two_of_twenty_readers_are_hit(bellwether):
    answer = bellwether.ask("impact", **SHIP_REGION)

    fields = ("asset_id", "audience", "on_incident", "owner", "hops", "effects", "columns")
    assert [tuple(row[field] for field in fields) for row in answer["affected"]] == [
        ("asset.crm_customer_sync", "customer", "hold", "Priya Loom", 1, ["read"], ["ship_region"]),
        (
            "exposure.bellwether.region_mix_panel",
            *("internal", "banner", "Sam Shearer", 1, ["read"], ["ship_region"]),
        ),
    ]
    assert set(names(answer["unaffected"])) == READERS - {"crm_customer_sync", "region_mix_panel"}
    assert names(answer["tests"]) == ["not_null_orders_daily_ship_region"]
    assert (answer["column_state"], answer["change"]) == ("present", "values")
    assert answer["refreshed_at"] == "2026-03-22T07:40:00Z"
    assert answer["warnings"] == []


def test_text_gives_the_verdict_first_and_fits(bellwether):
    lines = bellwether.text("impact", **SHIP_REGION).splitlines()

    assert lines[0].startswith("orders_daily.ship_region: 2 affected, 18 unaffected.")
    assert [re.split(" {2,}", line) for line in lines if " read  " in line] == [
        ["crm_customer_sync", "sync", "customer", "hold", "read", "ship_region", "Priya Loom"],
        [
            "region_mix_panel",
            "dashboard",
            "internal",
            "banner",
            "read",
            "ship_region",
            "Sam Shearer",
        ],
    ]
    assert max(map(len, lines)) <= 100
    assert any("11/11 models" in line and "12/12 consumers" in line for line in lines)


def test_a_filter_column_reaches_the_board_pack_by_inheritance(bellwether):
    answer = bellwether.ask("impact", table="orders_daily", column="status")

    assert effects(answer["affected"]) == {
        "courier_payouts": ["read"],
        "support_lookup": ["read"],
        "board_pack": ["inherited"],
        "finance_dashboard": ["inherited"],
        "refunds_daily": ["inspect"],
        "revenue_daily": ["inspect"],
        "revenue_monthly": ["inherited"],
    }
    assert names(answer["affected"])[:3] == ["courier_payouts", "support_lookup", "board_pack"]
    assert names(answer["affected"][2]["path"]) == [
        "orders_daily", "revenue_daily", "revenue_monthly", "board_pack",
    ]  # fmt: skip
    assert answer["counts"] == {"direct": 4, "inherited": 3, "unknown": 0, "blocked": 0}
    assert answer["rebuild_selector"] == "refunds_daily revenue_daily revenue_monthly"


def test_a_table_question_hits_every_reader(bellwether):
    answer = bellwether.ask("impact", table="orders_daily")

    assert set(names(answer["affected"])) == READERS
    assert answer["unaffected"] == []


def test_trace_from_an_exposure(bellwether):
    answer = bellwether.ask("impact_trace", table="region_mix_panel")

    assert [(row["name"], row["hops"], row["columns"]) for row in answer["upstream"]] == [
        ("orders_daily", 1, ["ordered_on", "ship_region"]),
        ("stg_orders", 2, ["ordered_on", "ship_region"]),
        ("raw_orders", 3, ["ordered_on", "ship_region"]),
    ]


def test_max_hops_says_that_it_cut_and_calls_nothing_beyond_unaffected(bellwether):
    answer = bellwether.ask("impact", table="orders_daily", column="status", max_hops=1)

    assert (answer["truncated"], answer["complete"], answer["beyond_max_hops"]) == (True, False, 3)
    assert "board_pack" not in names(answer["affected"] + answer["unaffected"])
    assert not bellwether.ask("impact", **SHIP_REGION, max_hops=1)["truncated"]


@pytest.mark.parametrize(
    ("question", "fails"),
    [
        ({"column": "ship_region", "fail_on": "payment"}, False),
        ({"column": "ship_region", "fail_on": "Customer "}, True),
        ({"column": "ship_region", "fail_on": "internal"}, True),
        ({"table": "revenue_daily", "fail_on": "executive", "max_hops": 1}, True),
    ],
)
def test_fail_on(bellwether, question, fails):
    outcome = bellwether.operation("impact", not fails, **{"table": "orders_daily", **question})

    assert " affected, " in outcome.printed
    assert ("is met by" in outcome.log) == fails


@pytest.mark.parametrize("column", ["*", "status", "amount_cents", "ship_region"])
def test_blast_radius_agrees_with_the_operation(bellwether, column):
    affected = bellwether.ask("impact", table="orders_daily", column=column)["affected"]

    assert set(
        bellwether.rows(
            "impact_blast_radius",
            "target_asset_id, hops, effects, audience, owner, on_incident",
            f"source_name = 'orders_daily' and source_column = '{column}'",
        )
    ) == {
        (
            a["asset_id"],
            a["hops"],
            ";".join(a["effects"]),
            a["audience"],
            a["owner"],
            a["on_incident"],
        )
        for a in affected
    }


def test_only_tier_one_has_column_rows(bellwether):
    where = "source_column != '*'"
    assert bellwether.rows("impact_blast_radius", "distinct source_name", where) == [
        ("orders_daily",)
    ]


def test_coverage_table_agrees_with_the_operations(bellwether):
    table = set(bellwether.rows("impact_coverage", "measure, region, covered, total"))

    for answer in (bellwether.ask("impact_coverage"), bellwether.ask("impact", **SHIP_REGION)):
        rows = {(r["measure"], r["region"], r["covered"], r["total"]) for r in answer["coverage"]}
        assert rows == table
    assert ("models_resolved", "models", 11, 11) in table
    assert ("assets_with_decision", "consumers", 12, 12) in table


def test_declared_edges_alone_give_the_same_answer(new_project):
    project = new_project("bellwether").configure(vars={"impact_parsed_input": None})
    lists = {
        "basket_sizes": "order_id;item_count;amount_cents",
        "channel_mix": "channel",
        "customer_value": "customer_id;amount_cents;ordered_on",
        "late_orders": "order_id;days_to_ship",
        "order_counts": "order_id",
        "refunds_daily": "ordered_on;amount_cents;status",
        "revenue_daily": "ordered_on;amount_cents;status",
    }
    header, *rows = project.read("seeds/registry/bellwether_edges.csv").splitlines()
    rows = [f"{row}," for row in rows]
    rows += [f"orders_daily,{columns},{model},true" for model, columns in lists.items()]
    project.write({"seeds/registry/bellwether_edges.csv": "\n".join([f"{header},complete", *rows])})
    project.build()

    answer = project.ask("impact", **SHIP_REGION)

    assert names(answer["affected"]) == ["crm_customer_sync", "region_mix_panel"]
    assert len(answer["unaffected"]) == 18


def test_a_node_without_its_text_is_known_by_its_checksum(bellwether):
    template = """{% for code in [' a\\r\\nb ', '', none, '--placeholder--'] if execute %}
        {% set node = {'raw_code': code, 'checksum': {'checksum': 'sum'}} %}
        {% do print(dbt_impact.node_codes([node])[0]) %}
    {% endfor %} select 1"""

    printed = bellwether.dbt("compile", "--inline", template).printed

    assert printed == "a\nb\nsum\nsum\nsum"
