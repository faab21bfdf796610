"""Imports from a real Superset server, which is started on the loopback address.

SUPERSET_BIN is the path of the `superset` executable. Install requirements.txt into a virtual
environment of its own, since Superset needs other versions of libraries than this project does.
"""

import json
import os
import socket
import sqlite3
import subprocess
import time
from contextlib import closing, contextmanager

import pytest
import requests

from dbt_impact import cli
from testkit.bi import run_import

PASSWORD = "only-for-this-test"
CONFIG = """
SECRET_KEY = "only-for-this-test-0123456789abcdefghijklmn"
PREVENT_UNSAFE_DB_CONNECTIONS = False  # The warehouse is a SQLite file.
FEATURE_FLAGS = {"ENABLE_TEMPLATE_PROCESSING": True}
WTF_CSRF_ENABLED = False
FAB_API_MAX_PAGE_SIZE = 2
"""
WAREHOUSE = """
create table orders (id int, amount int, tax int, region text, channel text, note text,
    tenant text, placed_at timestamp, shipped_at timestamp, spare text);
create table members (id int, tier text, region text, age int, nickname text);
"""
#: What only a server knows.
NOT_LINEAGE = ("owner", "owner_email", "created_on", "file")


class Superset:
    def __init__(self, url):
        self.url = url
        self.session = requests.Session()
        login = {"username": "admin", "password": PASSWORD, "provider": "db"}
        self.token = self.call("POST", "security/login", login).json()["access_token"]
        self.session.headers["Authorization"] = f"Bearer {self.token}"

    def call(self, method, path, body=None):
        answer = self.session.request(method, f"{self.url}/api/v1/{path}", json=body, timeout=120)
        assert answer.ok, answer.text
        return answer

    def create(self, kind, **body):
        return self.call("POST", f"{kind}/", body).json()["id"]

    def chart(self, title, dataset, viz_type, dashboards=(), **params):
        return self.create(
            "chart",
            slice_name=title,
            datasource_id=dataset,
            datasource_type="table",
            viz_type=viz_type,
            dashboards=dashboards,
            params=json.dumps(params),
        )

    def role(self, name):
        query = f"(filters:!((col:name,opr:eq,value:{name})))"
        return self.call("GET", f"security/roles/?q={query}").json()["result"][0]["id"]

    @contextmanager
    def rule(self, clause):
        body = {"filter_type": "Regular", "tables": [self.orders], "roles": [self.role("Gamma")]}
        rule = self.create("rowlevelsecurity", name="tenants", clause=clause, **body)
        yield
        self.call("DELETE", f"rowlevelsecurity/{rule}")

    @contextmanager
    def public_dashboards(self):
        """Let the Public role read the list of dashboards."""
        for page in range(1000):
            path = f"security/permissions-resources/?q=(page:{page})"
            found = [
                each["id"]
                for each in self.call("GET", path).json()["result"]
                if (each["permission"]["name"], each["view_menu"]["name"])
                == ("can_read", "Dashboard")
            ]
            if found:
                break
        path = f"security/roles/{self.role('Public')}/permissions"
        self.call("POST", path, {"permission_view_menu_ids": found})
        yield
        self.call("POST", path, {"permission_view_menu_ids": []})


@pytest.fixture(scope="module")
def superset(tmp_path_factory):
    program = os.environ.get("SUPERSET_BIN")
    if not program:
        pytest.fail("set SUPERSET_BIN to the path of the `superset` executable")
    home = tmp_path_factory.mktemp("superset")
    (home / "superset_config.py").write_text(CONFIG)
    with closing(sqlite3.connect(home / "warehouse.db")) as warehouse:
        warehouse.executescript(WAREHOUSE)
    environment = {
        "PATH": os.environ["PATH"],
        "HOME": str(home),
        "SUPERSET_HOME": str(home),
        "SUPERSET_CONFIG_PATH": str(home / "superset_config.py"),
        "SCARF_ANALYTICS": "false",
    }

    def user(name):
        person = ["--firstname", name.title(), "--lastname", "Ames", "--password", PASSWORD]
        return ["--username", name, "--email", f"{name}@example.com", *person]

    for arguments in [
        ["db", "upgrade"],
        ["fab", "create-admin", *user("admin")],
        ["init"],
        ["fab", "create-user", "--role", "Alpha", *user("analyst")],
    ]:
        subprocess.run([program, *arguments], env=environment, cwd=home, check=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [program, "run", "--host", "127.0.0.1", "--port", str(port)]
    with subprocess.Popen(command, env=environment, cwd=home) as process:
        try:
            server = Superset(wait_for(f"http://127.0.0.1:{port}", process))
            fill(server, home / "warehouse.db")
            yield server
        finally:
            process.terminate()


def wait_for(url, process):
    for _ in range(600):
        assert process.poll() is None, "the server has stopped"
        try:
            requests.get(f"{url}/health", timeout=60)
        except requests.ConnectionError:
            time.sleep(0.5)
        else:
            return url
    raise AssertionError("the server does not answer")


def fill(server, warehouse):
    database = server.create(
        "database", database_name="Shop", sqlalchemy_uri=f"sqlite:///{warehouse}"
    )
    home = {"database": database, "schema": "main"}
    orders = server.orders = server.create("dataset", table_name="orders", **home)
    members = server.create("dataset", table_name="members", **home)
    found = server.call("GET", f"dataset/{orders}").json()["result"]
    # `note` loses its entry, as it would in a sync while the column is away.
    columns = [
        {"id": each["id"], "column_name": each["column_name"]}
        for each in found["columns"]
        if each["column_name"] != "note"
    ]
    changes = {
        "columns": [*columns, {"column_name": "gross", "expression": "amount + tax"}],
        "metrics": [{"metric_name": "revenue", "expression": "sum(amount)"}],
        "main_dttm_col": "placed_at",
    }
    server.call("PUT", f"dataset/{orders}", changes)
    sql = (
        f"select tier, age from {{{{ dataset({members}, columns=['tier', 'age', 'region']) }}}} "
        "where 1 = 1 {% if filter_values('area') %}"
        "and region in {{ filter_values('area') | where_in }}{% endif %}"
    )
    tiers = server.create("dataset", table_name="tiers", sql=sql, **home)

    sales = server.create("dashboard", dashboard_title="Sales")
    server.create("dashboard", dashboard_title="Empty")
    trend = server.chart(
        "Trend", orders, "echarts_timeseries_line", [sales], x_axis="placed_at", metrics=["revenue"]
    )
    notes = server.chart(
        "Notes", orders, "table", [sales], query_mode="raw", all_columns=["gross", "note"]
    )
    server.chart("Tiers", tiers, "pie", [sales], groupby=["tier"], metric="count")
    spot = {"type": "latlong", "latCol": "age", "lonCol": "id"}
    layer = server.chart("Spots", members, "deck_scatter", spatial=spot)
    server.chart("Map", orders, "deck_multi", [sales], deck_slices=[layer])
    server.chart("Plugin", members, "acme_wheel", spoke="nickname")
    layout = {
        "ROOT_ID": {"type": "ROOT", "children": ["GRID_ID"]},
        "GRID_ID": {"type": "GRID", "children": ["CHART-a", "CHART-b"]},
        "CHART-a": {"type": "CHART", "children": [], "meta": {"chartId": trend}},
        "CHART-b": {"type": "CHART", "children": [], "meta": {"chartId": notes}},
    }
    channel = {
        "id": "NATIVE_FILTER-a",
        "name": "Channel",
        "filterType": "filter_select",
        "targets": [{"datasetId": orders, "column": {"name": "channel"}}],
        "scope": {"rootPath": ["ROOT_ID"], "excluded": [notes]},
    }
    metadata = {"native_filter_configuration": [channel], "cross_filters_enabled": False}
    changes = {"position_json": json.dumps(layout), "json_metadata": json.dumps(metadata)}
    server.call("PUT", f"dashboard/{sales}", changes)


@pytest.fixture
def as_admin(monkeypatch):
    monkeypatch.delenv("SUPERSET_ACCESS_TOKEN", raising=False)
    monkeypatch.setenv("SUPERSET_USERNAME", "admin")
    monkeypatch.setenv("SUPERSET_PASSWORD", PASSWORD)


pytestmark = pytest.mark.usefixtures("as_admin")


def lineage(imported):
    """Only an export states a limit, and the line of the import counts that one too."""
    lines = [line for line in imported.lines if line["record"] not in ("limit", "import")]
    return [{k: v for k, v in line.items() if k not in NOT_LINEAGE} for line in lines]


def gaps(imported):
    return {line["detail"] for line in imported.lines if line["record"] == "blind"}


def test_the_api_and_the_export_give_the_same_lineage(superset, tmp_path):
    export = tmp_path / "export.zip"
    export.write_bytes(superset.call("GET", "assets/export/").content)

    from_api = run_import(tmp_path, "superset", superset.url)
    from_export = run_import(tmp_path, "superset", export, "--url", superset.url)

    assert lineage(from_api) == lineage(from_export)


def test_columns_reach_their_tiles(superset, tmp_path):
    imported = run_import(tmp_path, "superset", superset.url)

    def tiles(column):
        return {tile for _, tile in imported.tiles(f"main.{column}")}

    assert tiles("orders.amount") == {"Trend", "Notes"}
    assert tiles("orders.tax") == tiles("orders.note") == {"Notes"}
    assert tiles("orders.channel") == {"Trend", "Map"}
    assert tiles("orders.spare") == tiles("orders.tenant") == set()
    assert tiles("members.region") == {"Tiers", "Plugin"}
    assert tiles("members.id") == {"Map", "Spots", "Plugin"}
    assert imported.asset("Sales")["owner"] == "Admin Ames"
    assert imported.asset("Sales")["owner_email"] == "admin@example.com"
    assert imported.asset("Empty")["asset_type"] == "dashboard"
    assert not gaps(imported)
    assert "warehouse.db" not in imported.text


def test_row_level_security_reaches_every_reader(superset, tmp_path, monkeypatch):
    monkeypatch.setenv("SUPERSET_ACCESS_TOKEN", superset.token)
    monkeypatch.delenv("SUPERSET_PASSWORD")
    with superset.rule("tenant = '{{ current_username() }}'"):
        imported = run_import(tmp_path, "superset", superset.url)

    assert {tile for _, tile in imported.tiles("main.orders.tenant")} == {"Trend", "Notes", "Map"}


def test_what_a_lesser_login_cannot_see_is_a_gap(superset, tmp_path, monkeypatch):
    monkeypatch.setenv("SUPERSET_USERNAME", "analyst")

    assert gaps(run_import(tmp_path, "superset", superset.url)) == {
        "only an admin sees every dashboard and chart",
        "the login may not read the rules of row-level security",
    }


def test_a_public_list_does_not_hide_dashboards_silently(superset, tmp_path):
    with superset.public_dashboards():
        imported = run_import(tmp_path, "superset", superset.url)

    assert gaps(imported) == {"the server lists dashboards as it does for the Public role"}


@pytest.mark.parametrize("variable", ["SUPERSET_PASSWORD", "SUPERSET_ACCESS_TOKEN"])
def test_wrong_credentials_write_no_seed(superset, tmp_path, monkeypatch, capsys, variable):
    monkeypatch.setenv(variable, "wrong")
    seed = tmp_path / "seed.csv"

    assert cli.main(["import", "superset", superset.url, "--output", str(seed)]) != 0
    assert variable in capsys.readouterr().err
    assert not seed.exists()
