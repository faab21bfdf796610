"""Finds SQL that a model runs, but that its compiled text does not show.

There are two kinds: a branch that depends on the state of the warehouse or on the target and was
not taken, and a query that Jinja runs while compiling. Neither can be parsed, so the names in them
are collected, and each is taken to choose rows if a column has that name.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise

from dbt_impact.macros import without_comments

_TAG = re.compile(r"\{%.*?%\}|\{\{.*?\}\}", re.S)
_BRANCHING = re.compile(r"\{%[-+]?\s*(if|elif|else|endif|for|endfor)\b(.*?)%\}", re.S)
_CAPTURE = re.compile(r"\{%[-+]?\s*(?:set\s+\w+\s*-?%\}|call\b).*?\bend(?:set|call)\b", re.S)
_ASSIGNMENT = re.compile(r"\{%[-+]?\s*set\s+(\w+)\s*=(.*?)%\}", re.S)
_CONFIG = re.compile(r"\{\{-?\s*config\s*\(.*?\)\s*-?\}\}", re.S)
_STATEFUL = re.compile(
    r"\b(is_incremental|should_full_refresh|full_refresh|this|load_relation|get_relation"
    r"|target\.(?!type)\w+)\b",
    re.I,
)
_VALUE_TAG = re.compile(r"\{\{-?\s*(this|(ref|source|var)\s*\([^()]*\))\s*-?\}\}")
_PLAIN_TAG = re.compile(rf"{_VALUE_TAG.pattern}|\{{%[-+]?\s*(if|elif|else|endif)\b.*", re.S)
_RUNS_QUERY = re.compile(r"\b(run_query|statement|adapter\.execute)\s*\(")
_SQL_COMMENT = re.compile(r"^\s*--[^\n]*|/\*.*?\*/", re.S | re.M)
_STAR = re.compile(r"(\bselect|\bdistinct|,|\.)\s*\*|\bnatural\s|\bcolumns\s*\(", re.I)
_WHOLE_ROW = re.compile(
    r"\b(distinct|except|intersect|minus|union(?!\s+all)|by\s+(\d+|all))\b", re.I
)
_WORD = re.compile(r'(?:\b(\w+)\.)?(?:["`]([^"`\n]+)["`]|\b(\w[\w$]*))')


@dataclass
class Hidden:
    """The text that stands for SQL which was not compiled."""

    branches: list[str] = field(default_factory=list)
    queries: list[str] = field(default_factory=list)


def hidden_sql(template: str, macros: list[str], compiled: str) -> Hidden:
    template = _CONFIG.sub("", without_comments(template))
    hidden = Hidden()
    sources = [template, *macros]
    flat = ""
    # A macro that runs a query branches to decide how to run it, and returns values, not SQL.
    for source in (template, *(macro for macro in macros if not _runs_query(macro))):
        for branch in _stateful_branches(source):
            flat = flat or _flat(compiled)
            if not _was_compiled(branch, source, flat):
                hidden.branches.append(branch)
    if any(not _PLAIN_TAG.fullmatch(tag) for text in hidden.branches for tag in _TAG.findall(text)):
        # What such a branch renders could come from any variable or macro.
        hidden.branches += [*_jinja(template), *macros]
    if any(_runs_query(source) for source in sources):
        hidden.queries = [*_jinja(template), *macros]
    return hidden


def names_in(text: str) -> set[tuple[str, str]]:
    """Each (qualifier, name) in the text, in lower case. The qualifier may be empty."""
    found = set()
    text = _SQL_COMMENT.sub("", text).lower()
    for qualifier, quoted, bare in _WORD.findall(text):
        found |= {(qualifier, quoted or bare), ("", qualifier)}
        found |= {("", word) for word in re.findall(r"\w+", quoted)}
    return found


def reads_unnamed_columns(text: str) -> bool:
    return bool(_STAR.search(_SQL_COMMENT.sub("", text)))


def compares_rows(text: str) -> bool:
    return bool(_WHOLE_ROW.search(re.sub(r"(?i)distinct\s+from", "", _SQL_COMMENT.sub("", text))))


@lru_cache(maxsize=4096)
def _runs_query(source: str) -> bool:
    return bool(_RUNS_QUERY.search(source))


def _jinja(template: str) -> list[str]:
    tags = [tag for tag in _TAG.findall(template) if not _VALUE_TAG.fullmatch(tag)]
    return tags + _CAPTURE.findall(template)


def _flat(text: str) -> str:
    return " ".join(text.split())


@lru_cache(maxsize=4096)
def _stateful_branches(source: str) -> tuple[str, ...]:
    return tuple(_branches(source)) if _STATEFUL.search(source) else ()


def _branches(source: str) -> Iterator[str]:
    """The body of every branch of each `if` that may go another way on another run."""
    variables: set[str] = set()

    def stateful(condition: str) -> bool:
        return bool(_STATEFUL.search(condition) or variables & set(re.findall(r"\w+", condition)))

    for name, expression in _ASSIGNMENT.findall(source):
        if stateful(expression):
            variables.add(name)
    for tag in _TAG.findall(source):
        if not _BRANCHING.match(tag) and stateful("".join(re.split(r"\sif\s", tag)[1:])):
            yield tag  # An inline `a if condition else b`.
    blocks: list[list[re.Match[str]]] = []
    for block in _BRANCHING.finditer(source):
        if block[1] in ("if", "for"):
            blocks.append([block])
        elif blocks:
            blocks[-1].append(block)
            if block[1].startswith("end"):
                tags = blocks.pop()
                if block[1] == "endif" and any(stateful(each[2]) for each in tags):
                    for start, end in pairwise(tags):
                        yield source[start.end() : end.start()]


def _was_compiled(branch: str, source: str, compiled: str) -> bool:
    """Whether the branch's own text is in the compiled SQL as often as it is in the source."""
    pieces = [piece for piece in map(_flat, _TAG.split(branch)) if piece]
    if not pieces:
        return not branch.strip()
    source = _flat(_TAG.sub("\0", source))
    return all(compiled.count(piece) >= source.count(piece) for piece in pieces)
