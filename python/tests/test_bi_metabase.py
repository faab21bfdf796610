"""How questions, models and metrics from the query builder are followed."""

import pytest

from testkit.bi import run_import
from testkit.metabase import ADMIN_KEY, Shop, reached


@pytest.fixture
def shop(monkeypatch):
    monkeypatch.setenv("METABASE_API_KEY", ADMIN_KEY)
    with Shop() as server:
        yield server


@pytest.fixture
def run(shop, tmp_path):
    return lambda *arguments: run_import(tmp_path, "metabase", shop.url, *arguments)


def test_a_question_reads_only_what_it_names(shop, run):
    stage = shop.stage(
        "orders",
        expressions={"Gross": ["+", shop.ref("orders.amount"), 1]},
        aggregation=[["sum", ["expression", "Gross"]]],
        breakout=[shop.ref("orders.ordered_at", temporal_unit="month")],
        filter=["=", shop.ref("orders.status"), "field"],
        order_by=[["desc", ["aggregation", 0]]],
    )
    shop.dashboard("Sales", shop.card("Monthly", stage))
    seed = run()
    assert reached(seed, "Sales") == {"orders.amount", "orders.ordered_at", "orders.status"}
    assert seed.tiles("sales.orders.status") == {("Sales", "Monthly"): {"inspect"}}
    assert not seed.problems("Sales")


def test_mbql_5_follows_stages_joins_and_expressions(shop, run):
    def ref(name, **options):
        return ["field", shop.ref(name, **options)[2] or {}, shop.ref(name)[1]]

    on = ["=", {}, ref("orders.customer_id"), ref("customers.id", join_alias="C")]
    big = ["case", {"lib/expression-name": "Big"}, [[[">", {}, ref("orders.amount"), 9], 1]], 0]
    stages = [
        shop.stage(
            "orders",
            joins=[{"alias": "C", "stages": [shop.stage("customers")], "conditions": [on]}],
            expressions=[big],
            breakout=[ref("customers.region", join_alias="C")],
            aggregation=[["sum", {}, ["expression", {}, "Big"]], ["sum", {}, ref("orders.tax")]],
        ),
        {"lib/type": "mbql.stage/mbql", "fields": [ref("C__region"), ref("sum")]},
    ]
    shop.card("Regions", stages)
    seed = run()
    keys = {"orders.customer_id", "customers.id"}
    assert reached(seed, "Regions") == {*keys, "customers.region", "orders.amount"}
    assert seed.tiles("sales.orders.tax") == {("Regions", "Regions"): {"mention"}}


def test_a_table_without_a_field_list_reads_every_column(shop, run):
    shop.card("Everything", shop.stage("orders"))
    shop.card("Count", shop.stage("orders", aggregation=[["count"]]))
    seed = run()
    assert seed.reports("sales.orders.added_later") == {"Everything"}
    assert not seed.reports("sales.customers.name")
    count = seed.asset("Count")["asset_id"]
    assert [e["source"] for e in seed.lines if (e["asset_id"], e["kind"]) == (count, "rows")] == [
        "orders"
    ]


@pytest.mark.parametrize("fields", ["all", "none", "some"])
def test_a_join_adds_the_fields_that_it_lists(shop, run, fields):
    name = shop.ref("customers.name", join_alias="C")
    on = ["=", shop.ref("orders.customer_id"), shop.ref("customers.id", join_alias="C")]
    join = shop.stage(
        "customers", alias="C", condition=on, fields=[name] if fields == "some" else fields
    )
    shop.card("Joined", shop.stage("orders", joins=[join], fields=[shop.ref("orders.id")]))
    found = reached(run(), "Joined")
    assert {"orders.customer_id", "customers.id"} <= found
    assert "orders.tax" not in found
    assert ("customers.name" in found) == (fields != "none")
    assert ("customers.email" in found) == (fields == "all")


@pytest.mark.parametrize("name", ["status_2", "C__status"])
def test_two_columns_of_one_name_are_told_apart(shop, run, name):
    on = ["=", shop.ref("orders.customer_id"), shop.ref("customers.id", join_alias="C")]
    join = shop.stage("customers", alias="C", condition=on, fields="all")
    base = shop.card("Base", shop.stage("orders", joins=[join]), archived=True)
    shop.card("Theirs", shop.stage(base, fields=[shop.ref(name)]))
    shop.card("Ours", shop.stage(base, fields=[shop.ref("status")]))
    seed = run()
    assert seed.reports("sales.customers.status") == {"Theirs"}
    assert seed.reports("sales.orders.status") == {"Ours"}


def test_an_implicit_join_reads_both_keys(shop, run):
    region = shop.ref("customers.region", source_field=shop.ids["orders.customer_id"])
    shop.card("By region", shop.stage("orders", breakout=[region]))
    assert reached(run(), "By region") == {"customers.region", "customers.id", "orders.customer_id"}


def test_a_remapped_key_reads_its_display_column(shop, run):
    remap = {"type": "external", "human_readable_field_id": shop.ids["customers.name"]}
    shop.field("orders.customer_id")["dimensions"] = [remap]
    key = shop.ref("orders.customer_id")
    shop.card("Listed", shop.stage("orders", fields=[key]))
    shop.card("Everything", shop.stage("orders"))
    shop.card("Counted", shop.stage("orders", aggregation=[["distinct", key]]))
    first = shop.stage("orders", order_by=[["asc", key]], limit=5)
    shop.card("Sorted", shop.stage(first, fields=[shop.ref("tax")]))
    count = shop.card("Count", shop.stage("orders", aggregation=[["count"]]))
    wiring = [{"parameter_id": "p", "card_id": count, "target": ["dimension", key]}]
    tile = {"card_id": count, "parameter_mappings": wiring}
    shop.dashboard("Filtered", tile, parameters=[{"id": "p"}])
    seed = run()
    for column in ("sales.customers.name", "sales.customers.id"):
        assert seed.reports(column) == {"Listed", "Everything", "Sorted", "Filtered"}
    assert not seed.reports("sales.customers.email")


def test_a_dropped_column_and_a_dropped_table_are_still_found(shop, run):
    shop.field("orders.tax")["active"] = False
    shop.items["table"][shop.ids["customers"]]["active"] = False
    model = shop.card("Orders", shop.stage("orders"), type="model")
    shop.card("Direct", shop.stage("orders", aggregation=[["sum", shop.ref("orders.tax")]]))
    shop.card("By id", shop.stage(model, aggregation=[["sum", shop.ref("orders.tax")]]))
    shop.card("By name", shop.stage(model, aggregation=[["sum", shop.ref("tax")]]))
    shop.card("Whole", shop.stage(model))
    shop.card("Other", shop.stage(model, fields=[shop.ref("amount")]))
    shop.card("Names", shop.stage("customers", fields=[shop.ref("customers.name")]))
    seed = run()
    assert seed.reports("sales.orders.tax") == {"Direct", "By id", "By name", "Whole"}
    assert reached(seed, "Names") == {"customers.name"}
    assert not [line for line in seed.lines if line["record"] in ("problem", "blind")]


def test_a_dropped_column_keeps_a_name_that_a_joined_one_shares(shop, run):
    shop.field("orders.status")["active"] = False
    on = ["=", shop.ref("orders.customer_id"), shop.ref("customers.id", join_alias="C")]
    stage = shop.stage(
        "orders", joins=[shop.stage("customers", alias="C", condition=on, fields="all")]
    )
    saved = [{"name": "status", "id": shop.ids["orders.status"]}]
    base = shop.card("Base", stage, archived=True, result_metadata=saved)
    shop.card("Saved", shop.stage(base, fields=[shop.ref("status")]))
    shop.card("Nested", shop.stage(stage, fields=[shop.ref("status")]))
    assert run().reports("sales.orders.status") == {"Saved", "Nested"}


@pytest.mark.parametrize("nesting", ["nfc_path", "parent_id"])
def test_a_nested_field_counts_as_its_top_column(shop, run, nesting):
    place = {"nfc_path": ["details", "tax"], "parent_id": shop.ids["orders.details"]}
    nested = shop.add("field", table_id=shop.ids["orders"], name="tax", **{nesting: place[nesting]})
    shop.card("Nested", shop.stage("orders", fields=[["field", nested, None]]))
    assert reached(run(), "Nested") == {"orders.details"}


def test_a_model_is_a_dataset_whose_unused_fields_are_mentions(shop, run):
    fields = [shop.ref("orders.amount"), shop.ref("orders.tax")]
    paid = ["=", shop.ref("orders.status"), "paid"]
    model = shop.card("Paid", shop.stage("orders", fields=fields, filter=paid), type="model")
    shop.card("Revenue", shop.stage(model, aggregation=[["sum", shop.ref("amount")]]))
    seed = run()
    assert reached(seed, "Revenue") == {"orders.amount", "orders.status"}
    assert seed.asset("Paid")["record"] == "dataset"
    assert seed.naming("sales.orders.tax") == seed.failing("sales.orders.tax") == {"Paid"}
    assert not seed.naming("sales.orders.details")


def test_a_persisted_model_is_an_extract(shop, run):
    stored, stopped = (shop.card(e, shop.stage("orders"), type="model") for e in ("On", "Off"))
    states = [{"card_id": stored, "state": "persisted"}, {"card_id": stopped, "state": "off"}]
    shop.answers["/api/persist"] = {"data": states}
    seed = run()
    assert [seed.asset(each)["record"] for each in ("On", "Off")] == ["extract", "dataset"]
    assert seed.failing("sales.orders.tax") == {"On"}


def test_a_metric_brings_its_filter_and_not_its_default_grouping(shop, run):
    stage = shop.stage(
        "orders",
        aggregation=[["sum", shop.ref("orders.amount")]],
        filter=["=", shop.ref("orders.status"), "paid"],
        breakout=[shop.ref("orders.ordered_at")],
    )
    metric = shop.card("Revenue", stage, type="metric")
    shop.card("Total", shop.stage("orders", aggregation=[["metric", metric]]))
    by_tax = {"aggregation": [["metric", metric]], "breakout": [shop.ref("orders.tax")]}
    shop.card("On the metric", shop.stage(metric, **by_tax))
    shop.dashboard("Board", metric)
    seed = run()
    own = {"orders.amount", "orders.status"}
    assert reached(seed, "Total") == own
    assert reached(seed, "On the metric") == {*own, "orders.tax"}
    assert reached(seed, "Board") == {*own, "orders.ordered_at"}


def test_segments_and_measures_are_followed(shop, run):
    paid = shop.stage("orders", filter=["=", shop.ref("orders.status"), "paid"])
    segment = shop.add("segment", definition=paid, archived=True)
    taxes = shop.stage("orders", aggregation=[["sum", {}, ["field", {}, shop.ids["orders.tax"]]]])
    measure = shop.add("measure", name="Taxes", definition={"stages": [taxes]})
    stage = shop.stage(
        "orders", filters=[["segment", {}, segment]], aggregation=[["measure", {}, measure]]
    )
    shop.card("Paid taxes", [stage])
    assert reached(run(), "Paid taxes") == {"orders.status", "orders.tax"}


def test_aggregations_of_doubtful_names_all_count(shop, run):
    paid = ["sum-where", shop.ref("orders.amount"), ["=", shop.ref("orders.status"), "paid"]]
    named = ["aggregation-options", ["max", shop.ref("orders.id")], {"name": "Last"}]
    inner = shop.stage("orders", aggregation=[paid, ["sum", shop.ref("orders.tax")], named])
    shop.card("Either", shop.stage(inner, fields=[shop.ref("sum")]))
    shop.card("Named", shop.stage(inner, fields=[shop.ref("Last")]))
    seed = run()
    assert reached(seed, "Either") == {"orders.amount", "orders.status", "orders.tax"}
    assert reached(seed, "Named") == {"orders.id"}


def test_a_sandbox_decides_the_rows_of_its_table(shop, run):
    masked = shop.card(
        "Masked", "select id, upper(email) as name, status from customers", archived=True
    )
    region = {"region": ["dimension", shop.ref("orders.status")]}
    shop.answers["/api/mt/gtap"] = [
        {"table_id": shop.ids["orders"], "card_id": None, "attribute_remappings": region},
        {"table_id": shop.ids["customers"], "card_id": masked, "attribute_remappings": {}},
    ]
    shop.card("Orders", shop.stage("orders", aggregation=[["count"]]))
    shop.card("Names", shop.stage("customers", fields=[shop.ref("customers.name")]))
    seed = run()
    assert reached(seed, "Orders") == {"orders.status"}
    assert reached(seed, "Names") == {"customers.name", "customers.email"}


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ({"filter": ["forecast", 3]}, "the clause forecast is not followed"),
        ({"window": {"size": 3}}, "the part window of its query is not followed"),
        ({"filter": ["segment", 99]}, "it uses a segment that was deleted"),
        ({"filter": ["not-null", ["field", 999, None]]}, "it uses a field that was deleted"),
        ({"aggregation": [["metric", 99]]}, "it uses a metric that was deleted"),
        (
            {"breakout": [["field", "X__y", None]]},
            "it names the column X__y, which its source lacks",
        ),
    ],
)
def test_what_is_not_known_may_read_any_column_of_its_tables(shop, run, parts, cause):
    shop.card("Odd", shop.stage("orders", **{"aggregation": [["count"]], **parts}))
    seed = run()
    assert seed.problems("Odd") == {("problem", cause)}
    assert seed.tiles("sales.orders.tax") == {("Odd", "Odd"): {"unknown"}}
    assert not seed.reports("sales.customers.name")


def test_a_broken_question_costs_only_itself(shop, run):
    shop.card("Loop", shop.stage(1))
    shop.card("Orphan", shop.stage(99), table_id=shop.ids["customers"])
    shop.card("Empty", [])
    shop.card("Fine", shop.stage("orders"))
    seed = run()
    assert seed.problems("Loop") == {("blind", "its questions are each other's sources")}
    assert seed.problems("Orphan") == {("problem", "it uses a question that was deleted")}
    assert [record for record, _ in seed.problems("Empty")] == ["blind"]
    assert seed.reports("sales.orders.tax") == {"Fine"}
