"""What the user tells an import about the tool's connections."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from dbt_impact.bi.sql import engine_named
from dbt_impact.bi.uses import TableName
from dbt_impact.sql.dialects import Engine


def is_address(url: str) -> bool:
    """Whether a URL is safe to show and to store: it has no place for a login or a token."""
    # A password may hold a `/`, so an `@` counts wherever it stands.
    return bool(re.fullmatch(r"(?i)https?://[^\s@?=]+", url))


@dataclass(frozen=True)
class Options:
    #: The dialect that the user chose, if any.
    dialect: str | None = None
    #: Gives the dialect for SQL whose connection does not tell its own.
    project_dialect: Callable[[], str] = lambda: "postgres"
    #: The address of the tool, for the links of what is read from files. It has no `/` at its end.
    url: str = ""
    #: For each connection, the database and schema that its tables are in unless they say.
    connections: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    databases: Mapping[str, str] = field(default_factory=dict)
    schemas: Mapping[str, str] = field(default_factory=dict)
    #: Patterns for the connections and tables that are not fed by dbt.
    outside: tuple[str, ...] = ()
    #: Shows how many of how many things of a kind, such as "dashboards", have been read.
    progress: Callable[[str, int, int], None] = lambda noun, done, total: None

    def engine(self, dialect: str | None = None) -> Engine:
        """The engine for a connection. `dialect` is sqlglot's name for it, if the tool tells."""
        return engine_named(self.dialect or dialect or self.project_dialect())

    def mapped(self, table: TableName) -> TableName | None:
        """The table as dbt would name it, in lower case, or None if it is outside."""
        name, schema, database, connection = (part.lower() for part in table)
        spellings = (connection, name, f"{schema}.{name}", f"{database}.{schema}.{name}")
        if any(
            fnmatchcase(each, pattern) for each in spellings if each for pattern in self.outside
        ):
            return None
        default_database, default_schema = self.connections.get(
            connection, self.connections.get("*", ("", ""))
        )
        return TableName(
            name,
            self.schemas.get(schema, schema) or default_schema,
            self.databases.get(database, database) or default_database,
        )
