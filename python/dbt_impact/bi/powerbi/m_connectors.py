"""Follows a connector of Power Query to a warehouse table, or to its native query."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from dbt_impact.bi.options import Options
from dbt_impact.bi.powerbi.m_values import (
    Data,
    Place,
    Template,
    Value,
    frame_over,
    table_frame,
    uses_of,
)
from dbt_impact.bi.sql import Sql
from dbt_impact.bi.uses import TableName, blind, filtering

_LEVELS = ("database", "schema", "name")
_LEVEL_OF_KEY = {"Catalog": "database", "Schema": "schema", "Item": "name", "Table": "name"}
_LEVEL_OF_KIND = {
    "Database": "database",
    "Catalog": "database",
    "Schema": "schema",
    "Table": "name",
    "View": "name",
}
_GUID = re.compile(r"(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


class _Connector(NamedTuple):
    dialect: str | None
    levels: tuple[str, ...] = _LEVELS
    #: Whether its second argument is the database.
    takes_database: bool = False


_CONNECTORS = {
    "AmazonRedshift.Database": _Connector("redshift", _LEVELS[1:], True),
    "Databricks.Catalogs": _Connector("databricks"),
    "Databricks.Contents": _Connector("databricks", _LEVELS[1:]),
    "DatabricksMultiCloud.Catalogs": _Connector("databricks"),
    "GoogleBigQuery.Database": _Connector("bigquery"),
    "GoogleBigQueryAad.Database": _Connector("bigquery"),
    "MySQL.Database": _Connector("mysql", ()),
    "Odbc.DataSource": _Connector(None),
    "Odbc.Query": _Connector(None),
    "Oracle.Database": _Connector("oracle", _LEVELS[1:]),
    "PostgreSQL.Database": _Connector("postgres", _LEVELS[1:], True),
    "Snowflake.Databases": _Connector("snowflake"),
    "Sql.Database": _Connector("tsql", _LEVELS[1:], True),
    "Sql.Databases": _Connector("tsql"),
}


def connect(function: str, arguments: Sequence[Value], options: Options) -> Value:
    """What a connector gives. One that is not known may still lead to a schema and a table."""
    connector = _CONNECTORS.get(function)
    first, second, *_ = (each if isinstance(each, str) else "" for each in (*arguments, "", ""))
    connection, database = function.partition(".")[0], ""
    if function.startswith("Odbc."):
        first, database = setting(first, "dsn"), setting(first, "database")
    elif connector and connector.takes_database and not _GUID.fullmatch(second):
        database = second
    if connector and first:
        connection += f":{first}"
    home = TableName("", second if function == "MySQL.Database" else "", database, connection)
    if options.mapped(TableName("", connection=connection)) is None:
        return Data(uses_of(list(arguments)))
    if connector is None:
        return Place(function, home)

    settings = {k: v for each in arguments if isinstance(each, dict) for k, v in each.items()}
    if function.startswith("Databricks"):
        catalog, schema = settings.get("Catalog"), settings.get("Database")
        home = home._replace(
            database=catalog if isinstance(catalog, str) else "",
            schema=schema if isinstance(schema, str) else "",
        )
    place = Place(function, home, connector.dialect, connector.levels)
    if function == "Odbc.Query":
        return native_query([place, *arguments[1:2]], options)
    return native_query([place, settings["Query"]], options) if "Query" in settings else place


def navigate(place: Place, key: Value) -> Value:
    """Where `place{key}` leads."""
    lost = Data(uses_of(place))
    if not isinstance(key, dict):
        return lost
    chosen = {level: key[name] for name, level in _LEVEL_OF_KEY.items() if name in key}
    kind = key.get("Kind")
    if kind is not None and not (isinstance(kind, str) and kind in _LEVEL_OF_KIND):
        return lost
    if "Name" in key and "name" not in chosen:
        levels = [_LEVEL_OF_KIND[kind]] if isinstance(kind, str) else place.levels
        level = next((each for each in levels if each not in chosen), None)
        if level is None:
            return lost
        chosen[level] = key["Name"]
    names = {level: name for level, name in chosen.items() if isinstance(name, str)}
    if chosen.keys() - names.keys() - {"database"}:
        return Data(blind("a query computes the name of its table"))
    home = place.home._replace(**names)
    if "name" in names:
        return table_frame(home) if home.schema or place.connector in _CONNECTORS else lost
    last = max(map(_LEVELS.index, chosen), default=-1)
    return replace(
        place, home=home, levels=tuple(e for e in _LEVELS[last + 1 :] if e in place.levels)
    )


def native_query(arguments: Sequence[Value], options: Options) -> Value:
    """`Value.NativeQuery(place, text, parameters)`."""
    padded: list[Value] = [*arguments, Data(), Data()]
    place, text, *others = padded
    if place == Data():  # It is outside the warehouse.
        return Data(uses_of(list(arguments)))
    if not isinstance(place, Place) or not isinstance(text, str | Template):
        return Data(blind("the text or the database of a native query is computed"))
    sql = Sql(options.engine(place.dialect), place.home)
    parameters = uses_of(others)
    if isinstance(text, Template):
        uses = sql.unreadable(text.text, "part of a native query is computed")
        return Data(uses | filtering(text.uses | parameters))
    return frame_over(sql.query(text)).chosen_by(parameters)


def setting(connection_string: str, name: str) -> str:
    """One value of a connection string, such as its `Initial Catalog`."""
    value = r"""\s*(?:"((?:[^"]|"")*)"|'([^']*)'|\{([^}]*)\}|([^;]*))"""
    for key, *forms in re.findall(rf"([^=;]+)={value}", connection_string):
        if key.strip().lower() == name:
            return "".join(forms).replace('""', '"').strip()
    return ""
