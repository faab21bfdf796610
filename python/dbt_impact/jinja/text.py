"""The blocks and variables of a Jinja template."""

from __future__ import annotations

import re
from functools import cache
from itertools import pairwise

from dbt_impact.jinja.search import AnyOf
from dbt_impact.jinja.tags import Tag, tag_texts, tags_in, text_between

_DEFINITION = re.compile(
    r"\bset\s+([\w\s,.]+)|\bfor\s+([\w\s,()]+?)\s+in\b"
    r"|\b(\w+)\.(?:append|extend|update|insert)\("
)
STRING = re.compile(r"'(?:\\.|[^'\\])*'" r'|"(?:\\.|[^"\\])*"', re.S)
INLINE_CONDITION = re.compile(r"\sif\s(.*?)(?:\selse\s|$)", re.S)
_RUNS_QUERY = AnyOf(
    {"run_query statement adapter.execute": r"\b(run_query|statement|adapter\.execute)\s*\("}
)
_GLUE = re.compile(r"(\W|\b(where|and|or|not|in|is|null|on|having|qualify|union|all)\b)*", re.I)


def code_in(template: str) -> str:
    return " ".join(tag_texts(template))


@cache
def statements_in(source: str) -> list[str]:
    return tag_texts(source) + captures_in(source)


def captures_in(source: str) -> list[str]:
    """Each `{% set name %}` or `{% call %}` block, whole."""
    captures, start = [], None
    for tag in tags_in(source):
        if start is None:
            is_capture = tag.keyword == "call" or (tag.keyword == "set" and "=" not in tag.code)
            start = tag.start if is_capture else None
        elif tag.keyword in ("endset", "endcall"):
            captures.append(source[start : tag.end])
            start = None
    return captures


def assignment_of(tag: Tag) -> tuple[str, str] | None:
    """The name and the expression of `{% set name = expression %}`."""
    name, equals, expression = tag.code.partition("=") if tag.keyword == "set" else ("", "", "")
    return (name.strip(), expression) if equals and name.strip().isidentifier() else None


@cache
def blocks_in(source: str) -> list[list[Tag]]:
    """The tags of each `if` and `for`, from the opening one to the end."""
    blocks: list[list[Tag]] = []
    opened: list[list[Tag]] = []
    for tag in tags_in(source):
        if tag.keyword in ("if", "for"):
            opened.append([tag])
        elif opened and tag.is_branching:
            opened[-1].append(tag)
            if tag.keyword.startswith("end"):
                blocks.append(opened.pop())
    return blocks


def condition_of(tag: Tag) -> str:
    return " ".join(INLINE_CONDITION.findall(tag.code)) if tag.keyword == "for" else tag.code


def bodies_of(source: str, tags: list[Tag]) -> list[str]:
    """What each branch writes. For a loop that includes the list that it filters."""
    loop = tags[0].text if tags[0].keyword == "for" else ""
    return [loop + source[start.end : end.start] for start, end in pairwise(tags)]


def set_within(source: str, tags: list[Tag]) -> set[str]:
    """The variables that the branches of a block give a value to."""
    inner = tags_in(" ".join(bodies_of(source, tags)))
    return {name for tag in inner if not tag.is_branching for name in defined_by(tag.text)}


def with_definitions(text: str, statements: list[str]) -> list[str]:
    """The text, and every statement that could give a value to a Jinja variable in it."""
    definitions = [(each, names) for each in statements if (names := defined_by(each))]
    variables = {name for _, names in definitions for name in names}
    texts = [text]
    for each in texts:
        if used := variables & variables_in(code_in(each)):
            variables -= used
            texts += [statement for statement, names in definitions if used & names]
    return texts


@cache
def variables_in(code: str) -> frozenset[str]:
    return frozenset(re.findall(r"(?<![.\w])\w+", code))


@cache
def defined_by(statement: str) -> frozenset[str]:
    names = " ".join(name for groups in _DEFINITION.findall(statement) for name in groups)
    return frozenset(re.findall(r"\w+", names))


@cache
def runs_query(source: str) -> bool:
    return _RUNS_QUERY.is_in(source)


def flat(text: str) -> str:
    return " ".join(text.split())


def was_compiled(branch: str, source: str, compiled: str) -> bool:
    """Whether the branch's own text is in the compiled SQL as often as it is in the source."""
    pieces = [piece for piece in map(flat, text_between(branch)) if piece]
    if all(_GLUE.fullmatch(piece) for piece in pieces) and tags_in(branch):
        return False  # Any macro could have written as much.
    written = own_text(source)
    return all(compiled.count(piece) >= written.count(piece) for piece in pieces)


@cache
def own_text(source: str) -> str:
    """The template's text, flattened, with a mark that no SQL has in place of each tag."""
    return flat("\0".join(text_between(source)))
