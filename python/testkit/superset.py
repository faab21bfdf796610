"""Small Superset assets, and an export of them."""

import yaml

from testkit.bi import run_import

ADDRESS = "postgresql+psycopg2://reader:hunter2@db.internal:5432/shop"
ORDERS = "id amount tax region channel note placed_at shipped_at"


def dataset(name, columns, number=None, calculated=(), metrics=(), **more):
    """Columns that end in `_at` are times."""
    entries = {**dict.fromkeys(columns.split()), **dict(calculated)}
    return {
        "table_name": name,
        "uuid": f"dataset-{name}",
        "id": number,
        "schema": "sales",
        "database_uuid": "shop",
        "columns": [
            {"column_name": each, "expression": sql, "is_dttm": each.endswith("_at")}
            for each, sql in entries.items()
        ],
        "metrics": [
            {"metric_name": each, "expression": sql}
            for each, sql in {"count": "COUNT(*)", **dict(metrics)}.items()
        ],
        **more,
    }


def orders(**more):
    return dataset("orders", ORDERS, 1, **{"main_dttm_col": "placed_at", **more})


def chart(title, viz_type="table", on="orders", number=None, query_context=None, **params):
    return {
        "slice_name": title,
        "uuid": f"chart-{title}",
        "id": number,
        "viz_type": viz_type,
        "dataset_uuid": f"dataset-{on}",
        "params": {"viz_type": viz_type, **params},
        "query_context": query_context,
    }


def dashboard(title, *tabs, **metadata):
    """Each tab is a list of charts, and is called TAB-0 and so on."""
    position = {
        "DASHBOARD_VERSION_KEY": "v2",
        "ROOT_ID": {"type": "ROOT", "children": [f"TAB-{at}" for at in range(len(tabs))]},
    }
    for at, charts in enumerate(tabs):
        position[f"TAB-{at}"] = {"type": "TAB", "children": [each["uuid"] for each in charts]}
        for each in charts:
            meta = {"chartId": each["id"], "uuid": each["uuid"], "sliceName": "An old title"}
            position[each["uuid"]] = {"type": "CHART", "meta": meta}
    metadata = {"cross_filters_enabled": False, **metadata}
    return {"dashboard_title": title, "uuid": title, "position": position, "metadata": metadata}


def sql(text, **more):
    return {"expressionType": "SQL", "sqlExpression": text, "label": text, **more}


def where(column, operator="==", value="secret"):
    return {
        "expressionType": "SIMPLE",
        "clause": "WHERE",
        "subject": column,
        "operator": operator,
        "comparator": value,
    }


def write_export(folder, *assets, address=ADDRESS):
    database = {"database_name": "Shop", "uuid": "shop", "sqlalchemy_uri": address}
    folders = {
        "dashboard_title": "dashboards",
        "slice_name": "charts",
        "table_name": "datasets/Shop",
        "database_name": "databases",
    }
    for asset in (database, *assets):
        key = next(each for each in folders if each in asset)
        name = asset[key].replace(" ", "_") + (f"_{asset['id']}" if asset.get("id") else "")
        path = folder / folders[key] / f"{name}.yaml"
        path.parent.mkdir(parents=True, exist_ok=True)
        body = {each: value for each, value in asset.items() if each != "id"}
        path.write_text(yaml.safe_dump(body), encoding="utf-8")
    return folder


def import_assets(folder, *assets, address=ADDRESS):
    export = write_export(folder / "export", *assets, address=address)
    return run_import(folder, "superset", export)


def reached(imported, table="orders", columns=f"{ORDERS} unlisted", tile=None):
    """Those of a table's columns that reach any tile, or the one with that title."""
    return {
        column
        for column in columns.split()
        for _, title in imported.tiles(f"sales.{table}.{column}")
        if tile in (None, title)
    }


def causes(imported, record):
    return {line["detail"] for line in imported.lines if line["record"] == record}
