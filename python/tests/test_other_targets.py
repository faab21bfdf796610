"""Jinja that takes another branch in production than where the project was parsed."""

from dataclasses import replace

import pytest

from dbt_impact.lineage import seed
from dbt_impact.lineage.tracer import trace_project
from dbt_impact.project.values import Values
from dbt_impact.sql.dialects import Engine
from testkit.project import edges_into, status

LIST = "adapter.get_columns_in_relation({})"
NAMES = "{% set names = " + LIST.format("ref('loans')") + " | map(attribute='name') | list %}"
MACROS = {
    "is_production": "{{ return(target.name == 'prod') }}",
    "where_am_i": "{{ return(target.database) }}",
    "is_live": "{{ return(argument == 'prod') }}",
    "by_flag": "{% if argument %}fee{% else %}days{% endif %}",
    "has_promo": (
        "{% for each in " + LIST.format("argument") + " %}"
        "{% if each.name == 'promo' %}{{ return(true) }}{% endif %}{% endfor %}{{ return(false) }}"
    ),
    "promo_or": (
        "{% set names = " + LIST.format("ref('loans')") + " | map(attribute='name') | list %}"
        "{% if 'promo' in names %}{{ argument }}{% else %}days{% endif %}"
    ),
    "unless_missing": (
        "{% if 'promo' not in " + LIST.format("argument") + " %}{{ return('days') }}{% endif %}"
        "{{ return('fee') }}"
    ),
    "from_list": "{% if 'promo' in argument %}fee{% else %}days{% endif %}",
    "while_running": "{% if flags.WHICH == 'run' %}fee{% else %}days{% endif %}",
    "if_built": "{% if load_relation(argument) is not none %}fee{% else %}days{% endif %}",
    "by_query": "{% if run_query('select 1') | length > 0 %}fee{% else %}days{% endif %}",
    "has_rows": "{{ return(run_query('select 1') | length > 0) }}",
    "newer": "{% if load_relation(argument) %}max(fee){% endif %}",
    "either": "{% if argument %}{{ newer(ref('loans')) }} as latest, {% endif %}days",
    "net": "{{ return('fee') }}",
    "needs_table": (
        "{% if load_relation(argument) is none %}"
        "{{ exceptions.raise_compiler_error('no fee without this table') }}{% endif %}days"
    ),
    "all_but": (
        "{% set kept = [] %}{% for each in " + LIST.format("ref('loans')") + " %}"
        "{% if each.name not in argument %}{% do kept.append(each.name) %}{% endif %}{% endfor %}"
        "{% if kept | length == 0 %}{% if flags.WHICH == 'compile' %}{{ return('*') }}{% endif %}"
        "{% else %}{% for name in kept %}{{ name }}{% if not loop.last %},{% endif %}{% endfor %}"
        "{% endif %}"
    ),
}
VARS = {
    "cursor": "fee",
    "by_target": "{{ 'fee' if target.name == 'prod' else 'days' }}",
    "is_live": "{{ target.name == 'prod' }}",
    "column_prod": "fee",
}


def further_edges(project, column, after=""):
    """The edges beyond that of the compiled SQL, which reads `days`."""
    for name, body in MACROS.items():
        project.macro(name, body)
    template = f"select {column} as x from {{{{ ref('loans') }}}} {after}"
    project.model("m", "select days as x from @loans", raw_code=template)
    values = Values("shop", {"shop": {"vars": VARS}}, {}, {"CURSOR": "fee"})
    loaded = replace(project.load(), values=values)
    rows = seed.seed_rows(loaded, trace_project(loaded, Engine("duckdb")))
    assert status(rows).status == "resolved", status(rows).detail
    return edges_into(rows) - {
        "x = loans.days",
        "uncompiled_branch : loans.days",
    }


@pytest.mark.parametrize(
    "column",
    [
        "{% set live = is_production() %}{{ 'fee' if live else 'days' }}",
        "{{ var('by_target') }}",
        "{{ var('column_' ~ target.name) }}",
        "{{ by_flag(target.name == 'prod') }}",
        "{% set again = is_incremental() %}{{ by_flag(again) }}",
        "{% set columns = {'prod': 'fee', 'dev': 'days'} %}{{ columns[target.name] }}",
        "{% if is_incremental() %}{{ var('cursor') }}{% else %}days{% endif %}",
        "{% if is_incremental() %}{{ env_var('CURSOR') }}{% else %}days{% endif %}",
        NAMES + "{% if 'promo' in names %}fee{% else %}days{% endif %}",
        NAMES + "{{ 'fee' if 'promo' in names else 'days' }}",
        NAMES + "days {% for each in ['fee'] if each in names %} + {{ each }}{% endfor %}",
        NAMES + "days {% for each in names %}{% if each == 'promo' %} * fee{% endif %}{% endfor %}",
        NAMES + "{% set a = 'fee' %}{% if names | length > 4 %}{{ a }}{% else %}days{% endif %}",
        NAMES + "{% if names | length > 4 %}{{ net() }}{% else %}days{% endif %}",
        NAMES + "{{ from_list(names) }}",
        "{% if has_promo(ref('loans')) %}fee{% else %}days{% endif %}",
        "{{ promo_or('fee') }}",
        "{{ unless_missing(ref('loans')) }}",
        "{% if has_rows() %}fee{% else %}days{% endif %}",
        "{{ while_running() }}",
        "{{ if_built(this) }}",
        "{{ by_flag(target.database == 'prod') }}",
        "{% set picked = target.name == 'prod' and 'fee' or 'days' %}{{ picked }}",
    ],
)
def test_a_column_that_another_run_would_read_has_an_edge(project, column):
    assert further_edges(project, column) == {"uncompiled_branch : loans.fee"}


@pytest.mark.parametrize(
    ("before", "condition"),
    [
        ("", "is_production()"),
        ("", "var('is_live') == 'True'"),
        ("", "target.get('name') == 'prod'"),
        ("", "target.schema[:4] == 'prod'"),
        ("", "is_live(target.schema)"),
        ("", "where_am_i() == 'prod'"),
        ("", "model.schema == 'prod'"),
        ("", "schema == 'prod'"),
        ("", "ref('loans').database == 'prod'"),
        ("", "modules.datetime.date.today().day == 1"),
        ("", "invocation_args_dict.get('which') == 'build'"),
        ("{% set place = target.database %}", "place == 'prod'"),
        ("{% set here = target %}", "here.name == 'prod'"),
        ("{% set place %}{{ target.name }}{% endset %}", "place == 'prod'"),
        ("{% if target.name == 'prod' %}{% set live = true %}{% endif %}", "live"),
        ("{% if is_incremental() %}{% set state.again = true %}{% endif %}", "state.again"),
    ],
)
def test_a_condition_may_take_the_target_or_the_run_in_any_form(project, before, condition):
    column = f"{before}{{% if {condition} %}}fee{{% else %}}days{{% endif %}}"
    assert further_edges(project, column) == {"x = loans.fee"}


def test_a_macros_branch_on_a_querys_result(project):
    assert "jinja_query : loans.fee" in further_edges(project, "{{ by_query() }}")


def test_a_column_that_jinja_only_tests_for_has_an_edge(project):
    column = NAMES + "{% if 'branch' in names %}days{% else %}0{% endif %}"
    assert further_edges(project, column) == {"uncompiled_branch : loans.branch"}


def test_a_probed_branch_compares_whole_rows_only_if_it_extends_the_compiled_query(project):
    project.source("wide", "fee days")
    query = "select days from (select * from @wide)"

    def edges(branch):
        template = f"{NAMES}{query} {{% if 'promo' in names %}}{branch}{{% endif %}}"
        project.model("m", query, raw_code=template)
        return project.edges() - {"days = wide.days"}

    assert "uncompiled_branch : wide.days" in edges("union select 1 from other")
    assert edges("where 1 in (select distinct x from other group by 1)") == set()


@pytest.mark.parametrize(
    "column",
    [
        "fee_{{ target.name }}",
        "{{ 'fee_' ~ target.name }}",
        NAMES + "days {% if 'promo' in names %}, {{ all_but([]) }}{% endif %}",
    ],
)
def test_a_column_that_no_text_names_could_be_any(project, column):
    assert further_edges(project, column) == {"unknown : loans.*"}


@pytest.mark.parametrize(
    ("column", "after"),
    [
        ("{{ all_but(['fee', 'branch', 'loan_id']) }}", ""),
        ("{{ either(false) }}", ""),
        ("{{ needs_table(ref('loans')) }}", ""),
        ("days", "{% if target.name == 'dev' %} limit 10 {% endif %}"),
        ("days", "where 'run_{{ target.name }}' != '' and '{{ target.name }}' != ''"),
        ("days", "cross join raw_{{ target.name }}.calendar"),
        ("{% if target.get('type') == 'duckdb' %}days{% else %}fee{% endif %}", ""),
        ("{% if var('cursor') == 'fee' %}days{% else %}fee{% endif %}", ""),
    ],
)
def test_common_jinja_that_reads_no_other_column_adds_no_edge(project, column, after):
    assert further_edges(project, column, after) == set()
