"""Finds the assets that a table name in SQL stands for."""

from __future__ import annotations

import re
from collections.abc import Iterable

from dbt_impact.artifacts import Asset

_PART = r'"[^"\n]+"|`[^`\n]+`|\[[^\]\n]+\]|\b\w[\w$]*'
_NAME = re.compile(rf"(\b(?:from|join)\s+)?((?:{_PART})(?:\.(?:{_PART}))*)", re.I)


def split_name(name: str) -> tuple[str, ...]:
    """The parts of a dotted name, without their quotes."""
    parts: list[str] = []
    for part in re.findall(_PART, name):
        parts += part.strip("`").split(".") if part[0] == "`" else [part.strip('"[]')]
    return tuple(parts)


class TableIndex:
    def __init__(self, assets: Iterable[Asset]) -> None:
        self._by_table: dict[str, list[Asset]] = {}
        for asset in assets:
            if asset.materialized != "ephemeral":
                self._by_table.setdefault(asset.path[-1].lower(), []).append(asset)

    def find(self, name: tuple[str, ...], reader: Asset | None = None) -> list[Asset]:
        """Every asset that the name could mean. A source and a model may be the same table."""
        lower = [part.lower() for part in name]
        found = [each for each in self._by_table.get(lower[-1], ()) if _fits(lower, each)]
        if len(found) < 2:
            return found
        found = [each for each in found if each.path[-len(name) :] == name] or found
        parents = reader.parents if reader else []
        declared = {_folded(each) for each in found if each.id in parents}
        return [each for each in found if _folded(each) in declared] or found

    def seemingly_read(self, text: str, reader: Asset | None = None) -> list[Asset]:
        """The tables that appear in text which cannot be parsed."""
        ctes = {name.lower() for name in re.findall(r"\b(\w+)\s+as\s*\(", text, re.I)}
        found = []
        for keyword, written in set(_NAME.findall(text)):
            name = split_name(written)
            if len(name) > 1 or (keyword and name[0].lower() not in ctes):
                found += self.find(name, reader)
        return found


def _folded(asset: Asset) -> tuple[str, ...]:
    return tuple(part.lower() for part in asset.path)


def _fits(name: list[str], asset: Asset) -> bool:
    database, schema, _ = (part.strip('"`[]') for part in _folded(asset))
    if len(name) == 1:
        return True
    if len(name) == 2:  # DuckDB also takes `database.table`.
        return name[0] == schema or (name[0] == database and schema == "main")
    return name[-2] == schema and database in (name[-3], "")
