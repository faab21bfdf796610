"""Makes seeded edits to a project's models, and holds `dbt-impact diff` against DuckDB's rebuilds.

Run `dbt build` and `dbt-impact refresh` in the project first, and then `dbt docs generate`.
"""

from __future__ import annotations

import argparse
import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from random import Random

import sqlglot
from sqlglot import exp

from benchmarks.edits import HARMFUL, HARMLESS
from dbt_impact.commands.dbt import Dbt
from dbt_impact.diff.changes import Verdict
from dbt_impact.diff.compare import compare
from dbt_impact.diff.review import question, review
from dbt_impact.oracle.rebuilds import Rebuilder, copy_of
from dbt_impact.project import artifacts
from dbt_impact.project.artifacts import Asset, Json, Project
from dbt_impact.sql.dialects import Engine


def load(root: Path) -> Project:
    return artifacts.load(root / "target/manifest.json", root / "target/catalog.json")


def cases(project: Project, rebuilder: Rebuilder, count: int) -> Iterator[Json]:
    """Half are harmless by design and by rebuild. The other half change data."""
    dice = Random(1)
    trees = dict(_editable(project, rebuilder))
    for edits in (HARMLESS, HARMFUL):
        seen: set[str] = set()
        found = 0
        while found < count // 2:
            kind = dice.choice(sorted(edits))
            for model_id in dice.sample(sorted(trees), len(trees)):
                tree = trees[model_id].copy()
                try:
                    edits[kind](tree, dice)
                    break
                except IndexError:
                    continue
            before, after = (each.sql("duckdb", pretty=True) for each in (trees[model_id], tree))
            damage = None if after in seen or after == before else rebuilder.edit(model_id, after)
            seen.add(after)
            is_harmful = bool(damage and (damage.proven or damage.failed))
            # An edit that could harm, and does not with these rows, proves nothing either way.
            if damage and (is_harmful or edits is HARMLESS):
                found += is_harmful == (edits is HARMFUL)
                yield {"kind": kind, "model": model_id, "before": before, "after": after} | {
                    "changed": {key: sorted(each) for key, each in damage.proven.items()},
                    "failed": sorted(damage.failed),
                    "columns": rebuilder.types(after),
                }


def _editable(project: Project, rebuilder: Rebuilder) -> Iterator[tuple[str, exp.Query]]:
    """The tables and views with rows whose SQL gives the same once sqlglot has written it out."""
    for model in project.models:
        if model.materialized in ("table", "view") and not model.inlined:
            tree = sqlglot.parse_one(model.compiled_sql or "select 1", "duckdb")
            if model.id in rebuilder.skipped or not rebuilder.has_rows(model.id):
                continue
            damage = rebuilder.edit(model.id, tree.sql("duckdb"))
            if isinstance(tree, exp.Query) and damage and not damage.changed and not damage.failed:
                yield model.id, tree


def with_sql(root: Path, model_id: str, sql: str) -> Project:
    """The project, as if the model's file held this SQL, with a ref for each table."""
    project = load(root)
    model, template = project.assets[model_id], sql
    for parent in (project.assets[each] for each in model.parents):
        template = template.replace(parent.node["relation_name"] or "\0", _ref(parent))
    model.node.update(raw_code=template, compiled_code=sql)
    return project


def _ref(asset: Asset) -> str:
    node = asset.node
    if node["resource_type"] == "source":
        return f"{{{{ source('{node['source_name']}', '{node['name']}') }}}}"
    return f"{{{{ ref('{node['name']}') }}}}"


def reviews(root: Path, some: list[Json]) -> Iterator[Json]:
    """As the command makes them, but with one start of dbt for all the walks."""
    judged: list[list[Verdict]] = []
    for case in some:
        old, new = (with_sql(root, case["model"], case[side]) for side in ("before", "after"))
        judged.append(compare(old, new, Engine("duckdb"), root))
    dbt = Dbt("dbt", ["--project-dir", str(root), "--profiles-dir", str(root)])
    answers = dbt.operation("review_changes", [question(each, None) for each in judged])
    project = load(root)
    for verdicts, answer in zip(judged, answers, strict=True):
        yield review(verdicts, answer, project, None, [])


def missed(case: Json, result: Json) -> Iterator[str]:
    """Each table or column that changed, and that the review takes for safe."""
    hits = {each["asset_id"]: each for each in result["affected"]}
    selected = (result["rebuild_selector"] or "").split()
    for key in sorted({*case["changed"], *case["failed"]}):
        hit = hits.get(key)
        if hit is None or not any(each.split(".")[-1] == hit["name"] for each in selected):
            yield key
        elif key in case["changed"] and not _is_whole(hit, result):
            listed = {each.lower().split(".")[0] for each in hit["columns"]}
            yield from (f"{key}.{each}" for each in case["changed"][key] if each not in listed)


def _ids(entries: list[Json]) -> set[str]:
    return {each["asset_id"] for each in entries}


def _is_whole(hit: Json, result: Json) -> bool:
    whole = [each for each in result["changes"] if not each["column"]] + result["broken"]
    is_reached = any(e["own_column"] == "*" and e["effect"] != "mention" for e in hit["via"])
    return is_reached or hit["asset_id"] in _ids(whole)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="the project's folder")
    parser.add_argument("database", type=Path)
    parser.add_argument("cases", type=Path, help="keeps the edits, for a later run and for peers")
    parser.add_argument("--edits", type=int, default=200)
    args = parser.parse_args()

    if not args.cases.exists():
        project = load(args.root)
        with copy_of([args.database], project) as rebuilder:
            args.cases.write_text(json.dumps(list(cases(project, rebuilder, args.edits))))
    every = json.loads(args.cases.read_text())
    counts: Counter[str] = Counter()
    for start in range(0, len(every), 40):
        some = every[start : start + 40]
        for number, (case, result) in enumerate(zip(some, reviews(args.root, some), strict=True)):
            label = f"{start + number} {case['kind']} in {case['model']}"
            changed = {*case["changed"], *case["failed"]}
            alarms = [each for each in result["changes"] if each["change"] != "added"]
            if changed:
                named = {e["asset_id"] for e in result["affected"] if e["effects"] != ["mention"]}
                counts.update(harmful=1, tables_changed=len(changed), tables_named=len(named))
                stopped = _ids(result["broken"])
                stopped |= {e["asset_id"] for e in result["affected"] if "blocked" in e["effects"]}
                counts.update(failed=len(case["failed"]), foretold=len(stopped & {*case["failed"]}))
                if unforetold := {*case["failed"]} - stopped:
                    print(f"Fails, and is only called affected, {label}: {unforetold}")
                if faults := list(missed(case, result)):
                    counts.update(with_a_miss=1)
                    print(f"Missed, {label}: {', '.join(faults)}")
            else:
                counts.update(harmless=1)
                if alarms or result["affected"] or result["broken"]:
                    counts.update(false_alarms=1)
                    print(f"False alarm, {label}: {alarms or result['broken']}")
    print(dict(counts))


if __name__ == "__main__":
    main()
