"""What `diff` makes of each kind of edit to SQL. DuckDB confirms the verdicts."""

import duckdb
import pytest

from testkit.states import changes, state, verdicts

SETUP = """
create table loans (loan_id int, branch text, fee int, days int);
insert into loans values (1, 'east', 3, 7), (2, 'west', 5, 2), (3, 'east', 3, 4), (4, null, 1, 9);
create table returns (fine int, loan_id int);
insert into returns values (2, 1), (3, 2), (6, 2), (4, 9);
"""
FINES = "(select loan_id, sum(fine) as fines from @returns group by 1)"


def result(sql):
    with duckdb.connect() as database:
        rows = database.execute(SETUP).sql(sql.replace("@", ""))
        return sorted(
            map(repr, (sorted(zip(rows.columns, e, strict=True)) for e in rows.fetchall()))
        )


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("select fee from @loans", "SELECT\n  fee -- what it costs\nFROM @loans"),
        ("select l.fee from @loans l", "select loan.fee from @loans as loan"),
        ("select fee, days from @loans", "select loans.days, fee as fee from @loans"),
        (
            "with a as (select fee + 1 as x from @loans) select x from a where x > 2",
            "with b as (select fee + 1 as y from @loans) select y as x from b where y > 2",
        ),
        (
            "select s.n from (select branch, count(*) as n from @loans group by 1) s",
            "with s as (select branch, COUNT(*) n from @loans group by branch) select n from s",
        ),
        (
            "select fee from @loans where fee > 1 and (days > 2 and branch = 'east')",
            "select fee from @loans where ('east' = branch) and days > 2 and 1 < fee",
        ),
        (
            "select fee, fine from @loans l join @returns r on l.loan_id = r.loan_id and fine > 2",
            "with l as (select * from @loans), r as (select * from @returns) select l.fee, r.fine"
            " from l inner join r on r.fine > 2 and r.loan_id = l.loan_id",
        ),
        (
            "select fee, fine from @loans left outer join @returns using (loan_id)",
            "select fee, fine from @loans l left join @returns r on r.loan_id = l.loan_id",
        ),
        (
            "select branch, max(fee) as m from @loans group by all",
            "with u as (select 1) select branch, max(fee) as m from @loans group by 1 order by 2",
        ),
        ("select fee::text as t from @loans", "select CAST(fee AS TEXT) as t from @loans"),
    ],
)
def test_a_harmless_edit_is_no_change(tmp_path, before, after):
    assert result(before) == result(after)
    assert changes(tmp_path, {"m": before}, {"m": after}) == set()


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("select fee, days from @loans", "select fee + 1 as fee, days from @loans", "values fee"),
        ("select fee, days from @loans", "select fee::text as fee, days from @loans", "type fee"),
        (
            "select fee, days from @loans",
            "select fee as cost, days from @loans",
            "renamed fee cost",
        ),
        ("select fee, days from @loans", "select days from @loans", "removed fee"),
        ("select fee from @loans", "select fee, days from @loans", "added days"),
        ("select fee from @loans", "select days as cost from @loans", "removed fee;added cost"),
        (
            "select fee from @loans union all select fine from @returns",
            "select fee from @loans union select fine from @returns",
            "rows",
        ),
        (
            "select fee, days, 1 as n from @loans union all select fine, loan_id, 2 from @returns",
            "select fee, days, 1 as n from @loans union all select loan_id, fine, 2 from @returns",
            "values fee;values days",
        ),
        (
            "select distinct fee from @loans",
            "select distinct fee, days from @loans",
            "added days;rows",
        ),
        (
            "select fee from @loans group by all",
            "select fee, days from @loans group by all",
            "added days;rows",
        ),
        (
            "select fee from @loans where days > 2",
            "select fee, days from @loans where days > 4",
            "added days;rows",
        ),
        (
            "select fee from @loans",
            f"select fee, fines from @loans left join {FINES} using (loan_id)",
            "added fines",
        ),
        (
            "select fee from @loans",
            "select fee, fine from @loans left join @returns using (loan_id)",
            "added fine;rows",
        ),
        (
            f"select fee, fines from @loans l left join {FINES} f on f.loan_id = l.loan_id",
            f"select fee, fines from @loans l left join {FINES} f on f.loan_id = l.fee",
            "values fines",
        ),
        (
            "select a.fee from @loans a join @loans b on a.loan_id = b.fee",
            "select b.fee from @loans a join @loans b on a.loan_id = b.fee",
            "values fee",
        ),
        (
            "select (select max(days) from @loans i where i.fee = o.fee) as d from @loans o",
            "select (select max(days) from @loans i where i.fee = i.fee) as d from @loans o",
            "values d",
        ),
        (
            "select r from (select fee, rank() over (order by fee) as r from @loans) where fee > 3",
            "select rank() over (order by fee) as r from @loans where fee > 3",
            "values r",
        ),
        (
            "select x from @loans left join (select loan_id, 1 x from @returns) using (loan_id)",
            "select 1 as x from @loans left join (select loan_id from @returns) using (loan_id)",
            "values x",
        ),
        (
            "select fee from @loans order by days limit 2",
            "select fee from @loans order by days desc limit 2",
            "rows",
        ),
        (
            "select string_agg(fee, '') as s from (select fee from @loans order by days)",
            "select string_agg(fee, '') as s from (select fee from @loans order by fee)",
            "values s",
        ),
        ("select 1 as x from @loans", "select 1 as x, count(*) as n from @loans", "added n;rows"),
        ("select fee from @loans", "select fee, unnest([1, 2]) as n from @loans", "added n;rows"),
        (
            "select b.upper() as b from (select branch as b from @loans)",
            "select b.upper() as b from (select branch || 'x' as b from @loans)",
            "values b",
        ),
        (
            "with recursive r as (select 1 n, 1 m union all select n + m, m from r where n < 4)"
            " select n from r",
            "with recursive r as (select 1 n, 2 m union all select n + m, m from r where n < 4)"
            " select n from r",
            "values n;rows",
        ),
        (
            "select * from (select branch,fee from @loans) pivot (max(fee) for branch in ('east'))",
            "select * from (select branch,fee from @loans) pivot (sum(fee) for branch in ('east'))",
            "unknown",
        ),
    ],
)
def test_a_change_and_its_kind(tmp_path, before, after, expected):
    assert result(before) != result(after)
    assert changes(tmp_path, {"m": before}, {"m": after}) == {f"m {e}" for e in expected.split(";")}


@pytest.mark.parametrize(
    ("child", "expected"),
    [
        ("select fee from @p", set()),
        ("select * from @p", {"c added fine"}),
        ("select fee from (select distinct * from @p)", {"c rows"}),
        ("select * from @p union all select 1, 2", {"c fails"}),
        ("select fine from @p join @returns using (loan_id)", {"c fails"}),
        ("select 1 as x from @p natural join @returns", {"c rows"}),
        ("select fee as fine, fine + 1 as more from @p", {"c values more"}),
    ],
)
def test_a_column_that_a_parent_gains(tmp_path, child, expected):
    parent = "select loan_id, fee%s from @loans"
    before, after = ({"p": parent % more, "c": child} for more in ("", ", days as fine"))
    assert changes(tmp_path, before, after) == {"p added fine"} | expected


def test_a_renamed_column_breaks_only_who_still_names_it(tmp_path):
    before = {
        "p": "select loan_id, fee from @loans",
        "star": "select * from @p",
        "fixed": "select fee * 2 as twice from @star",
        "stale": "select fee from @star",
    }
    after = before | {
        "p": "select loan_id, fee as cost from @loans",
        "fixed": "select cost * 2 as twice from @star",
    }
    found = {each.name: each for each in verdicts(tmp_path, before, after)}

    assert [name for name, each in found.items() if each.failure] == ["stale"]
    assert found["stale"].failure.reason == "It names star.fee, which is now cost."
    assert (found["fixed"].findings, found["star"].is_edited) == ([], False)


def test_a_renamed_model_is_followed_by_its_readers(tmp_path):
    before = {"p": "select fee from @loans", "c": "select fee from @p"}
    before |= {"direct": "select fee from db.prod.p", "gone": "select 1 as x"}
    after = {"q": "select fee, days from @loans", "c": "select fee from @q"}
    after |= {"direct": before["direct"]}
    assert changes(tmp_path, before, after) == {
        *("p renamed q", "p added days", "direct fails", "gone removed"),
    }


def test_an_ephemeral_model_is_judged_once(tmp_path):
    ephemeral = {"config": {"materialized": "ephemeral"}}
    before = {"e": ("select fee, days from @loans", ephemeral), "c": "select fee from @e"}
    after = before | {"e": ("select fee, days + 1 as days from @loans", ephemeral)}
    assert changes(tmp_path, before, after) == {"e values days"}
    after = before | {"e": "select fee, days from @loans"}
    assert changes(tmp_path, before, after) == set()


def test_the_readers_of_an_ephemeral_model_fail_with_it(tmp_path):
    ephemeral = {"config": {"materialized": "ephemeral"}}
    before = {"p": "select fee, days from @loans", "e": ("select fee, days from @p", ephemeral)}
    before |= {"f": ("select fee from @e", ephemeral), "c": "select fee from @f"}
    before |= {"later": "select fee from @c"}
    after = before | {"p": "select fee from @loans"}
    assert changes(tmp_path, before, after) == {"p removed days", "e fails", "f fails", "c fails"}


def test_the_case_of_a_window_means_nothing(tmp_path):
    sql = "select sum(fee) over w as s from @loans window w as (order by days rows 1 preceding)"
    loud = sql.replace("rows 1 preceding", "ROWS 1 PRECEDING").replace(" w ", " W ")
    assert result(sql) == result(loud)
    assert changes(tmp_path, {"m": sql}, {"m": loud}) == set()


def test_an_aggregate_that_sqlglot_does_not_know(tmp_path):
    before, after = "select 1 as x from @loans", "select 1 as x, product(fee) as p from @loans"
    assert len(result(before)) != len(result(after))
    assert changes(tmp_path, {"m": before}, {"m": after}) == {"m added p", "m rows"}


def test_a_cte_that_is_renamed_where_it_is_made_but_not_where_it_is_read(tmp_path):
    sql = "with %s as (select fee from @loans) select fee from a"
    assert "m fails" in changes(tmp_path, {"m": sql % "a"}, {"m": sql % "b"})


def test_the_order_of_an_ephemeral_model_counts(tmp_path):
    before, after = (
        {"e": (f"select fee from @loans order by {key}", {"config": {"materialized": "ephemeral"}})}
        for key in ("days", "days desc")
    )
    assert changes(tmp_path, before, after) == {"e rows"}


def test_a_comment_does_not_clear_sql_that_cannot_be_compared(tmp_path):
    child = "select * from @p pivot (max(fee) for branch in ('east'))"
    before = {"p": "select branch, fee from @loans", "c": child}
    after = {"p": "select branch, fee, days from @loans", "c": f"{child} -- by branch"}
    assert changes(tmp_path, before, after) == {"p added days", "c unknown"}


def test_two_columns_that_differ_only_by_case(tmp_path):
    old, new = (state(tmp_path, schema, {}, "snowflake") for schema in ("prod", "dev"))
    for project, name in [(old, '"fee"'), (new, "fee")]:
        project.source("twins", ["fee", "FEE"])
        project.model("m", f"select {name} as x from @twins")
    assert changes(tmp_path, old, new) == {"m values x"}
