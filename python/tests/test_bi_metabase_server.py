"""What becomes a report, and how the server is called."""

import json

import pytest

from dbt_impact import cli
from dbt_impact.bi.metabase import server as calls
from testkit.bi import run_import
from testkit.metabase import ADMIN_KEY, LOGIN, VIEWER_KEY, Shop, reached


@pytest.fixture
def shop(monkeypatch):
    monkeypatch.setenv("METABASE_API_KEY", ADMIN_KEY)
    with Shop() as server:
        yield server


@pytest.fixture
def run(shop, tmp_path):
    return lambda *arguments: run_import(tmp_path, "metabase", shop.url, *arguments)


def total(shop, column, name=None, **more):
    stage = shop.stage("orders", aggregation=[["sum", shop.ref(f"orders.{column}")]])
    return shop.card(name or column.title(), stage, **more)


def wiring(card_id, target, **options):
    return {"parameter_id": "p", "card_id": card_id, "target": ["dimension", target, options]}


FILTER = [{"id": "p", "name": "Filter"}]


def test_a_filter_reaches_only_the_tiles_that_it_is_wired_to(shop, run):
    amount, tax = total(shop, "amount"), total(shop, "tax")
    region = shop.ref("customers.region", source_field=shop.ids["orders.customer_id"])
    removed = {**wiring(amount, shop.ref("orders.status")), "parameter_id": "removed"}
    tile = {"card_id": amount, "parameter_mappings": [wiring(amount, region), removed]}
    shop.dashboard("Sales", tile, tax, parameters=FILTER)
    seed = run()
    for column in ("customers.region", "customers.id", "orders.customer_id"):
        assert seed.tiles(f"sales.{column}") == {("Sales", "Amount"): {"inspect"}}
    assert not seed.reports("sales.orders.status")


def test_a_filter_applies_at_its_stage_or_to_a_model(shop, run):
    rate = {"Rate": ["/", shop.ref("orders.tax"), 2]}
    staged = shop.card(
        "Staged", shop.stage(shop.stage("orders", expressions=rate, aggregation=[["count"]]))
    )
    model = shop.card("Model", "select status as state from customers", type="model")
    tiles = [
        {
            "card_id": staged,
            "parameter_mappings": [wiring(staged, ["expression", "Rate"], **{"stage-number": 0})],
        },
        {"card_id": model, "parameter_mappings": [wiring(model, shop.ref("state"))]},
    ]
    shop.dashboard("Sales", *tiles, parameters=FILTER)
    seed = run()
    assert "inspect" in seed.tiles("sales.orders.tax")["Sales", "Staged"]
    assert "inspect" in seed.tiles("sales.customers.status")["Sales", "Model"]
    assert reached(seed, "Sales") == {"orders.tax", "customers.status"}


def test_series_visualizer_sources_and_goals_belong_to_their_tile(shop, run):
    first, second, third, goal = (total(shop, e) for e in ("amount", "tax", "id", "details"))
    visualizer = {
        "settings": {"card.title": "Mixed"},
        "columnValuesMapping": {"COLUMN_1": [{"sourceId": f"card:{third}"}, "$_card:1_name"]},
    }
    settings = {
        "visualization": visualizer,
        "graph.goal_value": {"type": "card", "id": goal, "column": "sum"},
    }
    heading = {"visualization_settings": {"virtual_card": {"display": "heading"}}}
    shop.dashboard(
        "Sales", {"card_id": first, "series": [second], "visualization_settings": settings}, heading
    )
    seed = run()
    assert reached(seed, "Sales") == {"orders.amount", "orders.tax", "orders.id", "orders.details"}
    assert set(seed.tiles("sales.orders.id")) == {("Sales", "Mixed")}
    assert not seed.problems("Sales")


def test_a_click_opens_a_question_with_a_filter(shop, run):
    target = {"type": "dimension", "id": json.dumps(["dimension", shop.ref("orders.status")])}
    click = {"type": "link", "linkType": "question", "targetId": total(shop, "tax")}
    click["parameterMapping"] = {target["id"]: {"target": target}}
    settings = {"column_settings": {'["name","sum"]': {"click_behavior": click}}}
    shop.dashboard("Sales", {"card_id": total(shop, "amount"), "visualization_settings": settings})
    seed = run()
    assert seed.tiles("sales.orders.status") == {("Sales", "Amount → Tax"): {"inspect"}}
    assert seed.reports("sales.orders.tax") == {"Sales", "Tax"}


def test_a_filter_takes_its_choices_from_a_model(shop, run):
    model = shop.card("People", shop.stage("customers"), type="model")
    source = {"card_id": model, "value_field": shop.ref("customers.region")}
    region = {"name": "Region", "values_source_type": "card", "values_source_config": source}
    shop.dashboard("Sales", parameters=[region])
    seed = run()
    assert set(seed.tiles("sales.customers.region")) == {("Sales", "Filter: Region")}
    assert reached(seed, "Sales") == {"customers.region"}


def test_actions_and_strange_tiles_do_not_pass_for_text(shop, run):
    sql = {"type": "native", "database": 1, "native": {"query": "delete from orders where tax = 0"}}
    button = {"virtual_card": {"display": "action"}}
    shop.dashboard("Admin", {"action": {"dataset_query": sql}, "visualization_settings": button})
    shop.dashboard("New", {"visualization_settings": {"virtual_card": {"display": "hologram"}}})
    seed = run()
    assert seed.reports("sales.orders.tax") == {"Admin"}
    assert seed.problems("New") == {("blind", "it has a kind of tile that is not followed")}


def test_which_items_are_reports(shop, run):
    placed = [total(shop, "tax", name) for name in ("Placed", "Alerted", "Old alert")]
    public = total(shop, "tax", "Public", public_uuid="5ec2e7")
    shop.dashboard(
        "Live", *placed, public, total(shop, "amount", "Archived, in use", archived=True)
    )
    shop.dashboard("Archived", total(shop, "tax", "Left behind"), archived=True)
    total(shop, "tax", "Archived question", archived=True)
    total(shop, "tax", "Archived model", archived=True, type="model")
    embed = {"type": "cardEmbed", "attrs": {"id": total(shop, "tax", "Embedded")}}
    shop.add("document", name="Memo", document={"type": "doc", "content": [embed]})
    shop.dashboard(
        "Usage", collection_id=shop.add("collection", name="U", type="instance-analytics")
    )
    tenants = shop.add("collection", name="T", namespace="shared-tenant-collection")
    shop.dashboard("For tenants", collection_id=tenants)
    shop.answers["/api/notification"] = [{"payload": {"card_id": placed[1]}}, {"payload": None}]
    shop.answers["/api/alert"] = [{"card": {"id": placed[2]}}]
    seed = run()
    questions = ("Alerted", "Old alert", "Public", "Left behind")
    assert {each["name"]: each["asset_type"] for each in seed.assets.values()} == {
        **dict.fromkeys(questions, "question"),
        **dict.fromkeys(("Live", "For tenants"), "dashboard"),
        "Memo": "document",
    }
    assert seed.reports("sales.orders.amount") == {"Live"}
    assert seed.reports("sales.orders.tax") == {*questions, "Live", "Memo"}
    assert "5ec2e7" not in seed.text


def test_links_owners_folders_and_usage(shop, run):
    parent = shop.add("collection", name="Finance", location="/")
    child = shop.add("collection", name="Monthly", location=f"/{parent}/")
    times = {"last_viewed_at": "2025-03-04T09:00:00.1Z", "created_at": "2024-01-02T09:00:00Z"}
    shop.dashboard("Close", collection_id=child, creator_id=1, view_count=12, **times)
    robot = shop.add("user", common_name="Loader", email="api-key-user-1@api-key.invalid")
    total(shop, "tax", creator_id=robot, last_used_at="2025-05-06T09:00:00Z")
    seed = run()
    keys = ("url", "folder", "owner", "owner_email", "view_count", "last_viewed_on", "created_on")
    close, tax = ([seed.asset(name)[key] for key in keys] for name in ("Close", "Tax"))
    assert close[:4] == [
        f"{shop.url}/dashboard/1",
        "Finance/Monthly",
        "Ada Moss",
        "ada@example.com",
    ]
    assert close[4:] == ["12", "2025-03-04", "2024-01-02"]
    assert tax == [f"{shop.url}/question/1", "Our analytics", "Loader", "", "", "2025-05-06", ""]
    assert not any(each in seed.text for each in (ADMIN_KEY, "db.example.com", "reader"))


def test_a_key_without_admin_rights_leaves_a_gap(shop, run, monkeypatch, capsys):
    personal = shop.add("collection", name="Ada's", personal_owner_id=1)
    hidden = total(shop, "tax", collection_id=personal)
    shop.dashboard("Private", hidden, collection_id=personal)
    shop.dashboard("Shared", hidden, total(shop, "amount", type="model"))
    seed = run()
    assert seed.reports("sales.orders.tax") == {"Private", "Shared"}
    assert not [line for line in seed.lines if line["record"] == "blind"]

    monkeypatch.setenv("METABASE_API_KEY", VIEWER_KEY)
    seed = run()
    assert seed.reports("sales.orders.amount") == {"Shared"}
    for name in ("Shared", "Collections that the import cannot see"):
        assert [record for record, _ in seed.problems(name)] == ["blind"]
    assert "no admin rights" in capsys.readouterr().out


def test_a_password_logs_in_once(shop, run, monkeypatch):
    monkeypatch.delenv("METABASE_API_KEY")
    for name, value in LOGIN.items():
        monkeypatch.setenv(f"METABASE_{name.upper()}", value)
    total(shop, "tax")
    assert run().reports("sales.orders.tax") == {"Tax"}
    assert shop.calls.count("/api/session") == 1


def test_pages_and_a_rate_limit(shop, run, monkeypatch, capsys):
    monkeypatch.setattr(calls, "PAGE_SIZE", 2)
    card = total(shop, "tax")
    for number in range(5):
        shop.dashboard(f"Board {number}", card)
    shop.failures["/api/dashboard/3"] = [429]
    assert len(run().reports("sales.orders.tax")) == 5
    assert shop.calls.count("/api/collection/root/items") == 3
    assert shop.calls.count("/api/dashboard/3") == 2
    assert not [each for each in shop.calls if each.startswith(("/api/card/", "/api/field/"))]
    assert "Read 5 of 5 dashboards" in capsys.readouterr().err


@pytest.fixture
def refusal(shop, run, tmp_path, capsys):
    """After one good import, gives the error of a second, which must leave the seed alone."""
    shop.field("orders.tax")["active"] = False
    shop.dashboard("Sales", total(shop, "tax"))
    before = run().text

    def error(source=shop.url):
        seed = tmp_path / "impact_bi_metabase.csv"
        typed = [
            "import",
            "metabase",
            source,
            "--output",
            str(seed),
            "--project-dir",
            str(tmp_path),
        ]
        assert cli.main(typed) == 2
        assert seed.read_text(encoding="utf-8") == before
        return capsys.readouterr().err.splitlines()[-1]

    return error


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/api/card", 500),
        ("/api/collection/root/items", 404),
        ("/api/dashboard/1", 404),
        ("/api/database/1/metadata", 500),
        ("/api/field/4", 403),
        ("/api/mt/gtap", 500),
    ],
)
def test_a_failed_call_leaves_the_last_seed(shop, refusal, path, status):
    shop.failures[path] = [status]
    message = refusal()
    assert path in message
    assert f"({status})" in message


def test_bad_credentials_and_addresses(shop, refusal, monkeypatch):
    assert "the address of one Metabase server" in refusal("exports/")
    assert "hush" not in refusal(shop.url.replace("//", "//ada:hush@"))
    monkeypatch.setenv("METABASE_API_KEY", "wrong")
    assert "was refused (401); check METABASE_API_KEY" in refusal()
    monkeypatch.delenv("METABASE_API_KEY")
    monkeypatch.delenv("METABASE_PASSWORD", raising=False)
    assert "set METABASE_API_KEY, or" in refusal()


def test_answers_that_do_not_add_up(shop, refusal):
    shop.answers["/api/collection/root/items"] = {"data": [{"id": 1}], "total": 2}
    assert "changed as it was read" in refusal()
    shop.answers["/api/user/current"] = []
    assert "does not answer as Metabase does" in refusal()
