"""Tells where in a statement a column is used, and quotes the expression around that place."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from sqlglot import exp
from sqlglot.tokenizer_core import Token, TokenType

from dbt_impact.sql.relation import Input, Inputs

MAX_QUOTE = 200
MASK = "***"

# How much a place tells about what becomes of a column. A site is a place's offset and its rank.
_STAR, _PASSED_ON, _COMPUTED, _IN_CLAUSE = _RANKS = range(4)


def _types(names: str) -> set[TokenType]:
    return {TokenType[name] for name in names.split()}


_OPENERS = _types("L_PAREN L_BRACKET L_BRACE")
_CLOSERS = _types("R_PAREN R_BRACKET R_BRACE")
_QUERY_STARTS = _types("SELECT WITH FROM")
_CLAUSES = _types(
    "SELECT FROM WHERE ON JOIN GROUP_BY HAVING QUALIFY ORDER_BY LIMIT UNION EXCEPT INTERSECT"
    " SEMICOLON USING LEFT RIGHT FULL INNER CROSS OUTER NATURAL"
)
_BREAKS = _CLAUSES | _types("COMMA DISTINCT")
_LITERALS = {kind for kind in TokenType if kind.name.endswith("STRING")} | {TokenType.NUMBER}
_PLAIN = (exp.Column, exp.Paren, exp.Cast, exp.Alias)


@dataclass
class _Item:
    """One item of a select list or of another clause, as indexes of its first and last token."""

    first: int
    last: int
    is_selected: bool


class Sites:
    def __init__(self, sql: str, tokens: list[Token]) -> None:
        self._sql = sql
        self._tokens = tokens
        self._starts = [token.start for token in tokens]
        self._items = _items(tokens)

    def stamp(self, inputs: Inputs, node: exp.Expr) -> Inputs:
        """Note that a name or a star uses the inputs, unless an earlier place says more.

        For a value that is the first computation, and for a choice of rows the last clause.
        """
        offset = node.meta_get("start")
        if offset is None or not inputs:
            return inputs
        rank = self._rank(node, offset)
        site = site_at(offset) + rank
        return frozenset(
            Input(each.asset, each.column, each.role, site, each.member, each.into)
            if not each.site or rank > each.site % len(_RANKS) or rank == _IN_CLAUSE
            else each
            for each in inputs
        )

    def quote(self, site: int, is_public: Callable[[str], bool]) -> str:
        """The item around a site, on one line. A literal that is not public is masked."""
        middle = self._index(offset_of(site))
        item = self._items[middle]
        # No token is shorter than a character, so those further off could not be shown.
        first, last = max(item.first, middle - MAX_QUOTE), min(item.last, middle + MAX_QUOTE)
        before, after = (
            self._text(first, middle, is_public),
            self._text(middle, last + 1, is_public),
        )
        before, after = before.lstrip(), after.rstrip()
        if len(before) + len(after) > MAX_QUOTE and len(before) > MAX_QUOTE // 2:
            before = "... " + before[-max(MAX_QUOTE // 2, MAX_QUOTE - len(after)) + 4 :]
        text = (before + after).lstrip()
        return text if len(text) <= MAX_QUOTE else text[: MAX_QUOTE - 4] + " ..."

    def word_at(self, offset: int) -> str:
        return self._tokens[self._index(offset)].text

    def _index(self, offset: int) -> int:
        return bisect_right(self._starts, offset) - 1

    def _rank(self, node: exp.Expr, offset: int) -> int:
        if isinstance(node, exp.Star):
            return _STAR
        if not self._items[self._index(offset)].is_selected:
            return _IN_CLAUSE
        while isinstance(node.parent, _PLAIN):
            node = node.parent
        return _PASSED_ON if isinstance(node.parent, exp.Select) else _COMPUTED

    def _text(self, first: int, end: int, is_public: Callable[[str], bool]) -> str:
        tokens, parts = self._tokens, []
        schemas = self._schemas
        follows_schema = first - 1 in schemas
        for index in range(first, end):
            token = tokens[index]
            is_apart = follows_schema or (index > 0 and tokens[index - 1].end + 1 < token.start)
            if follows_schema := index in schemas:
                continue
            text = self._sql[token.start : token.end + 1]
            if token.token_type in _LITERALS and not is_public(text):
                text = MASK if token.token_type is TokenType.NUMBER else f"'{MASK}'"
            parts.append(" " * is_apart + " ".join(text.split()))
        return "".join(parts)

    @cached_property
    def _schemas(self) -> set[int]:
        dot = TokenType.DOT  # Such a token is a dot, or stands before one.
        dots = [index for index, token in enumerate(self._tokens) if token.token_type is dot]
        return {each for index in dots for each in (index - 1, index) if self._is_schema(each)}

    def _is_schema(self, index: int) -> bool:
        """Whether the token is in the part of a table's name that differs between targets."""
        first = self._items[index].first
        if first == 0 or self._tokens[first - 1].token_type not in (TokenType.FROM, TokenType.JOIN):
            return False
        # The name's dots are every other token, and the part after the last of them stays.
        dots = self._tokens[first + 1 : index + 2 : 2]
        return 0 <= (index - first) // 2 < len(dots) and all(
            each.token_type is TokenType.DOT for each in dots
        )


def site_at(offset: int) -> int:
    return (offset + 1) * len(_RANKS)


def offset_of(site: int) -> int:
    return site // len(_RANKS) - 1


def best_site(sites: list[int]) -> int:
    return max(sites, key=lambda site: (site > 0, site % len(_RANKS), -site))


def _items(tokens: list[Token]) -> list[_Item]:
    """Each token's item. A clause's keyword gets the item that follows it."""
    kinds = [token.token_type for token in tokens] + [TokenType.SEMICOLON]
    item, is_query = _Item(0, 0, False), True
    outer: list[tuple[_Item, bool]] = []
    items = []
    for index, kind in enumerate(kinds[:-1]):
        if kind in _CLOSERS and outer:
            item, is_query = outer.pop()
        elif is_query and kind in _BREAKS and _breaks(kinds, index):
            is_selected = kind is TokenType.SELECT if kind in _CLAUSES else item.is_selected
            item = _Item(index + (kind is not TokenType.USING), index, is_selected)
        item.last = index
        items.append(item)
        if kind in _OPENERS:
            outer.append((item, is_query))
            is_query = kinds[index + 1] in _QUERY_STARTS
            item = _Item(index + 1, index, False) if is_query else item
    return items


def _breaks(kinds: list[TokenType], index: int) -> bool:
    """False for `is distinct from`, `* except (a)` and `left(name, 1)`."""
    kind, before = kinds[index], kinds[index - 1]
    if kind is TokenType.DISTINCT:
        return before is TokenType.SELECT
    if kind in (TokenType.LEFT, TokenType.RIGHT):
        return kinds[index + 1] is not TokenType.L_PAREN
    return (before, kind) not in (
        (TokenType.DISTINCT, TokenType.FROM),
        (TokenType.STAR, TokenType.EXCEPT),
    )
