"""Traces LookML's SQL: the expressions of fields and joins, and the queries of derived tables."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from sqlglot import TokenType
from sqlglot.errors import TokenError

from dbt_impact.bi.looker import liquid
from dbt_impact.bi.looker.liquid import ATTRIBUTE, HOLE, Parameters
from dbt_impact.bi.options import Options
from dbt_impact.bi.sources import Opaque, Source, Table, either, if_present
from dbt_impact.bi.sql import Sql
from dbt_impact.bi.uses import (
    ANY,
    NOTHING,
    ROWS,
    Kind,
    TableName,
    Uses,
    blind,
    together,
    unknown,
)
from dbt_impact.errors import Unresolved

REFERENCE = re.compile(r"\$\{\s*([\w.]+)\s*\}")
VIEW_TABLE = re.compile(r"\$\{\s*(\w+)\.SQL_TABLE_NAME\s*\}")

# The parser sees these names in place of a `${...}`, and of the tables around an expression.
_KNOWN = "looker_known"
_VIEW = "looker_view_"
_AROUND = Table(TableName("looker_around"))

_NAME = r'(?:\w(?:\w|\$(?!\{))*|"(?:[^"]|"")+"|`[^`]+`|\[[^\]]+\])'
_MEMBERS = rf"(?:\.{_NAME})*"
_OWN_COLUMN = re.compile(rf"\$\{{\s*TABLE\s*\}}(?:\s*\.\s*({_NAME}|\*){_MEMBERS})?")
_QUALIFIED = re.compile(rf"(?<![\w.}}])[\"`]?([a-zA-Z_]\w*)[\"`]?\.({_NAME}){_MEMBERS}")
_FIELD = re.compile(REFERENCE.pattern + _MEMBERS)
_COPY = re.compile(rf"\$\{{[\w.]+\}}|(\$\{{TABLE\}}\.)?{_NAME}")
_TABLE_NAME = re.compile(r'(?:[\w.$-]|"[^"]+"|`[^`]+`|\[[^\]]+\])+')
_SELECT = re.compile(r"(?i)\bselect\b")
_ANY_HOLE = re.compile(rf"{HOLE}|{ATTRIBUTE}\w+")
_ATTRIBUTE_AS_QUALIFIER = re.compile(rf"{ATTRIBUTE}\w+(?=[\w-]*[\"`\]]?\.)")
_CREATE = re.compile(r"(?is)\s*create\s[\w\s]*table\s+\$\{SQL_TABLE_NAME\}\s+as\b")


@dataclass
class Formula:
    """What an expression names. Who holds it knows which views and tables those names mean."""

    #: Each `${field}` and `${view.field}`.
    fields: set[str] = field(default_factory=set)
    #: The columns of `${TABLE}`.
    columns: set[str] = field(default_factory=set)
    #: Each `name.column`, where the name may be that of a view of the explore.
    qualified: set[tuple[str, str]] = field(default_factory=set)
    #: Columns that do not say whose they are. `bound` finds them in a source.
    bare: Uses = NOTHING
    #: What its subqueries read.
    elsewhere: Uses = NOTHING


class Tracer:
    """For the SQL of one model. `view_table` gives what `${view.SQL_TABLE_NAME}` means."""

    def __init__(
        self, options: Options, connection: str, view_table: Callable[[str], Source]
    ) -> None:
        self._view_table = view_table
        self._sql = Sql(options.engine(), TableName("", connection=connection), self._resolve)
        self._expressions: dict[str, Uses] = {}

    def formula(
        self, template: str, parameters: Parameters, aliases: Iterable[str] = ()
    ) -> Formula:
        """`aliases` are the names that are known to mean views."""
        formula = Formula()
        template = _with_views(template)
        try:
            texts = self._texts(template, parameters)
        except Unresolved as error:
            text = liquid.without_logic(template)
            self._without_known(text, formula, aliases)
            formula.fields.update(re.findall(r"([\w.]+)\._sql\b", template))
            formula.columns.discard(
                ANY
            )  # A tag after `${TABLE}.` is unknown, and not every column.
            formula.bare = unknown(str(error), _AROUND.rows)
            if _SELECT.search(text):
                formula.elsewhere = self._unreadable(template, parameters, str(error))
            return formula
        for text in texts:
            uses = self._expression(self._without_known(text, formula, aliases))
            bare = frozenset(each for each in uses if each.source == _AROUND.name)
            formula.bare |= bare
            formula.elsewhere |= uses - bare
        return formula

    def table(self, template: str, parameters: Parameters) -> Source:
        """The source that a `sql_table_name` gives."""
        return self._source(f"select * from {template}\n", parameters)

    def query(self, template: str, parameters: Parameters) -> Source:
        match = _CREATE.match(template)
        return self._source(template[match.end() if match else 0 :], parameters)

    def script(self, template: str, parameters: Parameters, cause: str) -> Source:
        """For statements of which only the tables are found."""
        return Opaque(self._unreadable(_with_views(template), parameters, cause))

    def preamble(self, template: str, parameters: Parameters) -> Uses:
        """It mostly defines functions, which read no table."""
        if not re.search(r"(?i)\bfrom\s+(?!unnest\b)", template):
            return NOTHING
        return self.script(template, parameters, "its sql_preamble is not followed").rows

    def named(self, name: str) -> Source:
        return self._sql.source((name,))

    def _source(self, template: str, parameters: Parameters) -> Source:
        template = _with_views(template)
        try:
            texts = self._texts(template, parameters)
            if any(map(REFERENCE.search, texts)):
                raise Unresolved("its table's SQL names a field")
        except Unresolved as error:
            return Opaque(self._unreadable(template, parameters, str(error)))
        return either([self._traced(text) for text in texts])

    def _traced(self, text: str) -> Source:
        read: list[Source] = []

        def resolve(path: tuple[str, ...]) -> Source:
            read.append(self._sql.source(path))
            return read[-1]

        source = replace(self._sql, resolve=resolve).query(text)
        is_table = _TABLE_NAME.fullmatch(text.removeprefix("select * from ").strip())
        return read[0] if is_table and len(read) == 1 else source

    def _texts(self, template: str, parameters: Parameters) -> list[str]:
        texts = liquid.texts_of(template, parameters)
        if any(map(self._has_hole, texts)):
            raise Unresolved("Liquid or an undefined constant writes a part of its SQL")
        return texts

    def _has_hole(self, text: str) -> bool:
        """Whether unknown text stands anywhere but in a string, a comment or a schema's name."""
        text = _ATTRIBUTE_AS_QUALIFIER.sub("x", text) if _SELECT.search(text) else text
        if not _ANY_HOLE.search(text):
            return False
        try:
            found = self._sql.engine.dialect.tokenize(text)
        except TokenError:
            return True
        strings = (TokenType.STRING, TokenType.RAW_STRING, TokenType.NATIONAL_STRING)
        return any(_ANY_HOLE.search(e.text) for e in found if e.token_type not in strings)

    def _unreadable(self, template: str, parameters: Parameters, cause: str) -> Uses:
        try:
            texts = [_ANY_HOLE.sub("{{}}", each) for each in liquid.texts_of(template, parameters)]
        except Unresolved:
            # A tag in or before a table's name may choose between tables, which makes it blind.
            texts = [liquid.without_logic(template), re.sub(r"(?s)\{%.*?%\}", "{{}}", template)]
        return together(self._sql.unreadable(text, cause) for text in texts)

    def _without_known(self, text: str, formula: Formula, aliases: Iterable[str]) -> str:
        """Move what needs no parser into the formula. Most of what is left is then alike."""

        def own_column(match: re.Match[str]) -> str:
            formula.columns.add(_unquoted(match[1] or ANY))
            return _KNOWN

        def reference(match: re.Match[str]) -> str:
            formula.fields.add(match[1])
            return _KNOWN

        def qualified(match: re.Match[str]) -> str:
            name = match[1].lower()
            formula.qualified.add((name, _unquoted(match[2])))
            # A subquery may give the same name to a table of its own, or read from such a schema.
            is_local = re.search(rf"(?i)\b{name}\b(?![\"`]?\.)|(from|join)\s+\W?{name}\b", text)
            return _KNOWN if name in aliases and not (is_local and has_query) else match[0]

        text = _FIELD.sub(reference, _OWN_COLUMN.sub(own_column, text))
        has_query = _SELECT.search(text)
        return _QUALIFIED.sub(qualified, text).strip()

    def _expression(self, text: str) -> Uses:
        if text in ("", _KNOWN):
            return NOTHING
        if text not in self._expressions:
            uses = self._sql.expression(text, {_AROUND.name.name: _AROUND})
            # In a subquery, a bare name may as well be a member of an unnested array.
            is_sure = not _SELECT.search(text)
            self._expressions[text] = frozenset(
                use._replace(is_sure=use.is_sure and is_sure) if use.source == _AROUND.name else use
                for use in uses
                if use.column.lower() != _KNOWN
            )
        return self._expressions[text]

    def _resolve(self, path: tuple[str, ...]) -> Source | None:
        name = path[-1].lower()
        if name == _KNOWN or "information_schema" in ".".join(path).lower().split("."):
            return Opaque(NOTHING)
        if name.startswith(_VIEW):
            return self._view_table(name.removeprefix(_VIEW))
        if _VIEW in ".".join(path).lower():
            return Opaque(blind("a table's name is put together from that of a view"))
        return None


def bound(bare: Uses, source: Source, is_only: bool = True) -> Uses:
    """The bare columns of a formula in a source, which may be one of several that they can mean."""
    found = []
    for use in bare:
        if use.kind is Kind.UNKNOWN:
            found.append(unknown(use.cause, source.rows | source.column(ANY)))
        elif use.column == ROWS:
            continue
        elif use.is_sure and is_only:
            found.append(source.column(use.column))
        else:
            found.append(if_present(source, use.column))
    return together(found)


def is_copy(sql: str) -> bool:
    """Whether the SQL is one column or field, as it stands."""
    return bool(_COPY.fullmatch(sql.strip()))


def _with_views(template: str) -> str:
    return VIEW_TABLE.sub(lambda match: _VIEW + match[1].lower(), template)


def _unquoted(name: str) -> str:
    return name[1:-1].replace('""', '"') if name[0] in '"`[' else name
