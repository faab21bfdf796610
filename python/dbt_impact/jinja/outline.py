"""A template as a tree of its text, its tags and its blocks, each with its place in the file."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from dbt_impact.jinja.tags import Tag, tags_and_comments

_SILENT_BLOCKS = {"set", "macro"}
_WRITING_BLOCKS = {"for", "call", "filter", "raw", "block", "with", "autoescape"}
_ONLY_CONFIG = re.compile(r"\{\{[-+]?\s*config\s*\(.*\)\s*-?\}\}", re.S)


@dataclass(frozen=True)
class Part:
    start: int
    end: int


class Text(Part):
    """SQL that is written as it stands."""


class Output(Part):
    """An expression, a loop or the like, which may write anything."""


class Silent(Part):
    """A statement that writes nothing, such as `set`."""


@dataclass(frozen=True)
class Branch(Part):
    #: None for `else`.
    condition: str | None
    parts: tuple[Part, ...]


@dataclass(frozen=True)
class Choice(Part):
    """An `if` block. Its last branch is an `else`, which is empty if the template has none."""

    branches: tuple[Branch, ...]


class NotBalanced(Exception):
    pass


def outline(template: str) -> tuple[Part, ...]:
    parts, closing = _parts(template, tags_and_comments(template), 0)
    if closing:
        raise NotBalanced
    return parts


def _parts(template: str, tags: Iterator[Tag], start: int) -> tuple[tuple[Part, ...], Tag | None]:
    """The parts from `start` to the tag that ends or divides their block, and that tag."""
    parts: list[Part] = []
    for tag in tags:
        parts.append(Text(start, tag.start))
        word = tag.keyword
        if word in ("elif", "else") or word.startswith("end"):
            return tuple(parts), tag
        start = tag.end
        if word == "if":
            parts.append(_choice(template, tags, tag))
        elif word in _WRITING_BLOCKS or (word in _SILENT_BLOCKS and _opens_block(tag)):
            kind = Output if word in _WRITING_BLOCKS else Silent
            parts.append(kind(tag.start, _block_end(template, tags, tag)))
        elif tag.text.startswith("{{"):
            parts.append((Silent if _ONLY_CONFIG.fullmatch(tag.text) else Output)(tag.start, start))
        elif word:
            parts.append(Silent(tag.start, start))
        start = max(start, parts[-1].end)
    return (*parts, Text(start, len(template))), None


def _opens_block(tag: Tag) -> bool:
    return tag.keyword != "set" or "=" not in tag.code.partition("|")[0]


def _block_end(template: str, tags: Iterator[Tag], tag: Tag | None) -> int:
    while tag and not tag.keyword.startswith("end"):
        _, tag = _parts(template, tags, tag.end)
    if tag is None:
        raise NotBalanced
    return tag.end


def _choice(template: str, tags: Iterator[Tag], opening: Tag) -> Choice:
    branches, tag = [], opening
    while tag.keyword != "endif":
        parts, following = _parts(template, tags, tag.end)
        if following is None or following.keyword not in ("elif", "else", "endif"):
            raise NotBalanced
        condition = None if tag.keyword == "else" else " ".join(tag.code.rstrip("-+").split())
        branches.append(Branch(tag.end, following.start, condition, parts))
        tag = following
    if branches[-1].condition is not None:
        branches.append(Branch(tag.start, tag.start, None, ()))
    return Choice(opening.start, tag.end, tuple(branches))
