"""Puts the edits that `diff_accuracy` kept to Recce or parrant. Run it with that tool's Python.

Each is judged on the edited model alone, and is given the columns that the branch would build.
"""

from __future__ import annotations

import argparse
import json
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

Json = dict[str, Any]
#: The columns that a tool says have changed, other than new ones. `*` stands for all of them.
Alarms = set[str]


def by_recce(case: Json, nodes: Json, tables: Json) -> Alarms:
    from recce.util.change_classifier import parse_change_category

    # Recce renders each ref as a bare name, and passes the parents' columns.
    texts, schema = [case["before"], case["after"]], {}
    for key in nodes[case["model"]]["depends_on"]["nodes"]:
        name = key.replace(".", "_")
        texts = [each.replace(nodes[key]["relation_name"], name) for each in texts]
        if key in tables:
            schema[name] = {k: each["type"] for k, each in tables[key]["columns"].items()}
    found = parse_change_category(*texts, schema, schema, "duckdb")
    if found.category in ("breaking", "unknown"):
        return {"*"}
    return {name.lower() for name, status in (found.columns or {}).items() if status != "added"}


def by_parrant(case: Json, nodes: Json, tables: Json) -> Alarms:
    from parrant.lineage.changeset import ChangesetBuilder
    from parrant.lineage.service import LineageService

    key = case["model"]
    near = [key, *nodes[key]["depends_on"]["nodes"]]
    built = {
        name: {"name": name, "type": kind, "index": place}
        for place, (name, kind) in enumerate(case["columns"].items())
    }
    registries = []
    for sql, columns in [(case["before"], tables[key]["columns"]), (case["after"], built)]:
        manifest = {each: nodes[each] for each in near} | {key: nodes[key] | {"compiled_code": sql}}
        catalog = {each: tables[each] for each in near if each in tables}
        catalog[key] = tables[key] | {"columns": columns}
        with TemporaryDirectory() as folder:
            paths = [Path(folder, "catalog.json"), Path(folder, "manifest.json")]
            for path, entries in zip(paths, (catalog, manifest), strict=True):
                sources = {k: each for k, each in entries.items() if k.startswith("source.")}
                others = {k: each for k, each in entries.items() if k not in sources}
                path.write_text(json.dumps({"nodes": others, "sources": sources}))
            registries.append(LineageService(*paths, adapter="duckdb").registry)
    changes = ChangesetBuilder(*registries).build()
    known = set(map(str.lower, tables[key]["columns"]))
    alarms = known & {each.column.lower() for each in changes}
    return {"*"} if alarms == known else alarms


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", choices=["recce", "parrant"])
    parser.add_argument("root", type=Path, help="the project's folder")
    parser.add_argument("cases", type=Path)
    args = parser.parse_args()

    manifest, catalog = (
        json.loads((args.root / "target" / name).read_text("utf-8"))
        for name in ("manifest.json", "catalog.json")
    )
    nodes, tables = (each["nodes"] | each["sources"] for each in (manifest, catalog))
    counts: Counter[str] = Counter()
    for case in json.loads(args.cases.read_text()):
        alarms = (by_recce if args.tool == "recce" else by_parrant)(case, nodes, tables)
        if not case["changed"] and not case["failed"]:
            outcome = "false alarm" if alarms else "right"
        elif not alarms:
            outcome = "called safe"
        else:
            is_whole = "*" in alarms or alarms >= set(case["changed"].get(case["model"], ()))
            outcome = "right" if is_whole else "partly called safe"
        counts.update([outcome] if outcome == "right" else [outcome, f"{outcome}: {case['kind']}"])
    print(*(f"{name}: {count}" for name, count in sorted(counts.items())), sep="\n")


if __name__ == "__main__":
    main()
