"""What the vendors forbid and their stand-ins accept. Each stand-in checks every statement here."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

MEGABYTE = 1024 * 1024


class Forbidden(Exception):
    """The real warehouse would refuse the statement."""


@dataclass(frozen=True)
class Limits:
    statement_bytes: int
    values_rows: int | None = None


LIMITS = {
    # Snowflake runs a larger statement, but cannot retry it.
    "snowflake": Limits(MEGABYTE, values_rows=16_384),
    "bigquery": Limits(MEGABYTE),
    "spark": Limits(16 * MEGABYTE),
    "redshift": Limits(16 * MEGABYTE),
}

_QUOTED_OR_COMMENT = re.compile(
    r"""'[^'\\]*(?:\\.[^'\\]*)*'|"[^"]*"|`[^`]*`|\$\$.*?\$\$|--[^\n]*|/\*.*?\*/""", re.DOTALL
)
_SEARCH_MARKERS = ("/* search by ", "/* advance */", "/* end of search */")


def check(statement: str, engine: str) -> None:
    """Raise `Forbidden` unless `engine` would take the statement.

    Each of these vendors restricts recursion in its own way. The package walks level by level
    there, so all recursion is refused.
    """
    for problem in _problems(statement, engine):
        raise Forbidden(f"{engine}: {problem}")


def bare(statement: str) -> str:
    """The statement's own words in lower case, without comments or anything in quotes."""
    return _QUOTED_OR_COMMENT.sub(_blank, statement).lower()


def _blank(found: re.Match[str]) -> str:
    if found[0].startswith(_SEARCH_MARKERS):
        return " \0 "
    return " " if found[0][0] in "-/" else "''"


def _problems(statement: str, engine: str) -> Iterator[str]:
    limits = LIMITS[engine]
    if (size := len(statement.encode())) > limits.statement_bytes:
        yield f"a statement of {size:,} bytes is over the limit of {limits.statement_bytes:,}"

    words = bare(statement)
    if "\0" in words:
        yield "a search marker is left, so `run_searches` never ran the walk"
    if limits.values_rows and words.count("(") > limits.values_rows:
        rows = max(_values_rows(words), default=0)
        if rows > limits.values_rows:
            yield f"VALUES has {rows:,} rows, over the limit of {limits.values_rows:,}"

    # Snowflake needs no keyword: a CTE that names itself is recursive.
    if re.search(r"\bwith\s+recursive\b", words) or (engine == "snowflake" and _loops(words)):
        yield "the package walks level by level here, so no statement should be recursive"


def _closers(words: str) -> dict[int, int]:
    """Where each bracket closes, by where it opens."""
    opened, closers = [], {}
    for bracket in re.finditer(r"[()]", words):
        if bracket[0] == "(":
            opened.append(bracket.start())
        elif opened:
            closers[opened.pop()] = bracket.start()
    return closers


def _values_rows(words: str) -> Iterator[int]:
    closers = _closers(words)
    next_row = re.compile(r"\s*,\s*\(")
    for first in re.finditer(r"\bvalues\s*\(", words):
        rows, row = 0, first
        while row:
            rows += 1
            row = next_row.match(words, closers.get(row.end() - 1, len(words)) + 1)
        yield rows


def _loops(words: str) -> bool:
    """Whether any CTE reads a table of its own name."""
    ctes = list(re.finditer(r"(?:\bwith|,)\s*(\w+)\s*(?:\([\w\s,]*\)\s*)?\bas\s*\(", words))
    closers = _closers(words) if ctes else {}
    reads = list(re.finditer(r"\b(?:from|join)\s+(\w+)\b(?![.(])", words)) if ctes else []
    return any(
        read[1] == cte[1]
        and cte.end() <= read.start() < closers.get(cte.end() - 1, 0)
        and not words.endswith("distinct ", 0, read.start())
        for cte in ctes
        for read in reads
    )
