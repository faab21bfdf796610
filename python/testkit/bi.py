"""Reads what an import's seed says of a column, as the package's walk would."""

import csv
from dataclasses import dataclass

from dbt_impact import cli


@dataclass
class Imported:
    text: str

    def __post_init__(self):
        self.lines = list(csv.DictReader(self.text.splitlines()))
        self.assets = {
            line["asset_id"]: line
            for line in self.lines
            if line["record"] in ("report", "dataset", "extract")
        }

    def asset(self, name):
        (found,) = (each for each in self.assets.values() if each["name"] == name)
        return found

    def tiles(self, column):
        """The kinds at each (report, tile) that a column such as "sales.orders.amount" reaches."""
        found = {}
        for line, kind in self._walk(column, is_drop=False):
            asset = self.assets[line["asset_id"]]
            if asset["record"] == "report":
                found.setdefault((asset["name"], line["target_column"]), set()).add(kind)
        return found

    def reports(self, column):
        return {report for report, _ in self.tiles(column)}

    def naming(self, column):
        """The datasets that name the column, whether or not a report uses it."""
        lines = (line for line in self._first_lines(column) if line["kind"] == "mention")
        assets = (self.assets[line["asset_id"]] for line in lines)
        return {asset["name"] for asset in assets if asset["record"] != "report"}

    def failing(self, column):
        """The datasets that fail as a whole when the column is dropped."""
        lines = (line for line, _ in self._walk(column, is_drop=True) if line["on_drop"] == "fails")
        return {self.assets[line["asset_id"]]["name"] for line in lines}

    def problems(self, name):
        asset_id = self.asset(name)["asset_id"]
        return {
            (line["record"], line["detail"])
            for line in self.lines
            if line["asset_id"] == asset_id and line["record"] in ("problem", "blind")
        }

    def _first_lines(self, column):
        *table, name = column.lower().split(".")
        return [
            line
            for line in self.lines
            if line["record"] in ("edge", "maybe")
            and [line["source_schema"], line["source"]] == ["", *table][-2:]
            and line["source_column"] in (name, "*")
            and line["kind"] not in ("rows", "whole")
        ]

    def _walk(self, column, is_drop):
        pending = [(line, line["kind"]) for line in self._first_lines(column)]
        seen = set()
        while pending:
            line, kind = pending.pop()
            yield line, kind
            state = (line["asset_id"], line["target_column"], kind == "unknown")
            if kind == "mention" or state in seen:
                continue
            seen.add(state)
            for link in self.lines:
                if link["record"] == "link" and link["source"] == line["asset_id"]:
                    is_of_rows = link["kind"] in ("rows", "whole")
                    if state[1] == "*" and is_of_rows and not is_drop:
                        if link["kind"] == "whole" or link["target_column"] != "*":
                            pending.append((link, kind if state[2] else "inherited"))
                    elif not is_of_rows and link["source_column"] in (state[1], "*"):
                        carried = state[2] or (kind == "inherited" and link["kind"] != "mention")
                        if state[1] != "*":
                            pending.append((link, kind if carried else link["kind"]))


def run_import(folder, tool, *arguments):
    """Run `dbt-impact import`, and read the seed that it writes into the folder."""
    seed = folder / f"impact_bi_{tool}.csv"
    typed = ["import", tool, *map(str, arguments), "--output", str(seed)]
    assert cli.main([*typed, "--project-dir", str(folder)]) == 0
    return Imported(seed.read_text(encoding="utf-8"))
