"""Fills in an asset's link, folder, owner and usage."""

from __future__ import annotations

from datetime import date

from dbt_impact.bi.content import Asset
from dbt_impact.bi.metabase.server import Json, Server


class Labels:
    def __init__(self, server: Server) -> None:
        self.server = server
        server.remember("user", [e["creator"] for e in server.live_cards if e.get("creator")])

    def fill(self, asset: Asset, item: Json) -> None:
        asset.url = f"{self.server.api.url}/{asset.type}/{item['id']}"
        asset.folder = self._folder(item.get("collection_id") or "root")
        asset.view_count = item.get("view_count")
        asset.last_viewed_on = _day(item.get("last_viewed_at") or item.get("last_used_at"))
        asset.created_on = _day(item.get("created_at"))
        creator = item.get("creator")
        if not creator and item.get("creator_id"):
            creator = self.server.item("user", item["creator_id"])
        if creator:
            email = creator.get("email") or ""
            asset.owner = creator.get("common_name") or ""
            # Metabase makes up such an address for the user behind an API key.
            asset.owner_email = "" if email.endswith(".invalid") else email

    def _folder(self, collection_id: int | str) -> str:
        collections = self.server.collections
        location = collections.get(collection_id, {}).get("location") or ""
        path = [*(int(each) for each in location.split("/") if each.isdigit()), collection_id]
        return "/".join(collections[each]["name"] for each in path if each in collections)


def _day(timestamp: str | None) -> date | None:
    return date.fromisoformat(timestamp[:10]) if timestamp else None
