"""Searches long texts by their plain words first.

A regular expression that ignores case, or starts at a word's edge, is tried at each character.
Finding a plain word takes a small fraction of that time.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

_NO_WORD_BEFORE = re.compile(r"(?<!\w)")
_NO_WORD_AFTER = re.compile(r"(?!\w)")


def folded(text: str) -> str:
    """The text in lower case, at the same offsets. What `re.I` takes for an ASCII letter is one."""
    return text.replace("\u0130", "i").replace("\u0131", "i").replace("\u017f", "s").lower()


class AnyOf:
    """Regular expressions, each under its clues: lower-case words of which every match has one."""

    def __init__(self, patterns: Mapping[str, str], flags: int = 0) -> None:
        self.patterns, self.flags = patterns, flags
        self._clued = [
            (clue, re.compile(pattern, flags))
            for clues, pattern in patterns.items()
            for clue in clues.split()
        ]

    def is_in(self, text: str) -> bool:
        lower = folded(text)
        return any(pattern.search(text) for clue, pattern in self._clued if clue in lower)

    def starts(self, text: str) -> bool:
        return any(pattern.match(text) for _, pattern in self._clued)


class Words:
    """Finds whole words in one text, in any case."""

    def __init__(self, text: str) -> None:
        self._text, self._folded = text, folded(text)

    def offsets(self, word: str, start: int, end: int) -> Iterator[int]:
        text = self._text
        if not word or not word.isascii():
            pattern = re.compile(rf"(?<!\w){re.escape(word)}(?!\w)", re.I)
            yield from map(re.Match.start, pattern.finditer(text, start, end))
            return
        word = word.lower()
        while (found := self._folded.find(word, start, end)) >= 0:
            start = found + 1
            after = found + len(word)
            if _NO_WORD_BEFORE.match(text, found) and _NO_WORD_AFTER.match(text, after, end):
                yield found
                start = after
