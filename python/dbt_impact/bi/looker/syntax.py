"""Parses a LookML file into blocks, and lays one block over another as `extends` does."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from lkml import tokens, tree
from lkml.lexer import Lexer
from lkml.parser import Parser

from dbt_impact.bi.files import BadFile

#: What an extension or a refinement adds to. It replaces any other list or unnamed block.
_ADDITIVE = {"access_filter", "action", "allowed_value", "bind_filters", "extends", "filters"}
_ADDITIVE |= {"link", "sorts"}
#: Ways to give a view its rows. Each takes the place of the others that it inherits.
_RIVALS = (
    {"sql_table_name", "derived_table"},
    {"sql", "explore_source", "sql_create", "create_process"},
)

_SQL_KEY = re.compile(r"(sql\w*|html|expression\w*):")
_LITERAL = re.compile(r"(-\s+)?[^\0\s:}{,\]]*")
_QUOTED = re.compile(r'[^"\\]*(?:\\.[^"\\]*)*', re.S)
_SPACE = re.compile(r"\s+")


@dataclass(eq=False)
class Block:
    """Such as `dimension: name { ... }`, or a whole file."""

    name: str = ""
    file: str = ""
    line: int | None = None
    values: dict[str, str] = field(default_factory=dict)
    #: Of a list of pairs, such as `filters: [status: "open"]`, only the names are kept.
    lists: dict[str, list[str]] = field(default_factory=dict)
    blocks: dict[str, list[Block]] = field(default_factory=dict)

    def keys(self) -> set[str]:
        return {*self.values, *self.lists, *self.blocks}

    def all(self, *keys: str) -> list[Block]:
        return [each for key in keys for each in self.blocks.get(key, ())]

    def names(self, key: str) -> list[str]:
        """A list, which may also be written as one value."""
        return [*self.lists.get(key, ()), *([self.values[key]] if key in self.values else ())]

    def filtered_fields(self) -> list[str]:
        """The fields of `filters`, in its present form or as the older blocks."""
        return self.names("filters") + [n for e in self.all("filters") for n in e.names("field")]

    def texts(self) -> Iterator[tuple[str, str]]:
        """Each key and value, at any depth."""
        yield from self.values.items()
        for each in self.all(*self.blocks):
            yield from each.texts()

    def label(self, key: str = "label") -> str:
        """The label, unless only a running query can tell it."""
        label = self.values.get(key, "")
        return "" if "{" in label else label.strip()


def titled(name: str) -> str:
    """The label that Looker makes from a name."""
    return " ".join(word.capitalize() for word in name.split("_") if word)


def parse(text: str, file: str, with_constants: Callable[[str], str]) -> Block:
    lexer = _Lexer(re.sub(r"\r\n?", "\n", text))
    if "\0" in text:  # lkml would take it for the end of the file.
        raise BadFile("it is not UTF-8 text")
    try:
        found = [each for each in lexer.scan() if not isinstance(each, tokens.TriviaToken)]
    except (IndexError, ValueError):
        raise BadFile(f"it is not valid LookML, from line {lexer.line_number}") from None
    parser = _Parser(found)
    try:
        document = parser.parse()
    except SyntaxError:
        line = found[min(parser.progress, len(found) - 1)].line_number
        raise BadFile(f"it is not valid LookML, near line {line}") from None
    except KeyError:
        line = found[min(parser.index, len(found) - 1)].line_number
        raise BadFile(f"a block gives one parameter twice, before line {line}") from None
    if not parser.check(tokens.StreamEndToken):
        raise BadFile(f"it has a }} too many, on line {parser.peek().line_number}")
    return _filled(Block(file=file), document.container.items, with_constants)


def overlaid(under: Block, over: Block) -> Block:
    """What `over` makes of the block that it extends or refines."""
    merged = Block(over.name.lstrip("+"), over.file, over.line)
    merged.values, merged.lists = dict(under.values), dict(under.lists)
    merged.blocks = dict(under.blocks)
    for rivals in _RIVALS:
        for key in rivals - over.keys() if rivals & over.keys() else ():
            merged.values.pop(key, None)
            merged.blocks.pop(key, None)
    for key, value in over.values.items():
        merged.values[key] = value.replace("${EXTENDED}", under.values.get(key, "${EXTENDED}"))
    for key, names in over.lists.items():
        is_added = key in _ADDITIVE or "EXTENDED*" in names
        inherited = under.lists.get(key, []) if is_added else []
        merged.lists[key] = [*inherited, *(each for each in names if each != "EXTENDED*")]
    for key, blocks in over.blocks.items():
        if key in _ADDITIVE:
            merged.blocks[key] = [*under.all(key), *blocks]
        elif key in ("when", "explore_source") and not _is_same_source(under.all(key), blocks):
            merged.blocks[key] = blocks
        else:
            named = {each.name: each for each in under.all(key)}
            for each in blocks:
                named[each.name] = overlaid(named[each.name], each) if each.name in named else each
            merged.blocks[key] = list(named.values())
    return merged


def _is_same_source(under: list[Block], over: list[Block]) -> bool:
    return bool(under and over[0].name and under[0].name == over[0].name)


def _filled(block: Block, items: Iterable[Any], with_constants: Callable[[str], str]) -> Block:
    for item in items:
        key = item.type.value
        if isinstance(item, tree.BlockNode):
            inner = Block(item.name.value if item.name else "", block.file, item.line_number)
            _filled(inner, item.container.items, with_constants)
            block.blocks.setdefault(key, []).append(inner)
        elif isinstance(item, tree.ListNode):
            names = (e.type if isinstance(e, tree.PairNode) else e for e in item.items)
            block.lists.setdefault(key, []).extend(each.value for each in names)
        elif key in ("include", "extends", "sql_step"):
            block.lists.setdefault(key, []).append(with_constants(item.value.value))
        else:
            block.values[key] = with_constants(item.value.value)
    return block


class _Lexer(Lexer):
    """lkml's lexer takes one character at a time, and never returns from a lone `;`."""

    text: str
    index: int
    line_number: int

    def peek_multiple(self, length: int) -> str:
        ahead = self.text[self.index : self.index + length]
        if ahead[0] == ";" and ahead[:2] != ";;":
            raise ValueError
        return ahead

    @staticmethod
    def check_for_expression_block(string: str) -> bool:
        return bool(_SQL_KEY.match(string))

    def scan_whitespace(self) -> Any:
        return tokens.WhitespaceToken(self._take(_SPACE), self.line_number)

    def scan_literal(self) -> Any:
        # Only a space that lkml does not know, such as a no-break space, leaves it empty.
        text = _SPACE.sub("", self._take(_LITERAL))
        return tokens.LiteralToken(text, self.line_number) if text else self.scan_whitespace()

    def scan_quoted_literal(self) -> Any:
        text = self._take(_QUOTED)
        self.index += 1
        return tokens.QuotedLiteralToken(text.replace('\\"', '"'), self.line_number)

    def scan_expression_block(self) -> Any:
        text = self._up_to(self.text.index(";;", self.index))
        return tokens.ExpressionBlockToken(text, self.line_number)

    def _take(self, pattern: re.Pattern[str]) -> str:
        match = pattern.match(self.text, self.index)
        if not match:
            raise ValueError
        return self._up_to(match.end())

    def _up_to(self, end: int) -> str:
        text, self.index = self.text[self.index : end], end
        self.line_number += text.count("\n")
        return text


class _Parser(Parser):
    """For tokens without spaces and comments, on which lkml's parser spends most of its time."""

    def consume_trivia(self, only_newlines: bool = False) -> str:
        return ""

    def check(self, *token_types: type, skip_trivia: bool = False) -> bool:
        return self.index < len(self.tokens) and isinstance(self.tokens[self.index], token_types)
