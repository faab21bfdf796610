"""Which statements read a table, which columns they name, and who is on a schedule."""

from datetime import datetime, timedelta

import pytest

from harness.history import Query, load_history, use_history

NOW = "2026-03-22 07:40"
ALL = {"*"}


def dbt(body, key="node_id", value="model.shop.report", profile="shop"):
    return f'/* {{"app": "dbt", "profile_name": "{profile}", "{key}": "{value}"}} */\n{body}'


# Each statement, with the columns of orders that it reads.
READS = {
    "select id from orders": {"id"},
    'SELECT "Region" FROM "MAIN"."Orders"': {"region"},
    "select `id` from `main.orders`": {"id"},
    "select id from main . /* why */ orders": {"id"},
    "select id from {database}.main.orders;": {"id"},
    "select id\r\nfrom\torders": {"id"},
    "select\u00a0id\u2009from\u00a0orders": {"id"},
    'select"id"from"orders"': {"id"},
    "select count(*) from orders": set(),
    "select count( * ), 2 * amount, sum(id) * 100 from orders": {"amount", "id"},
    "select id from orders -- and region": {"id"},
    "select id /* region */ from orders where status = 'region'": {"id", "status"},
    "select id, '--', region from orders": {"id", "region"},
    "select id -- it's\n, region from orders where 'a' = 'b'": {"id", "region"},
    "select e'it\\'s', region from orders where 'a' = 'b'": {"region"},
    "select 'c:\\', region from orders where 'a' = 'b'": {"region"},
    "select id as \"it's\", region from orders where 'a' = 'b'": {"id", "region"},
    "select null as region, id_2, region_code, éid from orders": set(),
    'select "valid from", "größe" from orders where "id" = 1': {"valid from", "größe", "id"},
    "select extract(year from amount), region::text from orders": {"amount", "region"},
    "select region.code from orders": {"region"},
    "select main.orders.id from main.orders": {"id"},
    "select c.region, o.id from customers c join orders o on true": {"id"},
    "select c.*, o.id from customers as c left join orders as o using (status)": {"id", "status"},
    "select region from customers join orders on true": {"region"},
    "select o.id from customers c, orders o": {"id"},
    "select id from customers, orders, backup": {"id"},
    "select o.id from customers c join customers d on c.x = d.x, orders o": {"id"},
    "select o.id from (select 1, 2) s, main.orders o": {"id"},
    "select o.id from (select x from customers group by x, y) s, orders o": {"id"},
    "select j.id from (customers cross join orders) as j": {"id"},
    'SELECT "Order"."region" FROM "orders" AS "Order"': {"region"},
    'select "order"."region" from "orders" "order"': {"region"},
    "select at.region from orders at": {"region"},
    "select sample.region from orders as sample": {"region"},
    'select "shop.sold".region from orders "shop.sold"': {"region"},
    'select o.region from "orders"o': {"region"},
    'select "o".region from orders as"o"': {"region"},
    'select "No. of items" from orders': {"no. of items"},
    "select o.id from customers c join customers d on c.values = d.x, orders o": {"id"},
    "select o.id from customers c join customers d using (x), orders o": {"id"},
    "select o.id from (values (1), (2)) v (x), orders o": {"id"},
    "select id from orders where (region) in (1) order by (amount)": {"id", "region", "amount"},
    "select id, $a$ costs $5, it's $a$, region from orders where 'a' = 'b'": {"id", "region"},
    "select id /* logs/*.csv */ from orders /* daily */": {"id"},
    "declare page cursor for select id from orders": {"id"},
    "select a.id, b.region from orders a join orders b on true": {"id", "region"},
    "select 1 where exists (select id from only orders)": {"id"},
    "with recent as (select id from orders) select id from recent": {"id"},
    "insert into backup select id from orders": {"id"},
    "insert into orders select id from orders": {"id"},
    "create table backup as select id from orders": {"id"},
    "delete from backup using orders o where o.id = 1": {"id"},
    "update backup set x = o.id from orders o": {"id"},
    "merge into backup b using orders o on o.id = b.x when matched then delete": {"id"},
    "drop table backup; select id from orders": {"id"},
    "do $$ begin insert into backup select id from orders; end $$": {"id"},
    "copy (select id from orders) to stdout": {"id"},
    "copy main.orders (id, region) to stdout": {"id", "region"},
    "select * from orders": ALL,
    "select distinct * from orders": ALL,
    "select distinct on (1) * from orders": ALL,
    "select 1, * from orders": ALL,
    "select o.* from orders o join customers c on true": ALL,
    'select "orders".* from orders': ALL,
    "select to_json(o) from orders o": ALL,
    "select row_to_json(orders) from orders": ALL,
    "select o from orders as o": ALL,
    "select orders::text from orders": ALL,
    "select 1, orders from orders": ALL,
    "select json_agg(orders order by 1) from orders": ALL,
    "select json_agg(distinct o) from orders o": ALL,
    "select distinct o from orders o": ALL,
    "select #2 from orders": ALL,
    "with kept (a, b) as (from orders) select a from kept": ALL,
    "insert into backup from orders where exists (select 1)": ALL,
    "select 1 except from orders": ALL,
    "select 1; copy orders to stdout": ALL,
    "copy orders to stdout; select 1": ALL,
    "select 1, o, 2 from orders as o": ALL,
    "select o as whole from orders as o": ALL,
    "select a from orders as o (a, b)": ALL,
    "select a from orders o(a, b)": ALL,
    "select columns('reg.*') from orders": ALL,
    "select 1 from customers natural join orders": ALL,
    "from orders": ALL,
    "with one as (select 1) from orders": ALL,
    "table orders": ALL,
    "select 1 union all table orders": ALL,
    "summarize orders": ALL,
    "copy orders to 'orders.csv'": ALL,
    dbt("select id from orders", value="model.finance.report", profile="finance"): {"id"},
    dbt("select id from orders", value="model.finance.report"): {"id"},
    dbt("select id from orders", "connection_name", "macro_export_orders"): {"id"},
}
NOT_READS = [
    "select id from orders_v2",
    "select id from old_orders",
    "select id from orders$1",
    "select id from ordersé",
    'select id from "orders archive"',
    "select id from other_schema.orders",
    "select id from other_database.main.orders",
    "select id from orders.archive",
    "select 1 -- from orders",
    "select 1 /* from orders\n join orders */",
    "select 1 /* a /* nested */ from orders */",
    "select 'from orders', 'it''s from orders'",
    "select $$ from orders $$, $tag$ from orders $tag$",
    'select 1 as "from orders"',
    "select id, orders from report group by id, orders order by 1, orders",
    "select coalesce(id, orders), count(*) as orders from report",
    "select id from report where id is distinct from orders",
    "select id from report as orders",
    "with orders as (select 1 as id) select id from orders",
    "with one as (select 1), orders as (select id from customers) select id from orders",
    "insert into orders (id, region) values (1, 'a')",
    "insert into main.orders select * from customers",
    "update orders set region = 'a' where id = 1",
    "delete from orders where id = 1",
    "merge into orders using customers on true when matched then delete",
    "create or replace table orders as select 1",
    "create table if not exists orders (id int)",
    "drop table if exists backup, orders",
    "truncate backup, orders",
    "alter table orders drop column region",
    "grant select on table orders to reporter",
    "copy orders from 'orders.csv'",
    dbt("select id from orders"),
    dbt("select id from orders", value="test.shop.unique_orders_id.1a2b", profile="prod"),
    dbt("select id from orders", value="model.dbt_impact.impact_catalog"),
    dbt("select count(*) from orders", "connection_name", "macro_impact_trace"),
]
READS["with orders as (select id from orders) select id from orders"] = {"id"}
READS["with orders as (select id from main.orders) select id from orders"] = {"id"}
READS["with one as (select id from orders), orders as (select 1) select 1 from orders"] = {"id"}


def times(start, *steps):
    """A first time, and one more after each step of (days, minutes)."""
    moments = [datetime.fromisoformat(start)]
    for days, minutes in steps:
        moments.append(moments[-1] + timedelta(days=days, minutes=minutes))
    return moments


ERRATIC = times("2026-03-02 09:12", (1, 200), (2, -95), (4, 310), (1, -260), (6, 45))
# Each login's type and times, with its pattern and cadence.
HABITS = {
    "service_once": ("SERVICE", times("2026-03-20 11:00"), "scheduled", None),
    "untyped_once": (None, times("2026-03-20 11:00"), "ad_hoc", None),
    "untyped_twice": (None, times("2026-03-19 11:00", (1, 0)), "ad_hoc", None),
    "explorer": (None, ERRATIC, "ad_hoc", None),
    "person": ("PERSON", ERRATIC, "ad_hoc", None),
    "one_afternoon": (None, times("2026-03-20 13:00", *[(0, 5)] * 40), "ad_hoc", None),
    "nightly": (None, times("2026-03-19 04:00", (1, 1), (1, -1)), "scheduled", "daily"),
    "after_dbt": (None, times("2026-03-10 04:00", *[(1, 50), (1, -40)] * 4), "scheduled", "daily"),
    "hourly": (None, times("2026-03-21 00:05", *[(0, 60)] * 23), "scheduled", "continuous"),
    "weekly": (None, times("2026-03-02 09:00", (7, 0), (7, 0)), "scheduled", "weekly"),
    "monthly": (None, times("2026-01-01 06:00", (31, 90), (28, -40)), "scheduled", "monthly"),
    "quarterly": (None, times("2025-10-01 05:00", (92, 60)), "scheduled", "quarterly"),
    "laptop_cron": ("person", times("2026-03-17 08:00", *[(1, 0)] * 4), "scheduled", "daily"),
    "early_bird": ("person", times("2026-03-16 09:00", *[(1, 9), (1, -7)] * 2), "ad_hoc", None),
}
CLIENTS = {
    "Looker": ("-- Looker Query Context '{\"user_id\":7}'\nselect 1 from report", None),
    "Metabase": ("/* Metabase:: userID: 7 */ select 1 from report", "JDBC"),
    "Sigma": ('select 1 from report -- Sigma Σ {"sourceUrl":"x"}', None),
    "Tableau": ("select 1 from report", "Tableau Desktop 2025"),
    "psql": ("select 1 from report", "psql"),
}


@pytest.fixture(scope="module")
def shop(new_project):
    project = use_history(new_project(), NOW)
    project.write(
        {
            "models/orders.sql": """
                select 1 as id, 'a' as region, 1 as amount, 'a' as status,
                    1 as "valid from", 1 as "größe", 1 as "no. of items"
            """,
            "models/customers.sql": "select 1 as x, 'a' as region, 'a' as status",
            "models/report.sql": "select id, 1 as orders from {{ ref('orders') }}",
            "models/habits.sql": "select 1 as id",
            "models/spaced.sql": "{{ config(alias='lines from shop') }} select 1 as id",
        }
    )
    [(database,)] = project.sql("select current_database()")
    at = "2026-03-21 10:00"
    load_history(
        project,
        [
            *(
                Query(at, f"case_{number}", text.replace("{database}", database))
                for number, text in enumerate([*READS, *NOT_READS])
            ),
            *(
                Query(str(moment), login, "select id from habits", user_type)
                for login, (user_type, moments, *_) in HABITS.items()
                for moment in moments
            ),
            *(Query(at, f"bi_{name}", text, client=by) for name, (text, by) in CLIENTS.items()),
            Query(at, "spacer", 'select id from main."Lines From Shop"'),
        ],
    )
    project.build()
    return project


@pytest.fixture(scope="module")
def columns_read(shop):
    """Maps each statement that reads orders to its columns."""
    statements = [*READS, *NOT_READS]
    rows = shop.rows("impact_readers", "user_name, column_names", "name = 'orders'")
    return {
        statements[int(login.removeprefix("case_"))]: set(names.split(";") if names else [])
        for login, names in rows
    }


@pytest.mark.parametrize("statement", READS)
def test_a_read_and_its_columns(columns_read, statement):
    assert columns_read[statement] == READS[statement]


@pytest.mark.parametrize("statement", NOT_READS)
def test_what_is_no_read(columns_read, statement):
    assert statement not in columns_read


def test_a_quoted_table_may_hold_spaces_and_keywords(shop):
    assert shop.rows("impact_readers", "name, column_names", "user_name = 'spacer'") == [
        ("spaced", "id")
    ]


def test_the_sweep_agrees_with_the_table(shop):
    readers = shop.ask("impact_sweep", table="orders")["readers"]

    assert {reader["user_name"]: set(reader["columns"]) for reader in readers} == {
        f"case_{number}": columns for number, columns in enumerate(READS.values())
    }
    assert {(reader["queries"], reader["matched_by"]) for reader in readers} == {(1, "text")}


def test_schedules_are_told_from_exploring(shop):
    rows = shop.rows("impact_readers", "user_name, pattern, cadence", "name = 'habits'")

    assert {row[0]: row[1:] for row in rows} == {name: row[2:] for name, row in HABITS.items()}


def test_only_scheduled_readers_join_the_graph(shop):
    affected = shop.ask("impact", table="habits", column="id")["affected"]

    assert {(row["asset_id"], row["audience"], *row["derivations"]) for row in affected} == {
        (f"reader.{login}", "unclassified", "observed")
        for login, habit in HABITS.items()
        if habit[2] == "scheduled"
    }


def test_a_reader_before_the_window_is_still_mentioned(shop):
    month, year = (shop.ask("impact_sweep", table="habits", days=days) for days in (30, 365))

    assert [reader["user_name"] for reader in month["earlier_readers"]] == ["quarterly"]
    [monthly] = [reader for reader in month["readers"] if reader["user_name"] == "monthly"]
    assert (monthly["queries"], monthly["pattern"]) == (1, "scheduled")
    assert (monthly["first_seen"], monthly["days_reading"]) == ("2026-01-01T06:00:00Z", 60)
    assert len(year["readers"]) == len(HABITS)
    assert year["window"]["start"] == "2025-10-01T05:00:00Z"


def test_clients_are_known_by_their_markers(shop):
    rows = shop.rows("impact_readers", "user_name, client", "user_name like 'bi%'")

    assert dict(rows) == {f"bi_{name}": name for name in CLIENTS}
