"""Superset's API, against a stand-in. integration_tests/superset runs a real server."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest

from dbt_impact import cli
from testkit.bi import run_import
from testkit.superset import ADDRESS, causes, chart, dashboard, dataset, orders, reached

ADA = {"id": 1, "first_name": "Ada", "last_name": "Ames", "email": "ada@example.com"}
BEN = {"id": 2, "first_name": "Ben", "last_name": "Bell", "email": "ben@example.com"}
DATABASE = {"id": 1, "database_name": "Shop", "backend": "postgresql"}


class StandIn(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.token, self.logins = "token-0", []
        self.roles, self.permissions = ["Admin"], ["can_read", "can_write"]
        #: For a path, what to do on its next calls: answer with a status, or call a function.
        self.events = {}
        tiles = [
            chart("Ids", number=1, groupby=["id"]),
            chart("Taxes", on="view", number=2, groupby=["tax"]),
            chart(
                "Plugin", "wheel", number=3, query_context='{"queries": [{"columns": ["note"]}]}'
            ),
        ]
        # The layout lacks one chart, and keeps the place of one that was deleted.
        board = dashboard("Board", [tiles[0], chart("Deleted", number=9)])
        view = dataset("view", "tax", 2, sql="select tax from orders")
        clause = (
            "region in (select g.region from grants g where g.who = '{{ current_username() }}')"
        )
        self.rows = {
            "dataset": [{**each, "database": DATABASE, "owners": []} for each in (orders(), view)],
            "chart": [
                {
                    **each,
                    "params": json.dumps(each["params"]),
                    "datasource_type": "table",
                    "datasource_id": 2 if each["id"] == 2 else 1,
                    "dashboards": [{"id": 5}] if each["id"] < 3 else [],
                    "owners": [BEN, ADA],
                }
                for each in tiles
            ],
            "dashboard": [
                {
                    "id": 5,
                    "uuid": "Board",
                    "dashboard_title": "Board",
                    "owners": [ADA],
                    "position_json": json.dumps(board["position"]),
                    "json_metadata": json.dumps(board["metadata"]),
                }
            ],
            "rowlevelsecurity": [{"id": 1, "clause": clause, "tables": [{"id": 1}]}],
        }

    def answer(self, path, query):
        kind, _, rest = path.partition("/")
        if kind == "me":
            return {"result": {"roles": {each: [] for each in self.roles}}}
        if kind == "database":
            return {"result": {"sqlalchemy_uri": ADDRESS}}
        if rest == "_info":
            return {"permissions": self.permissions}
        rows = self.rows[kind]
        if rest:
            return {"result": next(each for each in rows if each["id"] == int(rest))}
        page = re.search(r"page:(\d+)", query)
        start = 2 * int(page[1] if page else 0)  # It caps a page at two rows.
        return {"count": len(rows), "result": rows[start : start + 2]}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        login = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.logins.append(login)
        self.server.token = f"token-{len(self.server.logins)}"
        self.send(
            200 if login["password"] == "sesame" else 401, {"access_token": self.server.token}
        )

    def do_GET(self):
        url = urlsplit(self.path)
        path = url.path.removeprefix("/api/v1/")
        event = (self.server.events.get(path) or [None]).pop(0)
        if isinstance(event, int):
            self.send(event, {})
            return
        if event:
            event()
        if self.headers["Authorization"] == f"Bearer {self.server.token}":
            self.send(200, self.server.answer(path, parse_qs(url.query).get("q", [""])[0]))
        else:
            self.send(401, {"msg": "Token has expired"})

    def send(self, status, body):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    for each in ("ACCESS_TOKEN", "AUTH_PROVIDER", "ADMIN_ROLE"):
        monkeypatch.delenv(f"SUPERSET_{each}", raising=False)
    monkeypatch.setenv("SUPERSET_USERNAME", "importer")
    monkeypatch.setenv("SUPERSET_PASSWORD", "sesame")
    with StandIn() as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_a_server_gives_lineage_owners_and_links(server, tmp_path, capsys):
    imported = run_import(tmp_path, "superset", server.url)

    assert set(imported.tiles("sales.orders.tax")) == {("Board", "Taxes")}
    assert reached(imported, tile="Plugin") == {"note", "region"}
    board = imported.asset("Board")
    assert (board["owner"], board["owner_email"]) == ("Ada Ames", "ada@example.com")
    assert board["url"] == f"{server.url}/superset/dashboard/5/"
    owners = "Ada Ames <ada@example.com>; Ben Bell <ben@example.com>"
    assert imported.asset("Plugin")["owner"] == owners
    assert not causes(imported, "blind") | causes(imported, "problem")
    assert not re.search("sesame|importer|token-|hunter2|db.internal", imported.text)
    assert "Read 3 of 3 charts" in capsys.readouterr().err


def test_row_level_security_reaches_whatever_reads_the_table(server, tmp_path):
    imported = run_import(tmp_path, "superset", server.url)

    assert reached(imported, tile="Ids") == {"id", "region"}
    assert reached(imported, tile="Taxes") == {"tax", "region"}
    assert reached(imported, "grants", "who region since", "Taxes") == {"who", "region"}
    assert imported.failing("sales.orders.region") >= {"orders"}


def test_an_expired_token_and_a_rate_limit_are_outlasted(server, tmp_path, monkeypatch):
    monkeypatch.setenv("SUPERSET_AUTH_PROVIDER", "LDAP")
    server.events = {"chart/": [429], "rowlevelsecurity/": [lambda: setattr(server, "token", "")]}

    imported = run_import(tmp_path, "superset", server.url)

    assert [each["provider"] for each in server.logins] == ["ldap", "ldap"]
    assert reached(imported, tile="Ids") == {"id", "region"}


def test_a_token_needs_no_login(server, tmp_path, monkeypatch):
    monkeypatch.setenv("SUPERSET_ACCESS_TOKEN", "token-0\n")
    monkeypatch.setenv("SUPERSET_ADMIN_ROLE", "Root")
    server.roles = ["Root"]

    assert not causes(run_import(tmp_path, "superset", server.url), "blind")
    assert not server.logins


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"roles": ["Alpha"]}, "only an admin"),
        ({"permissions": ["can_read"]}, "the Public role"),
        ({"events": {"rowlevelsecurity/": [403, 403]}}, "row-level security"),
    ],
)
def test_what_the_login_cannot_see_is_a_gap(server, tmp_path, change, cause):
    vars(server).update(change)

    imported = run_import(tmp_path, "superset", server.url)

    ((record, found),) = imported.problems("What the import's login cannot see")
    assert record == "blind"
    assert cause in found
    assert imported.reports("sales.orders.id") == {"Board"}


@pytest.mark.parametrize(
    ("variables", "events", "message"),
    [
        ({"SUPERSET_PASSWORD": ""}, {}, "set SUPERSET_USERNAME"),
        ({"SUPERSET_PASSWORD": "wrong"}, {}, "refused (401)"),
        ({"SUPERSET_AUTH_PROVIDER": "oauth"}, {}, "must be db or ldap"),
        ({"SUPERSET_ACCESS_TOKEN": "stale"}, {}, "check SUPERSET_ACCESS_TOKEN"),
        ({"SUPERSET_ACCESS_TOKEN": "Bearer stale"}, {}, "the token alone"),
        ({}, {"dashboard/5": [500]}, "failed (500)"),
        ({}, {"dataset/2": [404]}, "failed (404)"),
        ({}, {"chart/": [None, 403]}, "refused (403)"),
        ({}, {"rowlevelsecurity/": [500]}, "failed (500)"),
        ({}, {"rowlevelsecurity/": [422, 422]}, "failed (422)"),
        ({}, {"chart/": [200]}, "does not answer as Superset"),
    ],
)
def test_a_failed_call_leaves_the_seed(
    server, tmp_path, monkeypatch, capsys, variables, events, message
):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    server.events = events

    assert message in failure(server, tmp_path, capsys)


@pytest.mark.parametrize("change", [list.pop, list.reverse])
def test_a_list_that_changes_between_pages_is_refused(server, tmp_path, capsys, change):
    server.events = {"chart/": [None, lambda: change(server.rows["chart"])]}

    assert "changed while it was read" in failure(server, tmp_path, capsys)


def failure(server, folder, capsys):
    seed = folder / "seed.csv"
    seed.write_text("the last import")
    assert cli.main(["import", "superset", server.url, "--output", str(seed)]) != 0
    assert seed.read_text() == "the last import"
    return capsys.readouterr().err
