"""Takes the dialect, database and schema from a connection's address, and nothing else."""

from __future__ import annotations

import re
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote

#: For each of SQLAlchemy's backends, sqlglot's dialect and what the parts of the path name.
_BACKENDS = {
    "awsathena": ("athena", ("schema",)),
    "bigquery": ("bigquery", ("schema",)),
    "clickhouse": ("clickhouse", ("schema",)),
    "clickhousedb": ("clickhouse", ("schema",)),
    "cockroachdb": ("postgres", ("database",)),
    "databricks": ("databricks", ("schema",)),
    "doris": ("doris", ("schema",)),
    "druid": ("druid", ()),
    "duckdb": ("duckdb", ()),
    "hive": ("hive", ("schema",)),
    "mariadb": ("mysql", ("schema",)),
    "mssql": ("tsql", ("database",)),
    "mysql": ("mysql", ("schema",)),
    "oracle": ("oracle", ()),
    "postgres": ("postgres", ("database",)),
    "postgresql": ("postgres", ("database",)),
    "presto": ("presto", ("database", "schema")),
    "redshift": ("redshift", ("database",)),
    "snowflake": ("snowflake", ("database", "schema")),
    "sqlite": ("sqlite", ()),
    "starrocks": ("starrocks", ("schema",)),
    "trino": ("trino", ("database", "schema")),
    "vertica": ("postgres", ("database",)),
}


class Connection(NamedTuple):
    name: str = ""
    backend: str = ""
    dialect: str | None = None
    database: str = ""
    schema: str = ""


def connection(name: str, address: str) -> Connection:
    scheme, _, rest = address.partition("://")
    backend = scheme.partition("+")[0].lower()
    dialect, meanings = _BACKENDS.get(backend, (None, ()))
    login, _, rest = rest.rpartition("@")
    if "?" in login:  # The @ may be a parameter's, so what follows it may be a secret.
        return Connection(name, backend, dialect)
    rest, _, query = rest.partition("?")
    host, *path = map(unquote, rest.split("/"))
    names = dict(zip(meanings, path, strict=False))
    parameters = dict(parse_qsl(query))
    if backend == "bigquery":
        names["database"] = host
    elif backend in ("doris", "starrocks") and "." in names.get("schema", ""):
        names["database"], _, names["schema"] = names["schema"].partition(".")
    elif backend in ("databricks", "snowflake"):
        names.setdefault("database", parameters.get("catalog") or parameters.get("database", ""))
        names["schema"] = parameters.get("schema") or names.get("schema", "")
    plain = {key: value for key, value in names.items() if re.fullmatch(r"[\w$ -]+", value)}
    return Connection(name, backend, dialect, plain.get("database", ""), plain.get("schema", ""))
