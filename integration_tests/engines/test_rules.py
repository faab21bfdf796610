import pytest

from engines.rules import LIMITS, MEGABYTE, Forbidden, check

ENGINES = list(LIMITS)


def refused(statement, engine, reason):
    with pytest.raises(Forbidden, match=reason):
        check(statement, engine)


@pytest.mark.parametrize("engine", ENGINES)
def test_recursion_is_refused(engine):
    query = "with recursive t as (select 1 as n union all select n + 1 from t) select n from t"
    for statement in (query, f"create table a as ({query})", f"select * from ({query}) as u"):
        refused(statement, engine, "level by level")


def test_snowflake_takes_a_cte_that_reads_its_own_name_for_recursion():
    query = "with a as (select 1), t as (select n from t) select n from t"
    refused(query, "snowflake", "level by level")
    check("with t as (select n from main.t) select n from t", "snowflake")


@pytest.mark.parametrize("engine", ENGINES)
def test_what_is_left_of_a_search_is_refused(engine):
    refused("with recursive t as (select 1 as n) select n from t", engine, "level by level")
    refused("with /* search by n from t */ t as (select 1) select 1", engine, "search marker")


@pytest.mark.parametrize("engine", ENGINES)
def test_text_and_comments_are_not_sql(engine):
    check("select 'it\\'s with recursive /* advance */' -- with recursive", engine)


@pytest.mark.parametrize(
    ("engine", "megabytes"), [("snowflake", 1), ("bigquery", 1), ("spark", 16), ("redshift", 16)]
)
def test_size_is_counted_in_bytes(engine, megabytes):
    fits = "select '" + "x" * (megabytes * MEGABYTE - 9) + "'"
    check(fits, engine)
    refused(fits.replace("x", "é", 1), engine, "bytes is over the limit")


def test_snowflake_limits_the_rows_of_values():
    fits = "insert into a values " + ", ".join(["(abs(1), ')')"] * 16_384)
    check(fits, "snowflake")
    refused(fits + ", (1, '')", "snowflake", "16,385 rows")
