"""The tags, blocks and variables of a Jinja template, read as text."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

TAG = re.compile(r"\{%.*?%\}|\{\{.*?\}\}", re.S)
BRANCHING = re.compile(r"\{%[-+]?\s*(if|elif|else|endif|for|endfor)\b(.*?)%\}", re.S)
CAPTURE = re.compile(
    r"\{%[-+]?\s*(?:set\s+\w+\s*-?%\}|call\b).*?\bend(?:set|call)\b[-+\s]*%\}", re.S
)
ASSIGNMENT = re.compile(r"\{%[-+]?\s*set\s+(\w+)\s*=(.*?)%\}", re.S)
_DEFINITION = re.compile(
    r"\bset\s+([\w\s,.]+)|\bfor\s+([\w\s,()]+?)\s+in\b|(\w+)\.(?:append|extend|update|insert)\("
)
STRING = re.compile(r"'(?:\\.|[^'\\])*'" r'|"(?:\\.|[^"\\])*"', re.S)
INLINE_CONDITION = re.compile(r"\sif\s(.*?)(?:\selse\s|$)", re.S)
_RUNS_QUERY = re.compile(r"\b(run_query|statement|adapter\.execute)\s*\(")
_GLUE = re.compile(r"(\W|\b(where|and|or|not|in|is|null|on|having|qualify|union|all)\b)*", re.I)


def code_in(template: str) -> str:
    return " ".join(TAG.findall(template))


@lru_cache(maxsize=4096)
def statements_in(source: str) -> list[str]:
    return TAG.findall(source) + CAPTURE.findall(source)


def blocks_in(source: str) -> Iterator[list[re.Match[str]]]:
    """The tags of each `if` and `for`, from the opening one to the end."""
    blocks: list[list[re.Match[str]]] = []
    for block in BRANCHING.finditer(source):
        if block[1] in ("if", "for"):
            blocks.append([block])
        elif blocks:
            blocks[-1].append(block)
            if block[1].startswith("end"):
                yield blocks.pop()


def condition_of(tag: re.Match[str]) -> str:
    return " ".join(INLINE_CONDITION.findall(tag[2])) if tag[1] == "for" else tag[2]


def bodies_of(source: str, tags: list[re.Match[str]]) -> list[str]:
    """What each branch writes. For a loop that includes the list that it filters."""
    loop = tags[0][0] if tags[0][1] == "for" else ""
    return [loop + source[start.end() : end.start()] for start, end in pairwise(tags)]


def with_definitions(text: str, statements: list[str]) -> list[str]:
    """The text, and every statement that could give a value to a Jinja variable in it."""
    variables = {name for each in statements for name in defined_by(each)}
    texts = [text]
    for each in texts:
        used = variables & variables_in(code_in(each))
        variables -= used
        texts += [statement for statement in statements if used & defined_by(statement)]
    return texts


def variables_in(code: str) -> set[str]:
    return set(re.findall(r"(?<![.\w])\w+", code))


@lru_cache(maxsize=4096)
def defined_by(statement: str) -> frozenset[str]:
    names = " ".join(name for groups in _DEFINITION.findall(statement) for name in groups)
    return frozenset(re.findall(r"\w+", names))


@lru_cache(maxsize=4096)
def runs_query(source: str) -> bool:
    return bool(_RUNS_QUERY.search(source))


def flat(text: str) -> str:
    return " ".join(text.split())


def was_compiled(branch: str, source: str, compiled: str) -> bool:
    """Whether the branch's own text is in the compiled SQL as often as it is in the source."""
    pieces = [piece for piece in map(flat, TAG.split(branch)) if piece]
    if all(_GLUE.fullmatch(piece) for piece in pieces) and TAG.search(branch):
        return False  # Any macro could have written as much.
    source = flat(TAG.sub("\0", source))
    return all(compiled.count(piece) >= source.count(piece) for piece in pieces)
