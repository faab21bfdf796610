"""Narrows a parent that a model only asks for the names of its columns.

Jinja is read as text, so only one idiom is trusted: a macro that takes a relation, lists its
columns, and passes on those with a given prefix. Any other use leaves the parent unknown.
"""

from __future__ import annotations

import re

from dbt_impact.jinja import templates
from dbt_impact.jinja.macros import Macros
from dbt_impact.jinja.tags import tags_in, without_comments
from dbt_impact.jinja.text import code_in
from dbt_impact.project.artifacts import Asset

_FINDS_TABLES = re.compile(
    r"""\b(graph|get_relation|Relation|context)\b"""
    r"""|\b(ref|source)\s*\((?![\s,]*(['"]\w+['"][\s,]*)+\))"""
)
_OPEN, _CLOSE = r"\{%[-+]?\s*", r"\s*[-+]?%\}"


def shaping_columns(
    model: Asset, parent: Asset, columns: list[str], macros: Macros, compiled: str
) -> list[str] | None:
    """The parent's columns whose existence may shape the SQL, or None if that could be any.

    The caller has found that the model runs no query and has no branch on the state of a run.
    """
    if parent.built_columns is None:  # The macro had nothing to list.
        return None
    template = without_comments(model.node.get("raw_code") or "")
    name = re.escape(parent.node["name"])
    call = re.compile(
        rf"""\{{\{{-?\s*(?:\w+\.)?(\w+)\(\s*(?:ref|source)\((?:['"]\w+['"],\s*)?['"]{name}['"]\)"""
        r"([^(){}]*)\)\s*-?\}\}"
    )
    calls = call.findall(template)
    others = [call.sub(r"{{ \2 }}", template), *macros.called_in(template)]
    named = re.compile(rf"\b({name}|{re.escape(parent.path[-1])})\b", re.I)
    code = code_in(" ".join(others))
    if not calls or named.search(code + templates.sql_in(others)) or _FINDS_TABLES.search(code):
        return None

    prefixes: set[str] = set()
    for macro, arguments in calls:
        sources = macros.named(macro)
        found = _prefixes(sources[0], arguments) if len(sources) == 1 else None
        if found is None:
            return None
        prefixes |= found
    # A var may supply another prefix. The columns that it picks show in what the macro wrote.
    generated = templates.possible_output(call, template, compiled).lower()
    built = {column.lower() for column in parent.built_columns}
    return [
        column
        for column in columns
        if column.lower().startswith(tuple(prefixes))
        or column.lower() not in built
        or _has_word(generated, column.lower())
    ]


def _has_word(text: str, word: str) -> bool:
    return word in text and bool(re.search(rf"(?<!\w){re.escape(word)}(?!\w)", text))


def _prefixes(macro: str, arguments: str) -> set[str] | None:
    """The strings that could be the prefix, if the macro does no more with its first argument."""
    signature = re.match(rf"\s*{_OPEN}macro\s+\w+\s*\(\s*(\w+)(.*?)%\}}", macro, re.S)
    if signature is None:
        return None
    relation, body = signature[1], macro[signature.end() :]
    listing = re.search(
        rf"{_OPEN}set\s+(\w+)\s*=\s*adapter\.get_columns_in_relation\(\s*{relation}\s*\){_CLOSE}",
        body,
    )
    if listing is None:
        return None
    listed = listing[1]
    loop = re.search(
        rf"{_OPEN}for\s+(\w+)\s+in\s+{listed}{_CLOSE}\s*"
        rf"{_OPEN}if\s+\1\.name(?:\.lower\(\))?\.startswith\("
        rf"""(\w+|'\w+'|"\w+")(?:\.lower\(\))?\){_CLOSE}""",
        body,
    )
    if loop is None or (picked := _whole_loop(body[loop.end() :])) is None:
        return None
    if not re.search(rf"\b{loop[1]}\.name\s*(~|\)|-?\}}\}})", picked) or "loop." in picked:
        return None
    rest = body.replace(listing[0], "", 1).replace(loop[0], "", 1)
    rest = re.sub(rf"{_OPEN}if\s+{listed}\s*\|\s*length\s*(==|>)\s*0{_CLOSE}", "", rest)
    if re.search(rf"\b({relation}|{listed})\b", code_in(rest)):
        return None

    code = templates.code_behind("{{ " + loop[2] + " }}", body)
    # A keyword argument matters only if the prefix is made from it.
    given = re.findall(r"""(?:(\w+)\s*=\s*)?('[^']*'|"[^"]*")""", f"{signature[2]},{arguments}")
    strings = [text for key, text in given if not key or re.search(rf"\b{key}\b", code)]
    return {each.lower() for each in templates.strings_in(" ".join([code, *strings]))}


def _whole_loop(text: str) -> str | None:
    """The body of the `if` that the text starts in, if it has no `else` and ends its loop."""
    depth = 0
    for tag in (each for each in tags_in(text) if each.is_branching):
        if tag.keyword in ("if", "for"):
            depth += 1
        elif depth:
            depth -= tag.keyword.startswith("end")
        elif tag.keyword == "endif" and re.match(rf"\s*{_OPEN}endfor\b", text[tag.end :]):
            return text[: tag.start]
        else:
            break
    return None
