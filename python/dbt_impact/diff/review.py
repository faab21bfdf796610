"""Puts the verdicts to the registry's walk, and makes one review of them and its answer."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from dbt_impact.diff.changes import GONE, Finding, Verdict
from dbt_impact.project.artifacts import Asset, Json, Project

_EFFECTS = {"rows": "inspect", "unknown": "unknown", "removed": "copy", "renamed": "copy"}
_DROPS_VIEWS = {"postgres", "redshift"}
_FROM_REGISTRY = ("registry", "refreshed_at", "parsed_on", "coverage", "gaps", "warnings")


def question(verdicts: Sequence[Verdict], fail_on: str | None) -> Json:
    """What is put to the macro `review_changes`."""
    changes = [[each.asset_id, *entry] for each in verdicts for entry in _entries(each)]
    edited = {key for each in verdicts for key in (each.asset_id, each.new_id) if key}
    return {"changes": changes, "edited": sorted(edited), "fail_on": fail_on}


def _entries(verdict: Verdict) -> Iterator[tuple[str, list[str]]]:
    """Each kind of change to a node, with its columns. None means the whole of it."""
    whole = {each.change for each in verdict.findings if not each.column}
    if "added" in whole:
        return
    columns: dict[str, list[str]] = {}
    for each in verdict.findings:
        if each.column and each.change != "added":
            columns.setdefault("gone" if each.change in GONE else each.change, []).append(
                each.column
            )
    yield from columns.items()
    yield from ((change, []) for change in sorted(whole & {"rows", "values", "unknown"}))
    yield from [("gone", [])] if verdict.leaves_table else []
    yield from [("fails", [])] if verdict.failure else []
    yield from [("unknown_var", [])] if verdict.hides_vars and "unknown" not in whole else []
    yield from [("other_file", [verdict.file_digest])] if verdict.file_digest else []


def review(
    verdicts: Sequence[Verdict],
    answer: Json,
    branch: Project,
    fail_on: str | None,
    allow: Sequence[str],
) -> Json:
    for each in verdicts:
        if each.hides_vars and each.asset_id not in answer["unchanged"]:
            detail = "A var that it uses is not as production's registry has it."
            each.add(Finding("unknown", detail=detail))
        if each.file_digest and each.asset_id not in answer["unchanged"]:
            detail = "Its file is not the one that production's last parse saw."
            each.add(Finding("rows", detail=detail))
    changes = [_change(each, f) for each in verdicts for f in each.findings if _is_listed(each, f)]
    affected = _affected(verdicts, answer)
    ids = {each["asset_id"] for each in affected}
    broken = _broken(verdicts, answer)

    failing = {each["asset_id"]: each for each in answer["failing"]}
    for entry in broken if fail_on else ():
        asset = {key: entry.get(key) for key in ("asset_id", "name", "audience")}
        failing[entry["asset_id"]] = asset | {"reason": "broken"}
    allowed = [each for each in failing.values() if _is_allowed(each, affected, allow)]
    known = {
        text.lower() for each in (*affected, *broken, *changes, *allowed) for text in _names(each)
    }
    unused = [
        f"--allow {name} names nothing in this review."
        for name in allow
        if name.lower() not in known
    ]

    return {key: answer[key] for key in _FROM_REGISTRY} | {
        "operation": "diff",
        "changes": changes,
        "broken": broken,
        "broken_tests": _broken_tests(verdicts, answer),
        "affected": affected,
        "unaffected": [each for each in answer["unaffected"] if each["asset_id"] not in ids],
        "assumed_unique": answer["assumed_unique"] + _assumed(verdicts, branch),
        "rebuild_selector": _selector(verdicts, answer, branch),
        "keeps_bad_rows": _keeping_rows(verdicts, answer, branch),
        "complete": answer["complete"] and all(each["change"] != "unknown" for each in changes),
        "warnings": answer["warnings"] + unused,
        "fail_on": fail_on,
        "failing": [each for each in failing.values() if each not in allowed],
        "allowed": allowed,
    }


def _is_listed(verdict: Verdict, finding: Finding) -> bool:
    """A model that was not edited only passes on its parent's new or lost column."""
    return verdict.is_edited or finding.change not in ("added", *GONE)


def _change(verdict: Verdict, finding: Finding) -> Json:
    return {
        "asset_id": verdict.asset_id,
        "name": verdict.name,
        "file": verdict.file,
    } | finding._asdict()


def _affected(verdicts: Sequence[Verdict], answer: Json) -> list[Json]:
    by_id = {each.asset_id: each for each in verdicts}

    def cause(entry: Json) -> Json:
        findings = by_id[entry["asset_id"]].findings
        column = entry["column"] and entry["column"].lower()
        gone = (e.change for e in findings if e.change in GONE and e.column == column)
        names = {"gone": next(gone, "removed"), "fails": "broken"}
        return entry | {"change": names.get(entry["change"], entry["change"])}

    hits = {
        each["asset_id"]: each | {"causes": list(map(cause, each["causes"]))}
        for each in answer["affected"]
    }
    for verdict in verdicts:
        own = [
            e
            for e in verdict.findings
            if e.change != "added" and (e.column or e.change not in GONE)
        ]
        asset = answer["edited_assets"].get(verdict.asset_id)
        if not asset or not (own or verdict.failure):
            continue
        empty: Json = {key: [] for key in ("effects", "columns", "causes", "via", "derivations")}
        start = {
            "asset_id": verdict.asset_id,
            "name": verdict.name,
            "column": "*",
            "derivation": None,
        }
        hit = hits.setdefault(verdict.asset_id, asset | empty | {"hops": 0, "path": [start]})
        effects = (
            ["mention"] if verdict.failure else [_EFFECTS.get(e.change, "transform") for e in own]
        )
        hit["effects"] = list(dict.fromkeys(hit["effects"] + effects))
        hit["columns"] = sorted({*hit["columns"], *(each.column for each in own if each.column)})
        keys = ("asset_id", "name", "column", "change")
        hit["causes"] += ({key: _change(verdict, each)[key] for key in keys} for each in own)
    return sorted(hits.values(), key=lambda e: (e["audience_rank"], e["hops"], e["name"].lower()))


def _broken(verdicts: Sequence[Verdict], answer: Json) -> list[Json]:
    audiences = {
        each["asset_id"]: each["audience"] for each in answer["affected"] + answer["hidden"]
    }
    names = {
        (each.name, f.column): f.new_name for each in verdicts for f in each.findings if f.new_name
    }
    broken = []
    for verdict in verdicts:
        if verdict.failure:
            asset = answer["edited_assets"].get(verdict.asset_id, {})
            broken.append(
                {"asset_id": verdict.asset_id, "name": verdict.name, "file": verdict.file}
                | {
                    "asset_type": asset.get("asset_type", verdict.resource_type),
                    "owner": asset.get("owner"),
                }
                | {"audience": asset.get("audience", "pipeline"), "reads": None}
                | verdict.failure._asdict()
            )
    own = {each["asset_id"] for each in broken}
    for each in (each for each in answer["broken"] if each["asset_id"] not in own):
        column = each["column"] and each["column"].lower()
        now = names.get((each["reads"], column))
        what = f"{each['reads']}.{column}" if column else f"the table of {each['reads']}"
        fate = f"is now {now}" if now and now != each["reads"] else "would be gone"
        reason = f"It reads {what}, which {fate}."
        broken.append(each | {"audience": audiences.get(each["asset_id"]), "reason": reason})
    return broken


def _broken_tests(verdicts: Sequence[Verdict], answer: Json) -> list[Json]:
    gone = {
        (each.asset_id, f.column)
        for each in verdicts
        for f in each.findings
        if f.column and f.change in GONE
    }
    return [
        each for each in answer["tests"] if (each["asset_id"], str(each["column"]).lower()) in gone
    ]


def _names(asset: Json) -> tuple[str, str]:
    return asset["asset_id"], asset["name"]


def _is_allowed(failing: Json, affected: list[Json], allow: Sequence[str]) -> bool:
    """Whether the asset is agreed on, or else each change that reaches it."""
    agreed = set(map(str.lower, allow))

    def is_agreed(asset: Json) -> bool:
        return not agreed.isdisjoint(map(str.lower, _names(asset)))

    causes = [
        c for each in affected if each["asset_id"] == failing["asset_id"] for c in each["causes"]
    ]
    is_reached = failing["reason"] == "affected" and bool(causes)
    return is_agreed(failing) or (is_reached and all(map(is_agreed, causes)))


def _assumed(verdicts: Sequence[Verdict], branch: Project) -> list[Json]:
    return [
        {
            "asset_id": premise.asset,
            "name": branch.assets[premise.asset].name,
            "columns": list(premise.columns),
            "declared_by": premise.basis,
            "joined_in": [each.name],
        }
        for each in verdicts
        for premise in sorted(each.premises)
        if premise.basis not in ("sql", "kept") and all(f.change != "rows" for f in each.findings)
    ]


def _rebuilt(verdicts: Sequence[Verdict], answer: Json, branch: Project) -> list[Asset]:
    new_ids = {each.asset_id: each.new_id for each in verdicts}
    hits = answer["affected"] + answer["hidden"]
    ids = {new_ids.get(e["asset_id"], e["asset_id"]) for e in hits if e["effects"] != ["mention"]}
    ids |= {each.new_id for each in verdicts if each.findings or each.failure or each.needs_build}
    assets = [each for each in branch.assets.values() if not each.internal]
    # A view has its parent's name and its inlined models' SQL in it, and may be dropped with a
    # parent.
    moved = {each.new_id for each in verdicts if each.leaves_table or each.needs_build}
    while views := {
        each.id
        for each in assets
        if each.materialized in ("view", "materialized_view", "ephemeral") and each.id not in ids
        if (ids if branch.adapter in _DROPS_VIEWS else moved).intersection(each.parents)
    }:
        ids |= views
        moved |= {key for key in views if branch.assets[key].materialized == "ephemeral"}
    return [
        e
        for e in assets
        if e.id in ids and e.materialized != "ephemeral" and e.node["resource_type"] != "source"
    ]


def _selector(verdicts: Sequence[Verdict], answer: Json, branch: Project) -> str | None:
    # dbt also takes a name for that of a package or a top folder.
    folders = {name for each in branch.models for name in each.node.get("fqn", [])[:-1][:2]}
    names = (
        ".".join(each.node["fqn"]) if each.node["name"] in folders else each.name
        for each in _rebuilt(verdicts, answer, branch)
    )
    return " ".join(sorted(names)) or None


def _keeping_rows(verdicts: Sequence[Verdict], answer: Json, branch: Project) -> list[Any]:
    """The incremental models and snapshots whose stored rows an ordinary build leaves as they
    are."""
    found = {each["asset_id"]: each for each in answer.get("keeps_bad_rows", ())}
    for verdict in verdicts:
        model = branch.assets.get(verdict.new_id or "")
        if model and model.materialized in ("incremental", "snapshot") and _has_old_rows(verdict):
            is_by_hand = (
                model.materialized == "snapshot" or model.config.get("full_refresh") is False
            )
            found[verdict.asset_id] = {
                "asset_id": verdict.asset_id,
                "name": verdict.name,
                "materialization": model.materialized,
                "repair": "by_hand" if is_by_hand else "full_refresh",
            }
    return list(found.values())


def _has_old_rows(verdict: Verdict) -> bool:
    return bool(verdict.findings) and Finding("added") not in verdict.findings
