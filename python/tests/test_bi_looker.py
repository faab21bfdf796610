"""LookML views and explores, as the dashboards' tiles read them."""

import pytest
import yaml

from testkit.bi import run_import

VIEWS = """
view: orders {
  sql_table_name: shop.orders ;;
  dimension: id { primary_key: yes }
  dimension: customer_id { hidden: yes  sql: ${TABLE}.customer_id ;; }
  dimension: status { alias: [state] }
  dimension: amount { type: number  sql: ${TABLE}."GROSS" - discount ;; }
  dimension: tenant {}
  dimension: rank {}
  dimension: receipt {}
  dimension: size { case: { when: { sql: ${TABLE}.weight > 9 ;; label: "big" } else: "small" } }
  dimension: code {
    order_by_field: rank
    html: {{ value }} {{ status._rendered_value }} {% if tenant._is_filtered %}!{% endif %} ;;
    link: { label: "Receipt"  url: "https://shop.test/{{ orders.receipt._value }}" }
  }
  dimension: is_home { type: yesno  sql: ${customers.country} = 'NZ' ;; }
  dimension: raw_name { sql: customers.nickname ;; }
  dimension_group: created { type: time  timeframes: [date, hour6]  sql: ${TABLE}.created_at ;; }
  dimension_group: open { type: duration  sql_start: ${created_raw} ;; sql_end: closed_at ;; }
  measure: count { type: count }
  measure: revenue { type: sum  sql: ${amount} ;; }
  measure: largest { type: max  sql: ${amount} ;; }
  measure: paid { type: sum  sql: ${amount} ;; filters: [status: "paid"] }
  measure: old_paid { type: count  filters: { field: status  value: "paid" } }
  measure: codes { type: count_distinct  sql: ${code} ;; }
}
view: customers {
  sql_table_name: shop.customers ;;
  dimension: pk { primary_key: yes }
  dimension: id {}
  dimension: name {}
  dimension: email {}
  dimension: country {}
  dimension: region_id {}
  measure: count { type: count }
  measure: credit { type: sum  sql: ${TABLE}.credit ;; }
  set: public { fields: [name, country] }
}
view: regions {
  sql_table_name: shop.regions ;;
  dimension: id { primary_key: yes }
  dimension: name {}
}
view: items {
  sql_table_name: shop.items ;;
  dimension: id { primary_key: yes }
  dimension: order_id {}
  dimension: sku {}
  measure: units { type: sum  sql: ${TABLE}.units ;; }
}
"""
JOINS = """
  join: customers { sql_on: ${orders.customer_id} = ${customers.id} ;; }
  join: regions { sql_on: ${customers.region_id} = ${regions.id} ;; }
  join: items { relationship: one_to_many  sql_on: ${orders.id} = ${items.order_id} ;; }
"""
ORDERS = VIEWS + "explore: orders {" + JOINS + "}"


@pytest.fixture
def load(tmp_path):
    """Import a model, and a dashboard with these tiles: each a list of fields, or its settings."""

    def run(lookml, *arguments, explore="orders", **tiles):
        folder = tmp_path / "project"
        folder.mkdir(exist_ok=True)
        (folder / "shop.model.lkml").write_text(
            f'connection: "dw"\ninclude: "*.dashboard"\n{lookml}'
        )
        elements = [
            {"title": title, "model": "shop", "explore": explore}
            | (tile if isinstance(tile, dict) else {"fields": tile})
            for title, tile in tiles.items()
        ]
        board = [{"dashboard": "board", "title": "Board", "elements": elements}]
        (folder / "board.dashboard.lookml").write_text(yaml.safe_dump(board))
        return run_import(tmp_path, "looker", folder, "--dialect", "bigquery", *arguments)

    return run


def reached(seed, column):
    """The dashboard's tiles that are known to depend on a column of the schema `shop`."""
    tiles = seed.tiles(column if column.count(".") == 2 else f"shop.{column}").items()
    return {tile for (report, tile), kinds in tiles if report == "Board" and kinds - {"mention"}}


def records(seed, name="Board"):
    return {record for record, _ in seed.problems(name)}


def test_a_tile_reads_only_its_own_fields(load):
    seed = load(ORDERS, a=["orders.state"], b=["orders.revenue"], c=["orders.size"])
    assert reached(seed, "orders.status") == {"a"}
    assert reached(seed, "orders.gross") == reached(seed, "orders.discount") == {"b"}
    assert reached(seed, "orders.weight") == {"c"}
    assert reached(seed, "orders.size") == reached(seed, "orders.amount") == set()
    assert not seed.problems("Board")


def test_the_members_of_a_dimension_group(load):
    seed = load(ORDERS, day=["orders.created_hour6"], age=["orders.days_open"], n=["orders.count"])
    assert reached(seed, "orders.created_at") == {"day", "age"}
    assert reached(seed, "orders.closed_at") == {"age"}


def test_the_filters_of_a_measure(load):
    seed = load(ORDERS, new=["orders.paid"], old=["orders.old_paid"], all=["orders.revenue"])
    assert reached(seed, "orders.status") == {"new", "old"}


def test_links_html_and_order_count_only_where_the_field_is_shown(load):
    seed = load(ORDERS, shown=["orders.code"], counted=["orders.codes"])
    for column in ("status", "receipt", "rank"):
        assert reached(seed, f"orders.{column}") == {"shown"}
    assert reached(seed, "orders.tenant") == set()


def test_a_join_counts_only_for_the_tiles_that_need_it(load):
    seed = load(
        ORDERS,
        alone=["orders.status"],
        far=["regions.name"],
        through=["orders.is_home"],
        raw=["orders.raw_name"],
    )
    assert reached(seed, "orders.customer_id") == {"far", "through", "raw"}
    assert seed.tiles("shop.customers.region_id")["Board", "far"] == {"inspect"}
    assert reached(seed, "customers.region_id") == {"far"}
    assert reached(seed, "customers.country") == {"through"}
    assert reached(seed, "customers.nickname") == {"raw"}
    assert reached(seed, "items.order_id") == set()


def test_required_and_always_joins_foreign_keys_and_raw_columns(load):
    explore = """explore: orders {
      always_join: [customers]
      join: customers { foreign_key: customer_id }
      join: regions { sql_on: regions.code = orders.area ;; sql_where: regions.is_live ;; }
      join: items { required_joins: [regions]  sql_on: ${items.order_id} = ${orders.id} ;; }
    }"""
    seed = load(VIEWS + explore, alone=["orders.status"], skus=["items.sku"])
    assert reached(seed, "orders.customer_id") == reached(seed, "customers.pk") == {"alone", "skus"}
    for column in ("regions.code", "orders.area", "regions.is_live"):
        assert reached(seed, column) == {"skus"}
    assert reached(seed, "customers.id") == set()


@pytest.mark.parametrize(
    "clause",
    [
        "sql_always_where: ${customers.country} = '{{ _user_attributes['land'] }}' ;;",
        "sql_always_where: customers.country is not null ;;",
        "access_filter: { field: customers.country  user_attribute: land }",
        'always_filter: { filters: [customers.country: "NZ"] }',
        'conditionally_filter: { filters: [customers.country: "NZ"]  unless: [orders.status] }',
    ],
)
def test_filters_that_are_always_on(load, clause):
    seed = load(f"{VIEWS} explore: orders {{ {clause} {JOINS} }}", n=["orders.count"])
    assert reached(seed, "customers.country") == reached(seed, "customers.id") == {"n"}
    assert reached(seed, "customers.name") == reached(seed, "orders.status") == set()


def test_the_primary_key_counts_where_rows_repeat(load):
    seed = load(
        ORDERS.replace("${orders.id} = ${items", "${orders.code} = ${items"),
        plain=["orders.revenue", "orders.count", "customers.name"],
        fanned=["orders.revenue", "items.sku"],
        filtered={"fields": ["orders.count"], "filters": {"items.sku": "A"}},
        largest=["orders.largest", "items.units"],
        counted=["customers.count"],
        credit=["customers.credit"],
    )
    assert reached(seed, "orders.id") == {"fanned", "filtered"}
    assert reached(seed, "customers.pk") == {"counted", "credit"}
    assert reached(seed, "items.id") == set()


def test_from_and_view_name(load):
    explore = """explore: sales {
      view_name: orders
      join: buyer { from: customers  sql_on: ${buyer.id} = ${orders.customer_id} ;; }
      join: seller { from: customers  sql_on: ${seller.id} = ${orders.tenant} ;; }
    }
    explore: people { from: customers  sql_table_name: shop.leads ;; }"""
    lead = {"explore": "people", "fields": ["people.name"]}
    seed = load(VIEWS + explore, explore="sales", b=["buyer.name"], s=["seller.email"], lead=lead)
    assert reached(seed, "orders.customer_id") == reached(seed, "customers.name") == {"b"}
    assert reached(seed, "orders.tenant") == {"s"}
    assert reached(seed, "leads.name") == {"lead"}


def test_an_explore_offers_what_its_fields_parameters_leave(load):
    explore = """explore: orders {
      fields: [ALL_FIELDS*, -orders.size, -orders.created_date, -orders.is_home, -orders.raw_name]
      join: customers { fields: [public*]  sql_on: ${orders.tenant} = ${customers.id} ;; }
    }"""
    seed = load(VIEWS + explore)
    assert seed.tiles("shop.orders.customer_id") == {("Orders", "Orders"): {"read"}}
    assert seed.tiles("shop.customers.name") == {("Orders", "Customers"): {"read"}}
    assert seed.tiles("shop.customers.id") == {("Orders", "Customers"): {"inspect"}}
    assert seed.reports("shop.orders.created_at") == {"Orders"}
    for table, column in [("orders", "weight"), ("customers", "email"), ("items", "sku")]:
        assert seed.reports(f"shop.{table}.{column}") == set()
        assert seed.naming(f"shop.{table}.{column}") == {table}


def test_extends_and_refinements(load):
    lookml = """
    view: base {
      extension: required
      sql_table_name: shop.old ;;
      dimension: a { sql: ${TABLE}.a1 ;; }
      dimension: b { sql: ${TABLE}.b1 ;; }
      dimension: c {}
      dimension: d {}
      measure: n { type: count  filters: [c: "x"] }
    }
    view: orders { extends: [base]  dimension: a { sql: ${TABLE}.a2 ;; } }
    view: +orders {
      sql_table_name: shop.orders ;;
      dimension: b { sql: ${EXTENDED} + ${TABLE}.b2 ;; }
      measure: n { filters: [d: "y"] }
    }
    explore: guarded { extension: required  sql_always_where: ${TABLE}.tenant = 1 ;; }
    explore: orders {}
    explore: +orders { extends: [guarded] }"""
    seed = load(lookml, a=["orders.a"], b=["orders.b"], n=["orders.n"])
    assert reached(seed, "orders.a2") == {"a"}
    assert reached(seed, "orders.a1") == reached(seed, "old.a2") == set()
    assert reached(seed, "orders.b1") == reached(seed, "orders.b2") == {"b"}
    assert reached(seed, "orders.c") == reached(seed, "orders.d") == {"n"}
    assert reached(seed, "orders.tenant") == {"a", "b", "n"}
    assert {each["name"] for each in seed.assets.values()} == {"Board", "Orders", "orders"}


def test_a_view_without_a_table_reads_the_one_of_its_name(load):
    lookml = "view: orders { dimension: a {} } explore: orders {}"
    seed = load(lookml, "--map-connection", "dw=shop", a=["orders.a"])
    assert reached(seed, "orders.a") == {"a"}


def test_derived_tables_and_the_table_of_another_view(load):
    lookml = """
    view: totals {
      derived_table: {
        sql: select customer_id, sum(gross) as total, max(tip) as tip
             from ${orders.SQL_TABLE_NAME} where status = 'paid' group by 1 ;;
        datagroup_trigger: nightly
      }
      dimension: total {}
    }
    view: top {
      derived_table: { sql: select t.total as best from ${totals.SQL_TABLE_NAME} as t ;; }
      dimension: best {}
      measure: count { type: count }
    }
    datagroup: nightly { sql_trigger: select max(done_at) from shop.loads ;; }
    explore: top {}"""
    seed = load(VIEWS + lookml, explore="top", best=["top.best"], n=["top.count"])
    assert reached(seed, "orders.gross") == {"best"}
    assert reached(seed, "orders.status") == {"best", "n"}
    assert reached(seed, "orders.tip") == reached(seed, "orders.tenant") == set()
    assert (seed.asset("totals")["record"], seed.asset("top")["record"]) == ("extract", "dataset")
    assert "totals" in seed.failing("shop.orders.tip") & seed.failing("shop.loads.done_at")
    assert not seed.failing("shop.orders.tenant")


def test_a_native_derived_table_joined_to_its_own_explore(load):
    lookml = """
    view: facts {
      derived_table: { explore_source: orders {
        column: who { field: customers.id }
        column: revenue {}
        derived_column: place { sql: rank() over (order by revenue) ;; }
        filters: [orders.status: "paid"]
      } }
      dimension: who {}
      dimension: place {}
    }
    explore: +orders { join: facts { sql_on: ${facts.who} = ${orders.tenant} ;; } }"""
    seed = load(ORDERS + lookml, place=["facts.place"], who=["facts.who"], n=["orders.count"])
    assert reached(seed, "orders.gross") == {"place"}
    assert reached(seed, "orders.status") == reached(seed, "orders.customer_id") == {"place", "who"}
    assert reached(seed, "customers.name") == set()


@pytest.mark.parametrize(
    ("table", "join"),
    [
        ("", "sql: left join unnest(${orders.tags}) as tag ;;"),
        ("", "sql: , unnest(${TABLE}.tags) as tag ;;"),
        ("", "sql: cross join unnest(orders.tags) as tag ;;"),
        ("sql_table_name: unnest(tags) ;;", "type: cross"),
    ],
)
def test_an_unnested_array(load, table, join):
    lookml = f"""
    view: orders {{ sql_table_name: shop.orders ;; dimension: tags {{}} dimension: id {{}} }}
    view: tag {{ {table} dimension: key {{}} }}
    explore: orders {{ join: tag {{ {join} }} }}"""
    seed = load(lookml, keys=["tag.key"], ids=["orders.id"])
    assert reached(seed, "orders.tags") == {"keys"}
    assert reached(seed, "orders.key") == reached(seed, ".tag.key") == set()
    assert not seed.problems("Board")


def test_a_join_in_sql_to_another_table_is_unknown(load):
    join = "join: items { sql: left join shop.archive as items on true ;; }"
    seed = load(f"{VIEWS} explore: orders {{ {join} }}", s=["items.sku"], n=["orders.count"])
    assert reached(seed, "archive.sku") == {"s"}


def with_sql(sql, table="sql_table_name: shop.orders ;;"):
    return f"""
    view: orders {{
      {table}
      parameter: pick {{
        type: unquoted
        allowed_value: {{ value: "a" }}
        allowed_value: {{ value: "b" }}
      }}
      parameter: free {{ type: unquoted }}
      parameter: year {{ type: number }}
      filter: period {{ type: date }}
      dimension: x {{ sql: {sql} ;; }}
      dimension: y {{}}
    }}
    explore: orders {{}}"""


@pytest.mark.parametrize(
    "sql",
    [
        "{% if pick._parameter_value == 'a' %} a {% elsif y._in_query %}0{% else %} b {% endif %}",
        "{% case pick._parameter_value %} {% when 'a' %} a {% else %} ${TABLE}.b {% endcase %}",
        "${TABLE}.{% parameter pick %}",
        "{% condition period %} a {% endcondition %} and b > {% date_start period %}",
        "if(a = '{{ _user_attributes['team'] }}', b, {% parameter year %})",
        "date_add(a, interval {% parameter free %} day) > b",
        "a"
        + "".join(f" {{% if f{n}._in_query %}} + 1 {{% endif %}}" for n in range(12))
        + " {% unless y._in_query %} + 2 {% else %} + b {% endunless %}",
    ],
)
def test_every_branch_of_liquid_is_traced(load, sql):
    seed = load(with_sql(sql), x=["orders.x"], y=["orders.y"])
    assert reached(seed, "orders.a") == reached(seed, "orders.b") == {"x"}
    assert reached(seed, "orders.c") == set()


@pytest.mark.parametrize(
    "sql",
    [
        "${TABLE}.{% parameter free %}",
        "${TABLE}.sales_{% parameter year %}",
        "{{ _user_attributes['column'] }}",
        "{% for each in (1..3) %} a {% endfor %}",
        "@{undefined}",
        "secret(((",
        "${gone}",
        "a ;; novelty: yes html: ",
    ],
)
def test_what_cannot_be_told_is_unknown_for_that_field(load, sql):
    seed = load(with_sql(sql), x=["orders.x"], y=["orders.y"])
    assert seed.tiles("shop.orders.anything")["Board", "x"] == {"unknown"}
    assert reached(seed, "orders.anything") == {"x"}
    assert records(seed) == {"problem"}
    assert "secret" not in seed.text


@pytest.mark.parametrize(
    "table",
    [
        "sql_table_name: shop.{% parameter pick %} ;;",
        "sql_table_name: {% if y._in_query %} shop.a {% else %} shop.b {% endif %} ;;",
        "derived_table: { sql: select v, y from shop.{% parameter pick %} ;; }",
    ],
)
def test_liquid_chooses_among_tables(load, table):
    seed = load(with_sql("${TABLE}.v", table), x=["orders.x"], y=["orders.y"])
    assert reached(seed, "a.v") == reached(seed, "b.v") == {"x"}


@pytest.mark.parametrize(
    "table",
    [
        "sql_table_name: shop.t_{% parameter free %} ;;",
        "sql_table_name: shop.{{ _user_attributes['table'] }} ;;",
        "sql_table_name: ${orders.SQL_TABLE_NAME} ;;",
        "sql_table_name: ${gone.SQL_TABLE_NAME} ;;",
        "derived_table: { sql: select y from shop.a, {% parameter free %} ;; }",
        "extends: [gone]",
        "extends: [orders]",
    ],
)
def test_a_table_that_cannot_be_told(load, table):
    assert "blind" in records(load(with_sql("1", table), y=["orders.y"]))


def test_a_schema_from_a_user_attribute_can_be_mapped(load):
    lookml = with_sql("1", "sql_table_name: `{{ _user_attributes['home'] }}.orders` ;;")
    seed = load(lookml, "--map-schema", "looker_attribute_home=shop", y=["orders.y"])
    assert reached(seed, "orders.y") == {"y"}


def test_the_table_of_production(load):
    table = "sql_table_name:\n-- if prod -- shop.orders\n-- if dev -- dev.orders\n;;"
    seed = load(with_sql("1", table), y=["orders.y"])
    assert (reached(seed, "orders.y"), reached(seed, "dev.orders.y")) == ({"y"}, set())


def test_a_subquery_in_a_field(load):
    sql = "(select max(r.rate) from shop.rates as r where r.code = orders.currency)"
    seed = load(with_sql(sql), x=["orders.x"], y=["orders.y"])
    for column in ("rates.rate", "rates.code", "orders.currency"):
        assert reached(seed, column) == {"x"}
    assert reached(seed, "rates.other") == set()


def test_the_settings_of_a_tile(load):
    custom = [
        {"dimension": "twice", "expression": "${orders.rank} * 2"},
        {"measure": "m", "based_on": "twice", "type": "max", "filters": {"orders.receipt": "x"}},
        {"dimension": "g", "calculation_type": "group_by", "args": ["customers.name", [], "a.b"]},
    ]
    queries = [{"model": "shop", "explore": "orders", "fields": ["orders.count"]}] * 2
    seed = load(
        ORDERS,
        listens={"fields": ["orders.count"], "listen": {"Land": "customers.country"}},
        sorted={"fields": ["orders.count"], "sorts": ["orders.tenant desc", "orders.gone"]},
        pivots={"pivots": ["items.sku"], "filter_expression": "${customers.email} = 1"},
        custom={"fields": ["m", "g"], "dynamic_fields": custom},
        merged={
            "explore": None,
            "merged_queries": queries,
            "listen": [None, {"S": "orders.state"}],
        },
        note={"explore": None, "type": "text"},
        usage={"model": "system__activity", "explore": "history", "fields": ["history.count"]},
    )
    assert reached(seed, "customers.country") == {"listens"}
    assert reached(seed, "orders.tenant") == {"sorted"}
    assert reached(seed, "items.sku") == reached(seed, "customers.email") == {"pivots"}
    for column in ("orders.rank", "orders.receipt", "customers.name"):
        assert reached(seed, column) == {"custom"}
    assert reached(seed, "orders.status") == {"merged"}
    assert not seed.problems("Board")


@pytest.mark.parametrize(
    ("tile", "record"),
    [
        ({"fields": ["orders.gone"]}, "problem"),
        ({"fields": ["gone.id"]}, "problem"),
        ({"explore": "gone"}, "blind"),
        ({"model": "gone"}, "blind"),
        ({"explore": None, "type": "extension"}, "blind"),
    ],
)
def test_a_tile_that_names_what_is_not_there(load, tile, record):
    assert records(load(ORDERS, tile=tile)) == {record}
