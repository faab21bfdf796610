"""Names the views and functions that SQL uses and dbt does not know.

They may hide a table of the project. The package looks their definitions up in the warehouse.
"""

from __future__ import annotations

import re
from collections.abc import Iterable

from sqlglot import exp

from dbt_impact.project.tables import TableIndex, split_name
from dbt_impact.sql.calls import is_in_from, is_unknown, path_of
from dbt_impact.sql.dialects import Engine
from dbt_impact.sql.from_clause import is_outside_table
from dbt_impact.sql.syntax import parse

RELATION = "unknown_relation"
FUNCTION = "unknown_function"
EXPORT = "unknown_export"

Path = tuple[str, ...]

_PART = r"""(?:"[^"\n{]+"|`[^`\n{]+`|\{\{[^{}]*\}\}|[\w$-]+)"""
_DOTTED = rf"{_PART}(?:\.+{_PART})*"
_USE = re.compile(rf"\b(from|join|using|call)\s+({_DOTTED})(?![\w{{])(\s*\()?", re.I)
_COMMA_JOIN = re.compile(rf"(\b(?:from|join)\s+{_DOTTED}(?:\s+as)?(?:\s+\w+)?)\s*,", re.I)
# FROM without a table after it.
_OTHER_FROM = re.compile(
    r"\b(distinct\s+|(extract|trim|substring|overlay)\s*\([^()]*?|revoke\b[^;]*?)from\b", re.I
)
# Comments, Jinja's own `call`, and messages, which start as a sentence does.
_NOT_SQL = r'''--[^\n]*|/\*.*?\*/|\{%[-+]?\s*call\b|"(?!Select|With)[A-Z][a-z]* [^"\n]*"'''
_KEYWORDS = {"lateral", "unnest", "table", "values", "only", "select", "identifier"}
# What follows FROM in prose, or once Jinja's name for the table has been taken out.
_KEYWORDS |= {"a", "the", "as", "on", "where", "group", "order", "limit", "union"}
_KEYWORDS |= {"join", "left", "right", "inner", "full", "cross"}


def seed_name(path: Path, template: str) -> str:
    """`database.schema.name`, with `*` for a part that another target could fill differently."""
    qualifiers = [
        part
        if part
        and "." not in part
        and re.search(rf"(?<![\w}}]){re.escape(part)}[\"`\]]?\.", template)
        else "*"
        for part in ("", "", *path)[-3:-1]
    ]
    return ".".join([*qualifiers, path[-1]])


def used_in_sql(sql: str, engine: Engine, tables: TableIndex) -> set[tuple[str, Path]]:
    """For SQL whose names could not be bound."""
    try:
        tree, _ = parse(sql, engine)
    except Exception:  # Whatever stopped the model's own trace.
        return used_in_text(sql, tables)
    ctes = {cte.alias.lower() for cte in tree.find_all(exp.CTE)}
    aliases = {alias.name.lower() for alias in tree.find_all(exp.TableAlias)} - ctes
    calls = (each for each in tree.find_all(exp.Anonymous) if is_unknown(each, engine))
    found = {(FUNCTION, path_of(call, engine)) for call in calls}
    for table in tree.find_all(exp.Table):
        if isinstance(table.this, (exp.Identifier, exp.Dot)):
            path = tuple(part.name for part in table.parts)
            is_local = path[0].lower() in (ctes if len(path) == 1 else aliases)
            if not is_local and is_outside_table(path) and not tables.find(path):
                found.add((RELATION, path))
    return found


def used_in_text(text: str, tables: TableIndex) -> set[tuple[str, Path]]:
    """For SQL that cannot be parsed, which may also hold Jinja."""
    text = _OTHER_FROM.sub(" ", re.sub(_NOT_SQL, " ", text, flags=re.S))
    while (joined := _COMMA_JOIN.sub(r"\1 join ", text)) != text:
        text = joined
    local = re.findall(r"\b(\w+)\s+as\s*\(|\btemp(?:orary)?\s+table\s+(\w+)", text, re.I)
    skipped = _KEYWORDS | {name.lower() for names in local for name in names}
    found = set()
    for keyword, written, is_call in _USE.findall(text):
        # A BigQuery project's dashes, and a part that Jinja writes, make no difference here.
        path = split_name(re.sub(r"\{\{.*?\}\}|-", "__", written))
        if written.endswith("}}") or not path or (len(path) == 1 and path[0].lower() in skipped):
            continue
        if is_call:
            found.add((FUNCTION, path))
        elif keyword.lower() != "call" and is_outside_table(path):
            known = path[-1:] if "{{" in written else path
            found |= set() if tables.find(known) else {(RELATION, path)}
    return found


def called_in_text(text: str, keyword: str = "") -> set[Path]:
    """What SQL with Jinja calls after the keyword, or else anywhere by a name with a schema."""
    text = re.sub(_NOT_SQL, " ", text, flags=re.S)
    if keyword:
        names = re.findall(rf"\b{keyword}\s+({_DOTTED})\s*\(", text, re.I)
    else:
        sql = re.sub(r"\{\{.*?\}\}", "__", re.sub(r"\{%.*?%\}", " ", text, flags=re.S), flags=re.S)
        calls = re.findall(r'(\b(?:into|table|view|exists|on|copy)\s+)?([\w$."`]+)\s*\(', sql, re.I)
        names = [name for before_table, name in calls if "." in name and not before_table]
    paths = (split_name(re.sub(r"\{\{.*?\}\}|-", "__", name)) for name in names)
    return {path for path in paths if path and path[-1] != "__"}


def named_in_arguments(calls: Iterable[exp.Expr], engine: Engine, tables: TableIndex) -> set[str]:
    """The assets that unknown functions are given by name, or within SQL, as text."""
    found = []
    for call in calls:
        # Where the built-in functions are not listed, a bare word is far more often a JSON key.
        is_users = is_in_from(call) or len(path_of(call, engine)) > 1 or engine.harmless_functions
        for literal in call.find_all(exp.Literal, exp.RawString, exp.Heredoc):
            found += tables.seemingly_read(f"from {literal.name}" if is_users else literal.name)
    return {asset.id for asset in found}
