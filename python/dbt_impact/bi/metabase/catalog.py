"""Turns Metabase's ids of databases, tables and fields into the warehouse's names."""

from __future__ import annotations

from dataclasses import dataclass, field

from dbt_impact.bi.metabase.server import Json, Missing, Server
from dbt_impact.bi.options import Options
from dbt_impact.bi.uses import TableName

#: The fixed id of the database behind Metabase's reports on its own usage.
_USAGE_DATABASE = 13371337
_NOT_SQL = ("mongo", "druid", "googleanalytics")
#: For each driver: sqlglot's dialect, and the connection settings that may name the database.
_DRIVERS: dict[str, tuple[str, tuple[str, ...]]] = {
    "athena": ("athena", ("catalog",)),
    "bigquery-cloud-sdk": ("bigquery", ("project-id", "project-id-from-credentials")),
    "clickhouse": ("clickhouse", ()),
    "databricks": ("databricks", ("catalog",)),
    "duckdb": ("duckdb", ()),
    "mysql": ("mysql", ()),
    "oracle": ("oracle", ()),
    "postgres": ("postgres", ("dbname",)),
    "presto-jdbc": ("presto", ("catalog",)),
    "redshift": ("redshift", ("db", "dbname")),
    "snowflake": ("snowflake", ("db", "dbname")),
    "sparksql": ("spark", ()),
    "sqlite": ("sqlite", ()),
    "sqlserver": ("tsql", ("db",)),
    "starburst": ("trino", ("catalog",)),
    "vertica": ("vertica", ("dbname",)),
}


@dataclass
class Database:
    #: What a table's name may leave out.
    home: TableName
    dialect: str | None = None
    #: It surely holds nothing that dbt feeds.
    is_outside: bool = False
    #: Its active tables, by their names in lower case.
    tables: dict[str, list[Json]] = field(default_factory=dict)

    def name_of(self, table: Json) -> TableName:
        # A Databricks connection to several catalogs has schemas such as `main.sales`.
        schema = table.get("schema") or ""
        path = schema.split(".", 1) if self.dialect == "databricks" else [schema]
        return self.home.within((*path, table["name"]))

    def has_column(self, table: TableName, column: str) -> bool:
        return any(
            each["name"].lower() == column.lower()
            for found in self.tables.get(table.name.lower(), [])
            for each in found["fields"]
        )


class Catalog:
    def __init__(self, server: Server, options: Options) -> None:
        self.server = server
        self.options = options
        self._databases: dict[int, Database | None] = {
            _USAGE_DATABASE: Database(TableName(""), is_outside=True)
        }
        self._displays: dict[int, dict[int, int]] = {}

    def database(self, database_id: int) -> Database:
        if database_id not in self._databases:
            path = f"/api/database/{int(database_id)}/metadata"
            found = self.server.optional(path, include_hidden="true")
            self._databases[database_id] = self._database(found) if found else None
        database = self._databases[database_id]
        if database is None:
            raise Missing(self.server.lacks("a database"))
        return database

    def table(self, table_id: int) -> Json:
        found = self.server.item("table", table_id)
        if found is None:
            raise Missing(self.server.lacks("a table"))
        return found

    def fields_of(self, table_id: int) -> list[Json]:
        """The active fields of a table, which only its database's metadata lists."""
        table = self.table(table_id)
        alike = self.database(table["db_id"]).tables.get(table["name"].lower(), [])
        return [each for found in alike if found["id"] == table_id for each in found["fields"]]

    def field(self, field_id: int) -> Json | None:
        """A database's metadata lacks the fields of dropped columns, but each can be asked for."""
        return self.server.item("field", field_id)

    def column_of(self, found: Json) -> str:
        """The warehouse column of a field. A field within JSON or a struct has its top column."""
        if found.get("nfc_path"):
            return str(found["nfc_path"][0])
        parent = self.field(found["parent_id"]) if found.get("parent_id") else None
        return self.column_of(parent) if parent else str(found["name"])

    def display_field(self, found: Json) -> int | None:
        """The field of another table that is shown in place of this foreign key, if any."""
        if found.get("semantic_type") != "type/FK":
            return None
        table_id = found["table_id"]
        if table_id not in self._displays:  # A database's metadata does not tell these.
            table = self.server.optional(f"/api/table/{table_id}/query_metadata") or {"fields": []}
            self._displays[table_id] = {
                each["id"]: remap["human_readable_field_id"]
                for each in table["fields"]
                for remap in each.get("dimensions") or []
                if remap.get("human_readable_field_id")
            }
        return self._displays[table_id].get(found["id"])

    def _database(self, found: Json) -> Database:
        driver, details = found.get("engine", ""), found.get("details") or {}
        dialect, settings = _DRIVERS.get(driver, (None, ()))
        name = next((details[each] for each in settings if details.get(each)), "")
        # What MySQL calls a database is a schema to dbt.
        schema = (details.get("dbname") or "") if driver == "mysql" else ""
        home = TableName("", schema, name, found["name"])
        is_excluded = self.options.mapped(TableName("", connection=found["name"])) is None
        is_outside = is_excluded or found.get("is_sample") or driver in _NOT_SQL
        database = Database(home, dialect, bool(is_outside))
        self.server.remember("table", found["tables"])
        for table in found["tables"]:
            database.tables.setdefault(table["name"].lower(), []).append(table)
            self.server.remember("field", table["fields"])
            self.server.remember("segment", table.get("segments") or [])
        return database
