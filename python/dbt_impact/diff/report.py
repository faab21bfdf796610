"""A review as text or as a Markdown comment. Both lead with the verdict."""

from __future__ import annotations

import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from dbt_impact.project.artifacts import Json

#: GitHub takes 65,536 characters, and `dbt-impact comment` adds a line.
MOST_BYTES = 60_000
_LONGEST_NAME = 120
_WIDTH = 100
_CHANGES = {"values": "other values", "type": "other type", "rows": "other rows"}


class Quoted(str):
    """Text from the project. Markdown shows it as code, where it can mention nobody and do
    nothing."""


Line = list[str]


class Section(NamedTuple):
    title: str
    lines: list[Line]


def as_text(review: Json) -> str:
    parts = ["\n".join(textwrap.wrap(verdict(review), _WIDTH))]
    for title, lines in _sections(review, most=15):
        texts = ("".join(map(_one_line, line)) for line in lines)
        parts.append("\n".join([title, *("  - " + "\n    ".join(_wrapped(e)) for e in texts)]))
    if selector := review["rebuild_selector"]:
        command = " \\\n  ".join(_wrapped(_one_line(f"dbt build -s {selector}")))
        parts.append(f"{_rebuild_title(review)}\n{command}")
    return "\n\n".join([*parts, "".join(_footer(review))])


def as_markdown(review: Json) -> str:
    for most in (15, 10, 5, 2):
        parts = [f"### {verdict(review)}"]
        for title, lines in _sections(review, most):
            parts += [f"**{title}**", "\n".join(f"- {_markdown(line)}" for line in lines)]
        if selector := review["rebuild_selector"]:
            command = f"dbt build -s {selector}" if len(selector) <= most * 500 else None
            shown = _code(command) if command else "The selector is `rebuild_selector` in the JSON."
            parts += [f"**{_rebuild_title(review)}**", shown]
        text = "\n\n".join([*parts, _markdown(_footer(review))])
        if len(text.encode()) <= MOST_BYTES:
            break
    return text


def verdict(review: Json) -> str:
    """It holds only numbers and our own words."""
    consumers = len(_consumers(review))
    broken = len(review["broken"]) + len(review["broken_tests"])
    kinds = [
        each["asset_id"].split(".")[0] for each in review["affected"] if not _is_consumer(each)
    ]
    built = len(kinds) - kinds.count("source") - kinds.count("bi")
    tables = _count(built, "table" if "seed" in kinds else "model")
    if not review["changes"] and not broken:
        said = "No data can change."
    elif not review["affected"] and not broken:
        changes = {each["change"] for each in review["changes"]}
        said = (
            "Only additions: no existing data changes."
            if changes == {"added"}
            else "No reader is affected."
        )
    else:
        said = f"{broken} would break. " if broken else ""
        readers = _count(consumers, "consumer") if consumers else "no known consumer"
        said += f"It affects {readers} and {tables}."
    gate = "" if not review["fail_on"] else "Blocked: " if review["failing"] else "Passed: "
    return gate + said + ("" if review["complete"] else " The answer is not complete.")


def _sections(review: Json, most: int) -> Iterator[Section]:
    broken = {each["asset_id"] for each in review["broken"]}
    shown = broken | {each["asset_id"] for each in _consumers(review)}
    shown |= {each["asset_id"] for each in review["changes"]}
    models = [e for e in review["affected"] if e["hops"] and e["asset_id"] not in shown]
    models = [each for each in models if not each["asset_id"].startswith("bi.")]
    for title, lines in [
        ("Would break", [*map(_broken, review["broken"]), *_tests(review)]),
        ("Who must agree", list(_owners(review, most))),
        ("What changed", list(_changes(review["changes"], most))),
        ("Models downstream", list(_models(models, most))),
        ("How far to trust this", list(_trust(review))),
    ]:
        rest = [[f"{len(lines) - most} more, which the JSON lists."]] if lines[most:] else []
        if lines:
            yield Section(title, lines[:most] + rest)


def _consumers(review: Json) -> list[Json]:
    return list(filter(_is_consumer, review["affected"]))


def _is_consumer(hit: Json) -> bool:
    return bool(hit["audience"] != "pipeline" or hit["on_incident"])


def _broken(asset: Json) -> Line:
    owner = [", owned by ", Quoted(asset["owner"])] if asset["owner"] else []
    return [Quoted(asset["name"]), *_place(asset), *owner, ": ", Quoted(asset["reason"])]


def _tests(review: Json) -> Iterator[Line]:
    if names := [each["name"] for each in review["broken_tests"]]:
        yield ["Data tests on a column that is gone: ", *_some(names, 3)]


def _owners(review: Json, most: int) -> Iterator[Line]:
    marks = {each["asset_id"]: ", blocks the merge" for each in review["failing"]}
    marks |= {each["asset_id"]: ", allowed" for each in review["allowed"]}
    consumers = _consumers(review)
    for hit in consumers:
        causes = list(dict.fromkeys(_subject(each) for each in hit["causes"]))
        tiles = [each["tile"] for each in hit.get("tiles", ())]
        yield [
            Quoted(hit["owner"]) if hit["owner"] else "No owner",
            *(": ", Quoted(hit["name"]), " (", Quoted(f"{hit['audience']} {hit['asset_type']}")),
            *(marks.get(hit["asset_id"], ""), f") {_outcome(hit, review)}, from "),
            *_some(causes, min(most, 3)),
            *([", in ", *_some(tiles, 2)] if tiles else []),
        ]
    listed = {each["asset_id"] for each in (*consumers, *review["broken"])}
    for each in review["failing"]:
        if each["asset_id"] not in listed:
            why = (
                "is affected"
                if each["reason"] == "affected"
                else "cannot be cleared by the registry"
            )
            yield [Quoted(each["name"]), f" {why}, and blocks the merge."]


def _outcome(hit: Json, review: Json) -> str:
    if any(each["asset_id"] == hit["asset_id"] for each in review["broken"]):
        return "would break"
    if "blocked" in hit["effects"]:
        return "would go stale"
    return "may get other data" if hit["effects"] == ["unknown"] else "gets other data"


def _changes(changes: list[Json], most: int) -> Iterator[Line]:
    """One line for each node. Those that only gain something come last."""
    nodes: dict[str, dict[tuple[str, str | None], list[Json]]] = {}
    for each in sorted(changes, key=lambda each: each["change"] == "added"):
        apart = each["column"] if each["change"] == "renamed" else each["column"] and "columns"
        nodes.setdefault(each["asset_id"], {}).setdefault((each["change"], apart), []).append(each)
    for kinds in nodes.values():
        groups = list(kinds.values())
        placed = next((e for group in groups for e in group if e["line"]), groups[0][0])
        said = [part for each in groups[:most] for part in ("; ", *_change(each, min(most, 5)))]
        rest = f"; {len(groups) - most} more" if groups[most:] else ""
        yield [Quoted(placed["name"]), *_place(placed), ": ", *said[1:], rest]


def _change(group: list[Json], most: int) -> Line:
    """One kind of change to a node, with its columns."""
    first, change = group[0], str(group[0]["change"])
    columns = _some([each["column"] for each in group if each["column"]], most)
    if change != "renamed":
        before = " in " if change in _CHANGES else " "
        line = [_CHANGES.get(change, change), before if columns else "", *columns]
    elif columns or first["new_name"] != first["name"]:
        line = [*columns, " is " if columns else "", "renamed to ", Quoted(first["new_name"])]
    else:
        line = ["moved"]
    return line + ([" (", Quoted(first["detail"]), ")"] if first["detail"] else [])


def _models(models: list[Json], most: int) -> Iterator[Line]:
    groups: dict[str, list[str]] = {}
    for hit in models:
        effects = hit["effects"]
        label = (
            "Blocked"
            if "blocked" in effects
            else "Not known"
            if effects == ["unknown"]
            else "Other data"
        )
        if effects != ["mention"]:
            groups.setdefault(label, []).append(hit["name"])
    for label, names in groups.items():
        yield [f"{label} ({len(names)}): ", *_some(names, min(most, 10))]


def _trust(review: Json) -> Iterator[Line]:
    for warning in review["warnings"]:
        yield [Quoted(warning)]
    if any(each["change"] == "type" for each in review["changes"]):
        yield ["A new type can also stop a reader from running. Only a build shows that."]
    for key in review["assumed_unique"]:
        columns = f"{key['name']} ({', '.join(key['columns'])})"
        yield ["This relies on ", Quoted(columns), " being unique, as the project declares."]
    for repair, advice in [("full_refresh", "--full-refresh"), ("by_hand", "a correction by hand")]:
        if names := [each["name"] for each in review["keeps_bad_rows"] if each["repair"] == repair]:
            yield [f"These keep their old rows without {advice}: ", *_some(names, 5)]
    hiding = [
        e
        for e in review["gaps"]
        if e["hides"] != "nothing" and e["detail"] not in review["warnings"]
    ]
    counts = Counter(each["gap_type"] for each in hiding)
    for gap in {each["gap_type"]: each for each in reversed(hiding)}.values():
        more = counts[gap["gap_type"]] - 1
        yield [Quoted(gap["detail"]), f" {more} more like it." if more else ""]


def _rebuild_title(review: Json) -> str:
    size, usual = len(review["rebuild_selector"].split()), review.get("state_modified_count")
    return f"Rebuild {size}" + ("" if usual is None else f", where state:modified+ has {usual}")


def _footer(review: Json) -> Line:
    time = review["refreshed_at"].replace("T", " ")[:16]
    return ["Registry ", Quoted(review["registry"]), f", refreshed {time} UTC."]


def _subject(cause: Json) -> str:
    return ".".join(filter(None, (cause["name"], cause["column"])))


def _place(entry: Json) -> Line:
    place = ":".join(str(each) for each in (entry["file"], entry["line"]) if each)
    return [" (", Quoted(place), ")"] if entry["file"] else []


def _some(names: list[str], most: int) -> Line:
    listed = [part for name in names[:most] for part in (", ", Quoted(name))][1:]
    return listed + ([f" and {len(names) - most} more"] if names[most:] else [])


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def _wrapped(text: str) -> list[str]:
    return textwrap.wrap(text, _WIDTH - 4, break_long_words=False, break_on_hyphens=False)


def _one_line(text: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+", " ", text)


def _markdown(line: Iterable[str]) -> str:
    return "".join(_code(_shortened(each)) if isinstance(each, Quoted) else each for each in line)


def _shortened(text: str) -> str:
    most = 3 * _LONGEST_NAME if " " in text else _LONGEST_NAME
    return text if len(text) <= most else text[: most - 3] + "..."


def _code(text: str) -> str:
    text = _one_line(text).strip() or " "
    ticks = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"
