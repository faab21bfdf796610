"""What Tableau's data sources read: tables, joins, relationships, SQL and extracts."""

import pytest

from testkit.tableau import (
    ORDERS,
    calc,
    connection,
    custom_sql,
    equal,
    import_files,
    import_workbook,
    join,
    reaching,
    records,
    sheet,
    source,
    table,
    workbook,
)

JOINED = join(table("orders"), table("people"), equal("[orders].[id]", "[people].[order_id]"))


def related(more=""):
    """Orders, with people on one side and items on the other, and products beyond the items."""
    names = ("orders", "people", "items", "products")
    columns = " ".join(f"{e}_{c}={e}.{c}" for e in names for c in ("key", "other", "name"))
    objects = "".join(
        f"<object caption='{e}' id='{e}_1'><properties context=''>{table(e)}</properties>"
        "<properties context='extract'><relation name='x' table='[Extract].[x]' type='table'/>"
        "</properties></object>"
        for e in names
    )
    links = "".join(
        f"<relationship>{equal(f'[{first}_{key}]', f'[{second}_key]')}"
        f"<first-end-point object-id='{first}_1'/><second-end-point object-id='{second}_1'/>"
        "</relationship>"
        for first, key, second in [
            ("orders", "other", "people"),
            ("orders", "key", "items"),
            ("items", "other", "products"),
        ]
    )
    fork = "_.fcp.ObjectModelEncapsulateLegacy"
    relations = (
        f"<{fork}.false...relation connection='c' name='old' table='[shop].[old]' type='table'/>"
        f"<{fork}.true...relation type='collection'>{''.join(map(table, names))}"
        f"</{fork}.true...relation>"
    )
    return (
        f"{connection(relations, columns)}{more}<{fork}.true...object-graph><objects>{objects}"
        f"</objects><relationships>{links}</relationships></{fork}.true...object-graph>"
    )


def on_server(more="", location="<repository-location id='SalesDS' site='main'/>"):
    return source(
        f"{location}<connection class='sqlproxy' dbname='SalesDS' server='bi.corp.test'>"
        f"<relation name='sqlproxy' table='[sqlproxy]' type='table'/></connection>{more}"
    )


def tds(body, location="<repository-location id='SalesDS' site='main'/>"):
    return f"<datasource formatted-name='federated.1'>{location}{body}</datasource>"


def tables_of(found):
    edges = (each for each in found.lines if each["record"] in ("edge", "maybe"))
    return {(each["source_database"], each["source_schema"], each["source"]) for each in edges}


def test_joins_and_data_source_filters_count_for_every_sheet(tmp_path):
    body = connection(JOINED, "orders.amount orders.status orders.tax people.name")
    body += calc("Open", "[status] = 'open'") + "<filter column='[Open]'/>"
    found = import_workbook(tmp_path, source(body), sheet("A", "amount"))
    for column in ("shop.orders.id", "shop.people.order_id", "shop.orders.status"):
        assert found.tiles(column) == {("A", "A"): {"inherited"}}
        assert found.failing(column) == {"Sales"}
    assert found.tiles("shop.people.name") == {}
    assert found.failing("shop.orders.tax") == set()


def test_a_relationship_counts_for_the_sheets_that_cross_it(tmp_path):
    count = "[ds].[__tableau_internal_object_id__].[cnt:people_1:qk]"
    more = "<column datatype='table' name='[__tableau_internal_object_id__].[people_1]'/>"
    more += calc("Both", "[orders_name] + [products_name]")
    sheets = sheet("One", "orders_name") + sheet("Far", "Both")
    sheets += sheet("Count", "orders_name", count)
    found = import_workbook(tmp_path, source(related(more)), sheets)
    assert found.reports("shop.people.key") == found.reports("shop.orders.other") == {"Count"}
    assert found.reports("shop.items.key") == found.reports("shop.items.other") == {"Far"}
    assert found.reports("shop.items.name") == set()
    assert {name for *_, name in tables_of(found)} == {"orders", "people", "items", "products"}


def test_a_data_source_filter_brings_its_table_into_every_sheet(tmp_path):
    body = related("<filter column='[people_name]'/>")
    found = import_workbook(tmp_path, source(body), sheet("A", "orders_name"))
    assert found.reports("shop.people.key") == {"A"}
    assert found.reports("shop.items.key") == set()


def test_a_union_with_merged_columns(tmp_path):
    union = f"<relation name='all' type='union'>{table('orders')}{table('old')}</relation>"
    merged = "<binding name='[Project].[both]' expression='IFNULL([all].[note], [all].[id])'/>"
    relation = f"<relation type='project'><bindings>{merged}</bindings>{union}</relation>"
    body = connection(relation, "all.amount all.tax Project.both")
    found = import_workbook(tmp_path, source(body), sheet("A", "amount", "both"))
    assert reaching(found, "A") == reaching(found, "A", "old") == {"amount", "note", "id"}


def test_custom_sql_with_a_parameter_and_doubled_operators(tmp_path):
    sql = """select amount * 2 as twice, tax from shop.orders
        where id <<>> 0 and region >>= <[Parameters].[A > B]> limit <Parameters.Most>"""
    body = connection(custom_sql(sql), "q.twice q.tax")
    found = import_workbook(tmp_path, source(body), sheet("A", "twice"))
    assert reaching(found, "A") == {"amount", "id", "region"}
    assert found.failing("shop.orders.tax") == {"Sales"}
    assert not found.problems("A")


@pytest.mark.parametrize(
    ("sql", "record"),
    [
        ("select id from shop.orders where ((", "problem"),
        ("select identifier(<[Parameters].[P]>) as id from shop.orders", "problem"),
        ("select id from identifier(<[Parameters].[P]>)", "blind"),
        ("select id from table(<[Parameters].[P]>)", "blind"),
        ("select id from <[Parameters].[P]>", "blind"),
    ],
)
def test_custom_sql_that_cannot_be_traced(tmp_path, sql, record):
    body = connection(custom_sql(sql), "q.id", "snowflake")
    found = import_workbook(tmp_path, source(body), sheet("A", "id"))
    assert record in {each for each, _ in found.problems("A")}


@pytest.mark.parametrize(
    ("kind", "script", "relation"),
    [
        (
            "postgres",
            "set search_path to shop; drop table if exists b; -- a; comment\n"
            "create temp table a as select amount, tax from orders where status = ';';"
            "create temp table b as select amount as net, tax from a;",
            custom_sql("select * from b"),
        ),
        (
            "sqlserver",
            "execute as user = [TableauServerUser] with no revert; "
            "select amount as net, tax into #b from shop.orders where status = [WorkbookName]",
            "<relation name='q' table='[#b]' type='table'/>",
        ),
        (
            "snowflake",
            "use role bi; use schema dw.shop; create or replace temporary table b as "
            "select amount as net, tax from orders where status = <[Parameters].[P]>",
            "<relation name='q' table='[DW].[SHOP].[B]' type='table'/>",
        ),
    ],
)
def test_temporary_tables_of_initial_sql(tmp_path, kind, script, relation):
    body = connection(relation, "q.net q.tax", kind, script)
    found = import_workbook(tmp_path, source(body), sheet("A", "net"))
    assert reaching(found, "A") == {"amount", "status"}
    assert found.failing("shop.orders.tax") == {"Sales"}
    assert tables_of(found) == {("dw", "shop", "orders")}
    assert not found.problems("A")


@pytest.mark.parametrize(
    "script",
    [
        "create temp table b (net int); insert into b select amount from shop.orders",
        "create temp table b (net) as with x as (select amount from shop.orders) select * from x",
    ],
)
def test_a_temporary_table_that_is_not_traced_may_use_any_column(tmp_path, script):
    body = connection(custom_sql("select net from b"), "q.net", initial_sql=script)
    found = import_workbook(tmp_path, source(body), sheet("A", "net"))
    assert found.tiles("shop.orders.tax") == {("A", "A"): {"unknown"}}
    assert tables_of(found) == {("dw", "shop", "orders")}
    assert {record for record, _ in found.problems("A")} == {"problem"}


@pytest.mark.parametrize(
    ("relation", "kind", "script", "cause"),
    [
        ("<relation name='q' type='stored-proc'/>", "sqlserver", "", "stored procedure"),
        ("<relation name='q' type='batch-union'/>", "bigquery", "", "wildcard union"),
        ("<relation name='q' type='novel'/>", "postgres", "", "type novel"),
        ("", "msolap", "", "lists no tables"),
        (table("q"), "hyper", "", "Hyper file"),
        (table("q"), "publishedConnection", "", "virtual connection"),
        (table("q"), "postgres", "call fill()", "initial SQL"),
        (table("q"), "postgres", "select fill()", "initial SQL"),
        (table("q"), "postgres", "select 'open", "initial SQL"),
        (table("q"), "sqlserver", "set nocount on\nexec fill", "initial SQL"),
    ],
)
def test_what_hides_its_tables_is_blind_unless_it_is_outside(
    tmp_path, relation, kind, script, cause
):
    parts = source(connection(relation, "q.id", kind, script)), sheet("A", "id")
    problems = import_workbook(tmp_path, *parts).problems("A")
    assert any(record == "blind" and cause in detail for record, detail in problems)
    assert not import_workbook(tmp_path, *parts, arguments=["--outside", kind]).problems("A")


def test_a_spreadsheet_is_no_table(tmp_path):
    pivot = f"<relation name='p' type='pivot'>{table('orders')}</relation>"
    body = connection(pivot, "p.id orders.tax", "excel-direct")
    found = import_workbook(tmp_path, source(body), sheet("A", "id", "tax"))
    assert not tables_of(found)
    assert not found.problems("A")


@pytest.mark.parametrize(
    ("kind", "attributes", "name", "expected"),
    [
        ("snowflake", "dbname='DW' schema='X'", "[RAW].[SHOP].[T]", ("raw", "shop", "t")),
        ("bigquery", "CATALOG='billing' project='p'", "[p-1.shop].[t]", ("p-1", "shop", "t")),
        ("mysql", "dbname='shop'", "[t]", ("", "shop", "t")),
        ("postgres", "dbname='dw'", "[t]", ("dw", "mapped", "t")),
    ],
)
def test_the_names_of_tables(tmp_path, kind, attributes, name, expected):
    body = connection(
        f"<relation name='t' table='{name}' type='table'/>", "t.id", kind, "", attributes
    )
    mapping = ["--map-connection", "db.corp.test=mapped"]
    found = import_workbook(tmp_path, source(body), sheet("A", "id"), arguments=mapping)
    assert tables_of(found) == {expected}


def test_an_old_workbook_with_one_connection_and_no_records(tmp_path):
    body = f"""<connection class='postgres' dbname='dw'>{JOINED}
        <cols><map key='[Who]' value='[people].[name]'/></cols></connection>
        <column name='[tax]'/><column name='[note (people)]'/>"""
    found = import_workbook(tmp_path, source(body), sheet("A", "Who", "tax", "note (people)"))
    assert reaching(found, "A") == {"id", "tax"}
    assert reaching(found, "A", "people", "name note region") == {"name", "note"}


@pytest.mark.parametrize(
    ("enabled", "held", "failing"),
    [
        ("true", "Extract.amount Extract.tax", {"amount", "tax", "status", "id"}),
        ("true", "", {"amount", "tax", "status", "id", "region"}),
        ("false", "Extract.amount Extract.tax", set()),
    ],
)
def test_an_extract_fails_without_what_it_loads(tmp_path, enabled, held, failing):
    extract = f"""<column name='[note]' hidden='true'/><extract enabled='{enabled}'>
        <connection class='hyper'><refresh increment-key='[id]' incremental-updates='true'/>
        {records(held)}</connection><filter column='[status]'/></extract>"""
    found = import_workbook(tmp_path, source(ORDERS + extract), sheet("A", "amount"))
    columns = ("id", "amount", "tax", "region", "status", "note")
    assert {each for each in columns if found.failing(f"shop.orders.{each}")} == failing
    assert found.asset("Sales")["record"] == ("extract" if failing else "dataset")
    assert reaching(found, "A") == ({"amount", "status", "id"} if failing else {"amount"})


@pytest.mark.parametrize(
    ("name", "location"),
    [("z/Any.tds", "<repository-location id='SalesDS'/>"), ("Sales.tds", "")],
)
def test_a_published_data_source_is_found_by_id_or_name(tmp_path, name, location):
    published = ORDERS + calc("Net", "[amount] - [tax]") + "<filter column='[status]'/>"
    stale = calc("Net", "[note]", "layered='true'")
    book = workbook(on_server(stale + calc("Own", "[Net] + [id]")), sheet("A", "sum:Own:qk"))
    found = import_files(tmp_path, {"Book.twb": book, name: tds(published, location)})
    assert reaching(found, "A") == {"amount", "tax", "id", "status"}
    assert not found.problems("A")


def test_the_relationships_of_a_published_data_source(tmp_path):
    sheets = sheet("One", "orders_name") + sheet("Two", "orders_name", "Who")
    published = tds(related(calc("Who", "[people_name]")))
    found = import_files(tmp_path, {"B.twb": workbook(on_server(), sheets), "P.tds": published})
    assert found.reports("shop.people.key") == {"Two"}
    assert found.reports("shop.items.key") == set()


def test_a_field_that_the_published_file_lacks_is_unknown(tmp_path):
    book = workbook(on_server("<column name='[New]'/>"), sheet("A", "New") + sheet("B", "id"))
    found = import_files(tmp_path, {"Book.twb": book, "P.tds": tds(ORDERS)})
    assert found.tiles("shop.orders.tax") == {("A", "A"): {"unknown"}}


@pytest.mark.parametrize(
    ("others", "cause"),
    [
        ({"Sales 2.tds": tds(ORDERS, "")}, "is missing; add Sales.tds or Sales.tdsx"),
        ({"Sales.tds": tds(ORDERS, "<repository-location id='Other'/>")}, "is missing"),
        ({"Sales.tds": tds(ORDERS, "<repository-location id='SalesDS' site='x'/>")}, "is missing"),
        ({"Sales.tds": on_server()}, "is missing"),
        ({"a.tds": tds(ORDERS), "b.tds": tds(ORDERS)}, "fits a.tds and b.tds"),
    ],
)
def test_a_published_data_source_is_never_guessed(tmp_path, others, cause):
    found = import_files(tmp_path, {"Book.twb": workbook(on_server(), sheet("A", "id")), **others})
    ((record, detail),) = found.problems("A")
    assert record == "blind"
    assert cause in detail
    assert found.reports("shop.orders.id") == set()
