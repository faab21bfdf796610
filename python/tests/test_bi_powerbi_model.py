"""DAX, relationships and the other parts of a semantic model, and the reports on it."""

import pytest

from testkit.powerbi import (
    card,
    field,
    import_project,
    page,
    relationship,
    source,
    table,
    titles,
    visual,
)

STAR = "".join(
    [
        table("Orders", "customer_id product_id day shipped amount cost note"),
        table("Refunds", "customer_id value"),
        table("Customers", "id region_id name tier"),
        table("Regions", "id name"),
        table("Products", "id name rank"),
        table("Days", "day month"),
        "table Orders\n\tmeasure Revenue = SUM(Orders[amount])\n",
        relationship("Orders.customer_id", "Customers.id"),
        relationship("Refunds.customer_id", "Customers.id"),
        relationship("Customers.region_id", "Regions.id"),
        relationship("Orders.product_id", "Products.id"),
        relationship("Orders.day", "Days.day"),
        relationship("Orders.shipped", "Days.day", "isActive: false"),
    ]
)
COLUMNS = {
    "orders": "customer_id product_id day shipped amount cost note",
    "refunds": "customer_id value",
    "customers": "id region_id name tier",
    "regions": "id name",
    "products": "id name rank",
    "days": "day month",
}
CUSTOMER_KEYS = "orders.customer_id customers.id"
PRODUCT_KEYS = "orders.product_id products.id"
DAY_KEYS = "orders.day days.day"

both_layouts = pytest.mark.parametrize("layout", ["pbir", "single file"])


def reaching(imported, title="V"):
    columns = (f"{name}.{column}" for name, listed in COLUMNS.items() for column in listed.split())
    return {each for each in columns if title in titles(imported, each)}


def check(folder, extra, fields, expected):
    imported = import_project(folder, STAR + extra, page(visual("V", *fields)))
    assert reaching(imported) == set(expected.split())
    assert not imported.problems("Sales")


@pytest.mark.parametrize(
    ("dax", "expected"),
    [
        ("[revenue] - SUM('ORDERS'[Cost]) // Orders[note]", "orders.amount orders.cost"),
        ('SUMX(Orders, [cost]) & "Orders[note]" /* [note] */', "orders.cost"),
        ("COUNTROWS(FILTER(Orders, Orders[cost] > 0))", "orders.cost"),
        ("COUNTROWS(DISTINCT(Regions))", "regions.id regions.name"),
        ("VAR t = FILTER(Regions, TRUE) RETURN COUNTROWS(t)", ""),
        ("VAR t = Regions VAR u = t RETURN COUNTROWS(DISTINCT(u))", "regions.id regions.name"),
        ('SUMX(ADDCOLUMNS(Orders, "@m", [cost]), [@m])', "orders.cost"),
        ("SUMX(Orders, RELATED(Products[rank]))", f"products.rank {PRODUCT_KEYS}"),
        (
            'SUMX(SELECTCOLUMNS(Orders, "rank", RELATED([rank])), [rank])',
            f"products.rank {PRODUCT_KEYS}",
        ),
        (
            "CALCULATE([Revenue], Customers[tier] = 1)",
            f"orders.amount customers.tier {CUSTOMER_KEYS}",
        ),
        ("Twice(SUM(Orders[cost]))", "orders.cost orders.amount"),
        ('COUNTROWS(FILTER(INFO.VIEW.TABLES(), [StorageMode] = "Import"))', ""),
    ],
)
def test_measures(tmp_path, dax, expected):
    extra = f"table Orders\n\tmeasure M = {dax}\nfunction Twice = (n: NUMERIC) => n * [Revenue]\n"
    check(tmp_path, extra, ["[M]"], expected)


def test_a_table_as_a_filter_reaches_another_through_their_lookup_table(tmp_path):
    extra = "table Orders\n\tmeasure M = CALCULATE(SUM(Refunds[value]), Orders)\n"
    found = reaching(import_project(tmp_path, STAR + extra, page(visual("V", "[M]"))))
    assert {"refunds.customer_id", "orders.customer_id"} <= found
    assert not {"orders.product_id", "orders.note"} & found


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        (["[Revenue]"], "orders.amount"),
        (["Days.month", "[Revenue]"], f"days.month orders.amount {DAY_KEYS}"),
        (
            ["Regions.name", "sum Orders.cost"],
            f"regions.name regions.id customers.region_id orders.cost {CUSTOMER_KEYS}",
        ),
        (["Products.name", "sum Refunds.value"], "products.name refunds.value"),
        (["Products.name", "Days.month"], f"products.name days.month {PRODUCT_KEYS} {DAY_KEYS}"),
    ],
)
def test_keys_count_where_a_visual_crosses_a_relationship(tmp_path, fields, expected):
    check(tmp_path, "", fields, expected)


def test_two_way_and_switched_relationships(tmp_path):
    through = f"products.name refunds.value refunds.customer_id {PRODUCT_KEYS} {CUSTOMER_KEYS}"
    two_way = relationship(
        "Orders.customer_id", "Customers.id", "crossFilteringBehavior: automatic"
    )
    check(tmp_path, two_way, ["Products.name", "sum Refunds.value"], through)
    check(tmp_path, two_way, ["Days.month", "[Revenue]"], f"days.month orders.amount {DAY_KEYS}")
    dax = "CALCULATE(SUM(Refunds[value]), CROSSFILTER(Orders[customer_id], Customers[id], BOTH))"
    check(tmp_path, f"table Orders\n\tmeasure M = {dax}\n", ["Products.name", "[M]"], through)
    dax = "CALCULATE([Revenue], USERELATIONSHIP(Orders[shipped], Days[day]))"
    shipped = f"days.month orders.amount orders.shipped {DAY_KEYS}"
    check(tmp_path, f"table Orders\n\tmeasure M = {dax}\n", ["Days.month", "[M]"], shipped)


def test_calculated_columns_and_tables(tmp_path):
    extra = "table Customers\n\tcolumn spent = [Revenue]\n"
    check(tmp_path, extra, ["Customers.spent"], f"orders.amount {CUSTOMER_KEYS}")
    extra = table("Big", "", "FILTER(Orders, [cost] > 9)", kind="calculated")
    extra += "table Big\n\tcolumn note\n\t\tsourceColumn: Orders[note]\n"
    check(tmp_path, extra, ["Big.note"], "orders.note orders.cost")


def test_row_level_security_reaches_the_tables_that_it_filters(tmp_path):
    role = "role Reps\n\ttablePermission Customers = [tier] = USERNAME()\n"
    check(tmp_path, role, ["[Revenue]"], f"orders.amount customers.tier {CUSTOMER_KEYS}")
    check(tmp_path, role, ["Products.name"], "products.name")


def test_sort_columns_hierarchies_and_date_parts(tmp_path):
    extra = (
        "table Products\n\tcolumn name\n\t\tsortByColumn: rank\n"
        "\thierarchy Tree\n\t\tlevel Top\n\t\t\tcolumn: name\n\t\tlevel Leaf\n\t\t\tcolumn: id\n"
    )

    def level(inner, name):
        hierarchy = {"Hierarchy": {"Expression": inner, "Hierarchy": "Tree"}}
        return {"HierarchyLevel": {"Expression": hierarchy, "Level": name}}

    top = level({"SourceRef": {"Entity": "Products"}}, "Top")
    check(tmp_path, extra, [top], "products.name products.rank")
    dated = {"PropertyVariationSource": {**field("Orders.shipped")["Column"], "Name": "Variation"}}
    check(tmp_path, extra, [level(dated, "Year")], "orders.shipped")


def test_a_field_parameter_may_show_any_of_its_fields(tmp_path):
    rows = '{("A", NAMEOF(Products[name]), 0), ("B", NAMEOF(Days[month]), 1)}'
    extra = table("Axis", "pick", rows, kind="calculated")
    expected = f"products.name days.month orders.amount {PRODUCT_KEYS} {DAY_KEYS}"
    check(tmp_path, extra, ["Axis.pick", "[Revenue]"], expected)


def test_a_calculation_group_counts_where_it_is_used(tmp_path):
    extra = (
        "table Time\n\tcalculationGroup\n\t\tcalculationItem YTD = ```\n"
        "CALCULATE(SELECTEDMEASURE(), DATESYTD(Days[day]))\n\t\t\t```\n\tcolumn item\n"
    )
    sliced = page(visual("S", "Time.item", kind="slicer"), visual("V", "[Revenue]"))
    other = page(visual("W", "[Revenue]"), title="Other")
    imported = import_project(tmp_path, STAR + extra, sliced, other)
    assert reaching(imported) == {"orders.amount", "orders.day", "days.day"}
    assert reaching(imported, "W") == {"orders.amount"}


def test_format_strings_kpis_and_aggregation_tables(tmp_path):
    extra = (
        "table Orders\n\tmeasure M =\n\t\t\t1\n\t\tformatStringDefinition = MAX(Orders[note])\n"
        "\t\tkpi\n\t\t\ttargetExpression = SUM(Orders[cost])\n"
    )
    check(tmp_path, extra, ["[_M Status]"], "orders.note orders.cost")
    extra = table("Totals", "total") + "table Totals\n\tcolumn total\n\t\talternateOf\n"
    extra += "\t\t\tbaseColumn: Orders.amount\n"
    shown = page(visual("V", "[Revenue]"), visual("W", "Orders.note"))
    assert titles(import_project(tmp_path, STAR + extra, shown), "totals.total") == {"V"}


def test_a_filter_of_one_query_reaches_only_the_visuals_on_its_table(tmp_path):
    query = f"Table.SelectRows({source('orders')}, each [is_paid])"
    tmdl = table("Orders", "id", query, "measure N = COUNTROWS(Orders)") + table("Days", "day")
    imported = import_project(tmp_path, tmdl, page(visual("V", "[N]"), visual("W", "Days.day")))
    assert titles(imported, "orders.is_paid") == {"V"}
    assert titles(imported, "orders.id") == set()


@pytest.mark.parametrize("dax", ["SUM(Orders[amount]", "[Gone]", "COUNTROWS('Gone')"])
def test_a_formula_that_cannot_be_resolved_is_unknown(tmp_path, dax):
    shown = page(visual("V", "[M]"), visual("W", "[Revenue]"))
    imported = import_project(tmp_path, STAR + f"table Orders\n\tmeasure M = {dax}\n", shown)
    assert imported.tiles("shop.regions.name") == {("Sales", "Main / V"): {"unknown"}}


@both_layouts
def test_filters_of_a_visual_a_page_and_the_report(tmp_path, layout):
    first = page(
        visual("A", "[Revenue]", filters=["Orders.cost"]),
        visual("B", "[Revenue]"),
        filters=["Products.name"],
    )
    second = page(visual("C", "[Revenue]"), title="Other")
    imported = import_project(tmp_path, STAR, first, second, layout=layout, filters=["Orders.note"])
    assert imported.tiles("shop.orders.cost") == {("Sales", "Main / A"): {"inspect"}}
    assert titles(imported, "products.name") == titles(imported, "orders.product_id") == {"A", "B"}
    assert titles(imported, "orders.note") == {"A", "B", "C"}
    assert titles(imported, "products.rank") == set()


@both_layouts
def test_a_slicer_filters_the_related_visuals_of_its_page(tmp_path, layout):
    first = page(
        visual("S", "Products.name", kind="slicer"),
        visual("A", "[Revenue]"),
        visual("Unrelated", "sum Refunds.value"),
        visual("Off", "[Revenue]"),
        unlinked=[("S", "Off")],
    )
    second = page(visual("C", "[Revenue]"), title="Other")
    imported = import_project(tmp_path, STAR, first, second, layout=layout)
    assert titles(imported, "products.name") == {"S", "A"}
    assert titles(imported, "orders.product_id") == {"A"}


@both_layouts
def test_the_keys_that_a_click_crosses_count_for_the_visual_that_is_clicked(tmp_path, layout):
    first = page(
        visual("A", "Products.name"), visual("B", "[Revenue]"), visual("C", "Regions.name")
    )
    detail = page(visual("D", "sum Refunds.value"), title="Detail", is_drillthrough=True)
    imported = import_project(tmp_path, STAR, first, detail, layout=layout)
    assert titles(imported, "orders.product_id") == {"A"}
    assert titles(imported, "refunds.customer_id") == {"C"}
    assert titles(imported, "orders.day") == set()


@both_layouts
def test_report_measures_formatting_and_bookmarks(tmp_path, layout):
    color = {"properties": {"fill": {"solid": {"color": {"expr": field("[Color]")}}}}}
    stale = {"selector": {"data": [{"scopeId": field("Orders.gone")}]}}
    shown = page(
        visual("A", "Orders.day", objects={"dataPoint": [color, stale]}), visual("B", "Orders.day")
    )
    state = {"visualContainers": {"B": {"filters": {"byExpr": [card("Orders.note")]}}}}
    imported = import_project(
        tmp_path,
        STAR,
        shown,
        layout=layout,
        measures={"Color": "IF([Loss], 1)", "Loss": "[Revenue] < SUM(Orders[cost])"},
        bookmarks=[{"explorationState": {"sections": {"Main": state}}}],
    )
    assert reaching(imported, "A") == {"orders.day", "orders.amount", "orders.cost"}
    assert reaching(imported, "B") == {"orders.day", "orders.note"}
    assert not imported.problems("Sales")


@both_layouts
def test_titles_questions_and_missing_fields(tmp_path, layout):
    shown = page(
        visual("", "[Revenue]", kind="card"),
        visual("", "[Revenue]", kind="card"),
        visual("Today's", "Products.gone"),
        visual("Ask", kind="qnaVisual"),
    )
    imported = import_project(tmp_path, STAR, shown, layout=layout)
    assert titles(imported, "orders.amount") == {"card", "card (2)", "Ask"}
    assert imported.tiles("shop.products.other") == {("Sales", "Main / Today's"): {"unknown"}}
