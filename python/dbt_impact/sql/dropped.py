"""Keeps the arguments that sqlglot leaves out when it builds a function that it knows.

It drops those past the last that it expects, and turns others into keywords. A column in such a
place is still read by the engine, so each is kept in the function's `meta`.

sqlglot's compiled parser cannot be subclassed. So each call that has a word which is missing from
the tree is parsed again as an unknown function, which keeps all its arguments.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import pairwise

from sqlglot import exp
from sqlglot.dialects.dialect import Dialect
from sqlglot.errors import ParseError
from sqlglot.tokenizer_core import Token, TokenType

DROPPED = "dbt_impact_dropped"

_OPENERS = {TokenType.L_PAREN, TokenType.L_BRACKET, TokenType.L_BRACE}
_CLOSERS = {TokenType.R_PAREN, TokenType.R_BRACKET, TokenType.R_BRACE}
_NAMES = {TokenType.VAR, TokenType.IDENTIFIER}
_CONSTANTS = {TokenType[name] for name in ("STRING", "NUMBER", "NULL", "TRUE", "FALSE")}

#: The nodes of a tree, by the offset of the token that each was made from.
_Placed = dict[int, list[exp.Expr]]


def keep_dropped_arguments(
    tree: exp.Expr, tokens: list[Token], dialect: Dialect, parse: Callable[[list[Token]], exp.Expr]
) -> None:
    calls = sorted(_known_calls(tokens, dialect))
    placed: _Placed = {}
    if calls:
        _place(tree, placed)
    for marks in calls:
        if not any(_is_incomplete(tokens[a + 1 : b], placed) for a, b in pairwise(marks)):
            continue
        name = tokens[marks[0] - 1]
        unknown = Token(TokenType.VAR, "_unknown", name.line, name.col, name.start, name.end)
        try:
            arguments = parse([unknown, *tokens[marks[0] : marks[-1] + 1]]).expressions
        except ParseError:
            if name.start in placed:
                raise
            continue  # It is no call, as in `select * replace (a as b)`.
        dropped = _left_out(name.text.upper(), arguments, dialect)
        # An outer function may have taken this one's place in the tree.
        around = (tokens[e[0] - 1].start for e in reversed(calls) if e[0] <= marks[0] < e[-1])
        for function in next((placed[start] for start in around if start in placed), []):
            if dropped:
                function.meta[DROPPED] = [*(function.meta_get(DROPPED) or ()), *dropped]
        for each in dropped:
            _place(each, placed)


def _place(tree: exp.Expr, placed: _Placed) -> None:
    for node in tree.walk():
        if (start := node.meta_get("start")) is not None:
            placed.setdefault(start, []).append(node)


def _known_calls(tokens: list[Token], dialect: Dialect) -> Iterator[list[int]]:
    """For each call of a function that sqlglot builds, the indexes of its brackets and commas."""
    parser = dialect.parser_class
    stack: list[list[int]] = []
    for index, token in enumerate(tokens):
        kind = token.token_type
        if kind in _OPENERS:
            stack.append([index])
        elif stack and kind is TokenType.COMMA:
            stack[-1].append(index)
        elif stack and kind in _CLOSERS:
            marks = [*stack.pop(), index]
            name = tokens[marks[0] - 1].text.upper() if marks[0] else ""
            is_known = name in parser.FUNCTIONS and name not in parser.FUNCTION_PARSERS
            if is_known and kind is TokenType.R_PAREN:
                yield marks


def _is_incomplete(argument: list[Token], placed: _Placed) -> bool:
    """Whether the tree lacks one of the argument's names, or all of the argument."""
    missing = [each.token_type for each in argument if each.start not in placed]
    if len(missing) == len(argument):
        return not _CONSTANTS.issuperset(missing)
    return not _NAMES.isdisjoint(missing)


def _left_out(name: str, arguments: list[exp.Expr], dialect: Dialect) -> list[exp.Expr]:
    """Build the function as sqlglot's parser does, and return the arguments that it lacks."""
    for each in arguments:
        each.parent = None
    build = dialect.parser_class.FUNCTIONS[name]
    try:
        try:
            function = build(list(arguments))
        except TypeError:
            function = build(list(arguments), dialect=dialect)
    except (ValueError, IndexError, AttributeError, TypeError):
        return arguments
    return [each for each in arguments if each is not function and not _is_held(each)]


def _is_held(node: exp.Expr) -> bool:
    """A node that was replaced still points at its parent, so the parent is asked."""
    if node.parent is None or node.arg_key is None:
        return False
    held = node.parent.args.get(node.arg_key)
    return held is node or isinstance(held, list)
