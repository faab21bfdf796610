"""The calls to Metabase's API."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import cached_property
from typing import Any

from dbt_impact.bi.api import Api
from dbt_impact.errors import UserError

Json = dict[str, Any]

PAGE_SIZE = 200

_CREDENTIALS = "METABASE_API_KEY, or METABASE_USERNAME and METABASE_PASSWORD"
#: Metabase's reports on its own usage, which nobody can edit, and the trash.
_SKIPPED_COLLECTIONS = ("instance-analytics", "trash")
_TENANT_NAMESPACES = ("shared-tenant-collection", "tenant-specific")


class Missing(Exception):
    """A query needs something that the server does not give. The message is the cause."""


class Server:
    def __init__(self, url: str) -> None:
        self.api = Api(url, _CREDENTIALS)
        self._log_in()
        self.is_admin = bool(self.api.get("/api/user/current")["is_superuser"])
        # To an admin nothing is forbidden, so a 403 is then a failure, such as a proxy's.
        self._absent = (404,) if self.is_admin else (403, 404)
        self._items: dict[tuple[str, int], Json | None] = {}

        cards = self.api.get("/api/card")
        self.remember("card", cards)
        self.live_cards: list[Json] = [each for each in cards if _is_live(each)]
        # A list covers one namespace, so a card may be in a collection that no list has.
        found = [each["collection"] for each in cards if each.get("collection")]
        for namespace in _TENANT_NAMESPACES:
            listed = self.api.get("/api/collection", namespace=namespace)
            found += [each for each in listed if each["id"] != "root"]
        found += self.api.get("/api/collection")
        self.collections: dict[int | str, Json] = {each["id"]: each for each in found}

    def item(self, kind: str, item_id: int) -> Json | None:
        """One card, field or the like, even if archived or inactive. None if gone or hidden."""
        key = (kind, int(item_id))
        if key not in self._items:
            self._items[key] = self.optional(f"/api/{kind}/{key[1]}")
        return self._items[key]

    def remember(self, kind: str, items: list[Json]) -> None:
        """Keep what came inside another answer, to spare `item` its call."""
        for each in items:
            self._items.setdefault((kind, each["id"]), each)

    def legacy_metric(self, metric_id: int) -> Json | None:
        """Until version 51 a metric was no card, and had ids of its own."""
        found = self.item("legacy-metric", metric_id) or self.item("metric", metric_id)
        return found if found and "definition" in found else None

    def optional(self, path: str, **params: str) -> Any:
        return self.api.get(path, self._absent, **params)

    def lacks(self, what: str) -> str:
        """The cause for something, such as "a field", that `item` did not find."""
        state = "was deleted" if self.is_admin else "was deleted or is hidden from the import"
        return f"it uses {what} that {state}"

    def dashboard_ids(self, progress: Callable[[str, int, int], None]) -> list[int]:
        # The plain list of dashboards is deprecated, and a search gives only its best matches.
        wanted = [key for key, each in self.collections.items() if _is_kept(each)]
        found: set[int] = set()
        for done, key in enumerate(wanted, 1):
            found |= self._dashboards_in(key)
            progress("collections", done, len(wanted))
        return sorted(found)

    def documents(self) -> list[Json]:
        answer = self.api.get("/api/document", (402, *self._absent))
        return list(answer["items"]) if answer else []

    def sandboxes(self) -> list[Json]:
        # Only paid plans have them, and the others refuse in each of these ways.
        return list(self.api.get("/api/mt/gtap", (402, 403, 404)) or [])

    @cached_property
    def snippets(self) -> dict[str, Json]:
        found = self.api.get("/api/native-query-snippet")
        self.remember("native-query-snippet", found)
        return {each["name"]: each for each in found}

    @cached_property
    def alerted_cards(self) -> set[int]:
        # Version 54 turned alerts into notifications.
        notifications = self.optional("/api/notification") or []
        alerts = self.optional("/api/alert") or []
        ids = [(each.get("payload") or {}).get("card_id") for each in notifications]
        return set(filter(None, ids + [(each.get("card") or {}).get("id") for each in alerts]))

    @cached_property
    def persisted_cards(self) -> set[int]:
        # In any other state, such as after a failed refresh, readers get the model's live query.
        entries = (self.optional("/api/persist") or {"data": []})["data"]
        return {each["card_id"] for each in entries if each["state"] in ("persisted", "refreshing")}

    def _log_in(self) -> None:
        key = os.environ.get("METABASE_API_KEY", "").strip()
        login = {
            name: os.environ.get(f"METABASE_{name.upper()}") for name in ("username", "password")
        }
        if key:
            self.api.session.headers["x-api-key"] = key
        elif all(login.values()):
            session = self.api.post("/api/session", login)
            self.api.session.headers["X-Metabase-Session"] = session["id"]
        else:
            raise UserError(f"set {_CREDENTIALS} to log in to Metabase")

    def _dashboards_in(self, collection_id: int | str) -> set[int]:
        path = f"/api/collection/{collection_id}/items"
        items: list[Json] = []
        totals = set()
        while True:
            page = self.api.get(path, models="dashboard", limit=PAGE_SIZE, offset=len(items))
            items += page["data"]
            total = page["total"] or 0  # It is null for an empty collection.
            totals.add(total)
            if len(items) >= total or not page["data"]:
                break
        ids = {each["id"] for each in items}
        # A dashboard that is added or removed between two pages shifts another out of sight.
        if totals != {len(ids)}:
            raise UserError(f"the collection {collection_id} changed as it was read; try again")
        return ids


def _is_kept(collection: Json) -> bool:
    return not collection.get("archived") and collection.get("type") not in _SKIPPED_COLLECTIONS


def _is_live(card: Json) -> bool:
    return not card.get("archived") and _is_kept(card.get("collection") or {})
