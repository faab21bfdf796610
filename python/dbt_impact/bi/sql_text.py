"""Finds the tables in SQL that cannot be parsed."""

from __future__ import annotations

import re

from dbt_impact.lineage import outside
from dbt_impact.project.tables import TableIndex

_TOKEN = re.compile(
    r"""'[^']*' | "[^"]*" | `[^`]*` | --[^\n]* | /\*.*?\*/ | \{\{.*?\}\} | \{%.*?%\}
    | \[[^\[\]"\n]+\] | \w+ | \S""",
    re.X | re.S,
)
_ENDS_FROM = {
    *("select", "where", "group", "order", "having", "qualify", "window", "limit", "set", "view"),
    ";",
}
_NO_TABLE = re.compile(r"(?i)\s*(?:(?:select|with|values)\b|\d|--|/\*|\{[{%])")
# A tag of Jinja, Liquid, LookML or Tableau where a table's name, or a part of it, would stand.
_TAGGED_TABLE = re.compile(
    r"""(?ix) \b(?:from|join)\s+ [\w$."`\[\]-]*? (?:\{[{%] | [$@]\{ | <[\["]?Param)"""
)


def tables_in(sql: str) -> tuple[list[tuple[str, ...]], bool]:
    """The dotted names of its tables, and whether it may read others as well."""
    text, runs_code = _spelled_out(sql)
    named = outside.used_in_text(text, TableIndex([]))
    paths = [path for kind, path in named if kind == outside.RELATION]
    is_open = runs_code or not paths or len(paths) < len(named) or _TAGGED_TABLE.search(text)
    return paths, bool(is_open)


def _spelled_out(sql: str) -> tuple[str, bool]:
    """The SQL with JOIN before each table of a FROM clause, and whether it runs other code.

    A table may also follow a comma or a parenthesis, and T-SQL writes its name in brackets.
    """
    #: For each parenthesis that is open, whether it is in a FROM clause.
    in_from = [False]
    before, runs_code = "", False

    def rewritten(match: re.Match[str]) -> str:
        nonlocal before, runs_code
        text, word = match[0], match[0].lower()
        if word.startswith(("--", "/*")):
            return text
        if word == "(":
            is_join = before in ("from", "join") and not _NO_TABLE.match(sql, match.end())
            in_from.append(is_join and in_from[-1])
            text, word = (" ", "join") if in_from[-1] else (text, word)
        elif word == ")":
            in_from[1:] = in_from[1:-1]
        elif word == "," and in_from[-1]:
            text, word = " join ", "join"
        elif word == "from" and before != "distinct":
            in_from[-1] = True
        elif word in _ENDS_FROM and before != ".":
            in_from[-1] = False
        elif word.startswith("[") and word != "[" and before in ("from", "join", "."):
            text = f'{"" if before == "." else " "}"{text[1:-1]}"'
        runs_code |= word in ("exec", "execute") and before != "."
        before = word
        return text

    return _TOKEN.sub(rewritten, sql), runs_code
