"""SQL that the parser does not fully understand widens the answer, or stays at table level."""

import duckdb
import pytest
from sqlglot.dialects.dialect import Dialect

from dbt_impact.sql.builtins import HARMLESS
from testkit.project import FakeProject, columns_with, edge_set, edges_into, status

TABLES = {
    "loans": "loan_id branch fee days",
    "rates": "band rate",
    "members": "member_id tags profile",
}
EVERY_LOAN_COLUMN = "loans.loan_id loans.branch loans.fee loans.days"


def shop(root, adapter="duckdb"):
    project = FakeProject(root, adapter)
    for name, columns in TABLES.items():
        project.source(name, columns.upper() if adapter == "snowflake" else columns)
    return project


def unknown_names(rows):
    return {f"{r.status[8:]} {r.detail}" for r in rows if r.status.startswith("unknown_")}


# Constructs that DuckDB cannot judge. The expectations follow each engine's documented rules.
CASES = [
    # Names that are no columns.
    (
        "snowflake",
        "select floor(l.days / 7) as weeks, r.rate from @loans l join @rates r on weeks = r.band",
        "weeks ~ loans.days; rate = rates.rate; join : loans.days rates.band",
    ),
    (
        "snowflake",
        "select days as fee from @loans join @rates on fee = band",
        "fee = loans.days; join : loans.fee rates.band",
    ),
    (
        "snowflake",
        "select split(branch, ',') as parts from @loans, lateral flatten(parts)",
        "parts ~ loans.branch; unnest : loans.branch",
    ),
    (
        "redshift",
        "select n from @members m, m.tags as t at n",
        "n ~ members.tags; unnest : members.tags",
    ),
    (
        "redshift",
        "select k from @members m, unpivot m.profile as v at k",
        "k ~ members.profile; unnest : members.profile",
    ),
    (
        "redshift",
        "select t from @members, main.members.tags t",
        "t ~ members.tags; unnest : members.tags",
    ),
    (
        "bigquery",
        "select n from (select profile.city, count(*) as n from @members group by city)",
        "group_by : members.profile members.profile.city",
    ),
    (
        "snowflake",
        "select days from (select * rename fee as cost from @loans where cost > 1)",
        "days = loans.days; where : loans.fee",
    ),
    ("postgres", "select l.row_to_json as j from @loans l", f"j ~ {EVERY_LOAN_COLUMN}"),
    (
        "clickhouse",
        "select fee from @loans where (days, fee) in main.rates",
        "fee = loans.fee; where : loans.days loans.fee rates.band rates.rate",
    ),
    (
        "oracle",
        "select fee from (select * from @loans order by days) where rownum < 3",
        "fee = loans.fee; where : loans.days",
    ),
    ("postgres", "select branch::regclass as x from @loans", "x ~ loans.branch"),
    # Stars within calls.
    (
        "snowflake",
        "select count(* exclude loan_id) as whole from @loans",
        "whole ~ loans.branch loans.fee loans.days; mention : loans.loan_id",
    ),
    ("snowflake", "select count(* ilike 'f%') as whole from @loans", "whole ~ loans.fee"),
    ("databricks", "select count(*, fee) as whole from @loans", f"whole ~ {EVERY_LOAN_COLUMN}"),
    # Parts of a FROM clause that choose rows.
    (
        "bigquery",
        "select fee from @loans for system_time as of (select max(rate) from @rates)",
        "fee = loans.fee; where : rates.rate",
    ),
    (
        "snowflake",
        "select fee from @loans changes (information => default) at (offset => -60)",
        f"fee = loans.fee; where : {EVERY_LOAN_COLUMN}",
    ),
    (
        "databricks",
        "select fee from @loans tablesample (bucket 1 out of 4 on days)",
        "fee = loans.fee; where : loans.days",
    ),
    (
        "snowflake",
        "select east from (select branch, fee from @loans) pivot (sum(fee) for branch in "
        "('east' as east) default on null ((select max(rate) from @rates)))",
        "east ~ loans.fee loans.branch rates.rate; east < rates.*; rows : rates.*",
    ),
    (
        "sqlserver",
        "select doc from (select fee, days from @loans for json auto) as s(doc)",
        "doc ~ loans.fee loans.days",
    ),
    # Functions that are given a table's name.
    ("duckdb", "select x from latest('loans')", "unknown : loans.*"),
    ("bigquery", "select tools.size_of('main.loans') as x", "unknown : loans.*"),
    ("snowflake", "select get_lowered(profile, 'loans') as x from @members", "x ~ members.profile"),
]


@pytest.mark.parametrize(("adapter", "sql", "expected"), CASES)
def test_edges(tmp_path, adapter, sql, expected):
    project = shop(tmp_path, adapter)
    project.model("m", sql)
    assert project.edges() == edge_set(expected)
    assert columns_with(project.rows(), "missing_column") == set()


@pytest.mark.parametrize(
    ("adapter", "item", "makes_rows"),
    [
        ("postgres", "(jsonb_each_text(profile)).*", True),
        ("postgres", "pg_catalog.unnest(profile) as x", True),
        ("postgres", "1 in (unnest(profile)) as x", True),
        ("postgres", "jsonb_populate_recordset(null::t, profile) as x", True),
        ("postgres", "skeys(profile) as x", True),
        ("postgres", "upper(tools.jsonb_typeof(profile)) as x", True),
        ("postgres", "jsonb_typeof(profile) as x", False),
        ("postgres", "pg_catalog.upper(profile) as x", False),
        ("postgres", "max(own_function(profile)) over () as x", False),
        ("postgres", "own_aggregate(profile) over () as x", False),
        ("databricks", "stack(2, profile, profile) as (x)", True),
        ("databricks", "inline_outer(profile)", True),
        ("databricks", "xxhash64(profile) as x", False),
        ("bigquery", "1 in unnest(profile) as x", False),
        ("snowflake", "own_function(profile) as x", False),
    ],
)
def test_a_call_in_a_select_list(tmp_path, adapter, item, makes_rows):
    project = shop(tmp_path, adapter)
    project.model("m", f"select member_id from (select member_id, {item} from @members) as s")
    role = "unnest" if makes_rows else "mention"
    assert project.edges() == {"member_id = members.member_id", f"{role} : members.profile"}


@pytest.mark.parametrize(
    ("adapter", "sql", "reason"),
    [
        ("bigquery", "from @loans |> as l |> select l.fee", "pipe syntax"),
        (
            "databricks",
            "from @loans |> order by days |> limit 3 |> order by fee |> select loan_id",
            "pipe syntax",
        ),
        ("databricks", "select transform(fee) using 'cat' as (x) from @loans", "TRANSFORM"),
        ("databricks", "select fee from table_changes('loans', 1)", "table_changes()"),
        ("postgres", "select query_to_xml(branch, true, true, '') from @loans", "query_to_xml()"),
        (
            "postgres",
            "with recursive r as (select fee, days from @loans union all select * from r) "
            "cycle days set seen using path select fee from r",
            "CYCLE",
        ),
        ("snowflake", "select x from @loans, table(scores(table(rates)))", "passed to a function"),
        ("snowflake", "select x from @loans match_recognize (pattern (a))", "MATCH_RECOGNIZE"),
        ("duckdb", "select bin from @loans, histogram(rates, rate)", "passed to a function"),
        ("duckdb", "select (select max(fee) from @loans).abs() as x", "called on a subquery"),
        ("clickhouse", "select fee from @loans order by days with fill", "WITH FILL"),
        ("clickhouse", "select dictGet('rates', 'rate', days) from @loans", "dictget()"),
    ],
)
def test_what_is_not_understood_stays_at_table_level(tmp_path, adapter, sql, reason):
    project = shop(tmp_path, adapter)
    project.model("m", sql)
    row = status(project.rows())
    assert row.status == "unresolved"
    assert reason in row.detail


@pytest.mark.parametrize(
    ("adapter", "sql", "column"),
    [
        ("snowflake", "select level from @loans", "level"),
        ("postgres", "select l.user from @loans l", "user"),
        ("snowflake", "select cost$ from @loans", "cost$"),
        ("snowflake", "select coalesce(gone, 0) as gone from @loans", "gone"),
        ("postgres", "select fee as gone from @loans join (select 1 as one) s on gone = 1", "gone"),
    ],
)
def test_a_dropped_column_is_not_taken_for_a_keyword_or_an_alias(tmp_path, adapter, sql, column):
    project = shop(tmp_path, adapter)
    project.model("m", sql)
    assert columns_with(project.rows(), "missing_column") == {f"loans.{column}"}


def test_a_name_may_be_one_that_the_engine_gave_to_an_expression(tmp_path):
    project = shop(tmp_path, "postgres")
    project.model("m", "select branch, max(fee) from @loans group by 1 order by max limit 1")
    assert "order_by : loans.fee" in project.edges()


def test_duckdb_finds_no_dependency_that_the_parser_lacks(tmp_path):
    project = shop(tmp_path)
    queries = [
        "select member_id from @members order by unnest(tags)",
        "select (fee + 1).pow(days) as x, upper(branch).lower() as y from @loans",
        "select [fee, days].list_sum() as x from @loans",
        "select c from (select unnest({'a': loan_id, 'b': 0}), fee, 1 from @loans) as t(a, b, c)",
    ]
    for number, sql in enumerate(queries):
        project.model(f"m{number}", sql)
    database = project.create_database(
        """
        create table loans as from (values (1, 'east', 3.25, 1), (2, 'west', 5.75, 0))
            as t(loan_id, branch, fee, days);
        create table members as from (values (1, [1, 2], 'a'), (2, [3], 'b'))
            as t(member_id, tags, profile);
        """,
        build=True,
    )
    result = project.audit(database)
    assert (result.checked, result.missed, result.by_fallback) == (len(queries), [], 0)
    assert result.needless == []


@pytest.mark.parametrize("call", ["each_of(tags)", "main.each_of(tags)", "tags.each_of()"])
def test_a_duckdb_macro_can_make_rows(tmp_path, call):
    project = shop(tmp_path)
    project.model("m", f"select member_id from (select member_id, {call} from @members)")
    setup = """
        create macro each_of(items) as unnest(items);
        create table members as select 1 as member_id, [4, 5] as tags;
    """
    with duckdb.connect(project.create_database(setup, build=True)) as database:
        assert database.sql("from m").fetchall() == [(1,), (1,)]
    assert "unnest : members.tags" in project.edges()


def test_no_function_that_counts_as_harmless_makes_rows_in_duckdb():
    functions = duckdb.sql("select function_name, macro_definition from duckdb_functions()")
    unnesting = {name for name, body in functions.fetchall() if "unnest(" in (body or "")[:7]}
    assert "regexp_split_to_table" in unnesting
    assert unnesting & HARMLESS["duckdb"] == set()


@pytest.mark.parametrize(
    ("sql", "template", "expected"),
    [
        ("select x from reports.fees", None, {"relation *.reports.fees"}),
        ('select x from "Live".reports."Fees"', None, {"relation Live.reports.Fees"}),
        ("select x from dev.fees", "select x from {{ target.schema }}.fees", {"relation *.*.fees"}),
        ("select x from fees", None, {"relation *.*.fees"}),
        (
            "with c as (select #1 from @loans, reports.fees) from c",
            None,
            {"relation *.reports.fees"},
        ),
        ("select (x from reports.fees", None, {"relation *.reports.fees"}),
        (
            "with c as (select 1) select 1 as x",
            "{% if is_incremental() %} from reports.fees join c {% endif %}",
            {"relation *.reports.fees"},
        ),
        (
            "select tools.rate_of(fee) as x, jsonb_typeof(fee) from @loans, late_fees(1)",
            None,
            {"function *.tools.rate_of", "function *.*.late_fees"},
        ),
        ("select t from @members m, m.tags t, information_schema.tables, pg_class", None, set()),
    ],
)
def test_the_seed_names_what_dbt_does_not_know(tmp_path, sql, template, expected):
    project = shop(tmp_path, "postgres")
    project.model("m", sql, raw_code=template or sql)
    rows = project.rows()
    assert unknown_names(rows) == expected
    assert status(rows).clause == str(sum(bool(row.source_asset_id) for row in rows))


@pytest.mark.parametrize(
    ("sql", "is_whole"),
    [
        ("select * from @rates", True),
        ("with r as (select * from @rates) select band, rate from r order by 1", True),
        ("select * from @rates limit 1", False),
        ("select * from (select * from @rates offset 1)", False),
        ("select * from @rates using sample 1", False),
        ("select * from @rates where random() < 0.5", False),
        ("select * from @rates union all select * from @rates", False),
        ("select r.* from @rates r, range(2)", False),
    ],
)
def test_a_copy_of_other_rows_has_an_edge_that_is_no_copy(tmp_path, sql, is_whole):
    project = shop(tmp_path)
    project.model("m", sql)
    assert ({row.kind for row in project.rows() if row.source_asset_id} == {"copy"}) == is_whole


def test_names_beyond_ascii_keep_their_case_for_sql_to_fold(tmp_path):
    project = shop(tmp_path, "postgres")
    project.source("streets", "ΟΔΟΣ City")
    project.source("blind", None)
    project.model("m", 'select ΟΔΟΣ, s."City", s."ΧΑΜΕΝΟΣ", b."ΤΟΠΟΣ" from @streets s, @blind b')
    assert project.edges() == edge_set(
        "ΟΔΟΣ = streets.ΟΔΟΣ; city = streets.city; ΧΑΜΕΝΟΣ = streets.ΧΑΜΕΝΟΣ; ΤΟΠΟΣ = blind.ΤΟΠΟΣ"
    )


@pytest.mark.parametrize(
    ("sql", "built", "expected"),
    [
        ("select * from @blind", "a b", "a *= blind.a; b *= blind.b"),
        (
            "with c as (select * from @blind where a > 0) select *, a + 1 as z from c",
            "a b z",
            "a *= blind.a; b *= blind.b; z ~ blind.a; where : blind.a",
        ),
        ("select * exclude (b) from @blind", "a", "a *= blind.a; mention : blind.b"),
        (
            "select * from @blind, @rates",
            "a band rate",
            "a *= blind.a; band *= rates.band; rate *= rates.rate",
        ),
    ],
)
def test_a_built_star_model_gives_the_columns_of_its_source(tmp_path, sql, built, expected):
    project = shop(tmp_path)
    project.source("blind", None)
    project.model("m", sql, built=built)
    assert project.edges() == edge_set(expected)


def test_other_readers_of_that_source_use_its_columns(tmp_path):
    project = shop(tmp_path)
    project.source("blind", None)
    project.model("m", "select * from @blind", built="a b")
    project.model("distinct_a", "select a from (select distinct * from @blind)")
    project.model("newer", "select c from @blind")
    rows = project.rows()
    assert edges_into(rows, "distinct_a") == edge_set("a = blind.a; distinct : blind.a blind.b")
    # The star model may be older than that column, so the parse must not speak for it.
    assert columns_with(rows, "missing_column") == {"blind.c"}


@pytest.mark.parametrize("sql", ["select * from @blind, @unseen", "select *, a + 1 from @blind"])
def test_columns_that_could_come_from_elsewhere_are_not_given_to_a_source(tmp_path, sql):
    project = shop(tmp_path)
    project.source("blind", None)
    project.source("unseen", None)
    project.model("m", sql, built="a b")
    assert status(project.rows()).status == "unresolved"


def test_sqlglots_own_functions_are_left_as_they_are(project):
    project.model("m", "select upper(fee) as fee from @loans")
    project.rows()

    builders = Dialect.get_or_raise("duckdb").parser_class.FUNCTIONS.values()
    assert [each for each in builders if str(each.__module__).startswith("dbt_impact")] == []
