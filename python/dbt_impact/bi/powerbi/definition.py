"""The parts of a semantic model that lineage needs, from the JSON of a `model.bim`.

The readers of TMDL and of `.pbix` give the same JSON.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

Json = dict[str, Any]

#: A table's name and one of its columns, in lower case, since DAX ignores case.
ColumnKey = tuple[str, str]


class Column(NamedTuple):
    name: str
    #: Its name in the table's query.
    source: str
    #: Its DAX, if it is calculated.
    formula: str | None
    #: The columns of its table by which it is sorted or grouped.
    companions: tuple[str, ...]
    #: In an aggregation table, the column for which it answers. For a row count, only the table.
    stands_for: ColumnKey | None
    line: int | None


class Measure(NamedTuple):
    name: str
    #: Its value, and those of its format string and KPI.
    formulas: tuple[str, ...]
    line: int | None = None


class Partition(NamedTuple):
    kind: str
    mode: str
    #: Its M, DAX or SQL, or the table of an entity partition.
    text: str
    schema: str
    #: The shared expression or data source that it reads from.
    origin: str


@dataclass
class ModelTable:
    name: str
    columns: dict[str, Column]
    measures: list[Measure]
    partitions: list[Partition]
    #: The column of each level of each hierarchy.
    hierarchies: dict[str, dict[str, str]]
    #: The M with which an incremental refresh looks for changes.
    polling: str
    #: If it is a calculation group, the DAX of its items.
    items: list[str] | None
    #: The DAX that a calculation group applies when none of its items is selected.
    default_items: list[str]


class Relationship(NamedTuple):
    many: ColumnKey
    one: ColumnKey
    is_active: bool
    is_two_way: bool


@dataclass
class Definition:
    tables: dict[str, ModelTable]
    relationships: list[Relationship]
    #: The DAX filters of row-level security, each with its table.
    security: list[tuple[str, str]]
    functions: list[Measure]
    #: The M of shared queries and parameters.
    expressions: dict[str, str]
    #: The parameters that a slicer sets, each with the slicer's column.
    bound_parameters: dict[str, ColumnKey]
    data_sources: dict[str, Json]


def read_definition(database: Json) -> Definition:
    model = _lowered(database)["model"]
    mode = model.get("defaultmode", "import").lower()
    expressions = model.get("expressions", [])
    return Definition(
        tables={each["name"].lower(): _table(each, mode) for each in model.get("tables", [])},
        relationships=[_relationship(each) for each in model.get("relationships", [])],
        security=[
            (each["name"].lower(), _text(each["filterexpression"]))
            for role in model.get("roles", [])
            for each in role.get("tablepermissions", [])
            if each.get("filterexpression")
        ],
        functions=[_measure(each) for each in model.get("functions", [])],
        expressions={each["name"]: _text(each) for each in expressions},
        bound_parameters={
            each["name"]: (column["table"].lower(), column["column"].lower())
            for each in expressions
            if (column := each.get("parametervaluescolumn"))
        },
        data_sources={each["name"]: each for each in model.get("datasources", [])},
    )


def _table(table: Json, default_mode: str) -> ModelTable:
    policy = table.get("refreshpolicy", {})
    partitions = [_partition(each, default_mode) for each in table.get("partitions", [])]
    if query := _text(policy.get("sourceexpression")):
        # The service makes the partitions of an incremental refresh from this query.
        partitions = [each for each in partitions if each.kind != "policyrange"]
        partitions.append(Partition("m", "import", query, "", ""))
    columns = (_column(e) for e in table.get("columns", []) if e.get("type") != "rowNumber")
    group = table.get("calculationgroup")
    items, default_items = None, []
    if group is not None:
        chosen = [
            *group.get("calculationitems", []),
            group.get("multipleoremptyselectionexpression"),
        ]
        items = [text for each in chosen for text in _formulas(each)]
        default_items = list(_formulas(group.get("noselectionexpression")))
    return ModelTable(
        name=table["name"],
        columns={each.name.lower(): each for each in columns},
        measures=[_measure(each) for each in table.get("measures", [])],
        partitions=partitions,
        hierarchies={
            each["name"].lower(): {e["name"].lower(): e["column"] for e in each.get("levels", [])}
            for each in table.get("hierarchies", [])
        },
        polling=_text(policy.get("pollingexpression")),
        items=items,
        default_items=default_items,
    )


def _column(column: Json) -> Column:
    grouping = column.get("relatedcolumndetails", {}).get("groupbycolumns", [])
    companions = [column.get("sortbycolumn"), *(each["groupingcolumn"] for each in grouping)]
    base = column.get("alternateof", {})
    stands_for = (base.get("basetable", "").lower(), base.get("basecolumn", "").lower())
    return Column(
        name=column["name"],
        source=column.get("sourcecolumn") or column["name"],
        formula=_text(column) if "expression" in column else None,
        companions=tuple(each for each in companions if each),
        stands_for=stands_for if base else None,
        line=column.get("line"),
    )


def _measure(measure: Json) -> Measure:
    return Measure(measure["name"], _formulas(measure), measure.get("line"))


def _formulas(item: Json | None) -> tuple[str, ...]:
    if item is None:
        return ()
    kpi = item.get("kpi", {})
    parts = [kpi.get(f"{part}expression") for part in ("target", "status", "trend")]
    return tuple(filter(None, map(_text, [item, item.get("formatstringdefinition"), *parts])))


def _partition(partition: Json, default_mode: str) -> Partition:
    source = partition.get("source", {})
    mode = partition.get("mode", "default").lower()
    return Partition(
        kind=source.get("type", "query").lower(),
        mode=default_mode if mode == "default" else mode,
        text=_text(source) or _text(source.get("query")) or source.get("entityname", ""),
        schema=source.get("schemaname", ""),
        origin=source.get("expressionsource") or source.get("datasource", ""),
    )


def _relationship(relationship: Json) -> Relationship:
    def word(key: str, default: str = "") -> str:
        return str(relationship.get(key, default)).lower()

    return Relationship(
        many=(relationship["fromtable"].lower(), relationship["fromcolumn"].lower()),
        one=(relationship["totable"].lower(), relationship["tocolumn"].lower()),
        is_active=word("isactive") != "false",
        is_two_way=word("crossfilteringbehavior", "onedirection") != "onedirection"
        or word("fromcardinality") == "one",
    )


def _text(value: Any) -> str:
    """An expression, which may be a list of lines, or an object that holds it."""
    if isinstance(value, dict):
        return _text(value.get("expression"))
    return "\n".join(value) if isinstance(value, list) else value or ""


def _lowered(value: Any) -> Any:
    """The JSON with its keys in lower case, as TMDL takes them in any case."""
    if isinstance(value, dict):
        return {key.lower(): _lowered(each) for key, each in value.items() if each is not None}
    return [_lowered(each) for each in value] if isinstance(value, list) else value
