"""Reads the model inside a `.pbix` into the JSON of a `model.bim`.

The library pbixray unpacks it. The model's definition is then a SQLite database, which is read here
because the library's own views leave out calculated tables' columns, sort columns and more.
"""

from __future__ import annotations

import json
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from dbt_impact.bi.files import BadFile
from dbt_impact.bi.powerbi.definition import Json

MAX_BYTES = 1_000_000_000

_ADVICE = "save it as a Power BI project (.pbip)"
_PARTITION_TYPES = {1: "query", 2: "calculated", 4: "m", 5: "entity", 6: "policyRange"}
_MODES = {0: "import", 1: "directQuery", 2: "default", 3: "push", 4: "dual", 5: "directLake"}
_CALCULATED_COLUMN, _ROW_NUMBER = 2, 3


def read_pbix_model(path: Path) -> Json:
    if path.stat().st_size > MAX_BYTES:
        raise BadFile(f"it is larger than {MAX_BYTES // 10**6:,} MB; {_ADVICE}")
    try:
        from pbixray.loader import DataModelLoader
        from pbixray.utils import get_data_slice
    except ImportError:
        raise BadFile(f"a .pbix needs the extra `powerbi`; install that, or {_ADVICE}") from None
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        database = Path(folder) / "metadata.db"
        try:
            model = DataModelLoader(str(path), on_disk=True, temp_dir=folder).data_model
            database.write_bytes(get_data_slice(model, "metadata.sqlitedb"))
            with closing(sqlite3.connect(database)) as connection:
                objects = _Objects(connection)
                return {"model": _model(objects)}
        except Exception:  # The library raises whatever its decoders do.
            raise BadFile(f"its model is damaged or in an old format; {_ADVICE}") from None


class _Objects:
    """The database has a table for each type of object, and refers to an object by its ID."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        connection.row_factory = sqlite3.Row
        self._types = {row[0] for row in connection.execute("select name from sqlite_master")}
        self._rows: dict[str, dict[int, Json]] = {}

    def by_id(self, kind: str) -> dict[int, Json]:
        if kind not in self._rows:
            # An older file lacks the tables of newer features.
            rows = (
                self._connection.execute(f'select * from "{kind}"') if kind in self._types else []
            )
            self._rows[kind] = {row["ID"]: dict(row) for row in rows}
        return self._rows[kind]

    def all(self, kind: str) -> list[Json]:
        return list(self.by_id(kind).values())

    def within(self, kind: str, parent_kind: str, parent: Json) -> list[Json]:
        return [each for each in self.all(kind) if each[f"{parent_kind}ID"] == parent["ID"]]

    def linked(self, kind: str, holder: Json, key: str = "") -> Json:
        return self.by_id(kind).get(holder.get(key or f"{kind}ID", 0), {})

    def column(self, holder: Json, key: str) -> tuple[str | None, str | None]:
        column = self.linked("Column", holder, key)
        return self.linked("Table", column).get("Name"), _column_name(column)


def _model(objects: _Objects) -> Json:
    # The engine keeps tables of its own, for hierarchies and relationships, with the lowest flag.
    tables = [each for each in objects.all("Table") if not each["SystemFlags"] & 1]
    permissions = [
        {**each, "Name": objects.linked("Table", each)["Name"]}
        for each in objects.all("TablePermission")
    ]
    return {
        "defaultMode": _MODES[objects.all("Model")[0]["DefaultMode"]],
        "tables": [_table(objects, each) for each in tables],
        "relationships": [_relationship(objects, each) for each in objects.all("Relationship")],
        "roles": [{"tablePermissions": permissions}],
        "functions": objects.all("Function"),
        "expressions": [_expression(objects, each) for each in objects.all("Expression")],
        "dataSources": [
            {**each, "ConnectionDetails": json.loads(each.get("ConnectionDetails") or "null")}
            for each in objects.all("DataSource")
        ],
    }


def _table(objects: _Objects, table: Json) -> Json:
    def formula(item: Json) -> Json:
        format_string = objects.linked("FormatStringDefinition", item)
        return {**item, "kpi": objects.linked("KPI", item), "formatStringDefinition": format_string}

    group = objects.linked("CalculationGroup", table)
    if group:
        items = objects.within("CalculationItem", "CalculationGroup", group)
        defaults = objects.within("CalculationExpression", "CalculationGroup", group)
        group = {
            "calculationItems": [formula(each) for each in items],
            "noSelectionExpression": {"expression": [each["Expression"] for each in defaults]},
        }
    columns = objects.within("Column", "Table", table)
    return {
        "name": table["Name"],
        "columns": [_column(objects, each) for each in columns if each["Type"] != _ROW_NUMBER],
        "measures": [formula(each) for each in objects.within("Measure", "Table", table)],
        "partitions": [_partition(objects, e) for e in objects.within("Partition", "Table", table)],
        "hierarchies": [
            {
                "name": hierarchy["Name"],
                "levels": [
                    {"name": each["Name"], "column": objects.column(each, "ColumnID")[1]}
                    for each in objects.within("Level", "Hierarchy", hierarchy)
                ],
            }
            for hierarchy in objects.within("Hierarchy", "Table", table)
        ],
        "refreshPolicy": objects.linked("RefreshPolicy", table),
        "calculationGroup": group or None,
    }


def _column(objects: _Objects, column: Json) -> Json:
    details = objects.linked("RelatedColumnDetails", column)
    grouping = objects.within("GroupByColumn", "RelatedColumnDetails", details) if details else []
    base = objects.linked("AlternateOf", column)
    base_table, base_column = objects.column(base, "BaseColumnID")
    return {
        "name": _column_name(column),
        "sourceColumn": column["SourceColumn"],
        "expression": column["Expression"] if column["Type"] == _CALCULATED_COLUMN else None,
        "sortByColumn": objects.column(column, "SortByColumnID")[1],
        "relatedColumnDetails": {
            "groupByColumns": [
                {"groupingColumn": objects.column(each, "GroupingColumnID")[1]} for each in grouping
            ]
        },
        "alternateOf": {
            "baseTable": base_table or objects.linked("Table", base, "BaseTableID").get("Name"),
            "baseColumn": base_column,
        },
    }


def _partition(objects: _Objects, partition: Json) -> Json:
    source = {
        "type": _PARTITION_TYPES.get(partition["Type"], "other"),
        "expression": partition["QueryDefinition"],
        "schemaName": partition.get("SchemaName"),
        "expressionSource": objects.linked("Expression", partition, "ExpressionSourceID").get(
            "Name"
        ),
        "dataSource": objects.linked("DataSource", partition).get("Name"),
    }
    return {"mode": _MODES[partition["Mode"]], "source": source}


def _relationship(objects: _Objects, relationship: Json) -> Json:
    many, one = (objects.column(relationship, f"{end}ColumnID") for end in ("From", "To"))
    is_one_way = relationship["CrossFilteringBehavior"] == 1
    return {
        **dict(zip(("fromTable", "fromColumn", "toTable", "toColumn"), many + one, strict=True)),
        "isActive": bool(relationship["IsActive"]),
        "crossFilteringBehavior": "oneDirection" if is_one_way else "bothDirections",
        "fromCardinality": "one" if relationship["FromCardinality"] == 1 else "many",
    }


def _expression(objects: _Objects, expression: Json) -> Json:
    table, column = objects.column(expression, "ParameterValuesColumnID")
    bound = {"table": table, "column": column} if column else None
    return {**expression, "parameterValuesColumn": bound}


def _column_name(column: Json) -> str | None:
    return column.get("ExplicitName") or column.get("InferredName")
