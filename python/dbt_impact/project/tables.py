"""Finds the assets that a table name in SQL stands for."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from dbt_impact.project.artifacts import Asset

_PART = r'"[^"\n]+"|`[^`\n]+`|\[[^\]\n]+\]|\b\w[\w$]*'
_NAME = re.compile(rf"(\b(?:from|join)\s+)?((?:{_PART})(?:\.(?:{_PART}))*)", re.I)


def split_name(name: str) -> tuple[str, ...]:
    """The parts of a dotted name, without their quotes."""
    parts: list[str] = []
    for part in re.findall(_PART, name):
        parts += part.strip("`").split(".") if part[0] == "`" else [part.strip('"[]')]
    return tuple(parts)


class _Entry(NamedTuple):
    asset: Asset
    folded: tuple[str, ...]

    def fits(self, name: list[str]) -> bool:
        database, schema, _ = self.folded
        if len(name) == 1:
            return True
        if len(name) == 2:  # DuckDB also takes `database.table`.
            return name[0] == schema or (name[0] == database and schema == "main")
        return name[-2] == schema and database in (name[-3], "")


class TableIndex:
    def __init__(self, assets: Iterable[Asset]) -> None:
        self._by_table: dict[str, list[_Entry]] = {}
        for asset in assets:
            if asset.materialized != "ephemeral":
                for path in dict.fromkeys(asset.paths):
                    folded = tuple(part.strip('"`[]').lower() for part in path)
                    self._by_table.setdefault(folded[-1], []).append(_Entry(asset, folded))
        self._wildcards = [table for table in self._by_table if table.endswith("*")]

    def find(self, name: tuple[str, ...], reader: Asset | None = None) -> list[Asset]:
        """Every asset that the name could mean. A source and a model may be the same table."""
        lower = [part.lower() for part in name]
        found = [each for each in self._by_table.get(lower[-1], ()) if each.fits(lower)]
        if len(name) > 1:
            found += [
                each
                for table in self._overlapping(lower[-1])
                for each in self._by_table[table]
                if each.fits(lower) and each.asset is not reader
            ]
        if len(found) > 1 and reader is not None:
            parents = reader.parents
            declared = {each.folded[:2] for each in found if each.asset.id in parents}
            found = [each for each in found if each.folded[:2] in declared] or found
        return list({each.asset.id: each.asset for each in found}.values())

    def _overlapping(self, table: str) -> list[str]:
        """Other names for some of the same rows: BigQuery's `events_*` is all that start so."""
        found = [each for each in self._wildcards if table.startswith(each[:-1])]
        if table.endswith("*"):
            found += [each for each in self._by_table if each.startswith(table[:-1])]
        return [each for each in found if each != table]

    def seemingly_read(self, text: str, reader: Asset | None = None) -> list[Asset]:
        """The tables that appear in text which cannot be parsed."""
        ctes = {name.lower() for name in re.findall(r"\b(\w+)\s+as\s*\(", text, re.I)}
        found = []
        for keyword, written in set(_NAME.findall(text)):
            name = split_name(written)
            if len(name) > 1 or (keyword and name[0].lower() not in ctes):
                found += self.find(name, reader)
        return found
