"""Turns a native query, with its `{{tags}}` and `[[optional clauses]]`, into plain SQL."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

_TOKEN = re.compile(r"(\{\{(?!\{)[^{}]*\}\}|\[\[|\]\]|--|/\*|\*/|\n|')")
_COMMENT_ENDS = {"--": "\n", "/*": "*/"}


class Tag(NamedTuple):
    name: str
    is_in_string: bool


@dataclass(eq=False)
class _Optional:
    parts: list[str | Tag | _Optional] = field(default_factory=list)
    has_tag: bool = False

    def commenting(self) -> Iterator[_Optional]:
        """The clauses within it that may start a comment."""
        for each in self.parts:
            if isinstance(each, _Optional):
                if any(isinstance(e, str) and re.search(r"--|/\*|//|#", e) for e in each.parts):
                    yield each
                yield from each.commenting()

    def text(self, fill: Callable[[Tag], str], without: set[_Optional]) -> str:
        found = []
        for each in self.parts:
            if isinstance(each, str):
                found.append(each)
            elif isinstance(each, Tag):
                found.append(fill(each))
            elif each not in without:
                found.append(each.text(fill, without))
        return "".join(found)


def variants(
    template: str, snippet: Callable[[str], str | None], fill: Callable[[Tag], str]
) -> list[str]:
    """SQL texts that between them hold all that the template can run.

    The first has every optional clause. But `[[{{day}} --]] created_at` hides a default behind a
    comment, so each clause with a comment is also left out.
    """
    whole = _parsed(template, snippet)
    commenting = list(whole.commenting())
    left_out = [set(), set(commenting), *({each} for each in commenting)]
    return list(dict.fromkeys(whole.text(fill, each) for each in left_out))


def _parsed(template: str, snippet: Callable[[str], str | None]) -> _Optional:
    opened = [_Optional()]
    is_in_string, comment_end = False, ""
    for token in _TOKEN.split(template):
        parts = opened[-1].parts
        if comment_end:
            comment_end = "" if token == comment_end else comment_end
            parts.append(token)
        elif token == "[[":
            opened.append(_Optional())
        elif token == "]]" and len(opened) > 1:
            # Without a tag it is SQL, such as an array of arrays.
            clause = opened.pop()
            opened[-1].parts += [clause] if clause.has_tag else ["[[", *clause.parts, "]]"]
        elif token.startswith("{{") and token.endswith("}}"):
            name = token[2:-2].strip()
            text = snippet(name)
            for each in opened:
                each.has_tag = True
            parts += [Tag(name, is_in_string)] if text is None else _parsed(text, snippet).parts
        else:
            is_in_string ^= token == "'"
            if not is_in_string and len(opened) == 1:
                comment_end = _COMMENT_ENDS.get(token, "")
            parts.append(token)
    while len(opened) > 1:
        unclosed = opened.pop()
        opened[-1].parts += ["[[", *unclosed.parts]
    return opened[0]
