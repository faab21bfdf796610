"""The forms in which Power BI saves models and reports."""

import json
import sqlite3
import sys
import zipfile
from contextlib import closing
from types import SimpleNamespace

import pytest

from testkit.bi import run_import
from testkit.powerbi import (
    SERVER,
    import_project,
    page,
    single_file,
    source,
    table,
    titles,
    visual,
    write,
    write_model,
    write_report,
)

TMDL = table("Orders", "amount note", extra="measure Revenue = SUM(Orders[amount])")
PAGES = [page(visual("V", "[Revenue]"))]


def bim(partition, **more):
    orders = {
        "name": "Orders",
        "columns": [{"name": "Amount", "sourceColumn": "amount"}, {"name": "note"}],
        "measures": [{"name": "Revenue", "expression": ["// all", "SUM(Orders[Amount])"]}],
        "partitions": [{"name": "p", "source": partition}],
    }
    return {"model": {"tables": [orders], **more}}


def run(folder, *sources):
    return run_import(folder, "powerbi", *(sources or [folder]), "--dialect", "postgres")


def check(imported):
    assert titles(imported, "orders.amount") == {"V"}
    assert titles(imported, "orders.note") == set()
    assert not imported.problems("Sales")
    assert "secret" not in imported.text


def is_blind(imported, name):
    return "blind" in {record for record, _ in imported.problems(name)}


def archive(path, **members):
    with zipfile.ZipFile(path, "w") as file:
        file.writestr("Report/Layout", json.dumps(single_file(PAGES)).encode("utf-16-le"))
        for name, content in members.items():
            file.writestr(name, json.dumps(content).encode("utf-16-le"))


@pytest.mark.parametrize("given", ["", "My BI", "My BI/Sales.PBIP", "My BI/Sales.Report"])
def test_any_way_into_a_project_as_windows_saves_it(tmp_path, given):
    root = tmp_path / "My BI"
    write_model(root, TMDL)
    write_report(root, PAGES, link={"byPath": {"path": "..\\shop.SemanticModel"}})
    write(root / "Sales.PBIP", {"artifacts": [{"report": {"path": "Sales.Report"}}]})
    for path in filter(lambda each: each.is_file(), root.rglob("*")):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    imported = run(tmp_path, tmp_path / given)
    check(imported)
    assert set(imported.assets) == {"bi.powerbi.report.sales", "bi.powerbi.semantic_model.shop"}


def test_projects_of_the_same_name_stay_apart(tmp_path):
    for team in ("north", "south"):
        write_model(tmp_path / team, TMDL.replace('"orders"', f'"{team}"'))
        write_report(tmp_path / team, PAGES)
        write(tmp_path / team / "Sales.Report/.platform", {"metadata": {"displayName": team}})
    imported = run(tmp_path)
    assert imported.reports("shop.north.amount") == {"north"}
    assert imported.asset("south")["folder"] == "south"


def test_tmdl_with_spaces_quotes_and_any_case(tmp_path):
    tmdl = (
        "/// Each order\nTable Orders\n    Measure Empty =\n        isHidden: true\n"
        "    Measure Revenue =\n              SUM(\n\n            'Orders'[It's = net]]])\n"
        "        formatString: 0\n"
        "    Column 'It''s = net]'\n        SourceColumn: \"amount\"\n    column note\n"
        f"    Partition p = M\n        Source = {source('orders')}\n"
    )
    check(import_project(tmp_path, tmdl, *PAGES))


def test_direct_lake_and_incremental_refresh(tmp_path):
    start = TMDL.partition("\tpartition")[0]
    entity = (
        "\tpartition p = entity\n\t\tmode: directLake\n\t\tsource\n\t\t\tentityName: orders\n"
        "\t\t\tschemaName: shop\n\t\t\texpressionSource: 'The lake'\nexpression 'The lake' = "
    )
    imported = import_project(tmp_path, start + entity + 'Sql.Database("secret", "dw")', *PAGES)
    check(imported)
    assert imported.asset("Shop")["record"] == "dataset"
    chained = start + entity + 'AnalysisServices.Database("secret", "dw")'
    assert is_blind(import_project(tmp_path, chained, *PAGES), "Sales")
    policy = (
        f"\tpartition p = policyRange\n\trefreshPolicy\n\t\tsourceExpression = {source('orders')}"
    )
    check(import_project(tmp_path, start + policy, *PAGES))


ADDRESS = {"protocol": "tds", "address": {"server": "secret", "database": "dw"}}


@pytest.mark.parametrize(
    "model",
    [
        bim({"type": "m", "expression": ["let", f"S = {source('orders')}", "in S"]}),
        bim(
            {"type": "m", "expression": '#"SQL/secret"{[Schema="shop",Item="orders"]}[Data]'},
            dataSources=[{"name": "SQL/secret", "connectionDetails": ADDRESS}],
        ),
        bim(
            {"query": "select * from shop.orders", "dataSource": "secret"},
            dataSources=[{"name": "secret", "connectionString": "Server=secret;Password=secret"}],
        ),
    ],
)
def test_model_bim(tmp_path, model):
    write(tmp_path / "Shop.SemanticModel/model.bim", model)
    write_report(tmp_path, PAGES, "single file")
    check(run(tmp_path))


def test_a_live_connection_needs_a_model_of_that_exact_name(tmp_path):
    write_model(tmp_path, TMDL)
    for name, catalog in [("Sales", '"Shop"'), ("Other", "Shop 2")]:
        text = f"Data Source=powerbi://secret;Initial Catalog={catalog};Password=secret"
        write_report(tmp_path, PAGES, name=name, link={"byConnection": {"connectionString": text}})
    imported = run(tmp_path)
    check(imported)
    assert is_blind(imported, "Other")


def test_bad_files_are_recorded_and_stop_nothing(tmp_path):
    write_model(tmp_path, TMDL)
    write_report(tmp_path, PAGES)
    write_model(tmp_path, "<<<<<<< HEAD\n", "Merged")
    write_report(
        tmp_path, PAGES, name="On merged", link={"byPath": {"path": "../Merged.SemanticModel"}}
    )
    write_report(tmp_path, PAGES, name="Cut")
    write(tmp_path / "Cut.Report/definition/pages/p0/visuals/v0/visual.json", "{")
    write(tmp_path / "Invoice.rdl", "<Report/>")
    write(tmp_path / "Pointer.pbix", "version 1")
    imported = run(tmp_path)
    assert imported.reports("shop.orders.amount") == {"Sales", "Cut"}
    assert imported.reports("shop.orders.note") == {"Cut"}
    for name in ("Merged.SemanticModel", "On merged", "Invoice.rdl", "Pointer.pbix"):
        assert is_blind(imported, name)


def test_a_template_and_a_pbix_with_a_live_connection(tmp_path):
    model = bim({"type": "m", "expression": source("orders")})
    archive(tmp_path / "Shop.pbit", DataModelSchema=model)
    live = {"ConnectionType": "pbiServiceLive", "ConnectionString": "Initial Catalog=Shop"}
    archive(tmp_path / "Sales.pbix", Connections={"Connections": [live]})
    imported = run(tmp_path)
    check(imported)
    assert imported.reports("shop.orders.amount") == {"Shop", "Sales"}


def test_a_pbix_without_its_library_is_recorded_with_advice(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pbixray.loader", None)
    write_model(tmp_path, TMDL)
    archive(tmp_path / "Sales.pbix")
    ((record, cause),) = run(tmp_path).problems("Sales.pbix")
    assert record == "blind" and "save it as a Power BI project" in cause


def test_the_model_inside_a_pbix(tmp_path, monkeypatch):
    """A stand-in takes the place of the library, which only unpacks the database."""
    with closing(sqlite3.connect(tmp_path / "metadata.db")) as database:
        database.executescript(f"""
            create table Model as select 1 ID, 0 DefaultMode;
            create table "Table" as select 2 ID, 'Orders' Name, 0 SystemFlags;
            create table "Column" (ID, TableID, ExplicitName, Type, SourceColumn, Expression);
            insert into "Column" values (3, 2, 'Amount', 1, 'amount', null),
                (4, 2, 'Note', 1, 'note', null), (5, 2, 'Net', 2, null, '[Amount] * 2');
            create table Measure as select 6 ID, 2 TableID, 'Revenue' Name, 'SUM([Net])' Expression;
            create table "Partition" as select 7 ID, 2 TableID, 4 Type, 2 Mode,
                '{SERVER}{{[Schema="shop",Item="orders"]}}[Data]' QueryDefinition;
        """)
    library = SimpleNamespace(
        DataModelLoader=lambda path, **settings: SimpleNamespace(data_model=tmp_path),
        get_data_slice=lambda folder, name: (folder / "metadata.db").read_bytes(),
    )
    for name in ("pbixray.loader", "pbixray.utils"):
        monkeypatch.setitem(sys.modules, name, library)
    archive(tmp_path / "Sales.pbix")
    imported = run(tmp_path)
    assert titles(imported, "orders.amount") == {"V"}
    assert titles(imported, "orders.note") == set()
    assert imported.failing("shop.orders.note") == {"Sales"}


@pytest.mark.parametrize("text", ["CAAAAAEA==", "Provider=Microsoft.PowerBI.OleDb;Data Source=x"])
def test_the_query_of_an_old_file_is_not_taken_for_sql_on_the_warehouse(tmp_path, text):
    partition = {"query": "SELECT * FROM Orders", "dataSource": "old"}
    model = bim(partition, dataSources=[{"name": "old", "connectionString": text}])
    archive(tmp_path / "Sales.pbit", DataModelSchema=model)
    lines = run(tmp_path).lines
    assert {"edge", "blind"} & {each["record"] for each in lines} == {"blind"}


def test_a_table_whose_file_is_missing_may_read_anything(tmp_path):
    imported = import_project(tmp_path, TMDL + "ref table Days", page(visual("V", "Days.day")))
    assert is_blind(imported, "Sales")


def test_a_report_on_an_empty_model_may_read_anything(tmp_path):
    assert is_blind(import_project(tmp_path, "", *PAGES), "Sales")
