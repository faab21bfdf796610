"""Parses Power Query's language, M, as far as lineage needs.

Types are skipped, and operators have no precedence: a value depends on all of its operands,
however they are grouped.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Literal, NamedTuple

_GAP = re.compile(r"(?:\s+|//[^\r\n]*|/\*.*?\*/)*", re.S)
_TOKEN = re.compile(
    r"""\#?"(?:[^"]|"")*" | 0[xX][0-9a-fA-F]+ | (?:\d+(?:\.\d+)?|\.\d+)(?:[eE][+-]?\d+)?
    | \#?\w+(?:\.\w+)* | => | <= | >= | <> | \?\? | \.\.\.? | \S | \Z""",
    re.X,
)
# Between square brackets, a name needs no quotes even if it has spaces or is a keyword.
_FIELD_NAME = re.compile(r"[^\s\[\]=,\"/]+(?: +[^\s\[\]=,\"/]+)*")
_ESCAPE = re.compile(r"#\(([\w#,]+)\)")
_CHARACTERS = {"cr": "\r", "lf": "\n", "tab": "\t", "#": "#"}
_OPERATORS = {"+", "-", "*", "/", "&", "=", "<>", "<", ">", "<=", ">=", "and", "or", "??", ".."}
_CONSTANTS = {"true", "false", "#infinity", "#nan", "..."}
_CLOSING = {"(": ")", "[": "]", "{": "}"}

Form = Literal[
    "text",
    "constant",
    "null",
    "name",
    "let",
    "record",
    "list",
    "function",
    "call",
    "field",
    "projection",
    "item",
    "choice",
    "operation",
]


class NotM(Exception):
    """The text is not an M expression."""


class Node(NamedTuple):
    form: Form
    parts: tuple[Node, ...] = ()
    #: Its text, its operators, or the names that it binds or reads.
    words: tuple[str, ...] = ()


_CONSTANT = Node("constant")
_CURRENT = Node("name", words=("_",))


def parse(text: str) -> Node:
    parser = _Parser(text)
    node = parser.expression()
    parser.expect("")
    return node


class _Parser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.move_to(0)

    def move_to(self, at: int) -> None:
        gap = _GAP.match(self.text, at)
        self.at = gap.end() if gap else at
        token = _TOKEN.match(self.text, self.at)
        self.token = token.group() if token else ""

    def take(self) -> str:
        token = self.token
        if not token:
            raise NotM
        self.move_to(self.at + len(token))
        return token

    def accept(self, token: str) -> bool:
        if self.token != token:
            return False
        self.move_to(self.at + len(token))
        return True

    def expect(self, token: str) -> None:
        if not self.accept(token):
            raise NotM

    def expression(self) -> Node:
        parts, operators = [self.operand()], []
        while True:
            if self.token in _OPERATORS:
                operators.append(self.take())
                parts.append(self.operand())
            elif self.accept("meta"):
                self.operand()
            elif self.accept("as") or self.accept("is"):
                self.skip_type()
            else:
                return Node("operation", tuple(parts), tuple(operators)) if operators else parts[0]

    def operand(self) -> Node:
        if self.accept("let"):
            names, parts = self.bindings(self.name, "in")
            return Node("let", (*parts, self.expression()), names)
        if self.accept("each"):
            return Node("function", (self.expression(),), ("_",))
        if self.accept("if"):
            condition = self.expression()
            self.expect("then")
            first = self.expression()
            self.expect("else")
            return Node("choice", (condition, first, self.expression()))
        if self.accept("try"):
            tried = self.expression()
            if self.accept("otherwise") or self.accept("catch"):
                return Node("choice", (_CONSTANT, tried, self.expression()))
            return Node("operation", (_CONSTANT, tried), ("try",))
        if self.accept("type"):
            self.skip_type()
            return _CONSTANT
        if self.token in ("-", "+", "not", "error"):
            operator = self.take()
            return Node("operation", (_CONSTANT, self.operand()), (operator,))
        return self.function() or self.suffixes(self.primary())

    def primary(self) -> Node:
        if self.accept("("):
            inner = self.expression()
            self.expect(")")
            return inner
        if self.accept("{"):
            return Node("list", self.sequence("}"))
        if self.accept("["):
            return self.record() or self.selection(_CURRENT)
        if self.token.startswith('"'):
            return Node("text", words=(_unquoted(self.take()),))
        if self.accept("null"):
            return Node("null")
        if self.token in _CONSTANTS or re.match(r"\.?\d", self.token):
            self.take()
            return _CONSTANT
        self.accept("@")
        return Node("name", words=(self.name(),))

    def suffixes(self, node: Node) -> Node:
        while True:
            if self.accept("("):
                node = Node("call", (node, *self.sequence(")")))
            elif self.accept("{"):
                node = Node("item", (node, self.expression()))
                self.expect("}")
            elif self.accept("["):
                node = self.selection(node)
            elif not self.accept("?"):
                return node

    def selection(self, target: Node) -> Node:
        names = []
        while self.accept("["):
            names.append(self.field_name())
            self.expect("]")
            self.accept(",")
        form: Form = "projection" if names else "field"
        node = Node(form, (target,), tuple(names or [self.field_name()]))
        self.expect("]")
        return node

    def record(self) -> Node | None:
        """What follows `[`, unless it selects fields of the current row."""
        if self.accept("]"):
            return Node("record")
        if self.token == "[":
            return None
        start = self.at
        self.field_name()
        is_record = self.token == "="
        self.move_to(start)
        if not is_record:
            return None
        names, parts = self.bindings(self.field_name, "]")
        return Node("record", parts, names)

    def function(self) -> Node | None:
        """A function, if the parenthesis here opens its parameters."""
        start, names = self.at, []
        if not self.accept("("):
            return None
        try:
            while not self.accept(")"):
                self.accept("optional")
                names.append(self.name())
                if self.accept("as"):
                    self.skip_type()
                if self.token != ")":
                    self.expect(",")
            if self.accept("as"):
                self.skip_type()
            self.expect("=>")
        except NotM:
            self.move_to(start)
            return None
        return Node("function", (self.expression(),), tuple(names))

    def bindings(
        self, name: Callable[[], str], closing: str
    ) -> tuple[tuple[str, ...], tuple[Node, ...]]:
        names: list[str] = []
        parts = []
        while not names or self.accept(","):
            names.append(name())
            self.expect("=")
            parts.append(self.expression())
        self.expect(closing)
        return tuple(names), tuple(parts)

    def sequence(self, closing: str) -> tuple[Node, ...]:
        parts: list[Node] = []
        while not self.accept(closing):
            if parts:
                self.expect(",")
            parts.append(self.expression())
        return tuple(parts)

    def name(self) -> str:
        if self.token.startswith('#"'):
            return _unquoted(self.take()[1:])
        if not re.match(r"#?[^\W\d]", self.token):
            raise NotM
        return self.take()

    def field_name(self) -> str:
        if self.token.startswith('#"'):
            return self.name()
        found = _FIELD_NAME.match(self.text, self.at)
        if not found:
            raise NotM
        self.move_to(found.end())
        return found.group()

    def skip_type(self) -> None:
        self.accept("nullable")
        word = "" if self.token in _CLOSING else self.take()
        if word in ("", "table", "function") and self.token in _CLOSING:
            depth = 0
            while depth or self.token in _CLOSING:
                token = self.take()
                depth += (token in _CLOSING) - (token in _CLOSING.values())


def _unquoted(token: str) -> str:
    def characters(escape: re.Match[str]) -> str:
        try:
            return "".join(_CHARACTERS.get(e) or chr(int(e, 16)) for e in escape[1].split(","))
        except (ValueError, OverflowError):
            raise NotM from None

    return _ESCAPE.sub(characters, token[1:-1].replace('""', '"'))
