"""Superset's assets as an export lays them out. The API's answers are put in the same form."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from dbt_impact.bi.content import Asset

Json = dict[str, Any]


@dataclass
class Saved:
    """One database, dataset, chart or dashboard."""

    uuid: str
    title: str
    body: Json
    #: Its id on the server, by which templates, layers and layouts refer to it.
    number: int | None = None
    file: str = ""
    url: str = ""
    #: The name and address of each owner.
    owners: list[tuple[str, str]] = field(default_factory=list)
    created_on: date | None = None

    @property
    def place(self) -> str:
        """What to call it when it cannot be read."""
        return self.file or f"{self.title} ({self.uuid})"

    def describe(self, asset: Asset) -> None:
        asset.file, asset.url, asset.created_on = self.file, self.url, self.created_on
        if len(self.owners) == 1:
            asset.owner, asset.owner_email = self.owners[0]
        else:
            asset.owner = "; ".join(
                f"{name} <{address}>" if address else name for name, address in self.owners
            )


@dataclass
class Assets:
    """Several exports may hold versions of one asset. Any may be the live one, so all count."""

    databases: list[Saved] = field(default_factory=list)
    datasets: list[Saved] = field(default_factory=list)
    charts: list[Saved] = field(default_factory=list)
    dashboards: list[Saved] = field(default_factory=list)
    #: The clauses of row-level security, by the uuid of their dataset.
    rules: dict[str, list[str]] = field(default_factory=dict)
    #: Why the server may have more than it showed.
    hidden: list[str] = field(default_factory=list)
    #: Whether a chart that is not here was surely deleted.
    is_whole: bool = False


def mapping(value: Any) -> Json:
    """An object that Superset may store as JSON text, or leave empty. Raises ValueError."""
    found = (json.loads(value) if isinstance(value, str) and value.strip() else value) or {}
    if not isinstance(found, dict):
        raise ValueError("not an object")
    return found


def listed(value: Any) -> list[Any]:
    """The items of a parameter that may hold one value, several or none."""
    return [each for each in (value if isinstance(value, list) else [value]) if each]


def as_number(value: Any) -> int | None:
    return int(value) if str(value).isdecimal() else None


def link(address: str, kind: str, saved: Saved) -> str:
    """Where people open a dashboard, chart or dataset, if that is known."""
    if address and kind == "dashboards":
        return f"{address}/superset/dashboard/{saved.number or saved.uuid}/"
    if address and saved.number and kind == "charts":
        return f"{address}/explore/?slice_id={saved.number}"
    if address and saved.number and kind == "datasets":
        return f"{address}/explore/?datasource_type=table&datasource_id={saved.number}"
    return ""
