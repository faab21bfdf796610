"""A stand-in for a Metabase server on the loopback address, written from its API docs and source.

It asks for credentials, pages a collection's items, hides inactive fields from a database's
metadata, and hides from a user without admin rights what is in a personal collection.
"""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

ADMIN_KEY = "mb_admin_key"
VIEWER_KEY = "mb_viewer_key"
LOGIN = {"username": "ada@example.com", "password": "correct horse"}

_SESSION = "5e55-10b"
_KINDS = ("database", "table", "field", "collection", "card", "dashboard", "document", "user")
_KINDS += ("segment", "measure", "native-query-snippet")


class Refusal(Exception):
    """An answer other than 200. Its argument is the status."""


class Metabase:
    """Fill `items` and `answers`, and use it in a `with`, within which `url` is its address."""

    def __init__(self):
        #: By kind and id.
        self.items = {kind: {} for kind in _KINDS}
        #: Fixed answers by path, which win over all others.
        self.answers = {
            "/api/notification": [],
            "/api/persist": {"data": [], "total": 0, "limit": None, "offset": None},
        }
        #: By path, the statuses that its next calls get.
        self.failures = {}
        self.calls = []

    def add(self, kind, **item):
        item.setdefault("id", len(self.items[kind]) + 1)
        self.items[kind][item["id"]] = item
        return item["id"]

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.metabase = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self._server.shutdown()
        self._server.server_close()

    def answer(self, path, query, headers, body):
        self.calls.append(path)
        if self.failures.get(path):
            raise Refusal(self.failures[path].pop(0))
        if path == "/api/session":
            if body != LOGIN:
                raise Refusal(401)
            return {"id": _SESSION}
        key = headers.get("x-api-key")
        is_admin = key == ADMIN_KEY or headers.get("X-Metabase-Session") == _SESSION
        if not is_admin and key != VIEWER_KEY:
            raise Refusal(401)
        if not is_admin and path == "/api/persist":
            raise Refusal(403)
        if path in self.answers:
            return self.answers[path]
        if path == "/api/mt/gtap":
            raise Refusal(402)
        return _View(self.items, is_admin).get(path, query)


class _View:
    """The server's content as one user sees it."""

    def __init__(self, items, is_admin):
        self.items = items
        self.is_admin = is_admin

    def get(self, path, query):
        if path == "/api/user/current":
            return {"id": 1, "is_superuser": self.is_admin}
        if path == "/api/collection":
            found = (
                e for e in self.live("collection") if e.get("namespace") == query.get("namespace")
            )
            return [{"id": "root", "name": "Our analytics"}, *found]
        if path == "/api/card":
            return [self.card(each) for each in self.live("card")]
        if path == "/api/native-query-snippet":
            return self.live("native-query-snippet")
        if path == "/api/document":
            return {"items": self.live("document")}
        if found := re.fullmatch(r"/api/collection/(\w+)/items", path):
            return self.page(None if found[1] == "root" else int(found[1]), query)
        found = re.fullmatch(r"/api/([a-z-]+)/(\d+)(/metadata|/query_metadata)?", path)
        item = found and self.items.get(found[1], {}).get(int(found[2]))
        if not item:
            raise Refusal(404)
        if not self.can_see(item):
            raise Refusal(403)
        if found[3] == "/metadata":
            tables = [e for e in self.live("table") if e["db_id"] == item["id"]]
            shown = (
                e for e in tables if query.get("include_hidden") or not e.get("visibility_type")
            )
            return {**item, "tables": [self.table(each, "dimensions") for each in shown]}
        if found[3]:
            return self.table(item)
        if found[1] == "dashboard":
            return {**item, "dashcards": [self.dashcard(each) for each in item["dashcards"]]}
        return self.card(item) if found[1] == "card" else item

    def can_see(self, item):
        collection = self.items["collection"].get(item.get("collection_id"), item)
        return self.is_admin or not collection.get("personal_owner_id")

    def live(self, kind):
        return [
            each
            for each in self.items[kind].values()
            if not each.get("archived") and each.get("active", True) and self.can_see(each)
        ]

    def page(self, collection_id, query):
        found = [
            {"id": each["id"], "name": each["name"], "model": kind}
            for kind in ("card", "dashboard")
            if query.get("models", kind) == kind
            for each in self.live(kind)
            if each.get("collection_id") == collection_id
        ]
        offset, limit = int(query.get("offset", 0)), int(query.get("limit", len(found)))
        data = found[offset : offset + limit]
        return {
            "data": data,
            "total": len(found) if data else None,
            "limit": limit,
            "offset": offset,
        }

    def table(self, table, *left_out):
        fields = (each for each in self.live("field") if each["table_id"] == table["id"])
        return {**table, "fields": [{k: e[k] for k in e if k not in left_out} for e in fields]}

    def card(self, card):
        return {
            "creator": self.items["user"].get(card.get("creator_id")),
            **card,
            "collection": self.items["collection"].get(card.get("collection_id")),
        }

    def dashcard(self, dashcard):
        def shown(card_id):
            card = self.items["card"][card_id]
            return card if self.can_see(card) else {"id": card_id}

        card = shown(dashcard["card_id"]) if dashcard.get("card_id") else {}
        return {**dashcard, "card": card, "series": list(map(shown, dashcard.get("series", [])))}


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        url = urlsplit(self.path)
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        arguments = (url.path, dict(parse_qsl(url.query)), self.headers, json.loads(sent or "{}"))
        try:
            status, answer = 200, self.server.metabase.answer(*arguments)
        except Refusal as refusal:
            status, answer = refusal.args[0], "The call was refused."
        body = json.dumps(answer).encode()
        self.send_response(status)
        if status == 429:
            self.send_header("Retry-After", "1")
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, *arguments):
        """Keep the output of tests clean."""


class Shop(Metabase):
    """A stand-in with one Postgres database, and short ways to add content to it."""

    TABLES = (
        "sales.orders: id customer_id amount tax status ordered_at details",
        "sales.customers: id name region email status",
        "sales.targets: region goal",
        "archive.targets: region goal",
    )

    def __init__(self):
        super().__init__()
        self.add("user", common_name="Ada Moss", email="ada@example.com")
        details = {"dbname": "shop", "host": "db.example.com", "user": "reader"}
        self.add("database", name="Warehouse", engine="postgres", details=details)
        #: The ids of tables and fields, by names such as "orders" and "orders.amount".
        self.ids = {}
        for line in self.TABLES:
            schema, table, *columns = re.split(r"\W+", line)
            table_id = self.add("table", db_id=1, schema=schema, name=table)
            self.ids.setdefault(table, table_id)
            for name in columns:
                field_id = self.add(
                    "field", table_id=table_id, name=name, display_name=name.title()
                )
                self.ids.setdefault(f"{table}.{name}", field_id)
        target = self.ids["customers.id"]
        self.field("orders.customer_id").update(semantic_type="type/FK", fk_target_field_id=target)

    def field(self, name):
        return self.items["field"][self.ids[name]]

    def ref(self, name, **options):
        """A reference in MBQL 4: by id to a field such as "orders.tax", otherwise by name."""
        return ["field", self.ids.get(name, name) if "." in name else name, _kebab(options) or None]

    def stage(self, source, **parts):
        """`source` is a table's name, a card's id, or an earlier stage."""
        if isinstance(source, dict):
            return {"source-query": source, **_kebab(parts)}
        return {"source-table": self.ids.get(source, f"card__{source}"), **_kebab(parts)}

    def card(self, name, query, tags=None, **more):
        """Add a question from SQL, a stage of MBQL 4, or a list of stages of MBQL 5."""
        if isinstance(query, str):
            query = {"type": "native", "native": {"query": query, "template-tags": tags or {}}}
        elif isinstance(query, list):
            query = {"lib/type": "mbql/query", "stages": query}
        else:
            query = {"type": "query", "query": query}
        card = {"name": name, "type": "question", "dataset_query": {"database": 1, **query}}
        return self.add("card", **card | more)

    def dashboard(self, name, *tiles, **more):
        """Each tile is a card's id, or a whole dashcard."""
        dashcards = [each if isinstance(each, dict) else {"card_id": each} for each in tiles]
        return self.add("dashboard", name=name, dashcards=dashcards, **more)


def _kebab(options):
    return {key.replace("_", "-"): value for key, value in options.items()}


def reached(seed, report):
    """The columns of the shop that change what a report shows, as in "orders.tax"."""
    found = set()
    for line in Shop.TABLES[:3]:
        table, columns = line.split(": ")
        for column in columns.split():
            tiles = seed.tiles(f"{table}.{column}")
            if any(name == report and kinds - {"mention"} for (name, _), kinds in tiles.items()):
                found.add(f"{table.removeprefix('sales.')}.{column}")
    return found
