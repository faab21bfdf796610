"""What an importer finds: reports, which people look at, and the datasets that they read."""

from __future__ import annotations

import hashlib
import re
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from dbt_impact.bi.uses import NOTHING, ROWS, Kind, Use, Uses, blind


@dataclass(kw_only=True)
class Asset:
    id: str
    #: Its title in the tool.
    name: str
    #: The tool's word for it, such as dashboard, explore or view.
    type: str
    #: The folder, collection or project that holds it, with `/` between the levels.
    folder: str = ""
    url: str = ""
    #: Several owners are separated by `;`, each as `Name` or `Name <address>`.
    owner: str = ""
    owner_email: str = ""
    view_count: int | None = None
    last_viewed_on: date | None = None
    created_on: date | None = None
    #: The file that defines it, from the folder that was imported.
    file: str = ""


class Definition(NamedTuple):
    uses: Uses
    line: int | None = None


@dataclass(kw_only=True)
class Dataset(Asset):
    """A layer between the warehouse and the reports, and a `Source` for what reads it.

    `column` only names a field, so fields may be defined in any order and refer to each other.
    One that is named and never defined is unknown.
    """

    #: Whether it stores a copy, so that it changes only when it is refreshed.
    is_extract: bool = False
    fields: dict[str, Definition] = field(default_factory=dict)
    #: What all of its readers depend on.
    required: Uses = NOTHING
    #: The fields that an extract stores. They count as used even if no report shows them.
    loaded: set[str] = field(default_factory=set)

    def define(self, name: str, uses: Uses, line: int | None = None) -> Uses:
        """Add a field, or more uses to one. Return the use of that field."""
        earlier = self.fields.get(name, Definition(NOTHING))
        self.fields[name] = Definition(earlier.uses | uses, earlier.line or line)
        return self.column(name)

    def load(self, name: str, uses: Uses, line: int | None = None) -> Uses:
        """Add a field that a refresh stores, and so fails without."""
        self.loaded.add(name)
        return self.define(name, uses, line)

    def require(self, uses: Uses) -> None:
        """Add what every reader depends on: the `rows` of its source, or a filter on all of it."""
        self.required |= uses

    def column(self, name: str) -> Uses:
        return frozenset({Use(self.id, name, Kind.COPY)})

    @property
    def rows(self) -> Uses:
        return self.column(ROWS)


@dataclass(kw_only=True)
class Report(Asset):
    """A dashboard, or anything else that people open."""

    #: The uses of each (tile, field).
    tiles: dict[tuple[str, str], Uses] = field(default_factory=dict)

    def add(self, tile: str, field_name: str, uses: Uses) -> None:
        """Add a field of a tile. Wrap a filter's uses in `filtering`.

        For what is no field, such as the rows of the tile's source, leave the name empty.
        """
        key = (tile or "Untitled", field_name)
        self.tiles[key] = self.tiles.get(key, NOTHING) | uses


@dataclass
class Content:
    """All that one import finds."""

    tool: str
    #: Tells the ids of one server from those of another.
    name: str = ""
    datasets: dict[str, Dataset] = field(default_factory=dict)
    reports: dict[str, Report] = field(default_factory=dict)
    #: The files that could not be read, each with the cause.
    unread: dict[str, str] = field(default_factory=dict)
    #: The files and folders that were given, and hold nothing of the tool.
    empty_sources: list[str] = field(default_factory=list)
    #: What this kind of source can never show.
    limits: list[str] = field(default_factory=list)
    _keys: dict[str, str] = field(default_factory=dict)

    def dataset(self, asset_type: str, key: object, name: str) -> Dataset:
        """The dataset with that key, new if need be. A key should outlive a change of title."""
        asset_id = self._id(asset_type, str(key), self.reports)
        return self.datasets.setdefault(asset_id, Dataset(id=asset_id, name=name, type=asset_type))

    def report(self, asset_type: str, key: object, name: str) -> Report:
        asset_id = self._id(asset_type, str(key), self.datasets)
        return self.reports.setdefault(asset_id, Report(id=asset_id, name=name, type=asset_type))

    def unreadable(self, file: str, cause: str) -> None:
        """The file may hold a dashboard, so it becomes a report that may read anything."""
        self.unread[file] = cause
        report = self.report("file", file, file)
        report.file = file
        report.add(file, "", blind(f"the file cannot be read: {cause}"))

    def _id(self, asset_type: str, key: str, others: dict[str, Dataset] | dict[str, Report]) -> str:
        slug = re.sub(r"[^\w.-]+", "_", f"{self.name}.{asset_type}.{key}".lower()).strip("_.")[:150]
        asset_id = f"bi.{self.tool}.{slug}"
        if self._keys.setdefault(asset_id, key) == key and asset_id not in others:
            return asset_id
        return f"{asset_id}-{hashlib.sha256(key.encode()).hexdigest()[:8]}"
