"""How questions that are written in SQL are followed."""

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


TEXT = {"type": "text"}


def test_a_bare_name_takes_the_schema_of_the_only_such_table(shop, run):
    shop.items["table"][shop.ids["orders"]]["visibility_type"] = "hidden"
    shop.card("One", "select amount from ORDERS")
    shop.card("Two", "select goal from targets")
    seed = run()
    assert seed.reports("sales.orders.amount") == {"One"}
    assert seed.reports("targets.goal") == {"Two"}
    assert {e["source_database"] for e in seed.lines if e["record"] == "edge"} == {"shop"}
    assert run("--map-connection", "warehouse=sales").reports("sales.targets.goal") == {"Two"}


def test_variables_optional_clauses_and_comments(shop, run):
    sql = """select sum(amount) as total, array[[1, 2]] as pairs, '{{1,2}}' as text from orders
        where ordered_at > {{ since }} -- it's not [[and tax = {{gone}}]]
        [[and status = {{status}} [[and id < {{most}}]] ]]"""
    shop.card("Q", sql, {"since": {"type": "date"}, "status": TEXT, "most": {"type": "number"}})
    seed = run()
    assert reached(seed, "Q") == {
        "orders.amount",
        "orders.ordered_at",
        "orders.status",
        "orders.id",
    }
    assert not seed.problems("Q")


def test_a_default_behind_a_comment_is_read_too(shop, run):
    shop.card("Q", "select id from orders where amount > [[ {{least}} --]] tax", {"least": TEXT})
    assert reached(run(), "Q") == {"orders.id", "orders.amount", "orders.tax"}


@pytest.mark.parametrize("version", [50, 66])
def test_field_filters_and_time_groupings(shop, run, version):
    def tag(name, kind, field):
        place = {"dimension": shop.ref(field)} if version == 50 else {"field-id": shop.ids[field]}
        return {"name": name, "type": kind, **place}

    tags = [tag("f", "dimension", "orders.status"), tag("by", "temporal-unit", "orders.ordered_at")]
    sql = "select {{by}} as period, count(*) as n from orders where {{f}} group by {{by}}"
    if version == 50:
        shop.card("Q", sql, {each["name"]: each for each in tags})
    else:
        shop.card("Q", [{"lib/type": "mbql.stage/native", "native": sql, "template-tags": tags}])
    seed = run()
    assert reached(seed, "Q") == {"orders.status", "orders.ordered_at"}
    assert not seed.problems("Q")


def test_snippets_nest_and_may_be_archived(shop, run):
    shop.add("native-query-snippet", name="paid", content="status = {{status}}")
    old = shop.add(
        "native-query-snippet",
        name="new name",
        content="tax > 0 and {{snippet: paid}}",
        archived=True,
    )
    tags = {"snippet: old name": {"type": "snippet", "snippet-id": old}, "status": TEXT}
    shop.card("Q", "select id from orders where {{snippet: old name}}", tags)
    assert reached(run(), "Q") == {"orders.id", "orders.tax", "orders.status"}


def test_a_table_variable(shop, run):
    tags = {"t": {"type": "table", "table-id": shop.ids["targets"]}}
    shop.card("Q", "select targets.goal from {{t}}", tags)
    assert reached(run(), "Q") == {"targets.goal"}


def test_sql_reads_questions_and_models(shop, run):
    stage = shop.stage(
        "orders",
        breakout=[shop.ref("orders.status")],
        aggregation=[["sum", shop.ref("orders.tax")]],
    )
    shop.card("Taxes", stage, archived=True)
    shop.card("People", shop.stage("customers"), type="model")
    sql = "with t as {{#1-taxes}} select t.sum, p.name from t join {{#2}} p on p.status = t.status"
    shop.card("Q", sql, {"#1-taxes": {"type": "card", "card-id": 1}})
    seed = run()
    assert reached(seed, "Q") == {
        "orders.tax",
        "orders.status",
        "customers.name",
        "customers.status",
    }
    assert not seed.problems("Q")


def test_the_builder_reads_sql_by_the_names_that_the_warehouse_gave(shop, run):
    saved = [{"name": "sum"}, {"name": "top"}]
    sql = "select sum(amount), max(tax) as top from orders"
    base = shop.card("Base", sql, archived=True, result_metadata=saved)
    shop.card("Q", shop.stage(base, fields=[shop.ref("sum")]))
    seed = run()
    assert reached(seed, "Q") == {"orders.amount"}
    assert not seed.problems("Q")


def test_a_nameless_expression_beside_a_star_is_not_taken_for_a_column(shop, run):
    model = shop.card("M", "select *, upper(status) from orders", type="model")
    shop.card("Plain", shop.stage(model, fields=[shop.ref("tax")]))
    shop.card("Nameless", shop.stage(model, fields=[shop.ref("upper")]))
    seed = run()
    assert "orders.status" in reached(seed, "Nameless")
    assert "orders.tax" in reached(seed, "Plain")


def test_a_model_in_sql_maps_its_columns_to_fields(shop, run):
    saved = [{"name": "buyer", "id": shop.ids["orders.customer_id"]}, {"name": "tax"}]
    sql = "select coalesce(customer_id, id) as buyer, tax from orders"
    model = shop.card("M", sql, type="model", result_metadata=saved)
    name = shop.ref("customers.name", source_field=shop.ids["orders.customer_id"])
    shop.card("Q", shop.stage(model, breakout=[name]))
    assert reached(run(), "Q") == {
        "orders.customer_id",
        "orders.id",
        "customers.id",
        "customers.name",
    }


def test_sql_that_cannot_be_traced_is_unknown_and_not_quoted(shop, run):
    shop.card("Bad", "select 'hush' ((( from orders")
    shop.card("New", "select 1 as one from {{thing}}", {"thing": {"type": "hologram"}})
    seed = run()
    assert seed.tiles("sales.orders.tax") == {("Bad", "Bad"): {"unknown"}}
    assert ("blind", "its SQL has a variable of a type that is not followed") in seed.problems(
        "New"
    )
    assert "hush" not in seed.text


def test_databases_that_dbt_does_not_feed_are_not_read(shop, run):
    for name, more in [("Docs", {"engine": "mongo"}), ("Sample", {"is_sample": True}), ("HR", {})]:
        database = shop.add("database", name=name, **{"engine": "postgres", **more})
        shop.card(name, "[{nonsense", database_id=database)
    shop.card("Usage", "[{nonsense", database_id=13371337)
    assert {line["record"] for line in run("--outside", "hr").lines} == {"report", "import"}


@pytest.mark.parametrize(
    ("engine", "details", "schema", "sql", "expected"),
    [
        ("mysql", {"dbname": "sales"}, None, "select `tax` from orders", ("", "sales")),
        ("snowflake", {"db": "SHOP"}, "SALES", "select tax:a::int from orders", ("shop", "sales")),
        ("databricks", {"catalog": "a"}, "b.sales", "select `tax` from orders", ("b", "sales")),
        (
            "bigquery-cloud-sdk",
            {"project-id": "p"},
            "x",
            "select tax from `sales.orders`",
            ("p", "sales"),
        ),
    ],
)
def test_each_driver_has_its_dialect_and_names(shop, run, engine, details, schema, sql, expected):
    shop.items["database"][1].update(engine=engine, details=details)
    shop.items["table"][shop.ids["orders"]]["schema"] = schema
    shop.card("Q", sql)
    lines = [each for each in run().lines if each["source_column"] == "tax"]
    assert {(each["source_database"], each["source_schema"]) for each in lines} == {expected}
