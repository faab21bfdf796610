"""Lookups, members and listed columns in answers, with `to` and `broken`, against real drops."""

import pytest

from harness.project import effects, names

TESTED = {"name": "branches", "columns": [{"name": "branch", "tests": ["unique"]}]}
BOARD = {
    "name": "board",
    "type": "dashboard",
    "owner": {"name": "Ilse Tally"},
    "depends_on": ["ref('by_town')"],
    "config": {"meta": {"impact": {"audience": "executive", "columns": {"by_town": ["town"]}}}},
}
FINES = "select loan_id, sum(fine) as fines from {{ ref('returns') }} where is_late = 1 group by 1"
FILES = {
    "seeds/raw_loans.csv": "loan_id,branch,fee,days\n1,east,3,7\n2,west,5,2",
    "seeds/returns.csv": "loan_id,fine,is_late\n1,2,1\n1,4,0",
    "seeds/branches.csv": "branch,town\neast,Ayr\nwest,Ely",
    "models/loans.sql": "select * from {{ ref('raw_loans') }}",
    "models/fines.sql": FINES,
    "models/wide.sql": b"""

-- One row for each loan.
select
    loans.fee,
    md5(loans.branch || '{{ var("salt") }}') as token,
    branches.town,
    fines.fines
from {{ ref('loans') }} as loans
left join {{ ref('branches') }} as branches
    on loans.branch = branches.branch
left join {{ ref('fines') }} as fines on loans.loan_id = fines.loan_id
""",
    "models/fees.sql": "select sum(fee) as fees from {{ ref('wide') }}",
    "models/by_town.sql": "select upper(town) as town from {{ ref('wide') }}",
    "models/owed.sql": "select fines from {{ ref('wide') }}",
    "macros/every_column.sql": """
        {% macro every_column(relation) %}
            {% set columns = adapter.get_columns_in_relation(relation) %}
            {{ columns | map(attribute='name') | join(', ') or '*' }}
        {% endmacro %}
    """,
    "models/listed.sql": "select {{ every_column(ref('loans')) }} from {{ ref('loans') }}",
    "models/spans.sql": "select\n    loan_id,\n    days + 1 as span\nfrom {{ ref('listed') }}",
    "models/longest.sql": "select max(loan_id) as loan_id from {{ ref('spans') }}",
    "models/listed_fees.sql": "select fee from {{ ref('listed') }}",
    "models/schema.yml": {"version": 2, "seeds": [TESTED], "exposures": [BOARD]},
}


def library(new_project):
    project = new_project().without_extras().write(FILES)
    project.configure(vars={"salt": "s3cret"}, models={"shop": {"+materialized": "table"}})
    project.dbt("build", "--exclude", "package:dbt_impact")
    project.parse()
    project.refresh()
    return project


@pytest.fixture(scope="module")
def project(new_project):
    return library(new_project)


def test_a_left_key_changes_only_what_is_looked_up_and_the_answer_names_the_test(project):
    for answer in project.ask_by_each_walk("impact", table="wide", column="town"):
        assert answer["assumed_unique"] == []
    for answer in project.ask_by_each_walk("impact", table="loans", column="branch"):
        assert {"fees", "owed"} <= set(names(answer["unaffected"]))
        columns = {hit["name"]: hit["columns"] for hit in answer["affected"]}
        assert columns["wide"] == ["token", "town"]
        [key] = answer["assumed_unique"]
        assert (key["name"], key["columns"], key["joined_in"]) == ("branches", ["branch"], ["wide"])
    text = project.text("impact", table="loans", column="branch")
    assert "Relies on the unique test of branches (branch)" in text


def test_other_rows_on_the_right_change_only_what_is_looked_up(project):
    for answer in project.ask_by_each_walk("impact", table="returns", column="is_late"):
        assert effects(answer["affected"]) == {
            "fines": ["inspect"],
            "wide": ["inherited"],
            "owed": ["inherited"],
        }


@pytest.mark.parametrize(
    "question",
    [
        {"table": "branches", "column": "branch"},
        {"table": "branches"},
        {"table": "fines", "column": "loan_id"},
        {"table": "fines"},
    ],
)
def test_a_key_that_is_itself_in_question_proves_nothing(project, question):
    assert project.ask("impact", **question)["unaffected"] == []


def test_the_way_to_a_dashboard(project):
    answer = project.ask("impact", table="loans", column="branch", to="board")

    steps = [
        (step["name"], step["column"], step["kind"], step["expression"], step["file"], step["line"])
        for step in answer["steps"]
    ]
    assert steps == [
        ("loans", "branch", None, None, "models/loans.sql", None),
        ("wide", "town", "inspect", "loans.branch = branches.branch", "models/wide.sql", 11),
        ("by_town", "town", "transform", "upper(town) as town", "models/by_town.sql", 1),
        ("board", "*", "read", None, "models/schema.yml", None),
    ]
    assert "models/wide.sql:11" in project.text(
        "impact", table="loans", column="branch", to="board"
    )


def test_a_trace_shows_the_way_back_and_no_secret(project):
    answer = project.ask("impact_trace", table="wide", column="token", to="raw_loans")

    assert [(step["name"], step["column"], step["line"]) for step in answer["steps"]] == [
        ("wide", "token", 6),
        ("loans", "branch", 1),
        ("raw_loans", "branch", None),
    ]
    assert answer["steps"][0]["expression"] == "md5(loans.branch || '***') as token"
    page = project.text("impact", table="loans", column="branch", format="html")
    assert "'***'" in page
    assert "s3cret" not in page + project.read("seeds/impact_parsed_lineage.csv")


def test_an_unaffected_asset_has_what_cleared_it(project):
    answer = project.ask("impact", table="loans", column="fee", to="board")

    assert (answer["to"]["state"], answer["steps"]) == ("unaffected", [])
    assert [(e["name"], e["reads"], e["evidence"]) for e in answer["cleared_by"]] == [
        ("by_town", "wide", "parse")
    ]
    assert project.ask("impact", table="fees", to="board")["to"]["state"] == "not_connected"
    assert "Did you mean board" in project.error("impact", table="loans", to="boardd")


def test_the_short_answer_has_the_point_and_the_full_one_has_everything(project):
    short = project.text("impact", table="raw_loans", column="branch")
    full = project.text("impact", table="raw_loans", column="branch", detail="full")

    assert len(short.splitlines()) <= 24
    assert "Ilse Tally" in short and "dashboard" in short
    assert "Set impact_history_input, and refresh." in short
    assert "Coverage:" in full and "Coverage:" not in short
    assert "Use one of: short, full" in project.error("impact", table="loans", detail="all")


def test_broken_and_blocked_are_what_a_real_drop_does(new_project):
    project = library(new_project)
    answers = {
        column: project.ask("impact", table="loans", column=column, change="drop")
        for column in ("days", "fee")
    }
    [broken] = answers["days"]["broken"]
    assert (broken["file"], broken["line"], broken["reads"]) == ("models/spans.sql", 3, "listed")
    text = project.text("impact", table="loans", column="days", change="drop")
    assert "models/spans.sql:3" in text and "Expect other numbers" not in text

    for column, answer in answers.items():
        kept = ", ".join({"loan_id", "branch", "fee", "days"} - {column})
        project.write({"models/loans.sql": f"select {kept} from {{{{ ref('raw_loans') }}}}"})
        ran = project.dbt("run", "--exclude", "package:dbt_impact", succeeds=False).statuses

        models = [hit for hit in answer["affected"] if hit["resource_type"] == "model"]
        assert set(names(answer["broken"])) == {k for k, v in ran.items() if v == "error"}
        assert {hit["name"] for hit in models if "blocked" in hit["effects"]} == {
            name for name, status in ran.items() if status == "skipped"
        }


def test_a_lookup_is_no_longer_trusted_once_its_key_is_gone(new_project):
    project = library(new_project)

    def spares_fees():
        answer = project.ask("impact", table="loans", column="loan_id")
        return "fees" in names(answer["unaffected"])

    assert spares_fees()
    project.write({"models/fines.sql": FINES.replace("group by 1", "group by 1, fine")})
    failed = project.error("impact", table="loans", column="loan_id", fail_on="executive")
    assert "may be met by board" in failed
    project.refresh()
    assert not spares_fees()

    project.write({"models/fines.sql": FINES})
    project.refresh()
    assert spares_fees()
    project.write({"models/schema.yml": {"version": 2, "exposures": [BOARD]}})
    project.refresh()
    assert not spares_fees()


def test_members_of_a_json_value_are_columns(new_project):
    reader = {"name": "labels", "type": "application", "owner": {"name": "Noor Bobbin"}}
    reader |= {
        "depends_on": ["ref('people')"],
        "config": {"meta": {"columns": {"people": ["home"]}}},
    }
    project = new_project().without_extras()
    build = "json_build_object" if project.warehouse.name == "postgres" else "json_object"
    project.write(
        {
            "seeds/raw.csv": "zip,town\nKA7,Ayr",
            "models/people.sql": f"select {build}('zip', zip, 'town', town) as home"
            " from {{ ref('raw') }}",
            "models/copied.sql": "select home as address from {{ ref('people') }}",
            "models/zips.sql": "select address ->> 'zip' as zip from {{ ref('copied') }}",
            "models/towns.sql": "select address ->> 'town' as town from {{ ref('copied') }}",
            "models/schema.yml": {"version": 2, "exposures": [reader]},
        }
    )
    project.dbt("build", "--exclude", "package:dbt_impact")
    project.parse()
    project.refresh()

    def hit(table, column):
        return set(names(project.ask("impact", table=table, column=column)["affected"]))

    assert hit("raw", "zip") == {"people", "copied", "zips", "labels"}
    assert hit("people", "Home.Town") == {"copied", "towns", "labels"}
    assert hit("copied", "address") == {"zips", "towns"}
    unnamed = project.ask("impact", table="copied", column="address.street")
    assert set(names(unnamed["affected"])) == {"zips", "towns"}
    assert "for all of address" in unnamed["warnings"][0]
    for table, column, sources in [("zips", "zip", ["zip"]), ("people", "home", ["town", "zip"])]:
        upstream = project.ask("impact_trace", table=table, column=column)["upstream"]
        assert {row["name"]: row["columns"] for row in upstream}["raw"] == sources
