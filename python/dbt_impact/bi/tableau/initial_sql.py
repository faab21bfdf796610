"""Follows the SQL that a connection runs when it opens, which often makes temporary tables."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from itertools import groupby

from sqlglot import exp
from sqlglot.errors import TokenError
from sqlglot.tokenizer_core import TokenType

from dbt_impact.bi.sources import Opaque, Source
from dbt_impact.bi.sql import Sql
from dbt_impact.bi.uses import ANY, NOTHING, TableName, Uses, blind, needed, together, unknown
from dbt_impact.errors import Unresolved
from dbt_impact.sql.dialects import Engine
from dbt_impact.sql.syntax import parse

_NOT_FOLLOWED = "its initial SQL has a statement that is not followed"
_BUILT_IN = re.compile(r"\[(?:Tableau\w+|WorkbookName)\]")
_SEARCH_PATH = re.compile(
    r"(?is)(?:set\s+(?:session\s+)?search_path\s*(?:to|=)|set\s+schema|use\s+schema"
    r"|alter\s+session\s+set\s+current_schema\s*=)\s*(.+)"
)
_DATABASE = re.compile(r"(?is)use\s+(database\s+|catalog\s+)?(\S+)")
# T-SQL needs no semicolons, so another statement may follow a harmless one.
_HARMLESS = re.compile(
    r"(?is)(?:set|use|declare|drop|commit|revert|analyze|collect\s+stat\w*|begin$"
    r"|(?:begin|start)\s+tran\w*|alter\s+session|exec(?:ute)?\s+as"
    r"|create\s+(?:unique\s+|\w*clustered\s+)*index)\b"
    r"(?!.*\b(?:select|exec|execute|call|create|alter|insert|update|delete|merge)\b)"
)
_TEMPORARY_SCHEMA = re.compile(r"pg_temp\w*|_?session|temp")


@dataclass
class Session:
    engine: Engine
    home: TableName
    required: Uses = NOTHING
    #: The tables that it made or changed, by schema and name.
    _tables: dict[tuple[str, str], Source] = field(default_factory=dict)

    @property
    def sql(self) -> Sql:
        return Sql(self.engine, self.home, self._find)

    def run(self, script: str) -> None:
        script = _BUILT_IN.sub("NULL", script)
        try:
            tokens = self.engine.dialect.tokenize(script)
        except TokenError:
            self.required |= blind(_NOT_FOLLOWED)
            return
        for is_end, group in groupby(tokens, lambda each: each.token_type is TokenType.SEMICOLON):
            if not is_end:
                statement = list(group)
                self._run(script[statement[0].start : statement[-1].end + 1].strip())

    def _run(self, text: str) -> None:
        if found := _SEARCH_PATH.fullmatch(text):
            # Of several schemas, the file does not say which one has a table.
            self._move_to(_parts("" if "," in found[1] else found[1]))
        elif found := _DATABASE.fullmatch(text):
            path = _parts(found[2])
            is_database = found[1] or self.engine.name in ("snowflake", "tsql")
            self._move_to((*path, "") if is_database and len(path) == 1 else path)
        elif not _HARMLESS.match(text):
            try:
                self._follow(parse(text, self.engine)[0])
            except (Unresolved, RecursionError):
                self.required |= blind(_NOT_FOLLOWED)

    def _move_to(self, path: tuple[str, ...]) -> None:
        database, schema = ("", *path)[-2:]
        self.home = self.home._replace(database=database or self.home.database, schema=schema)

    def _follow(self, tree: exp.Expr) -> None:
        into = tree.find(exp.Into)
        if into and isinstance(into.this, exp.Table):
            into.pop()
            self._create(into.this, tree)
        elif isinstance(tree, exp.Create) and tree.kind in ("TABLE", "VIEW"):
            query = tree.expression
            is_plain = isinstance(tree.this, exp.Table) and not tree.args.get("with_")
            if isinstance(query, exp.Query) and is_plain and _is_new(tree):
                self._create(tree.this, query)
            else:
                self._change(tree)
        elif isinstance(tree, exp.Insert | exp.Update | exp.Delete | exp.Merge):
            self._change(tree)
        elif isinstance(tree, exp.Query | exp.Set | exp.Declare) and not tree.find(exp.Anonymous):
            # It may keep what it reads in a variable. A function that it called could do anything.
            self.required |= self._any_column_of(_tables_in(tree))
        else:
            self.required |= blind(_NOT_FOLLOWED)

    def _create(self, table: exp.Table, query: exp.Expr) -> None:
        source = self.sql.query(query.sql(self.engine.dialect))
        self._tables[self._key(_path(table))] = source
        self.required |= source.rows if isinstance(source, Opaque) else needed(source.rows)

    def _change(self, tree: exp.Expr) -> None:
        target = tree.this.find(exp.Table) if isinstance(tree.this, exp.Expr) else None
        if target is None or tree.find(exp.Command, exp.Execute):
            self.required |= blind(_NOT_FOLLOWED)
            return
        others = [each for each in _tables_in(tree) if each is not target]
        uses = self._any_column_of(others)
        self.required |= uses
        if not _is_new(tree):
            uses |= self._any_column_of([target])
        self._tables[self._key(_path(target))] = Opaque(uses)

    def _any_column_of(self, tables: list[exp.Table]) -> Uses:
        if not all(isinstance(each.this, exp.Identifier) for each in tables):
            return blind(_NOT_FOLLOWED)
        sources = (self.sql.source(_path(each)) for each in tables)
        return unknown(_NOT_FOLLOWED, together(each.rows | each.column(ANY) for each in sources))

    def _find(self, path: tuple[str, ...]) -> Source | None:
        return self._tables.get(self._key(path))

    def _key(self, path: tuple[str, ...]) -> tuple[str, str]:
        """A temporary table is found with or without the schema that the session is in."""
        schema, name = (part.lower() for part in ("", *path)[-2:])
        is_temporary = _TEMPORARY_SCHEMA.fullmatch(schema) or name.startswith("#")
        return "" if is_temporary or schema == self.home.schema.lower() else schema, name.lstrip(
            "#"
        )


def _is_new(statement: exp.Expr) -> bool:
    """Whether it makes a table that the warehouse cannot have had before."""
    may_exist = statement.args.get("exists") and not statement.find(exp.TemporaryProperty)
    return isinstance(statement, exp.Create) and not may_exist


def _tables_in(statement: exp.Expr) -> list[exp.Table]:
    """A CTE's name is left out, unless the CTE reads a table of that name."""
    ctes = statement.find_all(exp.CTE)
    local = {e.alias for e in ctes if all(t.name != e.alias for t in e.find_all(exp.Table))}
    return [each for each in statement.find_all(exp.Table) if each.db or each.name not in local]


def _path(table: exp.Table) -> tuple[str, ...]:
    return tuple(part.name for part in table.parts)


def _parts(name: str) -> tuple[str, ...]:
    return tuple(part.strip(" \"'`[]") for part in name.split("."))
