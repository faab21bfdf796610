"""Cuts an answer down to what an agent needs first. It says how much it left out."""

from __future__ import annotations

from collections import Counter
from typing import Any

Json = dict[str, Any]

MOST_ITEMS = 50
_MOST_NAMES = 8
_MOST_GAPS_OF_A_TYPE = 3
_LONGEST_SELECTOR = 1000
#: Lists that are long and rarely needed. Only their lengths are given.
_COUNTED = ("unaffected", "blocked_by_drop", "tests", "coverage")
#: The keys of an asset that an explanation or the full answer has.
_DETAILS = {
    *("path", "via", "derivations", "audience_rank", "resource_type", "materialization"),
    *("selector", "schedule", "notify", "owner_email", "evidence_detail"),
}
#: Here null is an answer: it means that nobody knows.
_NULL_MATTERS = ("already_ran", "repaired")


def shortened(answer: Json, most: int) -> Json:
    """`omitted` gives the number of items that each list lost."""
    short: Json = {}
    omitted = {}
    for key, value in answer.items():
        if key == "gaps":
            short[key] = _telling_gaps(value)
        elif key == "rebuild_selector" and len(value or "") > _LONGEST_SELECTOR:
            omitted[key] = len(value.split())
        elif not isinstance(value, list):
            short |= {key: value} if value is not None else {}
        elif key not in _COUNTED or answer.get("operation") == f"impact_{key}":
            short[key] = [_brief(each) if isinstance(each, dict) else each for each in value[:most]]
        if isinstance(value, list) and (lost := len(value) - len(short.get(key, ()))):
            omitted[key] = lost
    return short | {"omitted": omitted}


def _brief(item: Json) -> Json:
    brief = {}
    for key, value in item.items():
        if key not in _DETAILS and (value not in (None, []) or key in _NULL_MATTERS):
            is_long = key in ("columns", "tiles") and len(value) > _MOST_NAMES
            brief[key] = value[:_MOST_NAMES] if is_long else value
            brief |= {f"more_{key}": len(value) - _MOST_NAMES} if is_long else {}
    return brief


def _telling_gaps(gaps: list[Json]) -> list[Json]:
    """A few of each type, with those that could hide an asset first."""
    totals, shown = Counter(each["gap_type"] for each in gaps), Counter[str]()
    found = []
    for gap in sorted(gaps, key=lambda each: each["hides"] == "nothing"):
        shown[gap["gap_type"]] += 1
        if shown[gap["gap_type"]] <= (1 if gap["hides"] == "nothing" else _MOST_GAPS_OF_A_TYPE):
            kept = {key: gap[key] for key in ("gap_type", "detail", "hides")}
            found.append(kept | {"of_this_type": totals[gap["gap_type"]]})
    return found
