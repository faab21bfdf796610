"""Each construct with the edges that it must give. DuckDB confirms the expectations too."""

import pytest

from testkit.project import FakeProject, edge_set, edges_into, status

SETUP = """
create table loans (loan_id int, branch text, fee int, days int);
insert into loans values (1, 'east', 3, 7), (2, 'west', 5, 2), (3, 'east', 8, 4), (4, null, 1, 9);
create table returns (fine int, loan_id int);
insert into returns values (2, 1), (0, 2), (6, 3), (4, 9);
create table parcels (id int, tags int[], size struct(w int, h int), payload json);
insert into parcels values (1, [1, 2], (3, 4), '{"a": 1}'), (2, [5], (6, 7), '{"a": 2}');
"""
EVERY_LOAN_COLUMN = "loans.loan_id loans.branch loans.fee loans.days"
EVERY_SIZE = "parcels.size parcels.size.w parcels.size.h"
KEYS = "loans.loan_id returns.loan_id"

CASES = {
    "copy and transform": (
        "select fee as cost, (days) as d, fee::text as label, case when days > 3 then fee end as c "
        "from @loans",
        "cost = loans.fee; d = loans.days; label ~ loans.fee; c ~ loans.days loans.fee",
    ),
    "filter and join": (
        "select l.fee from @loans l join @returns r on l.loan_id = r.loan_id where r.fine > 0",
        f"fee = loans.fee; join : {KEYS}; where : returns.fine",
    ),
    "rows only": ("select count(*) as n from @loans", "mention : loans.*"),
    "qualified by schema": (
        "select main.loans.fee, db.main.loans.days from @loans",
        "fee = loans.fee; days = loans.days",
    ),
    "star": ("select * from @returns", "fine *= returns.fine; loan_id *= returns.loan_id"),
    "star modifiers": (
        "select * exclude (branch) replace (fee + 1 as fee) rename (days as age) from @loans",
        "loan_id *= loans.loan_id; fee ~ loans.fee; age = loans.days; mention : loans.branch",
    ),
    "replaced column is named": (
        "select * replace (0 as fine) from @returns",
        "loan_id *= returns.loan_id; mention : returns.fine",
    ),
    "qualified exclude in a self join": (
        "select * exclude (a.fine, b.loan_id) from @returns a, @returns b",
        "fine *= returns.fine; loan_id *= returns.loan_id; mention : returns.fine returns.loan_id",
    ),
    "duplicate names": (
        "select loan_id_1 as second from (select * from @loans, @returns)",
        f"second = {KEYS}",
    ),
    "riding through CTEs": (
        "with a as (select * from @loans), b as (select * from a) select fee from b",
        "fee = loans.fee",
    ),
    "named and unused": (
        "with a as (select fee, days + 1 as later from @loans) select fee from a",
        "fee = loans.fee; mention : loans.days",
    ),
    "named before a star": (
        "with a as (select fine from @returns) select * from a",
        "fine = returns.fine",
    ),
    "star copy that is also named": (
        "select * from @returns order by fine",
        "fine *= returns.fine; loan_id *= returns.loan_id; mention : returns.fine",
    ),
    "CTE named like a table": (
        "with loans as (select fine as fee from @returns) select fee from loans",
        "fee = returns.fine",
    ),
    "inner CTE hides an outer one": (
        "with a as (select fee as x from @loans) select x, y from a, "
        "(with a as (select fine as x from @returns) select x as y from a)",
        "x = loans.fee; y = returns.fine",
    ),
    "column list": (
        "with a(x, y) as (select * from @returns) select y from a",
        "y = returns.loan_id; mention : returns.fine",
    ),
    "recursive CTE that rotates its columns": (
        "with recursive r(a, b, c, n) as (select loan_id, fee, days, 0 from @loans "
        "union all select b, c, a, n + 1 from r where n < 2) select a from r",
        "a = loans.loan_id loans.fee loans.days",
    ),
    "union by position": (
        "select loan_id, fee as due from @loans union all select fine, loan_id from @returns",
        "loan_id = loans.loan_id returns.fine; due = loans.fee returns.loan_id",
    ),
    "union by name": (
        "select loan_id, fee as due from @loans "
        "union all by name select fine as due, loan_id, fine + 1 as extra from @returns",
        f"loan_id = {KEYS}; due = loans.fee returns.fine; extra ~ returns.fine",
    ),
    "a drop unbalances a union of stars": (
        "select fine from (select * from @returns union all select fee, days from @loans)",
        "fine = returns.fine loans.fee; mention : returns.loan_id loans.days",
    ),
    "a union of one star stays balanced": (
        "select fine from (select * from @returns union all select * from @returns)",
        "fine = returns.fine",
    ),
    "union": (
        "select fee from @loans union select fine from @returns",
        "fee = loans.fee returns.fine; set_operation : loans.fee returns.fine",
    ),
    "except": (
        "select loan_id from @loans except select loan_id from @returns",
        f"loan_id = loans.loan_id; set_operation : {KEYS}",
    ),
    "limit on a union": (
        "select fee from @loans union all select fine from @returns order by fee limit 2",
        "fee = loans.fee returns.fine; order_by : loans.fee returns.fine",
    ),
    "using": (
        "select loan_id from @loans left join @returns using (loan_id)",
        f"loan_id = loans.loan_id; join : {KEYS}",
    ),
    "natural full join": (
        "select loan_id from @loans natural full join @returns",
        f"loan_id = {KEYS}; join : {KEYS}",
    ),
    "semi join": (
        "select * from @returns r semi join @loans l on r.fine = l.days",
        "fine *= returns.fine; loan_id *= returns.loan_id; join : returns.fine loans.days",
    ),
    "joins in parentheses": (
        "select j.fine from (@loans l join @returns r using (loan_id)) j",
        f"fine = returns.fine; join : {KEYS}",
    ),
    "asof join": (
        "select fee from @loans l asof join @returns r on l.days >= r.fine",
        "fee = loans.fee; join : loans.days returns.fine",
    ),
    "correlated subquery": (
        "select (select max(fine) from @returns r where r.loan_id = l.loan_id) as worst "
        "from @loans l",
        f"worst ~ returns.fine {KEYS}; worst < returns.*; rows : returns.*",
    ),
    "exists ignores its select list": (
        "select fee from @loans l where exists (select * from @returns where fine = l.days)",
        "fee = loans.fee; where : returns.fine loans.days",
    ),
    "in subquery": (
        "select fee from @loans where days in (select fine from @returns where loan_id > 1)",
        "fee = loans.fee; where : loans.days returns.fine returns.loan_id",
    ),
    "lateral subquery": (
        "select x from @loans l, lateral (select fine + l.fee as x from @returns) s",
        "x ~ returns.fine loans.fee",
    ),
    "named windows": (
        "select sum(fee) over w2 as total from @loans "
        "window w as (partition by branch), w2 as (w order by days)",
        "total ~ loans.fee; total ^ loans.branch loans.days",
    ),
    "qualify by an alias": (
        "select fee, rank() over (order by days) as r from @loans qualify r = 1",
        "fee = loans.fee; r ^ loans.days; qualify : loans.days",
    ),
    "group by all": (
        "select branch, sum(fee) filter (where days > 2) as s, s + 1 as t from @loans group by all",
        "branch = loans.branch; s ~ loans.fee loans.days; t ~ loans.fee loans.days;"
        "group_by : loans.branch",
    ),
    "ordinal and having": (
        "select sum(fee) as s, branch from @loans group by 2 having max(days) > 3",
        "s ~ loans.fee; branch = loans.branch; group_by : loans.branch; having : loans.days",
    ),
    "grouping sets": (
        "select count(*) as n from @loans group by grouping sets ((branch, days), ())",
        "group_by : loans.branch loans.days",
    ),
    "distinct over a star": (
        "select fine from (select distinct * from @returns)",
        "fine = returns.fine; distinct : returns.fine returns.loan_id",
    ),
    "distinct on": (
        "select distinct on (branch) fee from @loans order by branch, days",
        "fee = loans.fee; distinct : loans.branch; order_by : loans.branch loans.days",
    ),
    "order by prefers the alias": (
        "select days as fee from @loans order by fee limit 1",
        "fee = loans.days; order_by : loans.days",
    ),
    "an order that a later limit uses": (
        "select fee from (select * from @loans order by days) limit 1",
        "fee = loans.fee; order_by : loans.days",
    ),
    "an order that an aggregate uses": (
        "select list(fee) as fees, sum(fee) as s from (select * from @loans order by days)",
        "fees ~ loans.fee loans.days; s ~ loans.fee",
    ),
    "lateral alias": (
        "select fee * 2 as twice, twice + days as more from @loans where more > 0",
        "twice ~ loans.fee; more ~ loans.fee loans.days; where : loans.fee loans.days",
    ),
    "a column wins over an alias": (
        "select days as fee, fee + 1 as x from @loans",
        "fee = loans.days; x ~ loans.fee",
    ),
    "pivot": (
        "select * from (select loan_id, branch, fee from @loans) "
        "pivot (sum(fee) for branch in ('east', 'west'))",
        "loan_id = loans.loan_id; group_by : loans.loan_id;"
        "east ~ loans.fee loans.branch; west ~ loans.fee loans.branch",
    ),
    "pivot statement": (
        "pivot @loans on branch in ('east') using sum(fee) group by days",
        "days = loans.days; group_by : loans.days; east ~ loans.fee loans.branch",
    ),
    "unpivot": (
        "select loan_id, amount from @loans unpivot (amount for what in (fee, days))",
        "loan_id = loans.loan_id; amount = loans.fee loans.days; unpivot : loans.fee loans.days",
    ),
    "unpivot statement": (
        "select v from (unpivot @loans on fee, days into name n value v)",
        "v = loans.fee loans.days; unpivot : loans.fee loans.days",
    ),
    "unnest in from": (
        "select id, tag from @parcels, unnest(tags) as t(tag)",
        "id = parcels.id; tag ~ parcels.tags; unnest : parcels.tags",
    ),
    "unnest in an unused column": (
        "select id from (select id, unnest(tags) as tag from @parcels)",
        "id = parcels.id; unnest : parcels.tags",
    ),
    "struct members": (
        "select size.w as a, p.size.h as b, size['w'] as c from @parcels p",
        "a ~ parcels.size parcels.size.w; b ~ parcels.size parcels.size.h;"
        "c ~ parcels.size parcels.size.w",
    ),
    "struct star": ("select size.* from @parcels", f"w ~ {EVERY_SIZE}; h ~ {EVERY_SIZE}"),
    "json": (
        "select payload ->> 'a' as a, coalesce(payload -> 'a', '0') as b from @parcels",
        "a ~ parcels.payload parcels.payload.a; b ~ parcels.payload parcels.payload.a",
    ),
    "lambda and comprehension": (
        "select list_transform(tags, lambda size: size + id) as a, [id for id in tags] as b "
        "from @parcels",
        "a ~ parcels.tags parcels.id; b ~ parcels.tags",
    ),
    "slice": ("select tags[:id] as a from @parcels", "a ~ parcels.tags parcels.id"),
    "lambda parameter named like a table": (
        "select list_transform(tags, lambda p: p + (p.id)) as a from @parcels p",
        "a ~ parcels.tags parcels.id",
    ),
    "explicit alias reference": (
        "select fee as x, alias.x + 1 as y from @loans",
        "x = loans.fee; y ~ loans.fee",
    ),
    "pivot on the values that the data has": (
        "pivot (from @loans where branch in ('east', 'west')) "
        "on branch using sum(fee) group by days",
        "days = loans.days; group_by : loans.days; where : loans.branch; pivot : loans.branch;"
        "east ~ loans.fee loans.branch; west ~ loans.fee loans.branch",
    ),
    "method call": (
        "select branch.upper() as a, l.branch.upper() as b from @loans l",
        "a ~ loans.branch; b ~ loans.branch",
    ),
    "whole row": ("select hash(l) as h from @loans l", f"h ~ {EVERY_LOAN_COLUMN}"),
    "unpacked columns": (
        "select hash(*columns(*)) as h from @loans",
        f"h ~ {EVERY_LOAN_COLUMN}",
    ),
    "columns by pattern": (
        r"""select max(columns('^(fee|days)$')) as "top_\1" from @loans""",
        "top_fee ~ loans.fee; top_days ~ loans.days",
    ),
    "expression without an alias": ("select sum(fee) from @loans", "sum(fee) ~ loans.fee"),
    "values": (
        "select x from @loans l, (values (l.fee, 1), (l.days, 2)) v(x, y)",
        "x = loans.fee loans.days",
    ),
    "from first, with a comment": (
        "from @returns select fine -- the end",
        "fine = returns.fine",
    ),
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project = FakeProject(tmp_path_factory.mktemp("cases"))
    for name in ("loans", "returns", "parcels"):
        project.source(name, None)
    for number, (sql, _) in enumerate(CASES.values()):
        project.model(f"m{number}", sql)
    database = project.create_database(SETUP, build=True)
    return project, database, project.rows()


@pytest.mark.parametrize(("number", "case"), list(enumerate(CASES)), ids=list(CASES))
def test_edges(built, number, case):
    rows = built[2]
    assert status(rows, f"m{number}").detail == ""
    assert edges_into(rows, f"m{number}") == edge_set(CASES[case][1])


def test_duckdb_proves_nothing_more(built):
    project, database, rows = built
    result = project.audit(database, rows)
    assert (result.checked, result.missed, result.by_fallback) == (len(CASES), [], 0)
    # Only a drop that silently rebinds a name is reported without a proof.
    silent = list(CASES).index("a column wins over an alias")
    assert all(line.endswith(f".m{silent}") for line in result.needless), result.needless
