"""Power Query: from a connector, through the steps, to a column of the model."""

import pytest

from testkit.powerbi import SERVER, import_project, page, source, table, titles, visual

ORDERS, CUSTOMERS = source("orders"), source("customers")
VALUE, FILTER, UNKNOWN = {"transform"}, {"inspect"}, {"unknown"}


def run(folder, query, shared="", arguments=(), mode="import"):
    """Import a table with the columns `x` and `y`, of which a visual shows `x`."""
    tmdl = table("T", "x y", query, mode=mode) + shared
    return import_project(folder, tmdl, page(visual("V", "T.x")), arguments=arguments)


def kinds(imported, column):
    return imported.tiles(f"shop.{column}").get(("Sales", "Main / V"), set()) - {"mention"}


def step(folder, text):
    return run(folder, f"let O = {ORDERS},\nC = {CUSTOMERS},\nResult = {text}\nin Result")


BY_KIND = (
    '{[Name="dw",Kind="Database"]}[Data]{[Name="shop",Kind="Schema"]}[Data]'
    '{[Name="orders",Kind="View"]}[Data]'
)
BY_ITEM = '{[Schema="shop",Item="orders"]}[Data]'
SQL = '"select x, y#(lf)from shop.orders"'


@pytest.mark.parametrize(
    "query",
    [
        f'Sql.Database("secret-host", "dw"){BY_ITEM}',
        f'Sql.Databases("secret-host"){{[Name="dw"]}}[Data]{BY_ITEM}',
        'Sql.Database("secret-host", "dw"){[Schema="shop"]}[Data]{[Name="orders"]}[Data]',
        f'Snowflake.Databases("secret-host", "WH", [Role="secret"]){BY_KIND}',
        "GoogleBigQuery.Database()" + BY_KIND.replace(',Kind="Database"', ""),
        f'Databricks.Catalogs("secret-host", "/secret", [Catalog=null, Database=null]){BY_KIND}',
        'Databricks.Catalogs("h", "p"){[Item="orders",Schema="shop",Catalog="dw"]}[Data]',
        'AmazonRedshift.Database("secret", "dw"){[Name="shop"]}[Data]{[Name="orders"]}[Data]',
        f'Odbc.DataSource("dsn=secret;uid=secret;pwd=secret"){BY_KIND}',
        f'Another.Contents("secret-host"){BY_KIND}',
        f'Odbc.Query("server=secret;database=dw;pwd=secret", {SQL})',
        f'Sql.Database("secret-host", "dw", [Query={SQL}])',
        f"Value.NativeQuery({SERVER}, {SQL}, null, [EnableFolding=true])",
        f'Value.NativeQuery(Snowflake.Databases("secret", "WH"){{[Name="dw"]}}[Data], {SQL})',
    ],
)
def test_connectors_lead_to_the_table_and_leave_no_secret(tmp_path, query):
    imported = run(tmp_path, query)
    assert kinds(imported, "orders.x") == VALUE
    assert kinds(imported, "orders.y") == set()
    assert {e["source_database"] for e in imported.lines if e["record"] == "edge"} == {"dw"}
    assert not imported.problems("Sales")
    assert "secret" not in imported.text and "example.test" not in imported.text


def test_parameters_shared_queries_and_functions(tmp_path):
    shared = (
        'expression Stage = "live" meta [IsParameterQuery=true, Type="Text"]\n'
        'expression Schema = if Stage = "live" then "sh" & "op" else "sandbox"\n'
        f"expression 'The base' = {SERVER}\n"
        "expression Load =\n\t\t(name as text, optional n) as table =>\n"
        '\t\t#"The base"{[Schema=Schema, Item=name]}[Data]\n\tlineageTag: 1\n'
    )
    imported = run(tmp_path, 'Load("orders")', shared)
    assert kinds(imported, "orders.x") == VALUE
    assert "sandbox" not in imported.text


MERGE = 'Table.NestedJoin(O, {"k"}, C, {"id"}, "c", JoinKind.LeftOuter)'


@pytest.mark.parametrize(
    ("text", "values", "filters"),
    [
        ('Table.RenameColumns(O, {{"a", "x"}, {"x", "y"}})', "orders.a", ""),
        ('Table.RenameColumns(O, {"a", "x"}, MissingField.Ignore)', "orders.a orders.x", ""),
        ('Table.SelectColumns(O, {"x", "y", "a"})', "orders.x", ""),
        ("O[[x], [y]]", "orders.x", ""),
        ('Table.TransformColumnTypes(O, {{"a", type nullable text}})', "orders.x", ""),
        ('Table.TransformColumns(O, {{"x", Text.Trim}, {"a", each _ + 1}})', "orders.x", ""),
        ('Table.AddColumn(O, "x", each try [a] / _[b]? otherwise 0)', "orders.a orders.b", ""),
        ('Table.AddColumn(O, "x", (r) => if r[a] then 1 else null, type number)', "orders.a", ""),
        ('Table.DuplicateColumn(O, "a", "x")', "orders.a", ""),
        ('Table.SplitColumn(O, "a", Splitter.SplitTextByDelimiter(" "), {"x"})', "orders.a", ""),
        ('Table.CombineColumns(O, {"a", "b"}, Text.Combine, "x")', "orders.a orders.b", ""),
        (
            'Table.ReplaceValue(O, null, each [a], Replacer.ReplaceValue, {"x"})',
            "orders.x orders.a",
            "",
        ),
        ('Table.SelectRows(O, each [a] <> "//" /* [b] */)', "orders.x", "orders.a"),
        (
            "Table.SelectRows(O, each List.Contains(C[id], [k]))",
            "orders.x",
            "orders.k customers.id",
        ),
        ("Table.SelectRows(O, each [k] = C{0}[id])", "orders.x", "orders.k customers.id"),
        ('Table.FirstN(Table.Sort(O, {{"a", Order.Descending}}), 5)', "orders.x", "orders.a"),
        ('Table.Distinct(O, {"a"})', "orders.x", "orders.a"),
        (
            f'Table.ExpandTableColumn({MERGE}, "c", {{"a", "b"}}, {{"x", "y"}})',
            "customers.a",
            "orders.k customers.id",
        ),
        ('Table.Join(O, "k", C, "id")', "orders.x customers.x", "orders.k customers.id"),
        ('Table.Combine({O, Table.RenameColumns(C, {"a", "x"})})', "orders.x customers.a", ""),
        (
            'Table.Group(O, {"k"}, {{"x", each List.Sum([a])}, {"y", each Table.RowCount(_)}})',
            "orders.a",
            "orders.k",
        ),
        (
            f'Value.NativeQuery({SERVER}, "select a as x, b as y from shop.orders where k > 0")',
            "orders.a",
            "orders.k",
        ),
    ],
)
def test_steps(tmp_path, text, values, filters):
    imported = step(tmp_path, text)
    columns = [f"{t}.{c}" for t in ("orders", "customers") for c in ("a", "b", "k", "id", "x", "y")]
    found = {each: kinds(imported, each) for each in columns if kinds(imported, each)}
    assert found == dict.fromkeys(values.split(), VALUE) | dict.fromkeys(filters.split(), FILTER)
    assert not imported.problems("Sales")


def test_a_refresh_fails_without_any_column_that_is_loaded_or_named(tmp_path):
    imported = step(tmp_path, 'Table.RemoveColumns(O, {"a"})')
    assert imported.asset("Shop")["record"] == "extract"
    assert imported.failing("shop.orders.a") == imported.failing("shop.orders.y") == {"Shop"}
    assert not imported.failing("shop.orders.b")
    assert "customers" not in imported.text


def test_direct_query_only_mentions_a_column_that_no_visual_uses(tmp_path):
    imported = run(tmp_path, ORDERS, mode="directQuery")
    assert imported.asset("Shop")["record"] == "dataset"
    assert imported.naming("shop.orders.y") == {"Shop"}
    assert not imported.failing("shop.orders.y")


@pytest.mark.parametrize(
    "text",
    [
        'Table.Pivot(O, List.Distinct(O[a]), "a", "b")',
        'Table.SelectColumns(O, List.Select({"x"}, each true))',
        'Table.AddColumn(O, "x", each Text.Combine(Record.FieldValues(_)))',
        f'Value.NativeQuery({SERVER}, "select * from shop.orders where d > " & Text.From(1))',
    ],
)
def test_what_is_not_followed_is_unknown_over_the_tables_that_feed_it(tmp_path, text):
    imported = step(tmp_path, text)
    assert kinds(imported, "orders.anything") == UNKNOWN
    assert kinds(imported, "customers.anything") == set()
    assert {record for record, _ in imported.problems("Sales")} == {"problem"}


def test_computed_names_of_expanded_columns_are_not_taken_for_none(tmp_path):
    text = f'Table.ExpandTableColumn({MERGE}, "c", {{"a"}}, List.Transform({{"a"}}, each "x"))'
    assert kinds(step(tmp_path, text), "customers.a") == UNKNOWN


@pytest.mark.parametrize(
    "text",
    [
        'PowerPlatform.Dataflows(null){[Id="Workspaces"]}[Data]',
        f'{SERVER}{{[Schema="shop", Item=Text.Lower("ORDERS")]}}[Data]',
        f'Value.NativeQuery({SERVER}, "select * from " & Text.Lower("T"))',
        'Table.ExpandRecordColumn(O, "shop.customers", {"x"})',
        '#"shop.missing"',
        "Missing.Query",
        'Expression.Evaluate("O", #shared)',
        "Table.SelectRows(O, each",
    ],
)
def test_a_table_that_is_not_known_makes_the_report_blind(tmp_path, text):
    assert "blind" in {record for record, _ in step(tmp_path, text).problems("Sales")}


def test_files_and_outside_connectors_read_no_warehouse(tmp_path):
    sheet = 'Table.PromoteHeaders(Excel.Workbook(File.Contents("a.xlsx")){[Item="S"]}[Data])'
    assert not run(tmp_path, sheet).problems("Sales")
    crm = 'Salesforce.Data(){[Name="Account"]}[Data]'
    assert not run(tmp_path, crm, arguments=["--outside", "salesforce"]).problems("Sales")
    assert "orders" not in run(tmp_path, ORDERS, arguments=["--outside", "postgresql:db.*"]).text


def test_a_query_of_many_steps(tmp_path):
    steps = "".join(f"s{at + 1} = Table.Buffer(s{at}),\n" for at in range(1500))
    assert titles(run(tmp_path, f"let {steps} s0 = {ORDERS} in s1500"), "orders.x") == {"V"}
