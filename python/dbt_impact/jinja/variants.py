"""Writes the SQL that a model compiles to on other runs, such as its next incremental one.

The branch that was not compiled is put in the place of the one that was. Its text is taken as it
stands, and so are the tables that it names. Any other tag in it cannot be run here: it gives way to
a blank, and stays text in which names are sought.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product

from dbt_impact.jinja.alignment import Alignment
from dbt_impact.jinja.outline import Branch, Choice, Output, Part, Text
from dbt_impact.jinja.tags import without_comments

#: Each condition doubles the SQL that there is to parse.
MAX_CONDITIONS = 4
#: In a variant, in place of what a tag would write.
BLANK = "\0"

_NEGATED = re.compile(r"not ([\w.]+(?:\(\))?)")


@dataclass
class Variants:
    #: The SQL for each set of conditions that may hold, while no other does.
    sql: dict[frozenset[str], str] = field(default_factory=dict)
    #: For the text of each branch that they cover, its tags that could not be run.
    unrun: dict[str, list[str]] = field(default_factory=dict)
    #: The condition of each branch that was compiled, if all of those are known.
    compiled: list[str | None] | None = field(default_factory=list)


def variants_of(
    alignment: Alignment,
    parts: Sequence[Part],
    sql: str,
    stateful: Sequence[str],
    table_of: Callable[[str], str | None],
    stand_in: Callable[[str], str] | None = None,
) -> Variants:
    """`stateful` has the text of each branch that depends on the run. `table_of` runs a tag.

    With `stand_in`, that gives what each other tag writes, even in the branch that was compiled.
    """
    writer = _Writer(alignment, table_of, stand_in)
    blocks = list(writer.blocks_in(parts, stateful))
    conditions = sorted({each for block in blocks for each in _conditions(block)})
    if not blocks or len(conditions) > MAX_CONDITIONS:
        return Variants()

    written = {}
    for truths in product((True, False), repeat=len(conditions)):
        holds = dict(zip(conditions, truths, strict=True))
        text = sql
        for block in reversed(blocks):
            start, end = alignment.span_of(block) or (0, 0)
            branch = _branch(block, holds)
            if stand_in or branch != alignment.taken.get(block) or any(_blocks_of(branch)):
                text = text[:start] + writer.within(block, branch, holds, sql) + text[end:]
        written[frozenset(name for name in conditions if holds[name])] = text

    covered = [writer.text(each) for block in blocks for each in _all_branches(block)]
    unrun = list(dict.fromkeys(writer.unrun))
    taken = [alignment.taken.get(block) for block in blocks]
    return Variants(
        written,
        # The same text may also be a branch of a block that could not be replaced.
        {each: unrun for each in covered if covered.count(each) >= stateful.count(each)},
        [each.condition for each in taken if each] if all(taken) else None,
    )


@dataclass
class _Writer:
    alignment: Alignment
    table_of: Callable[[str], str | None]
    stand_in: Callable[[str], str] | None
    unrun: list[str] = field(default_factory=list)

    def text(self, part: Part) -> str:
        return without_comments(self.alignment.template[part.start : part.end])

    def blocks_in(self, parts: Sequence[Part], stateful: Sequence[str]) -> Iterator[Choice]:
        """The outermost blocks that depend on the run, and whose place in the SQL is known."""
        for block in (each for each in parts if isinstance(each, Choice)):
            if self.text(block.branches[0]) in stateful and self.alignment.span_of(block):
                yield block
            elif block in self.alignment.taken:
                yield from self.blocks_in(self.alignment.taken[block].parts, stateful)

    def within(self, block: Choice, branch: Branch, holds: Mapping[str, bool], sql: str) -> str:
        """What the branch writes. It keeps clear of a comment or a word on either side."""
        was_taken = branch == self.alignment.taken.get(block) and not self.stand_in
        pieces = []
        for part in branch.parts:
            text = self.alignment.template[part.start : part.end]
            span = self.alignment.span_of(part)
            if isinstance(part, Choice):
                text = self.within(part, _branch(part, holds), holds, sql)
            elif isinstance(part, Output) and was_taken and span:
                text = sql[span[0] : span[1]]
            elif isinstance(part, Output) and (table := self.table_of(text)):
                text = table
            elif not isinstance(part, Text):
                self.unrun += [text] if isinstance(part, Output) or not was_taken else []
                blank = self.stand_in(text) if self.stand_in else BLANK
                text = blank if isinstance(part, Output) else ""
            pieces.append(text)
        return "\n" + "".join(pieces) + "\n"


def _condition(branch: Branch) -> tuple[str, bool]:
    """What a branch tests, and the truth at which it is taken."""
    negated = _NEGATED.fullmatch(branch.condition or "")
    return (negated[1], False) if negated else (branch.condition or "", True)


def _branch(block: Choice, holds: Mapping[str, bool]) -> Branch:
    for branch in block.branches[:-1]:
        condition, truth = _condition(branch)
        if holds[condition] == truth:
            return branch
    return block.branches[-1]


def _blocks_of(branch: Branch) -> Iterator[Choice]:
    return (each for each in branch.parts if isinstance(each, Choice))


def _all_branches(block: Choice) -> Iterator[Branch]:
    for branch in block.branches:
        yield branch
        for inner in _blocks_of(branch):
            yield from _all_branches(inner)


def _conditions(block: Choice) -> set[str]:
    return {_condition(each)[0] for each in _all_branches(block) if each.condition is not None}
