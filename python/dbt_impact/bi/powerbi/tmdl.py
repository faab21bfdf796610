"""Reads a folder of TMDL files into the JSON of a `model.bim`, with keys in lower case."""

from __future__ import annotations

import re
from collections.abc import Mapping

from dbt_impact.bi.files import BadFile
from dbt_impact.bi.powerbi.definition import Json

_NAME = r"'(?:[^']|'')*'"
_PROPERTY = re.compile(r"(\w+)\s*:\s*(.*)")
_OBJECT = re.compile(rf"(?i:ref\s+)?(\w+)(?:\s+({_NAME}|[^=']+?))?\s*(?:=\s*(.*))?")
_QUALIFIED = re.compile(rf"({_NAME}|[^.']+)\.(.+)")
_FENCE = "```"
_INDENT = 4

#: The properties whose value is an object's name, in single quotes if need be.
_REFERENCES = {"basetable", "column", "datasource", "expressionsource", "sortbycolumn"}
#: The properties whose value is `Table.Column`, and the two keys that hold it in JSON.
_COLUMN_REFERENCES = {
    "fromcolumn": ("fromtable", "fromcolumn"),
    "tocolumn": ("totable", "tocolumn"),
    "basecolumn": ("basetable", "basecolumn"),
}
#: The key for what follows `=`, where it is not `expression`.
_DEFAULT_PROPERTIES = {"tablepermission": "filterexpression", "datasource": "type"}


def read_tmdl(files: Mapping[str, bytes]) -> Json:
    model: Json = {}
    for name, data in files.items():
        # Translations repeat the model's objects, and can be very long.
        if not name.startswith("cultures/"):
            _read_file(name, re.split(r"\r\n|\r|\n", data.decode("utf-8-sig")), model)
    return {"model": _as_lists(model)}


class _Named(dict[str, Json]):
    """Objects of one type, by name. Several files can add to the same one."""


def _read_file(file: str, lines: list[str], model: Json) -> None:
    parents: list[tuple[int, Json]] = [(-1, model)]
    at = 0
    while at < len(lines):
        text, indent = lines[at].strip(), _indent(lines[at])
        at += 1
        if not text or text.startswith("//"):
            continue
        while parents[-1][0] >= indent:
            parents.pop()
        parent = parents[-1][1]
        if found := _PROPERTY.fullmatch(text):
            _set_property(parent, found[1].lower(), found[2])
            continue
        found = _OBJECT.fullmatch(text)
        if not found:
            raise BadFile(f"line {at} of {file} is not TMDL")
        kind, name, value = found[1].lower(), found[2], found[3]
        if kind in ("database", "model") and parent is model:
            child = model
        elif name is None:
            child = parent.setdefault(kind, {})
        else:
            name = _unquoted(name, "'")
            siblings = parent.setdefault(
                "hierarchies" if kind == "hierarchy" else f"{kind}s", _Named()
            )
            child = siblings.setdefault(name.lower(), {"name": name, "line": at})
        if kind == "partition":
            child["source"] = {"type": value or "m"}
        elif value is not None:
            if value in ("", _FENCE):
                value, at = _block(file, lines, at, indent, is_fenced=bool(value))
            child[_DEFAULT_PROPERTIES.get(kind, "expression")] = value
        parents.append((indent, child))


def _block(
    file: str, lines: list[str], start: int, indent: int, is_fenced: bool
) -> tuple[str, int]:
    """The expression on the lines from `start`, and the line after it."""
    rest = range(start, len(lines))
    if is_fenced:
        end = next((at for at in rest if lines[at].strip() == _FENCE), None)
        if end is None:
            raise BadFile(f"the expression at line {start} of {file} does not end")
        return "\n".join(lines[start:end]), end + 1
    first = next((lines[at] for at in rest if lines[at].strip()), "")
    is_property = _indent(first) <= indent + _INDENT and _PROPERTY.fullmatch(first.strip())
    if _indent(first) <= indent or is_property:
        return "", start
    # An expression is two levels deeper than its object, whose properties follow at one level.
    least = min(_indent(first), indent + 2 * _INDENT)
    end = next((at for at in rest if lines[at].strip() and _indent(lines[at]) < least), len(lines))
    return "\n".join(lines[start:end]), end


def _set_property(parent: Json, key: str, value: str) -> None:
    qualified = _QUALIFIED.fullmatch(value)
    table, column = (_unquoted(e, "'") for e in (qualified.groups() if qualified else ("", "")))
    if key in _COLUMN_REFERENCES and qualified:
        parent.update(zip(_COLUMN_REFERENCES[key], (table, column), strict=True))
    elif key == "parametervaluescolumn":
        parent[key] = {"table": table, "column": column}
    elif key == "groupbycolumn":
        parent.setdefault("groupbycolumns", []).append({"groupingcolumn": _unquoted(value, "'")})
    else:
        parent[key] = _unquoted(value, "'" if key in _REFERENCES else '"')


def _as_lists(parent: Json) -> Json:
    def converted(value: object) -> object:
        if isinstance(value, _Named):
            return [_as_lists(each) for each in value.values()]
        return _as_lists(value) if isinstance(value, dict) else value

    return {key: converted(value) for key, value in parent.items()}


def _unquoted(text: str, quote: str) -> str:
    is_quoted = len(text) > 1 and text[0] == text[-1] == quote
    return text[1:-1].replace(quote * 2, quote) if is_quoted else text


def _indent(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip(" \t"))].expandtabs(_INDENT))
