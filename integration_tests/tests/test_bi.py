"""What the package makes of a BI import. python/tests has the importers themselves."""

import json
from datetime import date

import pytest

from dbt_impact.bi.content import Content
from dbt_impact.bi.graph import Graph
from dbt_impact.bi.options import Options
from dbt_impact.bi.seed import Line, seed_lines
from dbt_impact.bi.sources import Table
from dbt_impact.bi.sql import Sql, engine_named
from dbt_impact.bi.uses import ANY, TableName, blind, computed, filtering, unknown
from dbt_impact.cli import main
from dbt_impact.diff import report
from dbt_impact.project.seeds import write_csv
from harness.project import effects, names

ORDERS, SHOPS, STAFF = (Table(TableName(name, "main")) for name in ("orders", "shops", "staff"))
SQL = Sql(engine_named("postgres"), TableName("", "main"))
TODAY = date(2026, 3, 20)


def dataset_on(content, name, source, columns):
    dataset = content.dataset("dataset", name, name)
    dataset.require(source.rows)
    for column in columns.split():
        dataset.define(column.title(), source.column(column), line=7)
    return dataset


def dashboard(content, name, **tiles):
    board = content.report("dashboard", name, name)
    for tile, uses in tiles.items():
        board.add(tile, f"{tile} field", uses)
    return board


def sound_content():
    content = Content("superset")
    orders = dataset_on(content, "orders", ORDERS, "amount region note paid")
    orders.file = "datasets/orders.yaml"
    orders.define("Revenue", computed(orders.column("Amount")))
    sales = dashboard(content, "Sales", Monthly=orders.column("Revenue"))
    sales.add("Monthly", "Paid", filtering(orders.column("Paid")))
    sales.url, sales.owner, sales.folder = "https://bi.example/d/1", "Ada Thread", "Finance/Board"
    sales.view_count, sales.last_viewed_on = 900, TODAY
    dashboard(content, "=Regions", Map=orders.column("Region")).folder = "Finance"

    query = SQL.query("select wage, grade from staff where is_active")
    pay = dataset_on(content, "pay query", query, "wage grade")
    dashboard(content, "Wages", Total=pay.column("Wage")).folder = "Financed"

    model = content.dataset("model", "m", "Shop model")
    model.is_extract = True
    model.load("shops[city]", SHOPS.column("city"))
    model.load("shops[size]", SHOPS.column("size"))
    model.load("staff[badge]", STAFF.column("badge"))
    dashboard(content, "Cities", Count=model.column("shops[city]"))
    dashboard(content, "007", Badges=model.column("staff[badge]"))

    joined = SQL.query("select rent from shops join staff using (shop_id)")
    dashboard(content, "Rents", Rent=joined.column("rent") | joined.rows)
    unused = dashboard(content, "Old", Everything=ORDERS.column(ANY))
    unused.view_count, unused.created_on = 0, date(2020, 1, 1)
    return content


def write_import(project, content, day=TODAY, name="impact_bi_superset"):
    lines = seed_lines(Graph(content, Options()), day)
    write_csv(project.root / f"seeds/{name}.csv", [Line._fields, *lines], ",")


def make_shop(new_project):
    project = new_project().write(
        {
            "models/raw.sql": "select 1 as id, 2 as cents, 'a' as place, true as is_real",
            "models/orders.sql": "select id, cents as amount, place as region, 'n' as note,"
            " true as paid from {{ ref('raw') }} where is_real",
            "models/shops.sql": "select 1 as shop_id, 'c' as city, 3 as size, 4 as rent",
            "models/staff.sql": "select 1 as shop_id, 5 as wage, 6 as grade, true as is_active,"
            " 'b' as badge, 7 as age",
            "seeds/people.csv": """
                name,audience,on_incident,owner,schedule
                folder:finance,internal,banner,,
                folder:/Finance/Board/,executive,,,
                folder:finance/board,internal,,,
                Wages,payment,hold,Bo Stamp,
                Shop model,,,,0 6 * * *
                """,
        }
    )
    project.configure(models={"shop": {"+materialized": "table"}})
    project.dbt("build", "--exclude", "package:dbt_impact")
    project.parse()
    write_import(project, sound_content())
    return project.configure(
        vars={
            "impact_bi_input": "impact_bi_superset",
            "impact_assets_input": "people",
            "impact_as_of": "2026-03-21 08:00",
        }
    )


@pytest.fixture(scope="module")
def shop(new_project):
    project = make_shop(new_project)
    project.build()
    return project


def reports(assets):
    return {each["name"] for each in assets if each["asset_type"] == "dashboard"}


def gaps(answer):
    return {(each["gap_type"], each["asset_id"]) for each in answer["gaps"]}


def test_a_column_reaches_its_tile_through_the_datasets_own_fields(shop):
    for answer in shop.ask_by_each_walk("impact", table="raw", column="cents"):
        assert {each["asset_id"]: each["effects"] for each in answer["affected"]} == {
            "model.shop.orders": ["copy"],
            "bi.superset.dataset.orders": ["transform"],
            "bi.superset.dashboard.sales": ["transform"],
            "bi.superset.dashboard.old": ["transform"],
        }
        assert reports(answer["unaffected"]) == {"=Regions"}
        sales = answer["affected"][0]
        assert sales["tiles"] == [{"tile": "Monthly", "fields": ["Monthly field"]}]
        assert (sales["columns"], sales["derivations"]) == (["Revenue"], ["imported", "parsed"])
        assert (sales["owner"], sales["url"]) == ("Ada Thread", "https://bi.example/d/1")


def test_text_names_tile_field_link_and_owner_and_folds_the_dataset(shop):
    text = shop.text("impact", table="orders", column="amount")

    assert "Sales: Monthly (Monthly field). https://bi.example/d/1" in text
    assert "Ada Thread" in text
    assert "Through BI datasets (1): orders." in text


def test_a_field_that_is_only_defined_is_a_mention(shop):
    answer = shop.ask("impact", table="staff", column="grade")

    assert effects(answer["affected"]) == {"pay query": ["mention"]}


def test_a_filter_affects_all_that_it_feeds(shop):
    of_tile = shop.ask("impact", table="orders", column="paid")
    of_dataset = shop.ask("impact", table="staff", column="is_active")

    assert effects(of_tile["affected"])["Sales"] == ["inspect"]
    assert reports(of_tile["unaffected"]) == {"=Regions"}
    assert effects(of_dataset["affected"]) == {"pay query": ["inspect"], "Wages": ["inherited"]}


def test_other_rows_reach_only_the_reports_on_that_table_of_a_model(shop):
    answer = shop.ask("impact", table="shops")
    upstream = shop.ask("impact", table="raw", column="is_real")

    assert reports(answer["affected"]) == {"Cities", "Rents"}
    assert reports(answer["unaffected"]) == {"007"}
    assert reports(upstream["affected"]) == {"Sales", "=Regions", "Old"}
    assert [tile["tile"] for tile in upstream["affected"][0]["tiles"]] == ["Monthly"]


def test_a_drop_breaks_the_field_and_its_tiles_and_no_others(shop):
    answer = shop.ask("impact", table="orders", column="amount", change="drop")

    assert {(each["name"], each["file"], each["line"]) for each in answer["broken"]} == {
        ("orders", "datasets/orders.yaml", 7),
        ("Sales", None, None),
    }
    assert reports(answer["unaffected"]) == {"=Regions"}


@pytest.mark.parametrize(
    ("table", "column", "dataset", "blocked"),
    [
        ("staff", "grade", "pay query", {"Wages"}),
        ("shops", "size", "Shop model", {"Cities", "007"}),
    ],
)
def test_a_drop_stops_a_query_or_an_extract_that_names_the_column(
    shop, table, column, dataset, blocked
):
    answer = shop.ask("impact", table=table, column=column, change="drop")

    assert names(answer["broken"]) == [dataset]
    assert {
        name for name, found in effects(answer["affected"]).items() if "blocked" in found
    } == blocked


def test_a_dropped_table_stops_the_whole_extract(shop):
    answer = shop.ask("impact", table="shops", change="drop")

    assert "Shop model" in names(answer["broken"])
    assert effects(answer["affected"])["007"] == ["blocked"]


def test_a_bare_name_in_a_join_counts_for_the_table_that_has_it(shop):
    rent = shop.ask("impact", table="shops", column="rent")

    assert names(rent["affected"]) == ["Rents"]
    assert "no column" in shop.error("impact", table="staff", column="rent")
    assert shop.ask("impact", table="staff", column="age")["affected"] == []


@pytest.mark.parametrize(
    ("since", "has_run"), [("2026-03-21 05:00", True), ("2026-03-21 07:00", None)]
)
def test_a_report_is_bad_once_its_extract_has_run(shop, since, has_run):
    answer = shop.ask("impact", table="shops", column="city", since=since)

    ran = {each["name"]: (each["already_ran"], each["ran_at"]) for each in answer["affected"]}
    assert ran == dict.fromkeys(
        ["Shop model", "Cities"], (has_run, has_run and "2026-03-21T06:00:00Z")
    )


def test_people_decide_by_row_or_by_the_deepest_folder(shop):
    assert shop.rows(
        "impact_assets", "name, audience, on_incident", "resource_type = 'bi_report'"
    ) == [
        ("007", "unclassified", None),
        ("=Regions", "internal", "banner"),
        ("Cities", "unclassified", None),
        ("Old", "unclassified", None),
        ("Rents", "unclassified", None),
        ("Sales", "executive", "banner"),
        ("Wages", "payment", "hold"),
    ]


def test_a_fresh_import_is_the_bi_inventory(shop):
    unlogged = shop.rows("impact_gaps", "detail", "gap_type = 'unlogged_paths'")

    assert ["impact_inventories.exports" in detail for (detail,) in unlogged] == [True]


def test_views_feed_the_catalog(shop):
    rows = shop.rows("impact_catalog", "name, view_count, last_viewed_on", "view_count is not null")

    assert rows == [("Old", 0, None), ("Sales", 900, TODAY)]


def test_a_trace_from_a_tile_finds_its_columns(shop):
    answer = shop.ask("impact_trace", table="Sales", column="monthly")

    columns = {each["asset_id"]: each["columns"] for each in answer["upstream"]}
    assert columns["model.shop.orders"] == ["amount", "paid"]


def test_the_way_to_a_dashboard_and_what_clears_another(shop):
    there = shop.ask("impact", table="orders", column="amount", to="Sales")
    cleared = shop.ask("impact", table="orders", column="amount", to="=Regions")

    assert [step["column"] for step in there["steps"]] == ["amount", "Revenue", "*"]
    assert there["steps"][-1]["expression"] == "Monthly: Monthly field"
    assert [each["evidence"] for each in cleared["cleared_by"]] == ["import"]


def test_an_incident_puts_a_banner_on_the_dashboard(shop):
    incident = shop.ask(
        "impact_incident", table="orders", column="amount", since="1h", reason="Doubled", open=True
    )

    assert shop.ask("impact_status", asset="Sales")["status"] == "banner"
    assert shop.ask("impact_status", asset="=Regions")["status"] == "ok"
    shop.ask("impact_resolve", incident_id=incident["incident_id"])


def test_a_review_follows_a_removed_column_into_the_tool(shop, tmp_path, capfd):
    shop.dbt("docs", "generate", "--exclude", "package:dbt_impact", "--target-path", str(tmp_path))
    before = shop.read("models/shops.sql")
    shop.write({"models/shops.sql": before.replace(" 'c' as city,", "")})
    options = ["--project-dir", str(shop.root), "--profiles-dir", str(shop.root)]
    capfd.readouterr()
    try:
        main(["diff", "--state", str(tmp_path), "--format", "json", *options])
    finally:
        shop.write({"models/shops.sql": before})

    review = json.loads(capfd.readouterr().out)
    assert set(names(review["broken"])) == {"Shop model", "Cities"}
    assert effects(review["affected"])["007"] == ["blocked"]
    assert reports(review["unaffected"]) == {"Rents"}
    assert all(each["causes"] for each in review["affected"])
    assert "It affects 2 consumers and 1 model." in report.verdict(review)


@pytest.fixture(scope="module")
def changing(new_project):
    project = make_shop(new_project).without_extras()
    project.write(
        {
            "models/other/shops_copy.sql": "{{ config(alias='shops', schema='old') }}"
            " select 1 as city",
            "seeds/by_hand.csv": """
                source_asset,source_column,target_asset,complete
                staff,age,Listed,true
                orders,amount,Blind,
                bi.looker.dataset.view,AMOUNT,amounts,
                bi.looker.dataset.view,Region,regions,
                """,
            "seeds/people.csv": "name,asset_type\namounts,export\nregions,export",
        }
    )
    project.dbt("build", "--full-refresh", "--exclude", "package:dbt_impact")
    return project


def test_what_is_not_known_is_never_cleared(changing):
    content = Content("looker")
    view = dataset_on(content, "view", ORDERS, "amount region")
    view.define("Templated", unknown("its SQL is templated", ORDERS.rows))
    dashboard(content, "Plain", A=view.column("Amount"))
    dashboard(content, "Templated", A=view.column("Templated"))
    dashboard(content, "Blind", A=view.column("Amount"), B=blind("a step is not followed"))
    dashboard(content, "Listed", A=view.column("Amount"), B=blind("a step is not followed"))
    for name, table in {
        "Elsewhere": TableName("nothing", "main"),
        "Production": TableName("orders", "prod"),
        "Bare": TableName("shops"),
    }.items():
        dashboard(content, name, A=Table(table).column("x"), B=STAFF.column("wage"))
    dashboard(content, "Other database", A=Table(TableName("staff", "main", "x")).column("wage"))
    write_import(changing, content, name="impact_bi_looker")
    inputs = ["impact_bi_superset", "impact_bi_looker"]
    changing.configure(vars={"impact_bi_input": inputs, "impact_edges_input": "by_hand"}).refresh()

    note = changing.ask("impact", table="orders", column="note")
    age = changing.ask("impact", table="staff", column="age")

    unknown_for_note = {
        name for name, found in effects(note["affected"]).items() if found == ["unknown"]
    }
    assert unknown_for_note == {"view", "Templated", "Blind", "Production", "regions"}
    assert reports(note["unaffected"]) == {"Plain", "Listed", "Sales", "=Regions"}
    assert "amounts" in names(note["unaffected"])
    assert effects(changing.ask("impact", table="orders.amount")["affected"])["amounts"] == ["read"]
    assert reports(age["affected"]) == {"Elsewhere", "Production", "Bare", "Listed"}
    assert "Other database" in reports(age["unaffected"])
    assert {gap for gap in gaps(note) if gap[0].startswith("bi_")} == {
        ("bi_unresolved", "bi.looker.dataset.view"),
        ("bi_unresolved", "bi.looker.dashboard.templated"),
        ("bi_source_unknown", "bi.looker.dashboard.blind"),
        ("bi_table_unmatched", "bi.looker.dashboard.elsewhere"),
        ("bi_table_unmatched", "bi.looker.dashboard.production"),
        ("bi_table_unmatched", "bi.looker.dashboard.bare"),
    }
    details = " ".join(each["detail"] for each in note["gaps"])
    assert "Bare reads shops, which may be model.shop.shops or model.shop.shops_copy." in details
    assert "Blind may read any table: a step is not followed." in details


@pytest.mark.parametrize("fault", ["old", "cut"])
def test_a_stale_or_cut_import_clears_no_dashboard(changing, fault):
    write_import(changing, sound_content(), date(2026, 2, 18) if fault == "old" else TODAY)
    if fault == "cut":
        lines = changing.read("seeds/impact_bi_superset.csv").splitlines(keepends=True)
        changing.write({"seeds/impact_bi_superset.csv": "".join(lines[:-3] + lines[-1:])})
    changing.configure(vars={"impact_bi_input": "impact_bi_superset", "impact_edges_input": ""})
    changing.refresh()

    answer = changing.ask("impact", table="orders", column="note")

    assert effects(answer["affected"])["=Regions"] == ["unknown"]
    assert answer["unaffected"] == []
    assert ("bi_import_stale", None) in gaps(answer)
    assert any("impact_inventories.bi" in each["detail"] for each in answer["gaps"])


def test_a_dropped_column_still_leads_to_its_tile(changing):
    write_import(changing, sound_content())
    changing.configure(vars={"impact_bi_input": "impact_bi_superset", "impact_edges_input": ""})
    changing.write({"models/shops.sql": "select 1 as shop_id, 3 as size, 4 as rent"}).build()

    answer = changing.ask("impact", table="model.shop.shops", column="city")

    assert (answer["change"], answer["column_state"]) == ("drop", "dropped")
    assert set(names(answer["broken"])) == {"Shop model", "Cities"}
    assert ("edge_on_missing_column", "bi.superset.model.m") in gaps(answer)


def test_a_second_import_with_the_same_ids_and_a_respelled_date(changing):
    write_import(changing, sound_content(), name="second")
    changing.write(
        {"seeds/second.csv": changing.read("seeds/second.csv").replace(",2026-03-20", ",3/20/2026")}
    )
    changing.configure(vars={"impact_bi_input": ["impact_bi_superset", "second"]}).refresh()

    assert ("bi_duplicate_id", None) in gaps(changing.ask("impact", table="orders.amount"))
