"""The expression and the line of each edge, and the SQL of a branch that was not compiled."""

from textwrap import dedent

import jinja2
import pytest

from testkit.project import edge_set, short

INCREMENTAL = {"materialized": "incremental"}


def compile_model(project, template, is_incremental=False, **fields):
    """Write the model's file, and compile it as dbt would."""
    template = dedent(template)
    (project.root / "m.sql").write_text(template)
    sql = jinja2.Template(template).render(
        source=lambda _, name: f"@{name}",
        ref=lambda name: f"@{name}",
        this="db.main.m",
        is_incremental=lambda: is_incremental,
        var={"salt": "s3cret", "pin": 4711}.get,
        double=lambda name: f"{name} * 2",
        net=lambda: "fee - days",
        config=lambda **_: "",
    )
    fields |= {"raw_code": template.strip(), "original_file_path": "m.sql"}
    project.model("m", sql, **fields)


def places(project):
    return {
        (row.source_column, row.target_column): (row.expression, row.line)
        for row in project.rows()
        if row.source_asset_id and short(row.target_asset_id) == "m"
    }


def test_each_edge_has_the_expression_and_the_line_that_tell_most(project):
    compile_model(
        project,
        """

        {{ config(tags=['a']) }}
        {# fee, days #}
        with typed as (
            select branch, cast(fee as int) as cost, -- fee
                days
            from {{ source('shop', 'loans') }}
        )
        select
            branch,
            case
                when true then cost
            end as gross
        from typed
        where left(branch, 1) is distinct from 'x'
            and days > 1
        """,
    )
    condition = "left(branch, 1) is distinct from 'x' and days > 1"
    assert places(project) == {
        ("branch", "branch"): ("branch", "6"),
        ("fee", "gross"): ("case when true then cost end as gross", "13"),
        ("branch", "*"): (condition, "16"),
        ("days", "*"): (condition, "17"),
    }
    named = {row.source_column: row.named_line for row in project.rows() if row.source_asset_id}
    assert named == {"branch": "6", "fee": "6", "days": "7"}


def test_what_a_macro_wrote_has_the_line_of_its_call_or_none(project):
    compile_model(
        project,
        """\
        select
            {{ net() }} as net,
            {{ double('loan_id') }} as twice,
            {{ net() }},
            {{ net() }} + 1 as more
        from {{ source('shop', 'loans') }}
        """,
    )
    found = places(project)
    assert found["fee", "net"] == ("fee - days as net", "2")
    assert found["loan_id", "twice"] == ("loan_id * *** as twice", "3")
    assert found["days", "more"][1] in ("5", "")


def test_a_line_counts_the_models_own_file_and_not_an_inlined_model(project):
    project.model("base", "select\nfee,\ndays\nfrom @loans", config={"materialized": "ephemeral"})
    compile_model(project, "select\n  days + 1 as later\nfrom {{ ref('base') }}")
    assert places(project) == {("days", "later"): ("days + 1 as later", "2")}


def test_a_file_that_has_changed_since_the_compile_gives_no_line(project):
    compile_model(project, "select fee from {{ source('shop', 'loans') }}")
    (project.root / "m.sql").write_text("-- new\nselect days, fee from x")
    assert places(project) == {("fee", "fee"): ("fee", "")}


def test_a_literal_that_is_not_in_the_file_is_masked(project):
    compile_model(
        project,
        """select md5(branch || '-' || '{{ var("salt") }}') as key,
        -fee * 2 + {{ var('pin') }} as x,
        (select max(fine) from {{ source('shop', 'returns') }}) + days as y
        from {{ source('shop', 'loans') }}""",
    )
    found = places(project)
    assert found["branch", "key"][0] == "md5(branch || '-' || '***') as key"
    assert found["fee", "x"][0] == "(-fee * 2 + *** as x)"
    assert found["days", "y"][0] == "(select max(fine) from returns) + days as y"


def test_a_long_expression_is_cut_around_the_column(project):
    sums = " + ".join(["loan_id"] * 100)
    compile_model(project, f"select {sums} + fee + {sums} as x from {{{{ ref('loans') }}}}")
    expression, _ = places(project)["fee", "x"]
    assert len(expression) <= 200
    assert expression.startswith("... ") and expression.endswith(" ...") and " fee " in expression


BOTH_WAYS = """
    with fresh as (
        select loan_id, fee from {{ source('shop', 'loans') }}
        {% if is_incremental() %} where days > (select max(loan_id) from {{ this }}) {% endif %}
    )
    {% if not is_incremental() %}
    select * from fresh
    {% else %}
    select fresh.loan_id, fresh.fee + r.fine as fee from fresh, {{ source('shop', 'returns') }} r
    {% endif %}
"""


@pytest.mark.parametrize("is_incremental", [False, True])
def test_both_branches_are_parsed_whichever_was_compiled(project, is_incremental):
    compile_model(
        project,
        BOTH_WAYS,
        is_incremental,
        parents=["returns"],
        config=INCREMENTAL,
        built="loan_id fee",
    )
    assert project.edges() == edge_set(
        "loan_id = loans.loan_id; fee = loans.fee; fee ~ loans.fee returns.fine;"
        "where : loans.days m.loan_id"
    )
    assert places(project)["fine", "fee"] == ("fresh.fee + r.fine as fee", "9")


def test_a_macro_in_the_other_branch_is_still_searched_for_names(project):
    compile_model(
        project,
        """select * from (select fee, days from {{ source('shop', 'loans') }}
        {% if is_incremental() %} where {{ double('branch') }} > 1 {% endif %}) as kept""",
    )
    assert project.edges() == edge_set(
        "fee = loans.fee; days = loans.days; uncompiled_branch : loans.branch"
    )


def test_a_column_that_only_the_other_branch_gives_chooses_rows(project):
    compile_model(
        project,
        "select fee {% if is_incremental() %}, days as age {% endif %} from {{ ref('loans') }}",
    )
    assert project.edges() == edge_set("fee = loans.fee; uncompiled_branch : loans.days")


def test_a_parent_that_only_a_query_reads_has_the_columns_that_it_names(project):
    template = (
        "{% set q %}select max(fine) from {{ ref('returns') }}{% endset %}"
        "select fee, {{ run_query(q)[0][0] }} as most from {{ ref('loans') }}"
    )
    project.model("m", "select fee, 6 as most from @loans", raw_code=template, parents=["returns"])
    assert project.edges() == edge_set("fee = loans.fee; jinja_query : returns.fine")

    starred = template.replace("max(fine)", "*")
    project.model("m", "select fee, 6 as most from @loans", raw_code=starred, parents=["returns"])
    assert project.edges() == edge_set("fee = loans.fee; unknown : returns.*")


@pytest.mark.parametrize(
    "query",
    [
        "select max({{ kind }}_id), min(fine) from {{ ref('returns') }}",
        "select top 1 * from {{ ref('returns') }} order by fine",
        "from {{ ref('returns') }} order by fine",
        "select count(distinct r) from {{ ref('returns') }} r where fine > 0",
        "select 1 from {{ ref('returns') }}",
    ],
)
def test_a_query_that_may_read_other_columns_than_it_names_stays_unknown(project, query):
    template = f"{{% set q %}}{query}{{% endset %}}select {{{{ run_query(q)[0][0] }}}} as most"
    project.model("m", "select 6 as most", raw_code=template, parents=["returns"])
    assert "unknown : returns.*" in project.edges()


LISTS = "{{ adapter.get_columns_in_relation(argument) | map(attribute='name') | join(', ') }}"


@pytest.mark.parametrize(
    ("template", "config", "outcome"),
    [
        ("select LIST from loans -- passes on the fine", {}, "vanishes"),
        ("select * from (select LIST from loans) where fine > 0", {}, "fails"),
        ("select fine from (select LIST from loans)", {}, "fails"),
        ("select LIST from loans union all select 1, 2", {}, "fails"),
        ("select LIST, count(*) as n from loans group by 1, 2", {}, "fails"),
        ("select distinct * from loans", {}, "vanishes"),
        ("select * from loans", INCREMENTAL, "fails"),
        ("select * from loans", INCREMENTAL | {"on_schema_change": "sync_all_columns"}, "vanishes"),
        (
            "select * from loans",
            INCREMENTAL | {"on_schema_change": "append_new_columns"},
            "survives",
        ),
    ],
)
def test_what_a_drop_does_to_a_model(project, template, config, outcome):
    project.macro("every", LISTS)
    template = template.replace("loans", "db.main.returns")
    sql = template.replace("LIST", "fine, loan_id")
    raw = template.replace("LIST", "{{ every(ref('returns')) }}")
    project.model("m", sql, raw_code=raw, config=config)

    outcomes = {
        row.on_drop or ("vanishes" if row.clause == "star" and not config else "fails")
        for row in project.rows()
        if row.source_column == "fine"
    }
    assert next(each for each in ("fails", "vanishes", "survives") if each in outcomes) == outcome
