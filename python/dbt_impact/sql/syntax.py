"""Turns SQL text into a tree, within limits that keep one model from stalling the run."""

from __future__ import annotations

import re

from sqlglot import exp
from sqlglot.errors import ParseError, TokenError
from sqlglot.tokenizer_core import Token, TokenType

from dbt_impact.errors import Unresolved
from dbt_impact.sql.dialects import Engine
from dbt_impact.sql.dropped import keep_dropped_arguments

MAX_CHARACTERS = 2_000_000
MAX_NESTING = 100
# Compiled sqlglot recurses on the C stack, where an overflow ends the process.
MAX_CHAIN = 500
# sqlglot backtracks, exponentially on some nested constructs. Counting the nodes that it builds
# bounds that work in the same way on every machine, which a timeout would not.
MAX_NODES_PER_TOKEN = 50

_OPENERS = {TokenType.L_PAREN, TokenType.L_BRACKET, TokenType.L_BRACE, TokenType.CASE}
_CLOSERS = {TokenType.R_PAREN, TokenType.R_BRACKET, TokenType.R_BRACE, TokenType.END}
# What nests without brackets, as in `a.b.c` or `array<array<int>>`, and what ends such a run.
_LINKS = {TokenType[name] for name in ("JOIN", "DOT", "L_BRACKET", "LT", "COLON_EQ")}
_BREAKS = {
    TokenType[name]
    for name in ("COMMA", "SELECT", "ON", "USING", "AND", "OR", "WHEN", "PLUS", "DASH", "DPIPE")
}


def parse(sql: str, engine: Engine) -> tuple[exp.Expr, list[Token]]:
    if len(sql) > MAX_CHARACTERS:
        raise Unresolved(f"the SQL is longer than {MAX_CHARACTERS:,} characters")

    def statement(tokens: list[Token]) -> exp.Expr:
        parser = engine.dialect.parser(max_nodes=MAX_NODES_PER_TOKEN * len(tokens) + 10_000)
        trees = parser.parse(tokens, sql)
        statements = [tree for tree in trees if tree and not isinstance(tree, exp.Semicolon)]
        if len(statements) != 1:
            raise Unresolved(f"expected one SQL statement, found {len(statements)}")
        return statements[0]

    try:
        tokens = engine.dialect.tokenize(sql)
        _check_tokens(tokens)
        tree = statement(tokens)
        keep_dropped_arguments(tree, tokens, engine.dialect, statement)
    except TokenError:
        raise Unresolved("parse error: a string, name or comment is not closed") from None
    except ParseError as error:
        raise Unresolved(_describe(error)) from None
    return tree, tokens


def _check_tokens(tokens: list[Token]) -> None:
    depth = chain = 0
    for token in tokens:
        kind = token.token_type
        if kind is TokenType.PIPE_GT:
            # sqlglot folds the steps into one query as it parses, and loses some on the way.
            raise Unresolved("pipe syntax is not traced")
        if kind in _LINKS:
            chain += 1
            if chain > MAX_CHAIN:
                raise Unresolved(f"the SQL is nested more than {MAX_CHAIN} times without brackets")
        elif kind in _BREAKS:
            chain = 0
        if kind in _OPENERS:
            depth += 1
            if depth > MAX_NESTING:
                raise Unresolved(f"the SQL is nested more than {MAX_NESTING} levels deep")
        elif kind in _CLOSERS and depth:
            depth -= 1


def _describe(error: ParseError) -> str:
    """The error without sqlglot's excerpt and offsets, which differ from target to target."""
    details = error.errors[0] if error.errors else {}
    description = str(details.get("description") or "invalid SQL")
    if "Maximum number of AST nodes" in description:
        return "the SQL takes too much backtracking to parse"
    description = re.sub(r" but got <Token.*|<class '[\w.]*\.|'>", "", description, flags=re.S)
    return f"parse error: {description}"
