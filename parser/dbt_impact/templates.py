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

from dbt_impact.macros import Macros, without_comments

_TAG = re.compile(r"\{%.*?%\}|\{\{.*?\}\}", re.S)
_BRANCHING = re.compile(r"\{%[-+]?\s*(if|elif|else|endif|for|endfor)\b(.*?)%\}", re.S)
_CAPTURE = re.compile(r"\{%[-+]?\s*(?:set\s+\w+\s*-?%\}|call\b).*?\bend(?:set|call)\b", re.S)
_ASSIGNMENT = re.compile(r"\{%[-+]?\s*set\s+(\w+)\s*=(.*?)%\}", re.S)
_DEFINITION = re.compile(
    r"\bset\s+([\w\s,.]+)|\bfor\s+([\w\s,()]+?)\s+in\b|(\w+)\.(?:append|extend|update|insert)\("
)
_STRING = re.compile(r"'(?:\\.|[^'\\])*'" r'|"(?:\\.|[^"\\])*"', re.S)
_INLINE_CONDITION = re.compile(r"\sif\s(.*?)(?:\selse\s|$)", re.S)
_CONFIG = re.compile(r"\{\{-?\s*config\s*\(.*?\)\s*-?\}\}", re.S)
_STATEFUL = re.compile(
    r"\b(is_incremental|should_full_refresh|full_refresh|this|target\.(profile_)?name)\b"
    r"|\brun_started_at\b|\btarget\s*\[\s*.(?!type)\w"
    r"|\btarget\.(?!type)\w+\s*([=!]=|in\b|not\b|[.|])|([=!]=|\bin)\s*target\.(?!type)",
    re.I,
)
# Common macros test these to decide whether to raise an error, so they count in a model only.
_STATEFUL_IN_MODEL = re.compile(
    _STATEFUL.pattern + r"|\b(flags\.which|load_relation|get_relation|run_query)\b", re.I
)
_PLAIN_TAG = re.compile(
    r"\{\{-?\s*(this|(ref|source|var)\s*\([^()]*\))\s*-?\}\}|\{%[-+]?\s*(if|elif|else|endif)\b.*",
    re.S,
)
_RUNS_QUERY = re.compile(r"\b(run_query|statement|adapter\.execute)\s*\(")
_SQL_COMMENT = re.compile(r"^\s*--[^\n]*|/\*.*?\*/", re.S | re.M)
_STAR = re.compile(r"(\bselect|\bdistinct|,|\.)\s*\*|\bnatural\s|\bcolumns\s*\(", re.I)
_WHOLE_ROW = re.compile(
    r"\b(distinct|except|intersect|minus|union(?!\s+all)|by\s+(\d+|all))\b", re.I
)
_GLUE = re.compile(r"(\W|\b(where|and|or|not|in|is|null|on|having|qualify|union|all)\b)*", re.I)
_WORD = re.compile(r'(?:\b(\w+)\.)?(?:["`]([^"`\n]+)["`]|\b(\w[\w$]*))')


@dataclass
class Hidden:
    """The text that stands for SQL which was not compiled."""

    branches: list[str] = field(default_factory=list)
    queries: list[str] = field(default_factory=list)
    #: Whether there is no query and no such branch at all, compiled or not.
    is_static: bool = False


def hidden_sql(template: str, macros: Macros, compiled: str) -> Hidden:
    template = _CONFIG.sub("", without_comments(template))
    sources = [template, *macros.called_in(template)]

    def stateful_branches(source: str) -> tuple[str, ...]:
        return _stateful_branches(source, _STATEFUL_IN_MODEL if source is template else _STATEFUL)

    if not any(_runs_query(source) or stateful_branches(source) for source in sources):
        return Hidden(is_static=True)
    hidden = Hidden()
    compiled = _flat(compiled)
    statements = _TAG.findall(template) + _CAPTURE.findall(template)

    def uncompiled(source: str) -> list[str]:
        written = template if source is template else template + source
        branches = stateful_branches(source)
        return [each for each in branches if not _was_compiled(each, written, compiled)]

    def with_inputs(text: str) -> list[str]:
        texts = _with_definitions(text, statements)
        return texts + macros.called_in(" ".join(texts))

    for branch in uncompiled(template):
        hidden.branches += with_inputs(branch)
    for statement in statements:
        called = macros.called_in(statement)
        if any(_runs_query(source) for source in (statement, *called)):
            hidden.queries += with_inputs(statement)
        # A macro that runs a query branches to decide how to run it, and returns values, not SQL.
        for branch in (
            each for macro in called if not _runs_query(macro) for each in uncompiled(macro)
        ):
            hidden.branches.append(branch)
            if not all(_PLAIN_TAG.fullmatch(tag) for tag in _TAG.findall(branch)):
                hidden.branches += with_inputs(statement)
    return hidden


def sql_in(texts: list[str]) -> str:
    """The parts of these templates that can end up in SQL: their own text, and Jinja's strings."""

    def strings(tag: re.Match[str]) -> str:
        this = "{{ this }}" if re.search(r"\bthis\b", tag[0]) else ""
        return " ".join(["", this, *strings_in(tag[0]), ""])

    return "\n".join(_SQL_COMMENT.sub("", _TAG.sub(strings, text)) for text in dict.fromkeys(texts))


def code_in(template: str) -> str:
    return " ".join(_TAG.findall(template))


def strings_in(code: str) -> list[str]:
    return [each[1:-1] for each in _STRING.findall(code)]


def code_behind(tag: str, template: str) -> str:
    """The tag, and the statements of the template that could give its variables a value."""
    return " ".join(_with_definitions(tag, _TAG.findall(template) + _CAPTURE.findall(template)))


def possible_output(call: re.Pattern[str], template: str, compiled: str) -> str:
    """The compiled SQL without the parts that the call cannot have written.

    Those are the template's own text, and all between two landmarks with no trace of the call
    between them. A landmark is a piece of that text which occurs once in the template and in SQL.
    """
    compiled, written = _flat(compiled), _flat(_TAG.sub("\0", template))
    # The call could as well have written a single name with its comma.
    pieces = [
        _flat(each) if len(re.findall(r"\w+|[()]", each)) > 1 else ""
        for each in _TAG.split(template)
    ]
    kept = list(compiled)
    last: int | None = 0
    for piece, tag in zip(pieces, [*_TAG.findall(template), ""], strict=True):
        if piece and compiled.count(piece) == written.count(piece) == 1:
            start = compiled.index(piece)
            since = start if last is None else min(start, last)
            last = start + len(piece)
            kept[since:last] = " " * (last - since)
        if re.search(r"\b(end)?(set|call|filter)\b", tag) or call.search(
            code_behind(tag, template)
        ):
            last = None
    text = "".join(kept)
    for piece in sorted(filter(None, pieces), key=len, reverse=True):
        text = text.replace(piece, " ", 1)
    return text


def names_in(text: str) -> set[tuple[str, str]]:
    """Each (qualifier, name) in the text, in lower case. The qualifier may be empty."""
    found = set()
    for qualifier, quoted, bare in _WORD.findall(text.lower()):
        found |= {(qualifier, quoted or bare), ("", qualifier)}
        found |= {("", word) for word in re.findall(r"\w+", quoted)}
    return found


def reads_unnamed_columns(texts: list[str]) -> bool:
    """Whether there is a star, or a macro that lists a table's columns as one would."""
    return bool(_STAR.search(sql_in(texts))) or any("columns_in_relation" in each for each in texts)


def compares_rows(text: str) -> bool:
    return bool(_WHOLE_ROW.search(re.sub(r"(?i)distinct\s+from", "", text)))


@lru_cache(maxsize=4096)
def _runs_query(source: str) -> bool:
    return bool(_RUNS_QUERY.search(source))


def _with_definitions(text: str, statements: list[str]) -> list[str]:
    """The text, and every statement that could give a value to a Jinja variable in it."""
    variables = {name for each in statements for name in _defined_by(each)}
    texts = [text]
    for each in texts:
        used = variables & _variables_in(code_in(each))
        variables -= used
        texts += [statement for statement in statements if used & _defined_by(statement)]
    return texts


def _variables_in(code: str) -> set[str]:
    return set(re.findall(r"(?<![.\w])\w+", code))


@lru_cache(maxsize=4096)
def _defined_by(statement: str) -> frozenset[str]:
    names = " ".join(name for groups in _DEFINITION.findall(statement) for name in groups)
    return frozenset(re.findall(r"\w+", names))


def _flat(text: str) -> str:
    return " ".join(text.split())


@lru_cache(maxsize=4096)
def _stateful_branches(source: str, state: re.Pattern[str]) -> tuple[str, ...]:
    return tuple(_branches(source, state)) if state.search(source) else ()


def _branches(source: str, state: re.Pattern[str]) -> Iterator[str]:
    """The body of every branch of each `if` that may go another way on another run."""
    variables: set[str] = set()

    def stateful(condition: str) -> bool:
        return bool(state.search(condition) or variables & _variables_in(condition))

    for name, expression in _ASSIGNMENT.findall(source):
        if stateful(expression):
            variables.add(name)
    for tag in _TAG.findall(source):
        if not _BRANCHING.match(tag) and stateful(" ".join(_INLINE_CONDITION.findall(tag))):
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
    if all(_GLUE.fullmatch(piece) for piece in pieces) and _TAG.search(branch):
        return False  # Any macro could have written as much.
    source = _flat(_TAG.sub("\0", source))
    return all(compiled.count(piece) >= source.count(piece) for piece in pieces)
