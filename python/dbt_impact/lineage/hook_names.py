"""Works out which tables a name in a hook can stand for, when Jinja writes it.

A variable is followed to its assignments, a macro's parameter to the calls of that macro, and a
call to what the macro returns. Every value that is met on the way counts.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

from dbt_impact.jinja.macros import Macros
from dbt_impact.project.artifacts import Asset, Project
from dbt_impact.project.tables import TableIndex, split_name

OUTPUT = re.compile(r"\{\{-?(.*?)-?\}\}", re.S)

_STRING = r"'(?:\\.|[^'\\])*'" r'|"(?:\\.|[^"\\])*"'
_REFERENCE = re.compile(r"\b(ref|source)\s*\(([^()]*)\)")
_WORD = re.compile(r"([.|]\s*)?\b([A-Za-z_]\w*)(\s*\(|\s*=(?!=)|\.(?:schema|database)\b)?")
_VARIABLE = re.compile(rf"\b(?:env_)?var\s*\((\s*(?:{_STRING})(?=\s*[,)]))?")
_SIGNATURE = re.compile(r"\{%[-+]?\s*macro\s+(?:\w+?__)?(\w+)\s*\(")
_NO_TABLE = {"target", "if", "else", "and", "or", "not", "in", "is", "none", "true", "false"}
_NO_TABLE |= {"adapter", "api", "loop", "modules", "defined", "invocation_id", "run_started_at"}


@dataclass
class Meaning:
    """All that a Jinja expression could be made of."""

    assets: set[str] = field(default_factory=set)
    strings: set[str] = field(default_factory=set)
    #: Whether some of it comes from where the parser cannot look, such as a var that is not set.
    is_open: bool = False
    #: Whether it walks the nodes of `graph` or `results`.
    walks_nodes: bool = False

    @property
    def is_location(self) -> bool:
        """Whether it is a stage or a URL."""
        return any(each.lstrip("'").startswith("@") or "://" in each for each in self.strings)


class Assets:
    """Finds assets by what a hook may call them."""

    def __init__(self, project: Project, tables: TableIndex) -> None:
        self.by_id = project.assets
        self.tables = tables
        self._by_name: dict[str, set[str]] = {}
        self._by_table: dict[str, set[str]] = {}
        for asset in project.assets.values():
            self._by_name.setdefault(asset.node["name"], set()).add(asset.id)
            self._by_table.setdefault(asset.path[-1].lower(), set()).add(asset.id)
        # One search of this text is far cheaper than a match for each table.
        self._table_lines = "\n".join(self._by_table)

    def referenced(self, text: str) -> set[str]:
        """By `ref` and `source` calls that spell out their arguments."""
        found = set()
        for call, arguments in _REFERENCE.findall(text):
            names = re.findall(r"""['"]([^'"]+)['"]""", arguments)
            named = {each for name in names for each in self._by_name.get(name, ())}
            found |= {each for each in named if each.startswith("source.") == (call == "source")}
        return found

    def matching(self, pattern: str) -> set[str]:
        """By a regular expression for the table's name."""
        matches = re.finditer(f"^{pattern}$", self._table_lines, re.I | re.M)
        return {each for match in matches for each in self._by_table.get(match[0], ())}

    def called(self, name: str) -> set[str]:
        """By a node's name or a table's."""
        path = () if re.search(r"\s", name) else split_name(name)
        found = self.tables.find(path) if path else []
        return {asset.id for asset in found} | self._by_name.get(name, set())


class HookNames:
    """The names in one hook. `texts` is the hook, and the source of each macro that it reaches."""

    def __init__(
        self, texts: list[str], owner: Asset | None, assets: Assets, macros: Macros
    ) -> None:
        self.macros = macros
        self.texts = texts
        self.owner = owner
        self.assets = assets
        #: The macros by name, each with those that it dispatches to.
        self._bodies: dict[str, list[str]] = {}
        for text in texts:
            if signature := _SIGNATURE.search(text):
                self._bodies.setdefault(signature[1], []).append(text)

    def table(self, written: str, text: str) -> Meaning:
        """The assets that a table's name can mean, as it is written in one of the texts."""
        if re.match(r"\{%|%s|\{\w*\}", written):  # A branch, or a format string.
            return Meaning(self.assets.referenced(self.texts[0] + text), is_open=True)
        # Literal text and Jinja's expressions alternate.
        pieces = OUTPUT.split(written.strip("\"'`[]"))
        while len(pieces) > 1 and any("." in each for each in pieces[2::2]):
            pieces = [pieces[2].split(".", 1)[-1], *pieces[3:]]
        if len(pieces) == 1:
            path = split_name(pieces[0])
            return Meaning({each.id for each in self.assets.tables.find(path)} if path else set())
        pieces[0] = pieces[0].rpartition(".")[2]
        pieces[::2] = [each.strip("\"'`[]") for each in pieces[::2]]
        meanings = [self.expression(each, text) for each in pieces[1::2]]
        if len(pieces) > 3 or any(pieces[::2]):
            return self._assembled(pieces[::2], meanings)
        (meaning,) = meanings
        meaning.assets.update(*map(self.assets.called, meaning.strings))
        if meaning.walks_nodes and re.search(r"\b(node|relation_name|alias)\b", pieces[1]):
            meaning.assets |= {each.id for each in self.assets.by_id.values() if each.is_query}
        return meaning

    def expression(self, code: str, text: str) -> Meaning:
        meaning = Meaning()
        # Each expression, the text that it stands in, and whether that macro's callers count.
        pending = [(code, text, True)]
        seen = set(pending)
        while pending:
            found = set(self._sources(*pending.pop(), meaning)) - seen
            seen |= found
            pending += found
        return meaning

    def _assembled(self, literals: list[str], meanings: list[Meaning]) -> Meaning:
        """A name such as `{{ this }}_copy` or `audit_{{ name }}`."""
        pattern = re.escape(literals[0])
        for meaning, literal in zip(meanings, literals[1:], strict=True):
            names = meaning.strings | {self.assets.by_id[each].path[-1] for each in meaning.assets}
            options = "|".join(map(re.escape, names))
            pattern += f"({'.*' if meaning.is_open or not names else options}){re.escape(literal)}"
        strings = {literals[0]}.union(*(each.strings for each in meanings))
        if not pattern.replace("(.*)", "").strip("_"):  # It says nothing about the name.
            return Meaning(strings=strings, is_open=True)
        return Meaning(self.assets.matching(pattern), strings)

    def _sources(
        self, code: str, text: str, has_callers: bool, meaning: Meaning
    ) -> Iterator[tuple[str, str, bool]]:
        """Take in what the code itself says, and yield the expressions that feed it."""

        def reference(call: re.Match[str]) -> str:
            found = self.assets.referenced(call[0])
            meaning.assets |= found
            return " " if found else call[0]

        code = _REFERENCE.sub(reference, code)
        for call in _VARIABLE.finditer(code):
            values = list(filter(None, self.macros.values_in(call[0] + ")"))) if call[1] else []
            meaning.is_open |= not values
            for value in values:
                is_list = value.startswith(("[", "{'"))
                yield value if is_list else _as_expression(value), "", False
        # A key and the name of a var are no values.
        code = re.sub(rf"(?<=[\w\])])\[(?:{_STRING})\]|(?:{_STRING})(?=\s*:)", " ", code)
        code = re.sub(rf"(var\s*\()\s*(?:{_STRING})", r"\1", code)
        meaning.strings.update(each[1:-1] for each in re.findall(_STRING, code))
        for before, word, after in _WORD.findall(re.sub(_STRING, " ", code)):
            if after.endswith("("):
                bodies = self._bodies.get(word, [])
                meaning.is_open |= bool(bodies) or word in ("get", "run_query")
                for body in bodies:
                    # The macro's parameters are this call's arguments, which are in `code`.
                    yield from ((each, body, False) for each in _results(body))
            elif before or after or word.lower() in _NO_TABLE:
                continue
            elif values := _assignments(word, text):
                yield from ((each, text, has_callers) for each in values)
                yield from self._passed(word, text) if has_callers else ()
            elif passed := list(self._passed(word, text)):
                yield from passed if has_callers else ()
            elif word in ("this", "model") and self.owner:
                meaning.assets.add(self.owner.id)
            else:
                meaning.is_open = True
                meaning.walks_nodes |= word in ("graph", "results")

    def _passed(self, word: str, text: str) -> Iterator[tuple[str, str, bool]]:
        """What each call gives to a parameter of the macro, and its default."""
        signature = _SIGNATURE.search(text)
        parameters = _arguments(text, signature.end()) if signature else []
        for position, (name, default) in enumerate(parameters):
            if signature is None or (name or default.strip()) != word:
                continue
            macro = re.escape(signature[1])
            call = rf"""(?<!macro )\b(?:\w+__)?{macro}(?:['"][^()]*\))?\s*\("""
            callers = (each for each in self.texts if signature[1] in each)
            calls = [(m.end(), each) for each in callers for m in re.finditer(call, each)]
            for start, caller in calls:
                given = _arguments(caller, start)
                values = [value for key, value in given if key == word or value.startswith("*")]
                values += [value for key, value in given[position : position + 1] if not key]
                yield from ((value, caller, True) for value in values)
                if name and not values:
                    yield default, text, False
            if (
                not calls
            ):  # It is called in a way that does not show, so any reference may reach it.
                yield (
                    " ".join(m[0] for m in _REFERENCE.finditer(self.texts[0])) + " var()",
                    "",
                    False,
                )


@cache
def _assignments(word: str, text: str) -> list[str]:
    if word not in text:
        return []
    names = rf"(?:[\w\s,(]*,\s*)?{word}\b(?:\.\w+|\s*,[\w\s,)]*?)?"
    plain = rf"\{{%[-+]?\s*(?:(?:set|with)\s+{names}\s*=|for\s+{names}\s+in\b)(.*?)[-+]?%\}}"
    grown = rf"\b{word}\.(?:append|extend|update|insert)\((.*?)[%}}]\}}"
    block = rf"\{{%[-+]?\s*set\s+{word}\s*[-+]?%\}}(.*?)\{{%[-+]?\s*endset"
    values: list[str] = re.findall(plain, text, re.S) + re.findall(grown, text, re.S)
    return values + [_as_expression(each) for each in re.findall(block, text, re.S)]


def _results(macro: str) -> list[str]:
    starts = (each.end() for each in re.finditer(r"\breturn\s*\(", macro))
    returned = [value for start in starts for _, value in _arguments(macro, start)]
    return returned or [_as_expression(macro)]


def _as_expression(template: str) -> str:
    pieces = OUTPUT.split(re.sub(r"\{%.*?%\}", "{{}}", template, flags=re.S))
    pieces[::2] = [repr(each.strip()) if each.strip() else "" for each in pieces[::2]]
    return " ~ ".join(filter(None, pieces))


def _arguments(text: str, start: int) -> list[tuple[str, str]]:
    """The (keyword, expression) pairs of the call whose bracket ends at `start`."""
    found, depth = [], 0
    for token in re.compile(rf"{_STRING}|[][(){{}},]", re.S).finditer(text, start):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if depth < 0 or (depth == 0 and token[0] == ","):
            argument = text[start : token.start()].strip()
            keyword = re.match(r"(\w+)\s*=(?!=)", argument)
            found.append((keyword[1], argument[keyword.end() :]) if keyword else ("", argument))
            start = token.end()
        if depth < 0:
            break
    return found
