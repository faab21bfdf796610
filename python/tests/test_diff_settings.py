"""What `diff` makes of edits to Jinja, config and hooks."""

import jinja2
import pytest

from dbt_impact.diff.compare import compare
from dbt_impact.errors import UserError
from dbt_impact.sql.dialects import Engine
from testkit.states import changes, state, verdicts

INCREMENTAL = {"materialized": "incremental"}


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ({}, {"materialized": "view", "tags": ["a"], "grants": {"select": ["x"]}}, set()),
        (
            {},
            {"unique_key": "fee", "post-hook": [{"sql": "grant select on {{ this }} to x"}]},
            set(),
        ),
        ({}, INCREMENTAL, {"m rows"}),
        (INCREMENTAL, INCREMENTAL | {"unique_key": "fee"}, {"m rows"}),
        (INCREMENTAL, INCREMENTAL | {"incremental_strategy": "append"}, {"m rows"}),
        ({}, {"post-hook": [{"sql": "delete from {{ this }} where fee > 1"}]}, {"m unknown"}),
        ({}, {"sql_header": "set timezone = 'Asia/Tokyo';"}, {"m unknown"}),
        ({}, {"alias": "fees"}, {"m renamed fees"}),
        ({}, {"schema": "finance"}, {"m renamed m"}),
        ({}, {"materialized": "ephemeral"}, {"m removed"}),
        (INCREMENTAL, INCREMENTAL | {"full_refresh": True}, {"m rows"}),
        ({}, {"never_heard_of": 1}, {"m unknown"}),
    ],
)
def test_config(tmp_path, before, after, expected):
    old, new = ({"m": ("select fee from @loans", {"config": each})} for each in (before, after))
    assert changes(tmp_path, old, new) == expected


def incremental(template, is_incremental, schema):
    template = template.replace("@loans", "db.main.loans")
    sql = jinja2.Template(template).render(
        is_incremental=lambda: is_incremental, this=f"db.{schema}.m", since=lambda c: f"{c} > 1"
    )
    return {"m": (sql, {"raw_code": template, "config": INCREMENTAL | {"unique_key": "loan_id"}})}


NEWER = """with l as (select loan_id, fee, days as age, branch as town from @loans)
select loan_id, fee from l
{% if is_incremental() %} where fee > (select max(fee) from {{ this }}) and {{ since('age') }}
{% endif %}"""


@pytest.mark.parametrize("compiled", [(True, False), (False, False), (True, True)])
@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (("", ""), set()),
        (("from l\n", "from l -- all of them\n"), set()),
        (("branch as town", "'x' as town"), set()),
        (("fee > (", "fee >= ("), {"m rows"}),
        (("days as age", "days + 1 as age"), {"m rows"}),
        (("since('age')", "since('fee')"), {"m rows"}),
        (("select loan_id, fee from", "select loan_id, fee, town from"), {"m added town"}),
        (
            ("select loan_id, fee from", "select -loan_id as loan_id, fee from"),
            {"m values loan_id", "m rows"},
        ),
    ],
)
def test_an_incremental_model_whichever_branch_was_compiled(tmp_path, compiled, edit, expected):
    before = incremental(NEWER, compiled[0], "prod")
    after = incremental(NEWER.replace(*edit), compiled[1], "dev")
    assert changes(tmp_path, before, after) == expected


def test_a_python_model_is_unknown_unless_only_its_layout_changes(tmp_path):
    def model(code):
        return {"m": ("", {"language": "python", "raw_code": code})}

    code = "def model(dbt, session):\n    return dbt.ref('a')"
    assert changes(tmp_path, model(code), model("# Note\n" + code.replace("'", '"'))) == set()
    assert changes(tmp_path, model(code), model(code + ".limit(1)")) == {"m unknown"}


def test_a_state_of_another_kind_of_warehouse_is_refused(tmp_path):
    old, new = state(tmp_path, "prod", {}), state(tmp_path, "dev", {})
    old.adapter = "snowflake"
    with pytest.raises(UserError, match="compiled for snowflake"):
        compare(old.load(), new.load(), Engine("duckdb"), tmp_path)


def test_the_indentation_of_a_python_model_counts(tmp_path):
    code = "def model(dbt, session):\n    if a:\n        b()\n%sc()"
    before, after = (
        {"m": ("", {"language": "python", "raw_code": code % (" " * n)})} for n in (8, 4)
    )
    assert changes(tmp_path, before, after) == {"m unknown"}


def test_a_ref_that_means_another_version_in_a_model_that_depends_on_the_run(tmp_path):
    raw = {"raw_code": "select fee, '{{ target.name }}' as place from {{ ref('price') }}"}
    versions = {"v1": "select fee from @loans", "v2": "select fee * 100 as fee from @loans"}
    before, after = (
        versions | {"m": (f"select fee, 'ci' as place from @{name}", raw)} for name in versions
    )
    assert "m values fee" in changes(tmp_path, before, after)


def test_meta_that_the_jinja_reads(tmp_path):
    raw = "select fee * {{ config.get('meta').rate }} as fee, '{{ target.name }}' as t from x"

    def model(rate):
        fields = {"raw_code": raw, "config": {"meta": {"rate": rate}}}
        return {"m": (f"select fee * {rate} as fee, 'ci' as t from @loans", fields)}

    assert changes(tmp_path, model(2), model(3)) == {"m values fee"}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("replace(branch, '  ', '') as b", "replace(branch, ' ', '') as b"),
        ("cast('2026-03-04' as datetime) as b", "cast('2026-03-05' as datetime) as b"),
    ],
)
def test_written_text_is_not_taken_for_the_time_of_the_run(tmp_path, before, after):
    def model(item):
        raw = {"raw_code": f"select {item}, '{{{{ run_started_at }}}}' as t from @loans"}
        return {"m": (f"select {item}, '2026-03-04 05:06:07' as t from @loans", raw)}

    assert changes(tmp_path, model(before), model(after)) == {"m values b"}


def test_an_edit_to_the_jinja_that_gives_a_time(tmp_path):
    def model(days):
        raw = f"select '{{{{ run_started_at - modules.datetime.timedelta({days}) }}}}' as t"
        return {"m": (f"select '2026-03-0{4 - days} 05:06:07' as t", {"raw_code": raw})}

    assert changes(tmp_path, model(1), model(0)) == {"m values t"}


def test_a_contract_that_is_edited_alone(tmp_path):
    def model(columns, enforced=True):
        fields = {"config": {"contract": {"enforced": enforced}}}
        fields["columns"] = {name: {} for name in columns.split()}
        return {"m": ("select fee from @loans", fields)}

    assert changes(tmp_path, model("fee"), model("fee days")) == {"m fails"}
    assert changes(tmp_path, model("days", enforced=False), model("days")) == {"m fails"}
    assert changes(tmp_path, model("fee", enforced=False), model("fee")) == set()


@pytest.mark.parametrize(
    "config",
    [
        {"cluster_by": ["days"]},
        {"indexes": [{"columns": ["days"]}]},
        {"post-hook": [{"sql": "create index i on {{ this }} (days)"}]},
    ],
)
def test_a_column_that_only_the_config_still_names(tmp_path, config):
    before, after = (
        {"m": (f"select {items} from @loans", {"config": config})} for items in ("fee, days", "fee")
    )
    assert "m fails" in changes(tmp_path, before, after)


def test_a_setting_that_differs_only_in_production(tmp_path):
    def model(key):
        raw = f"{{{{ config(unique_key={key}) }}}} select fee from @loans"
        config = INCREMENTAL | {"unique_key": "fee"}
        return {"m": ("select fee from @loans", {"raw_code": raw, "config": config})}

    after = model("'fee' if target.name != 'prod' else 'days'")
    assert changes(tmp_path, model("'fee'"), after) == {"m rows"}


def test_a_reader_of_a_column_that_an_incremental_table_does_not_gain(tmp_path):
    def models(items, policy):
        config = {"config": INCREMENTAL | {"on_schema_change": policy}}
        log = (f"select {items} from @loans", config)
        return {"log": log, "star": "select * from @log", "c": f"select {items} from @star"}

    for policy, failing in [("ignore", ["c"]), ("append_new_columns", [])]:
        found = verdicts(tmp_path, models("fee", policy), models("fee, days", policy))
        assert [each.name for each in found if each.failure] == failing


def test_a_function_that_a_hook_creates(tmp_path):
    def models(rate):
        hook = {"pre-hook": [{"sql": f"create or replace macro main.vat(x) as x * {rate}"}]}
        return {
            "maker": ("select 1 as x", {"config": hook}),
            "user": "select main.vat(fee) as gross from @loans",
            "other": "select fee from @loans",
        }

    assert changes(tmp_path, models(1.2), models(1.25)) == {"maker unknown", "user unknown"}


@pytest.mark.parametrize(
    ("part", "expected"), [("alias", "m renamed fct_m"), ("schema", "m unknown")]
)
def test_a_macro_that_names_the_tables(tmp_path, part, expected):
    alias = {"alias": "fct_m"} if part == "alias" else {}
    old = state(tmp_path, "prod", {"m": "select fee from @loans"})
    new = state(tmp_path, "dev", {"m": ("select fee from @loans", alias)})
    new.macro(f"generate_{part}_name", "fct_{{ argument }}")
    assert changes(tmp_path, old, new) == {expected}


def test_a_column_that_only_a_macro_listed_is_no_failure(tmp_path):
    raw = """{% set columns = adapter.get_columns_in_relation(ref('p')) %}
        {% set rows = run_query('select 1') %} select {{ pivot(columns, rows) }}"""
    child = ("select fee, days from @p group by 1, 2", {"raw_code": raw})
    before, after = ({"p": f"select {e} from @loans", "c": child} for e in ("fee, days", "fee"))
    assert changes(tmp_path, before, after) == {"p removed days", "c unknown"}
