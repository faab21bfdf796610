"""Constructs that DuckDB cannot judge. The expectations follow each engine's scoping rules."""

import pytest

from testkit.project import FakeProject, edge_set, edges_into, status

ITEMS = "events.payload events.payload.items"

CASES = [
    (
        "postgres",
        'select "Fee" as a, fee as b, FEE as c from @tariffs',
        "a = tariffs.Fee; b = tariffs.fee; c = tariffs.fee",
    ),
    (
        "snowflake",
        'select "Fee" as a, t."fee" as b from @tariffs t',
        "a = tariffs.Fee; b = tariffs.fee",
    ),
    (
        "postgres",
        'select id as "Id", unit as id from @events',
        "Id = events.id; id = events.unit",
    ),
    (
        "postgres",
        "select date_trunc(unit, at) as a, date_part(unit, at) as b, date_trunc('day', at) as c "
        "from @events",
        "a ~ events.unit events.at; b ~ events.unit events.at; c ~ events.at",
    ),
    (
        "postgres",
        "select date_trunc(day, at) as a from @events",
        "a ~ events.day events.at",
    ),
    (
        "postgres",
        "select id, e.value from @events, lateral jsonb_array_elements(payload) e",
        "id = events.id; value ~ events.payload; unnest : events.payload",
    ),
    (
        "postgres",
        "select id from (select id, jsonb_array_elements(payload) as e from @events) s",
        "id = events.id; unnest : events.payload",
    ),
    (
        "postgres",
        "select row_to_json(t.*) as j, current_user as who, ctid as place from @tariffs t",
        "j ~ tariffs.Fee tariffs.fee",
    ),
    ("postgres", "select s.max as top from (select max(id) from @events) s", "top ~ events.id"),
    (
        "postgres",
        "select x from (select * from (select unit, id from @events) a "
        "join (select id from @events) b using (id)) s(x)",
        "x = events.id; join : events.id; mention : events.unit",
    ),
    (
        "snowflake",
        "select f.value:sku::string as sku, dateadd(day, 1, at) as due "
        "from @events e, lateral flatten(input => e.payload:items) f",
        f"sku ~ {ITEMS}; due ~ events.at; unnest : {ITEMS}",
    ),
    (
        "snowflake",
        "select value as v from @events, table(flatten(payload))",
        "v ~ events.payload; unnest : events.payload",
    ),
    ("snowflake", "select * ilike '%i%' from @events", "id *= events.id; unit *= events.unit"),
    (
        "snowflake",
        "select object_construct(*) as o from (select id, unit from @events)",
        "o ~ events.id events.unit",
    ),
    (
        "snowflake",
        "with r as (select id, 0 as n from @events union all select n, id from r) select n from r",
        "n = events.id",
    ),
    (
        "snowflake",
        "select id from @events start with unit = 'a' connect by day = prior id",
        "id = events.id; connect_by : events.unit events.day events.id",
    ),
    (
        "bigquery",
        "select id, item.sku, price, place from @events e, "
        "unnest(e.payload.items) item with offset place",
        f"id = events.id; sku ~ {ITEMS}; price ~ {ITEMS}; place ~ {ITEMS}; unnest : {ITEMS}",
    ),
    (
        "bigquery",
        "select * except (payload, `at`, day, unit), date_trunc(`at`, day) as d from @events",
        "id *= events.id; d ~ events.at; mention : events.payload events.day events.unit",
    ),
    (
        "bigquery",
        "select array(select as struct x.a from unnest(payload) x where x.b = id) as a "
        "from @events",
        "a ~ events.payload events.id",
    ),
    (
        "bigquery",
        "select coalesce(unit, day) as unit from @events group by unit",
        "unit ~ events.unit events.day; group_by : events.unit events.day",
    ),
    (
        "databricks",
        "select id, item from @events lateral view explode(payload) t as item",
        "id = events.id; item ~ events.payload; unnest : events.payload",
    ),
    (
        "redshift",
        "select i.sku from @events e, e.payload i",
        "sku ~ events.payload; unnest : events.payload",
    ),
    (
        "sqlserver",
        "select top 1 total = id + 1, x.u from @events cross apply (select unit as u) x "
        "order by [at]",
        "total ~ events.id; u = events.unit; order_by : events.at",
    ),
    (
        "clickhouse",
        "select later + 1 as a, id as later, item from @events array join payload as item",
        "a ~ events.id; later = events.id; item ~ events.payload; unnest : events.payload",
    ),
    (
        "trino",
        "select k from @events cross join unnest(payload) with ordinality as t(k, n)",
        "k ~ events.payload; unnest : events.payload",
    ),
]


@pytest.mark.parametrize(("adapter", "sql", "expected"), CASES)
def test_edges(tmp_path, adapter, sql, expected):
    project = FakeProject(tmp_path, adapter)
    project.source("tariffs", "Fee fee")
    columns = "id unit at day payload"
    project.source("events", columns.upper() if adapter == "snowflake" else columns)
    project.model("m", sql)
    assert project.edges() == edge_set(expected)


@pytest.mark.parametrize(
    ("adapter", "item"),
    [
        ("snowflake", "identifier('fee')"),
        ("databricks", "identifier('fee')"),
        ("databricks", "`(id)?+.+`"),
    ],
)
def test_a_column_that_text_or_a_pattern_names_is_a_gap(tmp_path, adapter, item):
    project = FakeProject(tmp_path, adapter)
    project.source("tariffs", "id fee")
    project.model("m", f"select {item} from @tariffs")
    assert status(project.rows()).status == "unresolved"


@pytest.fixture
def sharded(tmp_path):
    project = FakeProject(tmp_path, "bigquery")
    for name in ("visits_2025", "visits_2026", "visitors"):
        project.source(name, "id page")
    project.source("elsewhere", "id page", identifier="visits_2026", schema="other")
    return project


@pytest.mark.parametrize("table", ["`db.main.visits_*`", "`db`.`main`.`visits_*`", "main.visits_*"])
def test_a_wildcard_reads_each_table_of_the_dataset_that_starts_so(sharded, table):
    sharded.model("m", f"select page from {table} where _table_suffix > '2024'")
    assert sharded.edges() == edge_set("page = visits_2025.page visits_2026.page")


def test_a_wildcard_source_overlaps_its_shards_and_narrower_wildcards(sharded):
    sharded.source("visits", "id page", identifier="visits_*")
    sharded.model("one", "select page from `db.main.visits_2024`")
    sharded.model("some", "select page from `db.main.visits_2026*`", parents=["visits"])
    assert sharded.edges("one") == edge_set("page = visits.page")
    assert sharded.edges("some") == edge_set("page = visits.page visits_2026.page")


def test_sql_that_does_not_parse_still_reads_its_wildcard(sharded):
    sharded.model("m", "select (page from `db.main.visits_*`")
    assert edges_into(sharded.rows()) == edge_set("unknown : visits_2025.* visits_2026.*")
