"""Finds the SQL that depends on which tables and columns exist, or on what a query returns.

Most Jinja that lists a table's columns only passes them on, as a star does. That must add nothing,
so only the text that was not compiled counts, with the names that are tested for.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import filterfalse
from typing import NamedTuple

from dbt_impact.jinja.macros import Macros
from dbt_impact.jinja.search import AnyOf
from dbt_impact.jinja.tags import Tag, tag_texts, tags_in, text_between
from dbt_impact.jinja.text import (
    INLINE_CONDITION,
    STRING,
    assignment_of,
    blocks_in,
    bodies_of,
    captures_in,
    condition_of,
    defined_by,
    flat,
    own_text,
    runs_query,
    set_within,
    statements_in,
    variables_in,
    was_compiled,
    with_definitions,
)

_PROBE = AnyOf(
    {
        "columns_in_ get_column_schema": r"columns_in_(relation|query)|\bget_column_schema",
        "_relation flags.which": r"\b(load_(cached_)?relation|get_relation|flags\.which)\b",
        "run_query load_result adapter.execute": r"\b(run_query|load_result|adapter\.execute)\s*\(",
    },
    re.I,
)
_WRITES_COLUMNS = re.compile(r"columns_in_relation.*\{%[-+]?\s*for\s.*\{\{(?!-?\s*return)", re.S)
_WRITTEN_CALL = re.compile(r"\{\{-?\s*(?:\w+\.)?(\w+)\((?:(?!\}\}|\sif\s).)*\)\s*-?\}\}", re.S)
# Strings that name a table, an attribute or a column to leave out, and so none that is tested for.
_NOT_TESTED = re.compile(
    r"\b(?:ref|source)\s*\([^()]*\)|\b(?:except|exclude)\s*=\s*\[[^\]]*\]"
    r"""|\b(?:attribute\s*=|(?:map|selectattr|rejectattr)\s*\()\s*['"]\w+['"]"""
)


class _Test(NamedTuple):
    """A condition on which tables or columns exist."""

    condition: str
    bodies: list[str]
    has_else: bool
    #: Whether it may choose between columns. If not, it filters a list or minds an empty one.
    chooses: bool

    @property
    def compared(self) -> str:
        """The names that it looks for, as in `column.name == 'fee'`."""
        return " ".join(re.findall(r"""==\s*['"](\w+)['"]""", self.condition))


@cache
def has_probe(code: str) -> bool:
    return _PROBE.is_in(code)


@cache
def _diverts(template: str) -> bool:
    """Whether its text need not reach the SQL as it is written."""
    return (
        any(tag.keyword in ("call", "filter", "raw") for tag in tags_in(template))
        or ("return(" in template and bool(re.search(r"\breturn\(", template)))
        or "replace(" in template.partition("endset")[2]
    )


@cache
def _words_in(text: str) -> Counter[str]:
    return Counter(re.findall(r"\w+", text))


def probed_sql(template: str, macros: Macros, compiled: str) -> Iterator[str]:
    """Templates that stand for that SQL. `compiled` is the model's, with its spaces flattened."""
    output = _Output(macros, compiled)

    def inputs(code: str, source: str) -> list[str]:
        texts = with_definitions(code, statements_in(source))
        return [output.without(_NOT_TESTED.sub("", each), source) for each in texts]

    def in_source(source: str, given: frozenset[str], call: str) -> Iterator[str]:
        for test in _tests(source, macros, given):
            bodies = output.not_taken(test, source, template if call else "")
            if bodies is None:
                continue
            yield test.compared
            yield from (output.without(each, source) for each in bodies)
            if not test.chooses and not call:
                yield from inputs(" ".join(bodies), source)
                # A macro with no blocks writes one thing, which may be a column that is read.
                for body in bodies:
                    called = macros.behind(body)
                    is_skipped = not output.is_possible(body)
                    yield from (e for e in called if is_skipped or not blocks_in(e))
            elif test.chooses:
                # After an early return, all the rest of the macro is the other branch.
                returns = call and any("return(" in each for each in test.bodies)
                yield from inputs(
                    source if returns else " ".join([test.condition, *bodies]), source
                )
                for text in macros.behind(" ".join(bodies)):
                    yield (
                        "select *" if _WRITES_COLUMNS.search(text) else output.without(text, text)
                    )
                yield from inputs(call, template)
                yield from macros.values_in(
                    " ".join(with_definitions(call, statements_in(template)))
                )

    yield from in_source(template, frozenset(), "")
    probed = _probed_variables(template, macros, frozenset())
    for tag in dict.fromkeys(tag_texts(template)):
        # All the text of a macro that runs a query counts already.
        for macro in (each for each in output.reached(tag) if not runs_query(each)):
            yield from in_source(macro, _probed_parameters(macro, tag, probed), tag)


@dataclass
class _Output:
    """Tells by the compiled SQL which parts of a template were rendered."""

    macros: Macros
    compiled: str
    _possible: dict[str, bool] = field(default_factory=dict)

    @cached_property
    def _lowered(self) -> str:
        return self.compiled.lower()

    def reached(self, call: str) -> list[str]:
        """The macros behind a call, less those that only a branch which was not taken calls."""
        candidates = self.macros.called_in(call)
        if not candidates:
            return []
        texts = [call]
        for text in texts:
            bodies = _bodies_in(text)
            skipped = [] if _diverts(text) else list(filterfalse(self.is_possible, bodies))
            outermost = [e for e in skipped if not any(e in o and e != o for o in skipped)]
            words = _words_in(text)
            for macro in candidates:
                if (name := _called_as(macro)) not in words or macro in texts:
                    continue
                if words[name] > sum(_words_in(body)[name] for body in outermost):
                    texts.append(macro)
        return texts[1:]

    def not_taken(self, test: _Test, source: str, caller: str) -> list[str] | None:
        """The branches that may not have been compiled, or None if the test was never reached."""
        possible = [each for each in test.bodies if self.is_possible(each)]
        if _diverts(source):
            possible = test.bodies
        if test.has_else and not possible:
            return None
        if test.has_else and len(possible) == 1:
            return [each for each in test.bodies if each not in possible]
        return [
            each for each in test.bodies if not was_compiled(each, caller + source, self.compiled)
        ]

    def without(self, text: str, source: str) -> str:
        """The text without its longer pieces of SQL that were compiled, and so are parsed."""
        written = own_text(source)

        def kept(piece: str) -> str:
            count = self.compiled.count(flat(piece)) if len(piece.split()) > 2 else 0
            return " " if count >= max(1, written.count(flat(piece))) else piece

        pieces = map(kept, text_between(text))
        return "".join(
            piece + tag for piece, tag in zip(pieces, [*tag_texts(text), ""], strict=True)
        )

    def is_possible(self, text: str) -> bool:
        """False if the compiled SQL lacks something that the text is bound to write."""
        if text not in self._possible:
            self._possible[text] = True  # For a macro that calls itself.
            self._possible[text] = _diverts(text) or self._has_all_parts(text)
        return self._possible[text]

    def _has_all_parts(self, text: str) -> bool:
        choices, pieces, calls = _bound_to_write(text)
        return (
            all(any(map(self.is_possible, bodies)) for bodies in choices)
            and all(each in self._lowered for each in pieces)
            and all(any(map(self.is_possible, e)) for e in map(self.macros.named, calls) if e)
        )


@cache
def _bound_to_write(text: str) -> tuple[list[list[str]], list[str], list[str]]:
    """The branches of each outermost `if` with an `else`, and the SQL and calls outside blocks."""
    choices = []
    rest, end = "", 0
    for tags in sorted(blocks_in(text), key=lambda tags: tags[0].start):
        if tags[0].start >= end:
            if _has_else(tags):
                choices.append(bodies_of(text, tags))
            rest, end = rest + text[end : tags[0].start] + "{{ }}", tags[-1].end
    rest += text[end:]
    return choices, [flat(each).lower() for each in text_between(rest)], _WRITTEN_CALL.findall(rest)


@cache
def _bodies_in(text: str) -> list[str]:
    return [body for tags in blocks_in(text) for body in bodies_of(text, tags)]


def _has_else(tags: list[Tag]) -> bool:
    return tags[0].keyword == "if" and tags[-2].keyword == "else"


@cache
def _tests(source: str, macros: Macros, probed: frozenset[str]) -> tuple[_Test, ...]:
    if not probed and not _probes(source, macros):
        return ()
    probed = _probed_variables(source, macros, probed)
    # The variables that hold one column of a list, in turn.
    items: set[str] = set()
    for tag in tags_in(source):
        listed = re.search(r"\bfor\s.*?\sin\s(.*?)(?:\sif\s|%\})", tag.text, re.S)
        is_loop = listed and (_probes(listed[1], macros) or probed & variables_in(listed[1]))
        if is_loop or (assignment_of(tag) and items & variables_in(tag.text)):
            items |= defined_by(tag.text)

    found = [
        (
            tags[0].start,
            tags[-1].end,
            " ".join(map(condition_of, tags)),
            bodies_of(source, tags),
            _has_else(tags),
        )
        for tags in blocks_in(source)
    ] + [
        (tag.start, tag.end, " ".join(INLINE_CONDITION.findall(tag.text)), [tag.text], False)
        for tag in tags_in(source)
        if not tag.is_branching
    ]
    tests = []
    empty_until = 0
    for start, end, condition, bodies, has_else in sorted(found):
        names = variables_in(STRING.sub("", condition))
        if not (_probes(condition, macros) or names & probed) or all(map(_only_fails, bodies)):
            continue
        minds_empty = bool(re.fullmatch(r"[^'\"]*\|\s*(length|count)\b[^'\"]*", condition))
        is_minor = minds_empty or (start < empty_until and "flags." in condition)
        empty_until = max(empty_until, end) if minds_empty else empty_until
        chooses = not (is_minor or names & items)
        tests.append(_Test("{{ " + condition + " }}", bodies, has_else, chooses))
    return tuple(tests)


@cache
def _probed_variables(source: str, macros: Macros, given: frozenset[str]) -> frozenset[str]:
    """The variables whose value may depend on which tables or columns exist."""

    def depends(code: str) -> bool:
        return _probes(code, macros) or bool(probed & variables_in(STRING.sub("", code)))

    probed: frozenset[str] = given
    size = -1
    while len(probed) > size:
        size = len(probed)
        for tag in tags_in(source):
            if depends(re.split(r"\sif\s", tag.text)[0] if tag.is_branching else tag.text):
                probed |= defined_by(tag.text)
        for tags in blocks_in(source):
            if any(depends(condition_of(each)) for each in tags):
                probed |= set_within(source, tags)
    return probed


def _probes(code: str, macros: Macros) -> bool:
    return any(map(has_probe, (code, *macros.behind(code))))


@cache
def _called_as(macro: str) -> str:
    """Its name, without the adapter's prefix by which `dispatch` finds it."""
    return re.findall(r"\bmacro\s+(?:[a-z]+__)?(\w+)|$", macro)[0] or ""


def _probed_parameters(macro: str, call: str, probed: frozenset[str]) -> frozenset[str]:
    """The parameters to which the call may give a value that depends on what exists."""

    def is_probed(code: str) -> bool:
        return bool(has_probe(code) or probed & variables_in(code))

    positional, *keywords = _arguments_of(call)
    names = [
        name for name, code in zip(keywords[::2], keywords[1::2], strict=True) if is_probed(code)
    ]
    if is_probed(positional):
        signature = "".join(re.findall(r"\bmacro\s+\w+\s*\((.*?)%\}", macro, re.S))
        names += re.findall(r"(?:^|,)\s*(\w+)", signature)[: positional.count(",") + 1]
    return frozenset(names)


@cache
def _arguments_of(call: str) -> list[str]:
    """The text of the positional arguments, and then each keyword and its value in turn."""
    return re.split(r"\b(\w+)\s*=(?!=)", call.partition("(")[2])


def _only_fails(body: str) -> bool:
    """Whether the branch writes no SQL and returns nothing, but raises an error."""
    if "raise_compiler_error" not in body or "return(" in body:
        return False
    for capture in captures_in(body):
        body = body.replace(capture, "", 1)
    return not "".join(text_between(body)).strip()
