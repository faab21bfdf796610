"""Tells what a connection leads to. Of its attributes, only the database and schema are kept."""

from __future__ import annotations

import re
from dataclasses import dataclass
from xml.etree.ElementTree import Element

from dbt_impact.bi.options import Options
from dbt_impact.bi.sources import Opaque, Source
from dbt_impact.bi.sql import Sql
from dbt_impact.bi.tableau.initial_sql import Session
from dbt_impact.bi.tableau.names import split
from dbt_impact.bi.uses import NOTHING, TableName, Uses, blind

_DIALECTS = {
    "athena": "athena",
    "aurora": "mysql",
    "azure_sql_dw": "tsql",
    "azure_sqldb": "tsql",
    "bigquery": "bigquery",
    "clickhouse": "clickhouse",
    "databricks": "databricks",
    "greenplum": "postgres",
    "mariadb": "mysql",
    "memsql": "mysql",
    "mysql": "mysql",
    "oracle": "oracle",
    "postgres": "postgres",
    "presto": "presto",
    "redshift": "redshift",
    "snowflake": "snowflake",
    "spark": "spark",
    "sqlserver": "tsql",
    "teradata": "teradata",
    "trino": "trino",
    "vertica": "postgres",
}
# What these call a database is a schema to dbt.
_WITHOUT_DATABASES = {"clickhouse", "mysql", "teradata"}
_NO_WAREHOUSE = re.compile(
    r"excel(-direct|-reader)?|textscan|textclean|csv|msaccess|pdf(-reader)?|ogr(direct)?"
    r"|stat-direct|semistructpassivestore(-direct)?|cloudfile:.*|google-sheets|google-analytics"
    r"|salesforce|webdata(-direct)?"
)
_HIDDEN_ORIGINS = {
    "hyper": "it reads a Hyper file, and nothing says what fills that",
    "dataengine": "it reads a .tde file, and nothing says what fills that",
    "publishedconnection": "it reads a virtual connection, whose tables only the server knows",
    "sqlproxy": "it combines a published data source with other tables",
}
_PARAMETER = re.compile(r"<\[?Parameters\]?\.(?:\[(?:[^\]]|\]\])*\]|[^<>\n]+)>")
_PARAMETER_AS_TABLE = re.compile(r"(?i)\btable\s*\(\s*<\[?Parameters")


@dataclass(frozen=True)
class Connection:
    #: None if it leads to no database whose tables can be named.
    sql: Sql | None
    #: What everything from it depends on, if there is no `sql`.
    instead: Uses = NOTHING
    #: What its initial SQL needs, without which it does not open.
    required: Uses = NOTHING

    def table(self, name: str) -> Source:
        if self.sql is None:
            return Opaque(self.instead)
        *qualifiers, table = split(name) if "[" in name else name.split(".")
        # BigQuery's are written as [project.dataset].[table].
        return self.sql.source((*(part for each in qualifiers for part in each.split(".")), table))

    def query(self, text: str) -> Source:
        if self.sql is None or _PARAMETER_AS_TABLE.search(text):
            return self.unseen("a parameter names a table of its custom SQL")
        return self.sql.query(_plain_sql(text))

    def unseen(self, cause: str) -> Source:
        """Something that may read any table that the connection can reach."""
        return Opaque(blind(cause) if self.sql else self.instead)


def read_connections(outer: Element, options: Options) -> dict[str, Connection]:
    """The connections of a data source by name. Before Tableau 10 there is one, without a name."""
    named = {
        each.get("name", ""): _connection(inner, each.get("caption", ""), options)
        for each in outer.findall("named-connections/named-connection")
        for inner in each.findall("connection")
    }
    return named or {"": _connection(outer, "", options)}


def _connection(element: Element, caption: str, options: Options) -> Connection:
    kind = element.get("class", "").lower()
    names = [each for each in (caption, kind) if each]
    is_outside = any(not options.mapped(TableName(each, connection=each)) for each in names)
    if is_outside or _NO_WAREHOUSE.fullmatch(kind):
        return Connection(None)
    if kind in _HIDDEN_ORIGINS:
        return Connection(None, blind(_HIDDEN_ORIGINS[kind]))
    dialect = _DIALECTS.get(re.sub(r"[_-](jdbc|odbc)$", "", kind))
    database, schema = element.get("dbname", ""), element.get("schema", "")
    if dialect in _WITHOUT_DATABASES:
        database, schema = "", database or schema
    elif dialect == "bigquery":
        database = element.attrib.get("project", element.get("CATALOG", ""))
    session = Session(options.engine(dialect), TableName("", schema, database, caption or kind))
    session.run(_plain_sql(element.get("one-time-sql", "")))
    return Connection(session.sql, required=session.required)


def _plain_sql(text: str) -> str:
    """Tableau puts a literal in place of each parameter, and saves `<` and `>` doubled."""
    return _PARAMETER.sub("(1)", text).replace("<<", "<").replace(">>", ">")
