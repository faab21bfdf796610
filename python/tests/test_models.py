"""What dbt adds to SQL: ephemerals, aliases, materializations, templates and hooks."""

import pytest

from testkit.project import columns_with, edge_set, edges_into, status

EPHEMERAL = {"materialized": "ephemeral"}
INCREMENTAL = {"materialized": "incremental"}


def test_edges_go_into_and_out_of_an_ephemeral_model(project):
    project.model("priced", "select fee * days as gross, branch from @loans", config=EPHEMERAL)
    project.model("kept", "with a as (select * from @priced) select * from a", config=EPHEMERAL)
    project.model("m", "select gross from @kept")
    assert project.edges("priced") == edge_set(
        "gross ~ loans.fee loans.days; branch = loans.branch"
    )
    assert project.edges("kept") == edge_set("gross *= priced.gross; branch *= priced.branch")
    assert project.edges() == edge_set("gross = kept.gross")


def test_models_with_one_alias_are_told_apart_by_schema(project):
    for side in ("east", "west"):
        project.model(f"{side}_loans", "select fee from @loans", alias="ledger", schema=side)
    project.model("m", "select fee from @west_loans")
    assert project.edges() == edge_set("fee = west_loans.fee")


def test_versions_of_a_model_are_separate_assets(project):
    for version in (1, 2):
        ids = {"unique_id": f"model.shop.fees.v{version}", "alias": f"fees_v{version}"}
        project.model(f"v{version}", "select fee from @loans", **ids)
    project.model("m", "select fee from @v1")
    assert project.edges() == edge_set("fee = fees.v1.fee")


def test_unbuilt_models_are_inferred_parents_first(project):
    project.model("z_draft", "select fee as cost from @loans")
    project.model("m", "select * from @z_draft")
    assert project.edges() == edge_set("cost *= z_draft.cost")


def test_the_sql_wins_over_an_older_catalog(project):
    project.model("draft", "select fee as cost from @loans", built="fee days")
    project.model("m", "select * from @draft")
    assert project.edges() == edge_set("cost *= draft.cost")


def test_an_incremental_table_keeps_columns_that_its_sql_lost(project):
    project.model("log", "select fee from @loans", built="days fee", config=INCREMENTAL)
    project.model("m", "select * from @log union all select fine, loan_id from @returns")
    assert project.edges() == edge_set(
        "days = log.days returns.fine; fee = log.fee returns.loan_id"
    )


def test_an_unbuilt_seed_takes_its_columns_from_its_file(project):
    (project.root / "rates.csv").write_bytes(b"\xef\xbb\xbfCode;Rate\r\n")
    project.model(
        "rates",
        "",
        resource_type="seed",
        original_file_path="rates.csv",
        config={"delimiter": ";"},
    )
    project.model("m", "select * from @rates")
    assert project.edges() == edge_set("code *= rates.code; rate *= rates.rate")


@pytest.mark.parametrize("name", ["db.main.z_late", "main.z_late", "z_late", '"DB".Main."Z_Late"'])
def test_a_table_read_without_a_ref_is_an_edge(project, name):
    project.model("z_late", "select fee from @loans")
    project.model("m", f"select * from {name}")
    assert project.edges() == edge_set("fee *= z_late.fee")


def test_a_namesake_in_another_schema_is_not_an_edge(project):
    project.model("m", "select fee from elsewhere.loans")
    assert project.edges() == set()


def test_a_deferred_parent_is_still_the_parent(project):
    production = {"database": "live", "schema": "marts", "alias": "fees"}
    project.model("fees", "select fee from @loans", defer_relation=production)
    project.model("m", "select * from live.marts.fees", parents=["fees"])
    assert project.edges() == {"fee *= fees.fee"}


def test_a_table_that_a_function_reads_is_unknown(project):
    project.functions["function.shop.worst"] = {"depends_on": {"nodes": ["source.shop.returns"]}}
    model = project.model("m", "select main.worst(fee) as x from @loans")
    model["depends_on"]["nodes"].append("function.shop.worst")
    assert project.edges() == edge_set("x ~ loans.fee; unknown : returns.*")


def test_other_projects_models_are_gaps_and_not_an_uncompiled_manifest(project):
    for name in "ab":
        project.model(name, "", compiled_code=None, original_file_path="")
    project.model("m", "select a.x from @a, @b")
    assert status(project.rows(), "a").detail == "a model of another project"
    assert project.edges() == edge_set("x = a.x; mention : b.*")


def test_models_that_read_each_other_without_refs(project):
    project.model("a", "select x from main.m", built="x")
    project.model("m", "select x from main.a", built="x")
    assert (project.edges("a"), project.edges()) == ({"x = m.x"}, {"x = a.x"})


def test_a_source_that_is_a_models_table_gives_edges_from_both(project):
    project.model("fees", "select fee from @loans")
    project.source("published", None, identifier="fees", alias="fees")
    project.model("m", "select * from @published")
    assert project.edges() == edge_set("fee *= fees.fee published.fee")


def test_a_declared_parent_that_the_sql_does_not_read_stays_unknown(project):
    project.model("m", "select fee from @loans", parents=["returns"])
    assert project.edges() == edge_set("fee = loans.fee; unknown : returns.*")


EXTRAS = (
    "{% set prefix = var('prefix', 'x_') %}"
    "{% set listed = adapter.get_columns_in_relation(argument) %}"
    "{% if listed | length == 0 %}{{ return('') }}{% endif %}"
    "{% for each in listed %}"
    "{% if each.name.lower().startswith(prefix) %}, {{ each.name }}{% endif %}"
    "{% endfor %}"
)


def introspecting(project, macro=EXTRAS, after="", written="", **fields):
    """The edges from `layout`, whose column names tell a macro which columns of `loans` to add."""
    project.source("layout", "fee days branch x_note")
    project.macro("extras", macro)
    project.macro("quoted", "{{ argument }}")
    template = (
        "{% set more %}{{ extras(source('shop', 'layout')) }}{% endset %}"
        "select fee, ({{ quoted('days') }}) as age {{ more }} from {{ source('shop', 'loans') }}"
    )
    sql = f"select fee, (days) as age {written} from @loans"
    project.model("m", sql, raw_code=template + after, parents=["layout"], **fields)
    return {edge for edge in project.edges() if "layout" in edge}


def test_a_parent_that_only_lends_its_column_names_is_narrowed(project):
    assert introspecting(project) == edge_set("introspection : layout.x_note")


def test_a_column_that_a_vars_prefix_picked_keeps_its_edge(project):
    edges = introspecting(project, written=", branch")
    assert edges == edge_set("introspection : layout.x_note layout.branch")


@pytest.mark.parametrize(
    "options",
    [
        {"macro": EXTRAS + "{% do run_query('select 1') %}"},
        {"macro": EXTRAS + "{% if var('x') %} from {{ argument }} {% endif %}"},
        {"macro": EXTRAS + "{% if listed | length > 3 %}, 1 as wide{% endif %}"},
        {"macro": EXTRAS.replace("}}{% endif %}{% endfor", "}}{% else %}, 1{% endif %}{% endfor")},
        {"macro": EXTRAS.replace("{% endfor", ", null{% endfor")},
        {"macro": EXTRAS.replace("if each", "if not each")},
        {"macro": EXTRAS.replace("{{ each.name }}", "{{ each.name[2:] }}")},
        {"after": "{% if is_incremental() %} where true {% endif %}"},
        {"after": "{% if var('x') %}, {{ source('shop', 'layout') }}{% endif %}"},
        {"after": "{% if var('x') %}, {{ ref(var('x')) }}{% endif %}"},
        {"after": "{% if var('x') %}, main.layout{% endif %}"},
        {"config": {"pre-hook": [{"sql": "select fee from {{ source('shop', 'layout') }}"}]}},
    ],
)
def test_any_other_use_of_such_a_parent_is_unknown(project, options):
    assert introspecting(project, **options) == {"unknown : layout.*"}


def test_named_columns_resolve_without_a_catalog_entry(project):
    project.source("a", None)
    project.source("b", None)
    project.model("m", "with c as (select * from @a) select x, b.y, fine from c, @b, @returns")
    assert project.edges() == edge_set("x = a.x b.x; y = b.y; fine = returns.fine")


def test_a_dropped_column_keeps_its_edge(project):
    project.model(
        "m",
        "with l as (select * from @loans) select l.region, coupon + 1 as c "
        "from l, @returns, (select 1 as one)",
    )
    assert project.edges() == edge_set("region = loans.region; c ~ loans.coupon returns.coupon")
    missing = columns_with(project.rows(), "missing_column")
    assert missing == {"loans.region", "loans.coupon", "returns.coupon"}


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        (
            "select * exclude (gone, loan_id) from @returns",
            "fine *= returns.fine; mention : returns.loan_id",
        ),
        ("select 1 as x from @returns join (select 1 as gone) using (gone)", ""),
    ],
)
def test_a_dropped_column_outside_an_expression(project, sql, expected):
    project.model("m", sql)
    clause = "join" if "using" in sql else "mention"
    assert project.edges() == edge_set(f"{expected}; {clause} : returns.gone")
    assert columns_with(project.rows(), "missing_column") == {"returns.gone"}


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ({"strategy": "check", "check_cols": ["fee"]}, "check_cols : loans.fee"),
        (
            {"strategy": "check", "check_cols": "all"},
            "check_cols : loans.loan_id loans.fee loans.days",
        ),
        (
            {"strategy": "timestamp", "updated_at": "days"},
            "updated_at : loans.days; dbt_scd_id ~ loans.days; dbt_updated_at ~ loans.days;"
            "since ~ loans.days; dbt_valid_to ~ loans.days",
        ),
    ],
)
def test_snapshot(project, config, expected):
    config = config | {
        "materialized": "snapshot",
        "unique_key": "id || '-'",
        "snapshot_meta_column_names": {"dbt_valid_from": "since", "dbt_valid_to": None},
    }
    project.model("m", "select loan_id as id, fee, days from @loans", config=config)
    assert project.edges() == edge_set(
        "id = loans.loan_id; fee = loans.fee; days = loans.days; unique_key : loans.loan_id;"
        f"dbt_scd_id ~ loans.loan_id; {expected}"
    )


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        (INCREMENTAL | {"unique_key": ["Loan_Id"]}, "unique_key : returns.loan_id"),
        ({"unique_key": "loan_id"}, ""),
        (
            INCREMENTAL | {"incremental_predicates": ["DBT_INTERNAL_DEST.fine > 0"]},
            "incremental_predicates : returns.fine",
        ),
        (
            INCREMENTAL
            | {"incremental_strategy": "insert_overwrite", "partition_by": {"field": "fine"}},
            "partition_by : returns.fine",
        ),
        ({"indexes": [{"columns": ["fine"]}]}, "mention : returns.fine"),
        ({"contract": {"enforced": True}}, "mention : returns.fine returns.loan_id"),
    ],
)
def test_columns_that_config_names(project, config, expected):
    project.model("m", "select * from @returns", config=config)
    assert project.edges() == edge_set(
        f"fine *= returns.fine; loan_id *= returns.loan_id; {expected}"
    )


def test_microbatch_filters_its_parents_by_event_time(project):
    project.nodes["loans"]["config"]["event_time"] = "days"
    project.model(
        "m", "select fee from @loans", config=INCREMENTAL | {"incremental_strategy": "microbatch"}
    )
    assert project.edges() == edge_set("fee = loans.fee; event_time : loans.days")


BASE = "with l as (select fee, days as age from @loans) select fee from l"


def branching(project, branch, compiled="", condition="is_incremental()", before=""):
    template = f"{before}{BASE} {{% if {condition} %}} {branch} {{% endif %}}"
    project.model("m", f"{BASE} {compiled}", raw_code=template, built="fee", config=INCREMENTAL)
    return project.edges() - {"fee = loans.fee"}


def test_a_compiled_branch_is_parsed(project):
    branch = "where age > (select max(fee) from {{ this }})"
    edges = branching(project, branch, branch.replace("{{ this }}", "db.main.m"))
    assert edges == edge_set("where : loans.days m.fee")


@pytest.mark.parametrize(
    "options",
    [
        {"branch": "where age > 1"},
        {"branch": "where l.AGE > 1", "condition": "target.name == 'prod'"},
        {
            "branch": "where age > 1",
            "condition": "again",
            "before": "{% set again = is_incremental() %}",
        },
        {"branch": "where {{ cursor }} > 1", "before": "{% set cursor = 'age' %}"},
        {"branch": "where age > 1", "condition": "'prod' in target.schema"},
        {"branch": "where age > 1", "condition": "target['name'] == 'prod'"},
        {"branch": "where age > 1", "condition": "run_started_at.weekday() == 6"},
        {"branch": "where age > 1", "condition": "load_relation(ref('closed')) is not none"},
        {"branch": "where age > 1", "condition": "flags.WHICH in ('run', 'build')"},
        {"branch": "{{ recent() }}"},
        {
            "branch": "{% for key in keys %} and {{ key.fee }} > 1 {% endfor %}",
            "before": "{% set other = 'branch' %}{% set keys = [] %}{% set one = {'k': 'age'} %}"
            "{% do keys.append(one) %}",
        },
        {"branch": "", "before": "{{ 'where age > 1' if is_incremental() }}"},
        {"branch": "{% else %} where age > 1"},
    ],
)
def test_a_branch_that_was_not_compiled_still_counts(project, options):
    project.macro("recent", "where age > 1")
    assert branching(project, **options) == edge_set("uncompiled_branch : loans.days")


def test_an_uncompiled_branch_inside_a_macro(project):
    project.macro("newer", "{% if is_incremental() %} where {{ argument }} > 1 {% endif %}")
    project.model("m", BASE, raw_code=BASE + " {{ newer('age') }}", config=INCREMENTAL)
    assert project.edges() == edge_set("fee = loans.fee; uncompiled_branch : loans.days")


def test_a_macros_branch_is_not_mistaken_for_the_models_own_text(project):
    project.macro("newer", "{% if is_incremental() %} and {{ argument }} > 1 {% endif %}")
    sql = "select fee from @loans where true and fee > 1"
    project.model("m", sql, raw_code=sql + " {{ newer('days') }}", config=INCREMENTAL)
    assert "uncompiled_branch : loans.days" in project.edges()


def test_a_keyword_that_another_macro_wrote_does_not_show_a_branch_as_compiled(project):
    project.macro("positive", "and fee > 0")
    project.macro("recent", "days > 1")
    sql = "select fee from @loans where true "
    template = sql + "{{ positive() }}{% if is_incremental() %} and {{ recent() }}{% endif %}"
    project.model("m", sql + "and fee > 0", raw_code=template, config=INCREMENTAL)
    assert "uncompiled_branch : loans.days" in project.edges()


def test_a_cte_that_only_an_uncompiled_branch_reads(project):
    sql = "with fined as (select loan_id as id from @returns where fine > 0) select fee from @loans"
    branch = " {% if is_incremental() %} where days in (select id from fined) {% endif %}"
    project.model("m", sql, raw_code=sql + branch, config=INCREMENTAL)
    assert project.edges() == edge_set(
        "fee = loans.fee; uncompiled_branch : loans.days returns.loan_id returns.fine"
    )


def test_an_uncompiled_branch_over_a_table_outside_the_catalog(project):
    project.source("blind", None)
    sql = "select at as seen_at from @blind"
    project.model("m", sql, raw_code=sql + "{% if is_incremental() %} where at > 1 {% endif %}")
    assert project.edges() == edge_set("seen_at = blind.at; uncompiled_branch : blind.at")


@pytest.mark.parametrize("columns", ["*", "{{ every_column(l) }}"])
def test_a_star_in_an_uncompiled_branch_is_unknown(project, columns):
    project.macro("every_column", "{{ adapter.get_columns_in_relation(argument) | join(',') }}")
    assert "unknown : loans.*" in branching(project, f"union all select {columns} from l")


def test_a_branch_on_a_var_is_taken_as_compiled(project):
    assert branching(project, "where age > 1", condition="var('x')") == {"mention : loans.days"}


def test_hidden_sql_adds_nothing_that_it_does_not_name(project):
    sql = "select fee from @loans where days > 1"
    choice = "{% set where = given if given else target.database ~ 'fee' %}"
    branch = "{% if is_incremental() %} and 1 = 1 {% endif %}"
    project.model("m", sql, raw_code=choice + sql + branch)
    assert project.edges() == edge_set("fee = loans.fee; where : loans.days")


def test_a_query_that_jinja_runs_counts(project):
    project.macro("latest", "{{ return(run_query('select max(' ~ argument ~ ') from t')) }}")
    project.macro("other", "branch")
    template = (
        "{{ other('loan_id') }} select fee, {{ latest('days') }} as n from {{ ref('loans') }}"
    )
    project.model("m", "select fee, 9 as n from @loans", raw_code=template)
    assert project.edges() == edge_set("fee = loans.fee; jinja_query : loans.days")


@pytest.mark.parametrize(
    ("hook", "writes"),
    [
        ("insert into {{ this }} select 1", True),
        ("UPDATE {{this}} t SET fee = 0", True),
        ("delete from main.m where fee = 0", True),
        ("alter table {{ this }} add column x int", True),
        ("{{ fill(this) }}", True),
        ("grant select, insert, update on {{ this }} to reader", False),
        ("insert into audit.log values ('{{ this }}')", False),
        ("insert into {{ target.schema }}.log values (1)", False),
        ("alter table {{ this }} add primary key (fee)", False),
    ],
)
def test_a_table_that_its_hook_writes_to_is_unresolved(project, hook, writes):
    project.macro("fill", "merge into {{ argument }} using x on true")
    project.model("m", "select fee from @loans", config={"post-hook": [{"sql": hook}]})
    assert status(project.rows()).detail == ("a hook writes to this table" if writes else "")


def test_a_table_that_another_models_hook_fills(project):
    hook = "insert into {{ ref('m') }} select fine from main.returns"
    project.model("m", "select 0 as fee where false")
    project.model("filler", "select fee from @loans", config={"post-hook": [{"sql": hook}]})
    rows = project.rows()
    assert (status(rows).status, status(rows, "filler").status) == ("unresolved", "resolved")
    assert edges_into(rows) == edge_set("unknown : filler.* returns.*")


@pytest.mark.parametrize(
    ("sql", "reason"),
    [
        ("select * from @blind", "a star over unknown columns of blind"),
        ("select x from (select distinct * from @blind)", "DISTINCT over unknown columns of blind"),
        ("select hash(b) as h from @blind b", "a whole-row reference over unknown columns"),
        ("select fee from @loans natural join @blind", "a NATURAL join over unknown columns"),
        ("select fee from @loans union all select * from @blind", "a set operation over unknown"),
        ("select fee from @loans union all select * from @returns", "1 columns on one side and 2"),
        ("pivot @loans on branch using sum(fee)", "unknown columns of a PIVOT"),
        ("select x from (select fee from @loans)", "no table in scope has the column x"),
        ("select #1 as x from @loans", "by its position"),
        ("select * like 'f%' from @loans", "filtered by a pattern"),
        ("select fee from query_table('loans')", "query_table() reads tables"),
        ("select x from scratch", "scratch is neither a CTE nor a table"),
        ("select fee from @loans where (", "parse error"),
        ("select 'fee from @loans", "parse error"),
        ("select 1; select 2", "expected one SQL statement, found 2"),
        ("-- nothing", "found 0"),
        ("drop table @loans", "not a query"),
        ("select " + "(" * 101 + "1" + ")" * 101, "nested more than 100 levels"),
        ("select *, * from (" * 30 + "select 1" + ")" * 30, "20,000 columns"),
        ("select " + "(select " * 30 + "1" + " group by all)" * 30, "50,000 subqueries"),
        ("select 1 from @loans " + "join @loans " * 20_000, "500 times without brackets"),
        ("select cast(1 as " + "array<" * 100_000, "500 times without brackets"),
        ("select " + "not " * 50_000 + "true", "nested"),
        ("select 1 " + " " * 2_000_000, "longer than 2,000,000 characters"),
        ("select " + "date(" * 60 + "struct(" * 30 + "1 +" + ")" * 90, ""),
        ("select 1 from @loans " + "join @returns " * 40 + "where (", ""),
    ],
    ids=lambda value: value[:40],
)
def test_a_gap_is_that_models_alone(project, sql, reason):
    project.source("blind", None)
    project.model("m", sql)
    project.model("child", "select fee from @m")
    rows = project.rows()
    assert status(rows).status == "unresolved"
    assert reason in status(rows).detail
    assert "db.main" not in status(rows).detail
    assert edges_into(rows, "child") == {"fee = m.fee"}


def test_an_unresolved_model_keeps_the_tables_that_it_reads_without_a_ref(project):
    project.model("m", "select ((( from @loans join db.main.returns")
    assert edges_into(project.rows()) == {"unknown : returns.*"}


def test_a_python_model_is_unresolved_but_its_readers_are_not(project):
    project.model("m", "def model(dbt, session): ...", language="python", built="score")
    project.model("child", "select * from @m")
    assert status(project.rows()).detail == "a Python model"
    assert project.edges("child") == {"score *= m.score"}


@pytest.mark.parametrize(
    "sql",
    [
        "select " + " + ".join(["fee"] * 5000) + " as x from @loans",
        " union all ".join(["select fee + 1 as x from @loans"] * 1500),
        "with c0 as (select fee as x from @loans), "
        + ", ".join(f"c{n + 1} as (select a.x + b.x as x from c{n} a, c{n} b)" for n in range(1200))
        + " select x from c1200",
        "select " + "abs(" * 99 + "fee" + ")" * 99 + " as x from @loans",
        "select x from " + "(select * from " * 98 + "(select -fee as x from @loans" + ")" * 99,
    ],
    ids=["sum", "unions", "doubling CTEs", "calls", "subqueries"],
)
def test_long_and_deep_sql_within_the_limits(project, sql):
    project.model("m", sql)
    assert project.edges() == {"x ~ loans.fee"}


def test_a_chain_of_models_longer_than_the_call_stack(project):
    project.model("m1200", "select fee from @loans")
    for number in range(1199, -1, -1):
        project.model(f"m{number}", f"select * from @m{number + 1}")
    assert project.edges("m0") == {"fee *= m1.fee"}
