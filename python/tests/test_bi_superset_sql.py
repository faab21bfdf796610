"""Superset's virtual datasets, their Jinja, and connections."""

import pytest

from testkit.superset import (
    ORDERS,
    causes,
    chart,
    dashboard,
    dataset,
    import_assets,
    orders,
    reached,
    sql,
    where,
)

EVERY = {*ORDERS.split(), "unlisted"}
START = "select id as shown, note from orders "
MANY_FILTERS = "".join(
    f"{{% if url_param('p{at}') %}} and tax = {at} {{% endif %}}" for at in range(20)
)


def virtual(tmp_path, text, tile=None, **more):
    model = dataset("view", "shown", sql=text, **more)
    tile = tile or chart("Tile", on="view", groupby=["shown"])
    return import_assets(tmp_path, orders(metrics={"revenue": "sum(amount)"}), model, tile)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (START + "where tax > 0;", "id tax"),
        (START + "where region in {{ filter_values('r') | where_in }}", "id region"),
        (START + """where tax in ({{ "'" + "','".join(filter_values('r')) + "'" }})""", "id tax"),
        (START + """where tax in ('{{ filter_values('r') | join("','") }}')""", "id tax"),
        (START + "where tax = '{{ filter_values('r')[0] }}' {# or note #}", "id tax"),
        (START + "where placed_at > '{{ from_dttm }}'", "id placed_at"),
        (START + "where region like '%{{ url_param('r', 'x') }}%'", "id region"),
        (START + "where region = '{{ current_username() }}'", "id region"),
        (START + "where tax = {{ current_user_id() }} limit {{ row_limit }}", "id tax"),
        (START + "where tax = {{ url_param('t') | int }}", "id tax"),
        (
            "{% set t = get_time_filter('x') %}" + START + "where placed_at > {{ t.from_expr }}",
            "id placed_at",
        ),
        (
            "select {% if a %}id{% elif b %}tax{% else %}amount{% endif %} as shown from orders",
            "id tax amount",
        ),
        ("{% set c = 'id' if a else 'tax' %}select {{ c }} as shown from orders", "id tax"),
        (
            "{% set c = 'id' %}{% if a %}{% set c = 'tax' %}{% endif %}"
            "select {{ c }} as shown from orders",
            "id tax",
        ),
        (
            "select {% for c in ['id', 'tax'] %}{{ c }}{% if not loop.last %} + {% endif %}"
            "{% endfor %} as shown from orders",
            "id tax",
        ),
        (
            START + "where true {% for f in get_filters('r') %}{% if f.get('op') == 'IN' %}"
            "and region in {{ f.get('val') | where_in }}{% endif %}{% endfor %}",
            "id region",
        ),
        (
            "select {% if a %}({% endif %}id{% if not a %}{% else %} + tax){% endif %} as shown "
            "from orders",
            "id tax",
        ),
        (START + "where true" + MANY_FILTERS, "id tax"),
        (START + "where tax = any('{{1,2},{3,4}}')", "id tax"),
        ("select tax as shown from {{ dataset(1) }}", "tax"),
        ("select revenue as shown from {{ dataset(1, True, columns=['note']) }}", "amount note"),
        ("select {{ metric('revenue', 1) }} as shown from orders", "amount"),
    ],
)
def test_every_branch_of_a_template_is_traced(tmp_path, text, expected):
    imported = virtual(tmp_path, text)

    assert reached(imported) == set(expected.split())
    assert not causes(imported, "problem") | causes(imported, "blind")


@pytest.mark.parametrize(
    ("text", "is_blind"),
    [
        ("select {{ url_param('c') }} as shown from orders", False),
        ("select \"{{ url_param('c') }}\" as shown from orders", False),
        ("select c_{{ current_user_id() }} as shown from orders", False),
        ("select {{ 'ID' | lower }} as shown from orders", False),
        (START + "where (((", False),
        (START + "join t_{{ url_param('t') }} using (id)", True),
        (START + "where {{ our_macro() }}", True),
        (START + "join {{ dataset(99) }} using (id)", True),
        (START + "{% include 'more.sql' %}", True),
        ("{% set c = ['id'] %}{% set _ = c.append('tax') %}select {{ c|join }} from orders", True),
        (START + "where {{ metric('loop') }}", True),
        ("select " + MANY_FILTERS.replace("and", "+").replace("'p", "'q") + " from orders", True),
    ],
)
def test_a_template_that_may_write_sql_is_unknown(tmp_path, text, is_blind):
    imported = virtual(tmp_path, text, metrics={"loop": "{{ metric('loop') }}"})

    assert reached(imported) == EVERY
    assert bool(causes(imported, "blind")) == is_blind
    assert "dbt_impact" not in imported.text


def test_template_parameters_are_written_in(tmp_path):
    text = "select {{ c }} as shown from {{ t }}"

    imported = virtual(tmp_path, text, template_params='{"c": "tax", "t": "orders"}')

    assert reached(imported) == {"tax"}


def test_a_query_fails_without_a_column_that_no_chart_shows(tmp_path):
    assert virtual(tmp_path, START).failing("sales.orders.note") == {"view"}


def test_ad_hoc_sql_reads_the_columns_of_the_query_and_other_tables(tmp_path):
    metric = sql("max(virtual_table.note) || (select max(m.tier) from members m)")
    tile = chart("Tile", on="view", metrics=[metric], adhoc_filters=[where("only_for_jinja")])

    imported = virtual(tmp_path, START, tile)

    assert reached(imported) == {"note"}
    assert reached(imported, "members", "tier id") == {"tier"}


def test_a_filter_that_only_a_template_reads_reaches_the_tile(tmp_path):
    model = dataset(
        "view", "shown", sql=START + "where tax in {{ filter_values('tier')|where_in }}"
    )
    tile = chart("Tile", on="view", groupby=["shown"])
    target = {"datasetUuid": "dataset-members", "column": {"name": "tier"}}
    control = {"filterType": "filter_select", "targets": [target]}
    board = dashboard("Board", [tile], native_filter_configuration=[control])

    imported = import_assets(tmp_path, model, dataset("members", "id tier"), tile, board)

    assert reached(imported, "members", "id tier", "Tile") == {"tier"}


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        ("postgresql://reader:hunter2@db.internal/shop?sslmode=require", ("shop", "")),
        ("postgresql://reader:hunt@er2/x@db.internal/shop", ("shop", "")),
        ("postgresql://db.internal/shop?password=x@y/hunter2", ("", "")),
        ("snowflake://reader:hunter2@db.internal/SHOP/Sales?role=reader", ("shop", "sales")),
        ("mysql+mysqldb://reader:hunter2@db.internal/sales", ("", "sales")),
        ("starrocks://reader:hunter2@db.internal:9030/lake.sales", ("lake", "sales")),
        ("bigquery://shop-1/sales", ("shop-1", "sales")),
        ("databricks://token:hunter2@db.internal?catalog=shop&schema=sales", ("shop", "sales")),
        ("duckdb:////home/reader/db.internal", ("", "")),
        ("acme://reader:hunter2@db.internal/hunter2", ("", "")),
    ],
)
def test_an_address_gives_only_the_database_and_schema(tmp_path, address, expected):
    imported = import_assets(tmp_path, orders(schema=None), chart("Tile"), address=address)

    tables = (line for line in imported.lines if line["record"] == "table")
    assert {(each["source_database"], each["source_schema"]) for each in tables} == {expected}
    assert not any(each in imported.text for each in ("reader", "hunt", "db.internal"))


def test_an_address_gives_the_dialect(tmp_path):
    model = dataset("view", "shown", sql="select top 5 [tax] as shown from orders")
    tile = chart("Tile", on="view", groupby=["shown"])

    assert reached(import_assets(tmp_path, model, tile, address="mssql+pymssql://h/d")) == {"tax"}


def test_a_spreadsheet_is_no_table(tmp_path):
    imported = import_assets(
        tmp_path, orders(), chart("Tile", groupby=["id"]), address="gsheets://"
    )

    assert not reached(imported)
    assert not imported.problems("Tile")
