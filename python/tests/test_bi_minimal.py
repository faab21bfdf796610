"""Files and servers that leave out what is optional. None is made with the testkit's builders."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from testkit.bi import run_import


def imported(folder, tool, files):
    for name, content in files.items():
        path = folder / "in" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content))
    return run_import(folder, tool, folder / "in", "--dialect", "postgres")


def records(seed, name):
    return {record for record, _ in seed.problems(name)}


def test_a_workbook_with_only_relations_and_columns(tmp_path):
    workbook = """<workbook><datasources><datasource name='shop'><connection class='postgres'>
    <relation name='orders' table='[sales].[orders]' type='table'/></connection>
    <column name='[amount]'/><column name='[note]'/><column name='[tax]'/></datasource>
    </datasources><worksheets>
    <worksheet name='Sum'><table><rows>[shop].[sum:amount:qk]</rows></table></worksheet>
    <worksheet name='Lost'><table><rows>([old].[a] + [old].[b])</rows></table></worksheet>
    <worksheet name='Bare'><table><rows>[amount]</rows></table></worksheet>
    <worksheet name='Blank'><table><rows/></table></worksheet>
    <worksheet name='Listed'><table><view><datasource-dependencies datasource='shop'>
    <column-instance column='[note]' name='[none:note:nk]'/>
    </datasource-dependencies></view></table></worksheet>
    </worksheets></workbook>"""
    seed = imported(tmp_path, "tableau", {"shop.twb": workbook})
    assert seed.reports("sales.orders.amount") == {"Sum"}
    assert seed.reports("sales.orders.note") == {"Listed"}
    assert not seed.reports("sales.orders.tax")
    assert records(seed, "Lost") == records(seed, "Bare") == {"blind"}
    assert not records(seed, "Blank")


LOOKML = """explore: orders {}
view: orders {
  sql_table_name: sales.orders ;;
  dimension: cost { sql: ${TABLE}.cost$usd ;; }
  dimension: size { sql: ${TABLE}."5"" disks" ;; }
}"""


def test_lookml_columns_with_a_dollar_or_a_quote(tmp_path):
    seed = imported(tmp_path, "looker", {"shop.model.lkml": LOOKML})
    assert seed.reports("sales.orders.cost$usd") == {"Orders"}
    assert seed.reports('sales.orders.5" disks') == {"Orders"}
    assert not seed.reports("sales.orders.cost")


def test_a_lookml_dashboard_whose_aliases_multiply(tmp_path):
    lists = "".join(f"  k{at + 1}: &k{at + 1} [{f'*k{at},' * 9}]\n" for at in range(12))
    dashboard = f"- dashboard: d\n  k0: &k0 x\n{lists}  title: *k12\n"
    seed = imported(tmp_path, "looker", {"shop.model.lkml": LOOKML, "d.lookml": dashboard})
    assert "aliases repeat" in str(seed.problems("d.lookml"))


MODEL = {
    "Shop.SemanticModel/definition/model.tmdl": """table Orders
\tcolumn tax
\tpartition p = m
\t\tsource = PostgreSQL.Database("db", "shop"){[Schema="sales",Item="orders"]}[Data]
"""
}
LINK = {"datasetReference": {"byPath": {"path": "../Shop.SemanticModel"}}}
LABELS = [{"queryRef": "Orders.tax"}]
CONFIG = json.dumps({"singleVisual": {"visualType": "card", "projections": {"Values": LABELS}}})
LAYOUTS = [
    {"report.json": {"sections": [{"visualContainers": [{"config": CONFIG}]}]}},
    {
        "definition/pages/pages.json": {"pageOrder": ["p"]},
        "definition/pages/p/visuals/v/visual.json": {
            "visual": {"query": {"queryState": {"Values": {"projections": LABELS}}}}
        },
    },
]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("folder", ["Sales", "Sales.Report"])
def test_a_report_without_definition_pbir_is_blind(tmp_path, layout, folder):
    files = {f"{folder}/{name}": content for name, content in layout.items()}
    others = {"tests/report.json": {"passed": 3}, "site/pages.json": []}
    seed = imported(tmp_path, "powerbi", MODEL | files | others)
    assert {each["name"] for each in seed.assets.values()} == {"Sales", "Shop"}
    assert seed.problems("Sales") == {
        ("blind", "it has no definition.pbir that names its semantic model")
    }


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_visual_that_only_labels_its_fields_is_unknown(tmp_path, layout):
    files = {f"Sales.Report/{k}": v for k, v in (layout | {"definition.pbir": LINK}).items()}
    seed = imported(tmp_path, "powerbi", MODEL | files)
    assert list(seed.tiles("sales.orders.tax").values()) == [{"unknown"}]


def test_a_superset_export_with_few_keys(tmp_path):
    position = "position: {C: {type: CHART, meta: {uuid: c}}}"
    files = {
        "orders.yaml": "table_name: orders\nschema: sales\nuuid: o",
        "pie.yaml": "slice_name: Pie\nuuid: c\ndataset_uuid: o\nviz_type: pie\n"
        "params: {groupby: [region]}",
        "board.yaml": f"dashboard_title: Board\nuuid: b\n{position}",
        "no_layout.yaml": "dashboard_title: No layout\nuuid: n",
        "no_uuid.yaml": f"dashboard_title: No uuid\n{position}",
    }
    seed = imported(tmp_path, "superset", files)
    assert seed.reports("sales.orders.region") == {"Board"}
    assert not seed.reports("sales.orders.tax")
    assert records(seed, "No layout") == records(seed, "no_uuid.yaml") == {"blind"}


class _Answers(BaseHTTPRequestHandler):
    def do_GET(self):
        answer = self.server.answers.get(self.path.partition("?")[0])
        self.send_response(404 if answer is None else 200)
        self.end_headers()
        self.wfile.write(json.dumps(answer or []).encode())

    def log_message(self, *arguments):
        """Keep the output of tests clean."""


@pytest.fixture
def server():
    """It answers 404 for any path that `answers` lacks."""
    with HTTPServer(("127.0.0.1", 0), _Answers) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    ("tiles", "metrics"), [("ordered_cards", "metric"), ("dashcards", "legacy-metric")]
)
def test_an_older_metabase(tmp_path, server, monkeypatch, tiles, metrics):
    def table(number, name, *columns):
        fields = [
            {"id": number * 10 + at, "name": each, "table_id": number}
            for at, each in enumerate(columns)
        ]
        return {"id": number, "db_id": 1, "schema": "sales", "name": name, "fields": fields}

    def card(number, name, query):
        kind = "native" if "query" in query else "query"
        query = {"database": 1, "type": kind, kind: query}
        return {"id": number, "name": name, "dataset_query": query}

    orders = table(1, "orders", "customer_id", "amount", "status", "tax", "note")
    orders["fields"][0]["fk_target_field_id"] = 20
    tables = [orders, table(2, "customers", "id", "region")]
    region = ["field", 21, {"source-field": 10}]
    definition = {"aggregation": [["sum", ["field", 11, None]]], "filter": ["=", region, "North"]}
    by_status = {"aggregation": [["metric", 1]], "breakout": [["field", 12, None]]}
    sql = "select tax from orders [[where status = {{s}}]]"
    cards = [
        card(1, "Revenue", {"source-table": 1, **by_status}),
        card(2, "Statuses", {"source-table": "card__1", "fields": [["field", 12, None]]}),
        card(3, "Taxes", {"query": sql, "template-tags": {"s": {"type": "text"}}}),
    ]
    server.answers = {
        "/api/user/current": {"is_superuser": True},
        "/api/card": cards,
        "/api/collection": [{"id": "root", "name": "Our analytics"}],
        "/api/collection/root/items": {"data": [{"id": 1}], "total": 1},
        "/api/dashboard/1": {"id": 1, "name": "Board", tiles: [{"card_id": 1, "card": cards[0]}]},
        "/api/database/1/metadata": {"name": "Shop", "engine": "postgres", "tables": tables},
        f"/api/{metrics}/1": {"name": "Northern revenue", "definition": definition},
    }
    monkeypatch.setenv("METABASE_API_KEY", "key")
    seed = run_import(tmp_path, "metabase", server.url)
    assert seed.tiles("sales.orders.amount")["Board", "Revenue"] == {"transform"}
    assert seed.reports("sales.customers.region") == {"Board", "Statuses"}
    assert seed.reports("sales.orders.tax") == {"Taxes"}
    assert not seed.reports("sales.orders.note")
    assert not seed.problems("Board")


def test_a_superset_that_does_not_serve_its_security_rules(tmp_path, server, monkeypatch):
    dataset = {"id": 1, "uuid": "o", "table_name": "orders", "schema": "sales", "owners": []}
    database = {"id": 1, "database_name": "Shop", "backend": "postgresql"}
    answers = {
        "me/roles/": {"result": {"roles": {"Admin": []}}},
        **{f"{e}/_info": {"permissions": ["can_write"]} for e in ("chart", "dashboard", "dataset")},
        **{f"{each}/": {"result": [], "count": 0} for each in ("chart", "dashboard")},
        "dataset/": {"result": [dataset], "count": 1},
        "dataset/1": {"result": {**dataset, "database": database}},
    }
    server.answers = {f"/api/v1/{path}": answer for path, answer in answers.items()}
    monkeypatch.setenv("SUPERSET_ACCESS_TOKEN", "token")
    seed = run_import(tmp_path, "superset", server.url)
    assert "row-level security" in str(seed.problems("What the import's login cannot see"))
