"""Finds the statements in a hook's unrendered text that write to a table or export one."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

READS = re.compile(r"\b(from|clone|using)\b", re.I)

TAG = r"\{\{(?:(?!\}\}).)*\}\}"

_NAME = rf"((?:{TAG}|\{{%|\{{\w*\}}|[^\s(),;{{])+)"
_TABLE = rf"(?:table\s+)?(?:if\s+(?:not\s+)?exists\s+)?(?:only\s+)?(?:identifier\s*\(\s*)?{_NAME}"


def _compiled(*patterns: str) -> list[re.Pattern[str]]:
    return [re.compile(pattern, re.I | re.S) for pattern in patterns]


_WRITES = _compiled(
    # Whatever stands before INTO: INSERT, MERGE, REPLACE, SELECT, LOAD DATA, or a second target.
    rf"(?<!copy\s)\binto\s+(?!outfile\b){_TABLE}",
    rf"\b(?:insert|load\s+data)\s+overwrite\s+(?!(?:local\s+)?directory\b|into\b){_TABLE}",
    rf"\b(?:insert|merge)\s+(?=\{{\{{|`|\w+\.){_NAME}",
    # A DELETE of every row adds no dependency.
    rf"\bdelete\s+(?:(?:\w+\s+)?from\s+|(?=\{{\{{|`|\w+\.)){_TABLE}(?!\S*\s*(?:;|$))",
    rf"\bupdate\s+{_TABLE}['\s)]*(?:\sas)?(?:\s\w+)?\s+(?:set\b|\{{[{{%])",
    rf"\bcopy\s+(?!into\b){_NAME}\s*(?:\([^)]*\))?\s*from\b",
    rf"\b(?:create|replace|restore)\s+(?:(?!temp)\w+\s+){{0,3}}?table\s+{_TABLE}",
    rf"\b(?:swap\s+with|rename\s+to|exchange\s+tables)\s+{_TABLE}",
)
_VIEW = re.compile(rf"\bcreate\s+(?:\w+\s+){{0,4}}?view\s+{_TABLE}", re.I | re.S)
_ALTER = re.compile(rf"\balter\s+(?:\w+\s+)?table\s+{_TABLE}['\s)]*([^;]*)", re.I | re.S)
_NEXT_ACTION = re.compile(r",\s*(?=(?:add|drop|alter|rename|modify)\b)", re.I)
_COLUMN = rf"(?:alter|modify|change)[\s(]+(?:column\s+)?(?:{TAG}|[^\s{{])+\s+"
# What ALTER TABLE can do without a change to the rows or the columns. All else counts as a write.
_HARMLESS_ACTION = re.compile(
    rf"""
      (add|drop|alter|modify|rename|validate) \s+ (if\s+(not\s+)?exists\s+)?
      ( constraint | primary | foreign | unique | check | exclude | index | projection | feature
      | (all\s+)? row\s+(access|filter) | search | clustering | data\s+metric
      | (compound\s+|interleaved\s+)? sortkey | dist(key|style) | encode ) \b
    | (un|re)?set \b (?!\s+(location|schema))
    | (cluster|recluster|suspend|resume|owner|enable|disable|force|no|replica|refresh|comment) \b
    | {_COLUMN} ( (un)?set\s+(?!data\s+type|expression) | drop\s | (comment|encode|not\s+null)\b )
    """,
    re.I | re.S | re.X,
)
_COPY_INTO = re.compile(rf"\bcopy\s+into\s+{_TABLE}[^;]*?\b(from\b[^;]*)", re.I | re.S)
_EXPORTS = _compiled(
    r"\bcopy\s*(\([^;]*?\))\s*to\b",
    rf"\bcopy\s+(?!into\b){_NAME}\s*(?:\([^)]*\))?\s*to\b",
    r"\bunload\s*(\([^;]*?\))\s*to\b",
    r"\bexport\s+data\b[^;]*?\)\s*as\b([^;]*)",
    r"\binsert\s+overwrite\s+(?:local\s+)?directory\b[^;]*?\b((?:select|with|from)\b[^;]*)",
    r"\bquery_export_to_s3\s*\(([^;]*)",
)
_CALL = re.compile(
    rf"\b(?:call|exec)\s+(?!system\$|bq\.)(?:{TAG}|[\w.\"`$-])+\s*"
    r"\(((?:[^()]|\([^()]*\))*)",
    re.I,
)
_READ = re.compile(
    rf"\b(?:from|join|using|clone)\s+{_TABLE}|,\s*(\{{\{{[^{{}}]*\}}\}})", re.I | re.S
)
_PROSE = re.compile(
    r"^[ \t]*--[^\n]*"
    r"|\{[{%][-+]?\s*(do\s+)?(\w+\.)?(\w*log|print|warn|raise_\w+)\(\s*['\"].*?[%}]\}",
    re.M | re.S,
)
# `"insert into " ~ table ~ " select"`, which is read as `"insert into {{ table }} select"`.
_JOINED = re.compile(
    r"""['"]\s*[~+]\s*((?:[\w.|]|\((?:[^()]|\([^()]*\))*\)|\[[^\]]*\])+)(?:\s*[~+]\s*['"])?"""
)


class Write(NamedTuple):
    table: str
    #: The rest of the statement, if it may keep a copy of what it reads.
    query: str = ""


class Statements(NamedTuple):
    writes: list[Write]
    #: COPY INTO, which loads or unloads, depending on which side is a table.
    copies: list[Write]
    #: The table or the query of each export.
    exports: list[str]
    #: The arguments of each procedure.
    calls: list[str]


def plain(text: str) -> str:
    """The text without comments and messages, and with concatenations spelled as templates."""
    return _JOINED.sub(r"{{ \1 }}", _PROSE.sub("", text))


@lru_cache(maxsize=4096)
def statements_in(text: str) -> Statements:
    text = re.sub(r"\s+", " ", plain(text))
    writes = [
        Write(match[1], text[match.end() :].partition(";")[0] if _keeps(match) else "")
        for pattern in _WRITES
        for match in pattern.finditer(text)
    ]
    writes += map(Write, [*_VIEW.findall(text), *_altered(text)])
    return Statements(
        writes,
        [Write(*each) for each in _COPY_INTO.findall(text)],
        [query for pattern in _EXPORTS for query in pattern.findall(text)],
        _CALL.findall(re.sub(r"\{%-? ?call\b", "", text)),
    )


def tables_read(query: str) -> list[str]:
    """The names that a query reads. One that is all a name, or all Jinja, counts as a whole."""
    if start := READS.search(query):
        return [first or more for first, more in _READ.findall(query, start.start())]
    return re.findall(_NAME, query, re.S)[:1]


def _keeps(write: re.Match[str]) -> bool:
    """Whether the statement can leave a copy behind, and not just in a scratch table."""
    table = re.escape(write[1])
    temporary = rf"\btemp(orary)? table {table}\W"
    removed = rf"\bdrop table (if exists )?{table}(?![\w.])|\btable {table} (rename|swap)\b"
    return not (
        re.match("delete|swap|rename", write[0], re.I)
        or re.search(temporary, write.string, re.I)
        or re.search(removed, write.string[write.end() :], re.I)
    )


def _altered(text: str) -> Iterator[str]:
    # Statements need not end in a semicolon, as when each is a string of its own.
    for statement in re.split(r"(?i)(?=\balter (?:\w+ )?table\b)", text):
        for table, actions in _ALTER.findall(statement):
            if not all(map(_HARMLESS_ACTION.match, _NEXT_ACTION.split(actions))):
                yield table
