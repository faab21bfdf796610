"""Finds the names of fields in formulas and in XML. Tableau writes them as `[source].[field]`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element

PARAMETERS = "Parameters"
MEASURE_NAMES = ":Measure Names"
MEASURE_VALUES = "Multiple Values"
#: Tableau makes these from the other fields of a sheet.
GENERATED = {
    *(MEASURE_NAMES, MEASURE_VALUES, "Forecast Indicator"),
    *("Latitude (generated)", "Longitude (generated)", "Geometry (generated)"),
}
#: It stands before the id of a logical table, whose rows a sheet can count.
TABLE_MARK = "__tableau_internal_object_id__"

_NAME = r"\[(?:[^\]]|\]\])*\]"
_PATH = rf"{_NAME}(?:\.{_NAME})*"
_STRING = r""""(?:[^"]|"")*"|'(?:[^']|'')*'"""
_ESCAPED_STRING = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
_TOKENS, _ESCAPED_TOKENS = (
    re.compile(
        rf"//[^\r\n]*|/\*.*?(?:\*/|\Z)|(?P<string>{string})|(?P<path>{_PATH})"
        r"|(?P<word>[^\W\d]\w*)(?P<call>\s*\()?",
        re.S,
    )
    for string in (_STRING, _ESCAPED_STRING)
)
_KEYWORDS = {
    *("and", "or", "not", "in", "if", "then", "else", "elseif", "end", "case", "when"),
    *("true", "false", "null", "fixed", "include", "exclude"),
}
_FORMULA_ATTRIBUTES = {"formula", "expression", "op"}
_FIELD_ATTRIBUTES = {"column", "level", "field", "using"}
_LABEL_ATTRIBUTES = {"name", "caption"}


class Ref(NamedTuple):
    """A field by the names that the file uses, which are seldom those that people see."""

    source: str
    name: str
    #: False for what is a field only if the source has one of that name, such as a bare word.
    is_sure: bool = True


def split(text: str) -> tuple[str, ...]:
    """The parts of `[a].[b]`. Text without brackets is one part."""
    parts = [each[1:-1].replace("]]", "]") for each in re.findall(_NAME, text)]
    return tuple(each for each in parts if each != TABLE_MARK) or (text,)


def bare(text: str | None) -> str:
    return split(text or "")[-1]


def ref_of(text: str, source: str, is_sure: bool = True) -> Ref:
    """The field that a name stands for. It is one of `source` unless it says otherwise."""
    *before, name = split(text)
    return Ref(before[0] if before else source, name, is_sure)


def if_defined(refs: Iterable[Ref]) -> list[Ref]:
    """For places that go on naming a field after it has been deleted."""
    return [each._replace(is_sure=False) for each in refs]


def in_formula(formula: str, source: str) -> Iterator[Ref]:
    for token in _TOKENS.finditer(formula):
        if token["path"]:
            yield ref_of(token["path"], source)
        elif token["word"] and not token["call"] and token["word"].lower() not in _KEYWORDS:
            yield Ref(source, token["word"], is_sure=False)
    if "\\" in formula:
        # A quote after a backslash may or may not end its string, so read the formula both ways.
        paths = (token["path"] for token in _ESCAPED_TOKENS.finditer(formula))
        yield from (ref_of(path, source, is_sure=False) for path in paths if path)


def in_link(link: str, source: str) -> Iterator[Ref]:
    """The fields of an action's link, which stand in angle brackets as in `<SUM([Sales])>`."""
    for tag in re.findall(rf"<(?:\w+\()*({_PATH})", link):
        yield ref_of(tag, source, is_sure=False)


def raw_sql(formula: str) -> Iterator[str | None]:
    """The SQL of each RAWSQL call, with NULL for its arguments, or None if it is not a literal."""
    if "rawsql" not in formula.lower():
        return
    tokens = [each for each in _TOKENS.finditer(formula) if each.lastgroup]
    for call, after in zip(tokens, [*tokens[1:], None], strict=False):
        if call["call"] and call["word"].upper().startswith("RAWSQL"):
            if after and after["string"] and re.match(r"\s*[,)]", formula[after.end() :]):
                quote, text = after["string"][0], after["string"][1:-1]
                yield re.sub(r"%\d+", "NULL", text.replace(quote * 2, quote))
            else:
                yield None


class Scanner:
    """Finds fields in any element, so that a feature which is new to us still counts."""

    def __init__(self, sources: Iterable[str]) -> None:
        # Starting from the sources' names keeps a stray bracket in a title from hiding a field.
        names = "|".join(re.escape(each.replace("]", "]]")) for each in {*sources, PARAMETERS})
        self._qualified = re.compile(rf"\[(?:{names})\]\.{_PATH}")

    def in_text(self, text: str) -> Iterator[Ref]:
        return (ref_of(each, "") for each in self._qualified.findall(text))

    def in_elements(self, elements: Iterable[Element], source: str) -> list[Ref]:
        """The fields in the attributes and text of these elements, without their children."""
        found: list[Ref] = []
        for element in elements:
            for key, value in (*element.items(), ("", element.text or "")):
                if key in _FORMULA_ATTRIBUTES:
                    found += in_formula(value, source)
                elif "[" not in value or key in _LABEL_ATTRIBUTES:
                    continue
                elif re.fullmatch(_PATH, value):
                    found.append(ref_of(value, source, key in _FIELD_ATTRIBUTES))
                    found += self.in_text(value)
                else:
                    is_quoted = value.startswith('"')
                    found += self.in_text(re.sub(r"\\(.)", r"\1", value) if is_quoted else value)
        return found
