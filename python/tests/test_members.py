"""Members of structs and JSON values as columns of their own."""

import pytest

from testkit.project import FakeProject, edge_set


@pytest.mark.parametrize(
    ("adapter", "expression"),
    [
        ("duckdb", "home.zip"),
        ("duckdb", "p.home['zip']"),
        ("duckdb", "(home).zip"),
        ("duckdb", "struct_extract(home, 'zip')"),
        ("duckdb", "cast(home as json) ->> '$.zip'"),
        ("postgres", "upper(home ->> 'zip')"),
        ("snowflake", "home:zip::text"),
        ("snowflake", "parse_json(home):Zip[0].plus"),
        ("bigquery", "json_value(home, '$.zip')"),
        ("databricks", "get_json_object(home, '$.zip')"),
    ],
)
def test_a_reader_of_one_member_is_not_hit_by_another(tmp_path, adapter, expression):
    project = FakeProject(tmp_path, adapter)
    project.source("people", ["HOME" if adapter == "snowflake" else "home"])
    project.model("towns", "select p.home.town as x from @people p")
    project.model("m", f"select {expression} as x from @people p")
    assert project.edges() == edge_set("x ~ people.home people.home.zip")
    assert project.edges("towns") == edge_set("x ~ people.home people.home.town")


def test_members_travel_with_a_copy_and_reach_a_reader_of_the_whole(project):
    project.source("people", "home")
    project.model("copy", "select home as address from @people")
    project.model("zips", "select address.zip as zip from @copy")
    project.model("m", "select hash(home) as h from @people")
    assert project.edges("copy") == edge_set(
        "address = people.home; address.zip *= people.home.zip"
    )
    assert project.edges() == edge_set("h ~ people.home people.home.zip")


def test_a_struct_is_built_member_by_member(project):
    project.model("terms", "select {'cost': fee, 'span': {'days': days}} as terms from @loans")
    project.model("m", "select terms.span as span from @terms")
    assert project.edges("terms") == edge_set(
        "terms.cost ~ loans.fee; terms.span.days ~ loans.days"
    )
    assert project.edges() == edge_set(
        "span ~ terms.terms terms.terms.span; span.days *= terms.terms.span.days"
    )


def test_a_computed_member_name_reads_the_whole(project):
    project.source("people", "home field")
    project.model("zips", "select home.zip as zip from @people")
    project.model("m", "select home[field] as x from @people")
    assert project.edges() == edge_set("x ~ people.home people.home.zip people.field")


def test_a_union_may_match_members_by_position(project):
    project.model(
        "m",
        "select s.a as a from (select {'a': fee, 'b': days} as s from @loans"
        " union all select {'b': fine, 'a': loan_id} from @returns)",
    )
    assert project.edges() == edge_set(
        "a ~ loans.fee returns.fine returns.loan_id; mention : loans.days"
    )
