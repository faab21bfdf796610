"""Finds the warehouse columns behind each table of a model that is not calculated."""

from __future__ import annotations

from collections.abc import Mapping

from dbt_impact.bi.options import Options
from dbt_impact.bi.powerbi.definition import Definition, Json, ModelTable, Partition
from dbt_impact.bi.powerbi.m_connectors import connect, native_query, setting
from dbt_impact.bi.powerbi.m_queries import Queries
from dbt_impact.bi.powerbi.m_values import (
    Data,
    Frame,
    Place,
    Value,
    as_frame,
    table_frame,
    uses_of,
)
from dbt_impact.bi.uses import TableName, Uses, blind

_CONNECTOR_OF_PROTOCOL = {
    "tds": "Sql.Database",
    "postgresql": "PostgreSQL.Database",
    "mysql": "MySQL.Database",
    "oracle": "Oracle.Database",
    "odbc": "Odbc.DataSource",
}
_FILE_PROTOCOLS = {"file", "folder", "http", "sharepoint-list"}


class Partitions:
    def __init__(self, model: Definition, parameters: Mapping[str, Uses], options: Options) -> None:
        self._options = options
        texts = {
            table.name: each.text
            for table in model.tables.values()
            for each in table.partitions
            if each.kind == "m"
        }
        values = {name: _data_source(each, options) for name, each in model.data_sources.items()}
        values |= {name: Data(uses) for name, uses in parameters.items()}
        self._queries = Queries(texts | model.expressions, values, options)

    def frames(self, table: ModelTable) -> list[Frame]:
        """What each partition of the table gives."""
        if not table.partitions:
            return [as_frame(Data(blind(f"the table {table.name} has no partition")))]
        polled = uses_of(self._queries.evaluate(table.polling) if table.polling else Data())
        return [as_frame(self._value(each)).chosen_by(polled) for each in table.partitions]

    def _value(self, partition: Partition) -> Value:
        if partition.kind == "m":
            return self._queries.evaluate(partition.text)
        if partition.kind not in ("query", "entity"):
            return Data(blind(f"a partition of the type {partition.kind} is not followed"))
        origin = self._queries.named(partition.origin)
        if not isinstance(origin, Place):
            return Data(uses_of(origin))
        if partition.kind == "query":
            return native_query([origin, partition.text], self._options)
        if origin.connector.startswith("AnalysisServices."):
            return Data(blind("a table comes from another semantic model"))
        return table_frame(origin.home._replace(name=partition.text, schema=partition.schema))


def _data_source(source: Json, options: Options) -> Value:
    """A data source that is declared beside the queries, as Analysis Services and old files do."""
    if "connectiondetails" in source:
        protocol = source["connectiondetails"].get("protocol")
        address = source["connectiondetails"].get("address", {})
        if protocol in _FILE_PROTOCOLS:
            return Data()
        connector = _CONNECTOR_OF_PROTOCOL.get(protocol, "DataSource")
        return connect(connector, [address.get("server", ""), address.get("database", "")], options)
    text = source.get("connectionstring", "")
    # An old file hides its M inside the connection string, which may be encrypted too.
    is_plain = any(setting(text, key) for key in ("data source", "server", "dsn"))
    if not is_plain or setting(text, "mashup") or "powerbi" in setting(text, "provider").lower():
        return Data(blind("its queries are in an old format; save it again in Power BI Desktop"))
    database = setting(text, "initial catalog") or setting(text, "database")
    home = TableName("", "", database, f"DataSource:{source['name']}")
    is_sql_server = "sql" in (source.get("provider", "") + setting(text, "provider")).lower()
    return Place("a data source", home, "tsql" if is_sql_server else None)
