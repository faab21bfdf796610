"""Finds what a DAX formula names: columns, measures, tables and functions."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import NamedTuple

_TOKEN = re.compile(
    r"""(?P<comment> //[^\r\n]* | --[^\r\n]* | /\*.*?(?:\*/|\Z) )
    | (?P<text> "(?:[^"]|"")*" )
    | (?P<quoted> '(?:[^']|'')*' )
    | (?P<field> \[(?:[^\]]|\]\])*\] )
    | (?P<word> [^\W\d]\w*(?:\.\w+)* )
    | (?P<other> \d+\.?\d* | \S )""",
    re.X | re.S,
)
_KEYWORDS = {"return", "in", "not", "var"}

#: The functions that take a table's rows, and only those of its columns that are named. Each has
#: the places of the arguments for which that holds.
_FIRST, _EVERY, _LATER = range(1), range(1000), range(1, 1000)
_ROWS_ONLY = {
    **dict.fromkeys(("countrows", "isempty", "isfiltered", "iscrossfiltered"), _FIRST),
    **dict.fromkeys(("sumx", "averagex", "minx", "maxx", "countx", "countax", "productx"), _FIRST),
    **dict.fromkeys(("medianx", "geomeanx", "concatenatex", "rankx", "contains"), _FIRST),
    **dict.fromkeys(("percentilex.inc", "percentilex.exc", "stdevx.p", "stdevx.s"), _FIRST),
    **dict.fromkeys(("varx.p", "varx.s", "summarize", "selectcolumns", "groupby"), _FIRST),
    **dict.fromkeys(("removefilters", "allcrossfiltered", "summarizecolumns"), _EVERY),
    **dict.fromkeys(("calculate", "calculatetable", "totalytd", "totalqtd", "totalmtd"), _LATER),
}
#: The functions that hand a table's columns on to whatever takes their result.
_PASSING = {
    **dict.fromkeys(("filter", "calculatetable", "addcolumns", "relatedtable", "values"), _FIRST),
    **dict.fromkeys(("all", "allselected", "allexcept", "keepfilters"), _FIRST),
    **dict.fromkeys(("crossjoin", "generate", "generateall", ""), _EVERY),
    "topn": range(1, 2),
}
_COUNTING = {"countrows", "isempty", "isfiltered", "iscrossfiltered", "removefilters"}


class NotDax(Exception):
    """The brackets or quotes of a formula do not close."""


class _Token(NamedTuple):
    kind: str
    #: In lower case, without its quotes.
    text: str


class _Call(NamedTuple):
    name: str
    arguments: list[list[_Token | _Call]]


@dataclass
class Names:
    """All in lower case."""

    #: Each `Table[Field]`. The table of a bare `[Field]` is empty.
    fields: set[tuple[str, str]] = field(default_factory=set)
    #: The words that stand alone. Each is a table, a variable or a keyword.
    words: set[str] = field(default_factory=set)
    #: Those of them that are in quotes, and so are no variable or keyword.
    quoted: set[str] = field(default_factory=set)
    #: Those whose every column may count, as in `DISTINCT(Orders)`.
    whole: set[str] = field(default_factory=set)
    #: Those whose rows may filter other tables, as in `CALCULATE([Refunds], Orders)`.
    filters: set[str] = field(default_factory=set)
    functions: set[str] = field(default_factory=set)
    #: Its strings, among which are the names of the columns that it adds.
    texts: set[str] = field(default_factory=set)


def names_in(formula: str, takes_columns: bool = True) -> Names:
    """`takes_columns` says whether the columns count, if the formula gives a table."""
    tree, names = _tree(formula), Names()
    # What a variable's table is used for shows only after its definition.
    known = -1
    while known < len(names.whole):
        known = len(names.whole)
        _walk(tree, names, takes_columns, "")
    return names


def _tree(formula: str) -> list[_Token | _Call]:
    calls = [_Call("", [[]])]
    for found in _TOKEN.finditer(formula):
        kind, text, items = found.lastgroup or "", found.group().lower(), calls[-1].arguments[-1]
        if kind in ("text", "quoted", "field"):
            items.append(_Token(kind, text[1:-1].replace(text[-1] * 2, text[-1])))
        elif text in ("(", "{"):
            last = items[-1] if items and text == "(" else None
            name = last.text if isinstance(last, _Token) and last.kind == "word" else ""
            is_function = bool(name) and name not in _KEYWORDS
            calls.append(_Call(name if is_function else "", [[]]))
            items[len(items) - is_function :] = [calls[-1]]
        elif text in (")", "}") and len(calls) > 1:
            calls.pop()
        elif text == "," and len(calls) > 1:
            calls[-1].arguments.append([])
        elif text in (")", "}", '"', "'", "[", "]"):
            raise NotDax
        elif kind != "comment":
            items.append(_Token(kind, text))
    if len(calls) > 1:
        raise NotDax
    return calls[0].arguments[0]


def _walk(items: list[_Token | _Call], names: Names, takes_columns: bool, function: str) -> None:
    tokens = [each if isinstance(each, _Token) else _Token("call", "") for each in items]
    padded = [_Token("", ""), *tokens, _Token("", "")]
    is_whole, is_nested = takes_columns, False
    for item, before, after in zip(items, padded, padded[2:], strict=False):
        if isinstance(item, _Call):
            names.functions.add(item.name)
            for at, argument in enumerate(item.arguments):
                if at in _PASSING.get(item.name, ()):
                    _walk(argument, names, is_whole, item.name)
                else:
                    _walk(argument, names, at not in _ROWS_ONLY.get(item.name, ()), item.name)
        elif item == ("word", "var"):
            # Which RETURN ends a variable inside a variable is not worked out.
            is_nested |= before == ("other", "=")
            is_whole = is_nested or after.text in names.whole
        elif item == ("word", "return"):
            is_whole = is_nested or takes_columns
        elif item.kind == "text":
            names.texts.add(item.text)
        elif item.kind == "field":
            # `Orders[Day].[Year]` is a part of that date, from an automatic date table.
            if before != ("other", "."):
                names.fields.add((before.text if _is_name(before) else "", item.text))
        elif _is_name(item) and after.kind != "field" and before != ("word", "var"):
            names.words.add(item.text)
            if item.kind == "quoted":
                names.quoted.add(item.text)
            if is_whole or after == ("word", "in") or before == ("word", "in"):
                names.whole.add(item.text)
            if function not in _COUNTING:
                names.filters.add(item.text)


def _is_name(token: _Token) -> bool:
    return token.kind == "quoted" or (token.kind == "word" and token.text not in _KEYWORDS)
