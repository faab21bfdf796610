"""Joins that only look values up, the keys that prove it, and branches that a filter excludes."""

import pytest

from testkit.project import edge_set

JOIN = "select l.fee, r.fine from @loans l left join {} r on l.loan_id = r.loan_id"


def looks_up(project, sql):
    """Whether the key on the left changes only what is taken from the right."""
    project.model("m", sql)
    edges = project.edges()
    assert ("fine < loans.loan_id" in edges) != ("join : loans.loan_id" in edges)
    return "fine < loans.loan_id" in edges


def unique_test(project, asset, *columns, **config):
    name = "unique_combination_of_columns" if columns[1:] else "unique"
    arguments = {"combination_of_columns": columns} if columns[1:] else {"column_name": columns[0]}
    macro = f"macro.{'dbt_utils' if columns[1:] else 'dbt'}.test_{name}"
    project.nodes["test"] = {
        "unique_id": "test.shop.unique",
        "resource_type": "test",
        "config": config,
        "test_metadata": {"name": name, "kwargs": arguments},
        "depends_on": {"nodes": [project.nodes[asset]["unique_id"]], "macros": [macro]},
    }


def test_a_lookup_feeds_only_the_columns_that_it_takes(project):
    totals = "(select loan_id, sum(fine) as fine from @returns where fine > 0 group by 1)"
    project.model("m", JOIN.format(totals))
    assert project.edges() == edge_set(
        "fee = loans.fee; fine ~ returns.fine; rows : returns.*;"
        "fine < loans.loan_id returns.loan_id returns.fine returns.*"
    )


@pytest.mark.parametrize(
    "right",
    [
        "select loan_id, max(fine) as fine from @returns group by loan_id",
        "select loan_id, max(fine) as fine from @returns group by all",
        "select fine + 1 as loan_id, count(*) as fine from @returns group by fine + 1",
        "select distinct loan_id, 1 as fine from @returns",
        "select distinct on (loan_id) loan_id, fine from @returns",
        "select * from @returns qualify row_number() over (partition by loan_id order by fine) = 1",
        "select * from (select *, row_number() over (partition by loan_id) as n from @returns)"
        " where n = 1",
        "select * from @returns qualify row_number() over (partition by loan_id) < 2",
        "select row_number() over (order by fine) as loan_id, fine from @returns",
        "select loan_id, fine from @returns order by fine limit 1",
        "select max(loan_id) as loan_id, max(fine) as fine from @returns",
        "select loan_id, fine from @returns where fine = 3 group by loan_id, fine",
        "with a as (select loan_id as k, max(fine) as f from @returns group by 1)"
        " select k as loan_id, f as fine from a where f > 0",
    ],
)
def test_a_key_by_construction(project, right):
    assert looks_up(project, JOIN.format(f"({right})"))


@pytest.mark.parametrize(
    "right",
    [
        "select * from @returns",
        "select distinct * from @returns",
        "select loan_id, fine from @returns group by 1, 2",
        "select loan_id, max(fine) as fine from @returns group by loan_id, fine > 1",
        "select loan_id, max(fine) as fine from @returns group by rollup (loan_id)",
        "select loan_id % 2 as loan_id, max(fine) as fine from @returns group by loan_id",
        "select loan_id + max(fine) as loan_id, 1 as fine from @returns group by all",
        "select loan_id, unnest([1, max(fine)]) as fine from @returns group by 1",
        "select * from @returns qualify rank() over (partition by loan_id order by fine) = 1",
        "select * from @returns qualify row_number() over (partition by loan_id) <= 2",
        "select * from @returns qualify row_number() over (partition by loan_id) = 1 or fine = 1",
        "select * from @returns qualify row_number() over (partition by loan_id, fine) = 1",
        "select row_number() over w as loan_id, fine from @returns window w as (partition by fine)",
        "select loan_id, fine from @returns limit 2",
        "select loan_id, max(fine) over () as fine from @returns",
        "select loan_id, 1 as fine from @returns group by 1 union all select 1, 1",
        "select * replace (1 as loan_id) from (select loan_id, 1 as fine from @returns group by 1)",
        "select a.loan_id, b.fine from (select distinct loan_id from @returns) a, @returns b",
        "select b.loan_id, b.fine from (select distinct loan_id from @returns) a"
        " join @returns b using (loan_id)",
        "select * from (select loan_id, max(fine) from @returns group by 1) t(fine, loan_id)",
    ],
)
def test_what_may_repeat_a_key_is_no_lookup(project, right):
    assert not looks_up(project, JOIN.format(f"({right})"))


TOTALS = "(select loan_id, max(fine) as fine from @returns group by 1)"


@pytest.mark.parametrize(
    ("tables", "expected"),
    [
        (f"@loans l left join {TOTALS} r using (loan_id)", True),
        (f"@loans l left join {TOTALS} r on r.loan_id = l.loan_id + 1 and r.fine > 0", True),
        ("t r right join @loans l on r.loan_id = l.loan_id", True),
        (f"@loans l join {TOTALS} r on r.loan_id = l.loan_id", False),
        (f"@loans l full join {TOTALS} r on r.loan_id = l.loan_id", False),
        (f"@loans l left join {TOTALS} r on r.loan_id >= l.loan_id", False),
        (f"@loans l left join {TOTALS} r on r.loan_id = l.loan_id or r.fine = 1", False),
        (f"@loans l left join {TOTALS} r on r.loan_id = l.loan_id + r.fine", False),
        (f"@loans l left join {TOTALS} r on r.loan_id = l.loan_id + fine", False),
        (f"@loans l left join {TOTALS} r on r.loan_id = any([l.loan_id, 2])", False),
    ],
)
def test_only_an_outer_join_on_the_whole_key_is_a_lookup(project, tables, expected):
    assert looks_up(project, f"with t as {TOTALS} select l.fee, r.fine from {tables}") == expected


def test_a_filter_on_what_was_looked_up_chooses_rows_again(project):
    project.model("m", JOIN.format(TOTALS) + " where r.fine is null")
    edges = project.edges()
    assert edge_set("where : loans.loan_id returns.loan_id returns.fine") <= edges
    assert "rows : returns.*" not in edges


def test_a_cross_join_with_one_row_is_a_lookup(project):
    project.model(
        "m", "select fee, n from @loans, (select count(*) as n from @returns where fine > 0)"
    )
    assert project.edges() == edge_set(
        "fee = loans.fee; n < returns.fine returns.*; rows : returns.*"
    )


def test_a_key_is_carried_through_models_and_each_of_them_is_a_premise(project):
    project.model("totals", TOTALS[1:-1])
    project.model("large", "select * from @totals where fine > 1")
    project.model("m", JOIN.format("@large"))
    assert project.edges() == edge_set(
        "fee = loans.fee; fine = large.fine; fine < loans.loan_id large.loan_id large.*;"
        "lookup : loans.loan_id large.loan_id; rows : large.*;"
        "key : large.loan_id large.* totals.loan_id totals.*"
    )


def test_an_incremental_model_does_not_keep_the_key_of_its_sql(project):
    project.model("totals", TOTALS[1:-1], config={"materialized": "incremental"})
    assert not looks_up(project, JOIN.format("@totals"))


def test_a_test_proves_nothing_about_its_own_column_or_rows(project):
    unique_test(project, "returns", "loan_id")
    project.model("m", JOIN.format("@returns"))
    assert project.edges() == edge_set(
        "fee = loans.fee; fine = returns.fine; fine < loans.loan_id; lookup : loans.loan_id;"
        "join : returns.loan_id; key : returns.loan_id returns.*"
    )


@pytest.mark.parametrize(
    "config", [{"severity": "warn"}, {"where": "fine > 0"}, {"error_if": ">10"}, {"enabled": False}]
)
def test_a_test_that_allows_duplicates_is_no_key(project, config):
    unique_test(project, "returns", "loan_id", **config)
    assert not looks_up(project, JOIN.format("@returns"))


def test_a_test_on_two_columns_needs_both(project):
    unique_test(project, "returns", "loan_id", "fine")
    assert not looks_up(project, JOIN.format("@returns"))
    assert looks_up(project, JOIN.format("@returns") + " and r.fine = l.fee")


@pytest.mark.parametrize(
    ("config", "sql", "expected"),
    [
        ({"incremental_strategy": "merge"}, "select * from @returns", True),
        ({}, TOTALS[1:-1], True),
        ({}, "select * from @returns", False),
        ({}, "select loan_id, fine from @returns group by 1, 2", False),
        ({"incremental_strategy": "append"}, TOTALS[1:-1], False),
        ({"incremental_predicates": ["fine > 0"]}, TOTALS[1:-1], False),
        ({"materialized": "table", "incremental_strategy": "merge"}, "from @returns", False),
    ],
)
def test_a_unique_key_counts_if_dbt_merges_by_it_or_the_sql_builds_it(
    project, config, sql, expected
):
    config = {"materialized": "incremental", "unique_key": "loan_id"} | config
    project.model("log", sql, config=config)
    assert looks_up(project, JOIN.format("@log")) == expected


def test_one_row_stays_one_row_through_a_model_and_a_cte(project):
    project.model("total", "select count(*) as n from @returns")
    project.model("m", "with t as (select * from @total) select fee, n from @loans join t on true")
    assert project.edges() == edge_set(
        "fee = loans.fee; n = total.n; n < total.*; rows : total.*; key : total.*"
    )


def test_a_key_that_only_one_run_builds_is_no_key(project):
    dedupe = "qualify row_number() over (partition by loan_id order by fine) = 1"
    sql = JOIN.format("(select * from db.main.returns {})").replace("@", "db.main.")
    template = sql.format(f"{{% if target.name == 'dev' %}} {dedupe} {{% endif %}}")
    project.model("m", sql.format(dedupe), raw_code=template)
    assert "join : loans.loan_id" in project.edges()


EVENTS = (
    "with events as (select 'loan' as kind, fee as amount from @loans where days > 0"
    " union all select 'fine', fine from @returns), passed as (select * from events) "
)


@pytest.mark.parametrize(
    "query",
    [
        "select amount from events where kind = 'fine'",
        "select amount from passed e where 'fine' = e.kind and true",
        "select amount from events where kind in ('fine', 'tip')",
        "select amount from events where kind != 'loan'",
        "select amount from (select 1) one join events e on e.kind = 'fine'",
    ],
)
def test_a_branch_that_a_constant_filter_excludes_only_mentions_its_columns(project, query):
    project.model("m", EVENTS + query)
    assert project.edges() == edge_set(
        "amount = returns.fine; mention : loans.fee loans.days; rows : loans.*"
    )


@pytest.mark.parametrize(
    "query",
    [
        "select amount from events where kind = 'fine' or amount > 1",
        "select amount from events where kind = 'LOAN'",
        "select amount from events where kind != 'LOAN'",
        "select amount from events where kind not in ('fine')",
        "select amount from (select 1) one right join events e on e.kind = 'fine'",
        "select amount from (select * from events limit 3) where kind = 'fine'",
        "select amount from (select kind, sum(amount) over () as amount from events)"
        " where kind = 'fine'",
    ],
)
def test_a_branch_that_may_pass_stays(project, query):
    project.model("m", EVENTS + query)
    assert "where : loans.days" in project.edges()


def test_a_word_that_jinja_writes_excludes_no_branch(project):
    sql = (EVENTS + "select amount from events where kind = '%s'").replace("@", "db.main.")
    project.model("m", sql % "fine", raw_code=sql % "{{ run_started_at.strftime('%a') }}")
    assert "where : loans.days" in project.edges()
