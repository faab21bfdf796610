"""Compares the nodes that have no table: exposures, functions and the semantic layer."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from dbt_impact.diff.changes import GONE, Failure, Finding, Verdict, file_of
from dbt_impact.diff.states import State
from dbt_impact.jinja.text import flat
from dbt_impact.project.artifacts import Json

_FIELDS = ("measures", "dimensions", "entities")
_DEFINING = ("type", "type_params", "filter", "query_params", "defaults", "primary_entity")
_OF_FUNCTIONS = ("raw_code", "arguments", "returns")
_DESCRIBING = ("raw_code", "meta", "source_meta", "columns", "owner", "group", "latest_version")
_ONLY_WORDS = {"description", "label", "metadata", "config", "create_metric", "input_measures"}


def is_described_otherwise(old: Json, new: Json) -> bool:
    """Whether the registry would take the two for different nodes, even if no data changes."""

    def facts(node: Json) -> list[Any]:
        config = node.get("config") or {}
        parents = sorted((node.get("depends_on") or {}).get("nodes") or ())
        settings = [config.get(key) for key in ("meta", "materialized", "unique_key", "check_cols")]
        return [parents, settings, node.get("checksum"), *(node.get(key) for key in _DESCRIBING)]

    return facts(old) != facts(new)


def verdicts(old: State, new: State, on_assets: Mapping[str, Verdict]) -> Iterator[Verdict]:
    before, after = old.project.others, new.project.others
    for key in sorted(before | after):
        node = after.get(key) or before[key]
        kind, file = node["resource_type"], file_of(node, new.project)
        verdict = Verdict(key, node["name"], kind, file, key if key in after else None)
        if key not in before or key not in after:
            # An exposure only says who reads, so one more or less changes no data.
            verdict.findings += (
                [] if kind == "exposure" else [Finding("added" if key in after else "removed")]
            )
            verdict.leaves_table = kind != "exposure" and key not in after
            yield verdict
            continue
        if kind != "exposure":
            parents = [on_assets[each] for each in node["depends_on"]["nodes"] if each in on_assets]
            _judge(before[key], node, parents, new, verdict)
        is_other = any(before[key].get(each) != node.get(each) for each in (*_FIELDS, *_DEFINING))
        if (
            verdict.findings
            or verdict.failure
            or is_other
            or is_described_otherwise(before[key], node)
        ):
            yield verdict


def _judge(old: Json, new: Json, parents: list[Verdict], state: State, verdict: Verdict) -> None:
    gone = {f.column: f for each in parents for f in each.findings if f.column and f.change in GONE}
    old_names = {each.new_name: name for name, each in gone.items() if each.new_name}
    reads = [sorted(map(state.old_id, each["depends_on"]["nodes"])) for each in (old, new)]
    keys = _OF_FUNCTIONS if verdict.resource_type == "function" else _DEFINING
    if reads[0] != reads[1] or any(
        _meaning(old.get(key)) != _meaning(new.get(key)) for key in keys
    ):
        verdict.add(Finding("values", detail="Its definition has changed."))

    before, after = _fields(old, {}), _fields(new, old_names)
    for key in sorted(before | after):
        if before.get(key) != after.get(key):
            change = "added" if key not in before else "removed" if key not in after else "values"
            verdict.add(Finding(change, key[1]))
    for kind in _FIELDS:
        for field in new.get(kind) or ():
            words = re.findall(r"[\w$]+", str(field.get("expr") or field["name"]).lower())
            for column in filter(gone.__contains__, words):
                reason = f"Its {field['name']} names {column}, which is gone."
                verdict.failure = verdict.failure or Failure(reason, column=column)


def _fields(node: Json, old_names: Mapping[str, str]) -> dict[tuple[str, str], str]:
    """What each measure, dimension and entity means, in production's names of the columns."""

    def expression(field: Json) -> str:
        text = flat(str(field.get("expr") or field["name"]))
        return re.sub(r"'[^']*'|[\w$]+", lambda word: old_names.get(word[0].lower(), word[0]), text)

    return {
        (kind, field["name"].lower()): _meaning(field | {"expr": expression(field)})
        for kind in _FIELDS
        for field in node.get(kind) or ()
    }


def _meaning(value: Any) -> str:
    """Without its descriptions, and without the empty keys that differ between releases of dbt."""

    def bare(entry: Json) -> Json:
        return {key: each for key, each in entry.items() if each and key not in _ONLY_WORDS}

    return json.dumps(json.loads(json.dumps(value), object_hook=bare) or None, sort_keys=True)
