"""Splits a template into its tags and its text, with jinja2's lexer.

What is read is often a part of a template, such as the body of one branch, which jinja2's parser
would refuse. Its place in the text matters too, and jinja2's trees have only line numbers.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from jinja2 import Environment, TemplateSyntaxError

_LEX = Environment().lex
_OPENING = re.compile(r"\{[{%#]")
_CLOSING = {"{{": "}}", "{%": "%}", "{#": "#}"}
# Each try lexes the tag again, so one that never ends must not be tried against the whole text.
_MOST_TRIES = 100
_BRANCHING = {"if", "elif", "else", "endif", "for", "endfor"}


class Tag(NamedTuple):
    text: str
    start: int
    end: int
    #: The first name in it, such as `if` or `ref`.
    word: str

    @property
    def keyword(self) -> str:
        """The word of a `{% ... %}` tag."""
        return self.word if self.text.startswith("{%") else ""

    @property
    def code(self) -> str:
        """What follows its first name."""
        return self.text.partition(self.word)[2][:-2]

    @property
    def is_branching(self) -> bool:
        return self.keyword in _BRANCHING


@cache
def tags_in(template: str) -> tuple[Tag, ...]:
    return tuple(tag for tag in tags_and_comments(template) if not tag.text.startswith("{#"))


def tag_texts(template: str) -> list[str]:
    return [tag.text for tag in tags_in(template)]


def text_between(template: str) -> list[str]:
    """The text before each tag, and after the last."""
    return _outside(template, tags_in(template))


def without(template: str, tags: list[Tag]) -> str:
    return "".join(_outside(template, tuple(tags)))


@cache
def without_comments(template: str) -> str:
    found = tags_and_comments(template) if "{#" in template else ()
    return without(template, [tag for tag in found if tag.text.startswith("{#")])


def _outside(template: str, tags: tuple[Tag, ...]) -> list[str]:
    starts, ends = [0, *(tag.end for tag in tags)], [*(tag.start for tag in tags), len(template)]
    return [template[start:end] for start, end in zip(starts, ends, strict=True)]


def tags_and_comments(template: str) -> Iterator[Tag]:
    position = 0
    while opening := _OPENING.search(template, position):
        tag = _tag_at(template, opening.start())
        position = tag.end if tag else opening.end()
        if tag:
            yield tag


def _tag_at(template: str, start: int) -> Tag | None:
    """A tag ends at the first closing mark that is not within a string or a mapping."""
    closing = _CLOSING[template[start : start + 2]]
    first = mark = template.find(closing, start + 2)
    for _ in range(_MOST_TRIES):
        if mark < 0:
            break
        is_whole, word = _lexed(template[start : mark + 2])
        if is_whole:
            return Tag(template[start : mark + 2], start, mark + 2, word)
        mark = template.find(closing, mark + 1)
    if first < 0:
        return None
    # It is not valid Jinja, as in the text of a var that Python has escaped.
    text = template[start : first + 2]
    return Tag(text, start, first + 2, _lexed(text)[1])


@cache
def _lexed(text: str) -> tuple[bool, str]:
    """Whether the text is one whole tag, and its first name."""
    word = ""
    try:
        for _, kind, value in _LEX(text):
            if kind == "raw_begin":
                return True, "raw"
            if kind.endswith("_end"):
                return True, word
            word = word or (value if kind == "name" else "")
    except TemplateSyntaxError:
        pass
    return False, word
