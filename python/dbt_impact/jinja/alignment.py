"""Finds which part of a template wrote which part of its compiled SQL.

The template is matched against the SQL as a pattern would be, leaving out all spaces: its text must
be there as it stands, and a tag may write anything. A boundary between two parts is known only if
it falls in the same place in every such match.

A set of places in the SQL is an integer with one bit for each.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

from dbt_impact.jinja.outline import Branch, Choice, Output, Part, Silent, Text
from dbt_impact.jinja.search import Words

#: The most characters of SQL, times parts of the template, that are matched.
MAX_WORK = 2_000_000_000

_WORD = re.compile(r"(\S+)")
_TABLE_TAG = re.compile(r"\{\{[-+]?\s*(this|(ref|source)\s*\([^()]*\))\s*-?\}\}")


class _Squeezed:
    """A text without its spaces, and the way between offsets in the two."""

    def __init__(self, text: str) -> None:
        # Words and spaces take turns, after the spaces that the text starts with.
        pieces = _WORD.split(text)
        words = pieces[1::2]
        self.text = "".join(words)
        self._starts = [*accumulate(map(len, pieces))][::2]
        self._places = [0, *accumulate(map(len, words))]

    def place_of(self, offset: int) -> int:
        word = max(bisect_right(self._starts, offset) - 1, 0)
        return self._places[word] + max(offset - self._starts[word], 0)

    def offset_of(self, place: int) -> int:
        word = bisect_right(self._places, place) - 1
        return self._starts[word] + place - self._places[word]


@dataclass(frozen=True)
class _Stretch:
    """The parts between two known boundaries."""

    start: int
    end: int
    parts: tuple[Part, ...]


class Alignment:
    def __init__(self, template: str, parts: Sequence[Part], sql: str) -> None:
        self.template = template
        self._words = Words(template)
        self._sql = _Squeezed(sql)
        self._end = len(self._sql.text)
        self._occurrences: dict[str, int] = {}
        self._texts: dict[Part, str] = {}
        self._own: dict[Part, _Squeezed] = {}
        #: The branch that each block took, where that shows.
        self.taken: dict[Choice, Branch] = {}
        self._spans: dict[Part, tuple[int, int]] = {}
        self._stretches: list[_Stretch] = []
        self._breaks = [each.start() for each in re.finditer("\n", template)]
        is_small = self._end * (template.count("{") + 1) <= MAX_WORK
        self.fits = is_small and self._fits(parts)
        if self.fits:
            self._settle(parts)
        self._starts = [each.start for each in self._stretches]

    def span_of(self, part: Part) -> tuple[int, int] | None:
        """The offsets in the SQL between which a part's output lies."""
        if part not in self._spans:
            return None
        start, end = map(self._sql.offset_of, self._spans[part])
        return start, end

    def writers(self, offset: int) -> list[str]:
        """The tags and blocks that may have written what is at an offset of the SQL."""
        parts = self._parts_at(offset)
        return [self.template[e.start : e.end] for e in parts if isinstance(e, (Output, Choice))]

    def text_at(self, offset: int) -> str:
        """The parts of the template of which one wrote what is at an offset of the SQL."""
        return "".join(self.template[each.start : each.end] for each in self._parts_at(offset))

    def line_of(self, offset: int, word: str) -> int | None:
        """The template's line that wrote the word at that offset, if only one can have."""
        parts = self._parts_at(offset)
        if len(parts) == 1 and isinstance(text := parts[0], Text):
            within = self._sql.place_of(offset) - self._spans[text][0]
            return self._line(text.start + self._squeezed(text).offset_of(within))
        named = {
            self._line(each)
            for part in parts
            for each in self._words.offsets(word, part.start, part.end)
        }
        tags = [
            each
            for each in parts
            if not isinstance(each, Text)
            and not _TABLE_TAG.fullmatch(self.template, each.start, each.end)
        ]
        is_call = len(tags) == 1 and self.template.startswith("{{", tags[0].start)
        lines = named or ({self._line(tags[0].start)} if is_call else set())
        # Another tag may have written the word, while the line that has it wrote nothing.
        is_sure = len(tags) <= 1 or not any(isinstance(each, Choice) for each in tags)
        is_sure = is_sure and (len(tags) <= 1 or self._count(offset, word) == 1)
        return lines.pop() if len(lines) == 1 and is_sure else None

    def _parts_at(self, offset: int) -> tuple[Part, ...]:
        return self._stretch_at(offset).parts if self._stretches else ()

    def _stretch_at(self, offset: int) -> _Stretch:
        return self._stretches[bisect_right(self._starts, self._sql.place_of(offset)) - 1]

    def _count(self, offset: int, word: str) -> int:
        stretch = self._stretch_at(offset)
        return self._sql.text[stretch.start : stretch.end].lower().count(word.lower())

    def _line(self, offset: int) -> int:
        return bisect_left(self._breaks, offset) + 1

    def _squeezed(self, text: Part) -> _Squeezed:
        if text not in self._own:
            self._own[text] = _Squeezed(self.template[text.start : text.end])
        return self._own[text]

    def _text(self, part: Part) -> str:
        if part not in self._texts:
            self._texts[part] = "".join(self.template[part.start : part.end].split())
        return self._texts[part]

    def _fits(self, parts: Sequence[Part]) -> bool:
        return bool(self._across(parts, 1, True) >> self._end)

    def _settle(self, parts: Sequence[Part]) -> None:
        """Decide the blocks, outermost first, and then note the boundaries that are known."""
        while True:
            bounded = list(self._bounded(parts, 1, 1 << self._end))
            chosen = {
                part: branch
                for part, starts, ends in bounded
                if isinstance(part, Choice) and part not in self.taken
                if (branch := self._likely_branch(part, starts, ends))
            }
            self.taken |= chosen
            if not chosen or not self._fits(parts):
                break
        for block in chosen:
            del self.taken[block]

        waiting: list[Part] = []
        start = 0
        for part, starts, ends in bounded:
            if ends.bit_count() == starts.bit_count() == 1:
                self._spans[part] = starts.bit_length() - 1, ends.bit_length() - 1
            is_empty = isinstance(part, Silent) or (isinstance(part, Text) and not self._text(part))
            if is_empty or part in self.taken:
                continue
            waiting.append(part)
            if ends.bit_count() == 1:
                if (end := ends.bit_length() - 1) > start:
                    self._stretches.append(_Stretch(start, end, tuple(waiting)))
                start, waiting = end, []

    def _likely_branch(self, block: Choice, starts: int, ends: int) -> Branch | None:
        """Of the branches that fit, the one whose own words are there, which no tag is likely to
        have written."""

        def words(branch: Branch) -> int:
            texts = (self._text(each) for each in branch.parts if isinstance(each, Text))
            return sum(len(each) for each in texts if len(re.findall(r"\w", each)) > 5)

        fitting = [each for each in block.branches if self._across(each.parts, starts, True) & ends]
        worded = [each for each in fitting if words(each)]
        return fitting[0] if len(fitting) == 1 else worded[0] if len(worded) == 1 else None

    def _bounded(
        self, parts: Sequence[Part], starts: int, ends: int
    ) -> Iterator[tuple[Part, int, int]]:
        """Each part, and those of the branches that were taken, with where it can start and end."""
        before = [ends]
        for part in reversed(parts):
            before.append(self._across([part], before[-1], False))
        starts &= before.pop()
        for part in parts:
            ends = self._across([part], starts, True) & before.pop()
            yield part, starts, ends
            if isinstance(part, Choice) and part in self.taken:
                yield from self._bounded(self.taken[part].parts, starts, ends)
            starts = ends

    def _across(self, parts: Sequence[Part], places: int, forward: bool) -> int:
        """The places on the other side of the parts."""
        for part in parts if forward else reversed(parts):
            if isinstance(part, Choice):
                branches = [self.taken[part]] if part in self.taken else part.branches
                reached = 0
                for branch in branches:
                    reached |= self._across(branch.parts, places, forward)
                places = reached
            elif isinstance(part, Output) and forward:
                places = (1 << self._end + 1) - (places & -places) if places else 0
            elif isinstance(part, Output):
                places = (1 << places.bit_length()) - 1
            elif isinstance(part, Text) and (text := self._text(part)):
                found, size = self._places_of(text), len(text)
                places = (places & found) << size if forward else (places >> size) & found
        return places

    def _places_of(self, text: str) -> int:
        if text not in self._occurrences:
            bits = bytearray(self._end // 8 + 1)
            place = self._sql.text.find(text)
            while place >= 0:
                bits[place >> 3] |= 1 << (place & 7)
                place = self._sql.text.find(text, place + 1)
            self._occurrences[text] = int.from_bytes(bits, "little")
        return self._occurrences[text]
