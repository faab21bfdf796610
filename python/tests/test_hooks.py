"""What a hook writes to, reads and exports, however Jinja spells the names."""

from dataclasses import replace

import pytest

from dbt_impact.lineage import seed
from dbt_impact.lineage.tracer import trace_project
from dbt_impact.project.values import Values
from dbt_impact.sql.dialects import Engine
from testkit.project import edge_set, edges_into, short, status

FILL = "insert into {{ into_table }} select fine from {{ source('shop', 'returns') }}"


def macro(project, signature, body, calls=()):
    name = signature.partition("(")[0]
    project.macros[f"macro.shop.{name}"] = {
        "name": name,
        "package_name": "shop",
        "macro_sql": f"{{% macro {signature} %}}\n{body}\n{{% endmacro %}}",
        "depends_on": {"macros": [f"macro.shop.{each}" for each in calls]},
    }


def hooked(project, hook, when="post-hook"):
    """The seed of a project in which `m` has the hook, and `charges` stands by."""
    project.model("charges", "select 0 as fee where false", built="fee")
    on_model = when == "post-hook"
    config = {when: [{"sql": hook}]} if on_model else {}
    project.model("m", "select fee from @loans", built="fee", config=config)
    if not on_model:
        project.model("end", "", resource_type="operation", raw_code=hook, tags=[when])
    return project.rows()


def unresolved(rows):
    return {short(row.target_asset_id) for row in rows if row.status == "unresolved"}


def details(rows, state):
    return {(short(row.target_asset_id), row.detail) for row in rows if row.status == state}


@pytest.fixture
def project(project):
    macro(project, "fill(into_table)", FILL)
    macro(project, "fill_second(note, into_table=ref('charges'))", FILL)
    macro(project, "fill_named(name)", "{% set into_table = ref(name) %}" + FILL)
    macro(project, "fill_all(tables)", "{% for into_table in tables %}" + FILL + "{% endfor %}")
    macro(project, "outer(first, second)", "{{ fill(second) }}", calls=["fill"])
    macro(project, "default__sent(into_table)", FILL)
    macro(
        project,
        "sent(table)",
        "{{ return(adapter.dispatch('sent', 'shop')(table)) }}",
        calls=["default__sent"],
    )
    macro(
        project,
        "joined(table)",
        """{% do run_query("insert into " ~ table ~ " select fine from main.returns") %}""",
    )
    macro(project, "ledger()", "{{ return(ref('charges')) }}")
    return project


@pytest.mark.parametrize("when", ["post-hook", "on-run-end"])
@pytest.mark.parametrize(
    "hook",
    [
        "{{ fill(ref('charges')) }}",
        "{{ fill(into_table=ref('charges')) }}",
        "{{ fill('main.charges') }}",
        "{{ fill(target.schema ~ '.charges') }}",
        "{{ fill(api.Relation.create(schema=target.schema, identifier='charges')) }}",
        "{{ fill_second('a, b') }}",
        "{{ fill_named('charges') }}",
        "{{ fill_all([ref('charges')]) }}",
        "{{ outer(source('shop', 'returns'), ref('charges')) }}",
        "{{ sent(ref('charges')) }}",
        "{{ joined(ref('charges')) }}",
        "{% set into_table = ref('charges') %}" + FILL,
        "{% set into_table %}{{ ref('charges') }}{% endset %}" + FILL,
        "{% set kind = 'ges' %}insert into {{ target.schema }}.char{{ kind }} from main.returns",
        "insert into identifier('{{ ref('charges') }}') select fine from main.returns",
        "insert all into main.charges into {{ ref('charges') }} select fine from main.returns",
        "merge main.charges c using main.returns r on true",
        "update only {{ ref('charges') }} as c set fee = fine from main.returns",
        "delete c from {{ ref('charges') }} c join main.returns on true",
        "create or replace transient table {{ ref('charges') }} clone main.returns",
        "select fine into {{ ref('charges') }} from main.returns",
        "create table t as select fine from main.returns; alter table t rename to charges",
        "create table t as select fine from main.returns; alter table t swap with main.charges",
    ],
)
def test_the_table_that_a_hook_fills_depends_on_what_it_reads(project, hook, when):
    rows = hooked(project, hook, when)
    assert unresolved(rows) == {"charges"}
    owner = " m.*" if when == "post-hook" else ""
    assert edges_into(rows, "charges") == edge_set(f"unknown : returns.*{owner}")
    assert edges_into(rows, "returns") == details(rows, "export") == set()


@pytest.mark.parametrize(
    "hook",
    [
        "{{ fill(ledger()) }}",
        "insert into {% if var('x') %}{{ ref('charges') }}{% endif %} from main.returns",
        """{% do run_query("insert into %s from main.returns" % ref('charges')) %}""",
        "{% for each in results %}delete from {{ each.node.relation_name }} "
        "where fee in (select fine from main.returns);{% endfor %}",
    ],
)
def test_a_target_that_is_only_partly_known_counts_all_that_it_could_be(project, hook):
    assert "unknown : returns.*" in edges_into(hooked(project, hook, "on-run-end"), "charges")


def test_a_hook_that_fills_a_source(project):
    rows = hooked(project, "insert into {{ source('shop', 'returns') }} select * from {{ this }}")
    assert (edges_into(rows, "returns"), unresolved(rows)) == ({"unknown : m.*"}, set())


@pytest.mark.parametrize(
    "hook",
    [
        "copy into {{ export_path }} from {{ this }}",
        "copy into {{ var('stage') ~ this.name }} from {{ this }} overwrite = true",
        "copy into @out/{{ this.name }} from (select fee from {{ this }})",
        "copy into 's3://key:secret@bucket/m' from main.m",
        "{{ unload_to(this, var('stage')) }}",
        "unload ('select * from {{ this }}') to 's3://bucket/m' iam_role default",
        "copy {{ this }} to 'm.csv'",
        "copy {{ this }} (fee) to program 'gzip'",
        "copy (select fee from {{ this }} where (fee > 0)) to 'm.parquet'",
        "{% set query %}select fee from {{ this }}{% endset %}copy ({{ query }}) to 'm.csv'",
        "export data options (uri = 'gs://b/*.csv', format = 'CSV') as select * from {{ this }}",
        "insert overwrite directory '/out' using csv select * from {{ this }}",
        "delete from archive.fees where true; insert into archive.fees select fee from {{ this }}",
        "create or replace table {{ this }}_copy as select * from {{ this }}",
    ],
)
def test_an_export_only_reads_the_model_and_is_reported(project, hook):
    macro(project, "unload_to(table, path)", "copy into {{ path }} from {{ table }}")
    rows = hooked(project, hook)
    assert (unresolved(rows), edges_into(rows)) == (set(), {"fee = loans.fee"})
    assert details(rows, "export") == {("m", "a post-hook of m")}


def test_a_target_that_a_var_supplies_shows_in_the_compiled_hook(project):
    hooked(project, "insert into {{ var('into') }} select fine from main.returns", "on-run-end")
    project.nodes["end"]["compiled_code"] = "insert into main.charges select fine from main.returns"
    assert edges_into(project.rows(), "charges") == {"unknown : returns.*"}


@pytest.mark.parametrize(
    ("hook", "value"),
    [
        ("{{ fill(var('given')) }}", "main.charges"),
        ("{{ fill(var('given')) }}", "{{ ref('charges') }}"),
        ("{{ fill_all(var('given')) }}", ["main.charges"]),
        ("{{ var('given') }}", "insert into main.charges select fine from main.returns, a.secret"),
    ],
)
def test_a_var_that_is_set_names_the_target(project, hook, value):
    hooked(project, hook)
    values = Values("shop", {"shop": {"vars": {"given": value}}}, {})
    loaded = replace(project.load(), values=values)
    rows = seed.seed_rows(loaded, trace_project(loaded, Engine("duckdb")))
    assert unresolved(rows) == {"charges"}
    assert edges_into(rows, "charges") == edge_set("unknown : returns.* m.*")
    assert "secret" not in str(rows)


def test_an_export_at_the_end_of_a_run(project):
    hook = "copy (select * from {{ ref('m') }} join main.returns on true) to 'x.csv'"
    exports = details(hooked(project, hook, "on-run-end"), "export")
    assert exports == {("m", "on-run-end"), ("returns", "on-run-end")}


@pytest.mark.parametrize(
    "hook",
    [
        "copy into {{ this }} from @stage/fees",
        "copy into {{ this }} from {{ var('stage') ~ this.name }}",
        "copy into {{ this }} from (select $1 from @stage/{{ this.name }})",
        "copy into {{ this }} from '/files/{{ this.name }}' fileformat = csv",
        "copy {{ this }} from 'fees.csv'",
        "insert into {{ var('table') }} values (1)",
        "insert into {{ var('prefix') }}{{ var('table') }} values (1)",
        "alter table {{ this }} drop fee",
        "alter table {{ this }} alter column fee type int using 0",
        "alter table {{ this }} add primary key (fee), drop column days",
        "alter table {{ this }} append from staging.fees",
        "alter table {{ this }} attach partition staging.fees default",
        "alter table {{ this }} set location '/elsewhere'",
        "call tools.correct('{{ this }}')",
    ],
)
def test_what_changes_the_models_own_table(project, hook):
    rows = hooked(project, hook)
    assert status(rows).detail == "a hook writes to this table"
    assert (unresolved(rows), details(rows, "export")) == ({"m"}, set())


@pytest.mark.parametrize(
    "hook",
    [
        "alter table {{ this }} drop clustering key",
        "alter table {{ this }} cluster by (fee)",
        "alter table {{ this }} suspend recluster",
        "alter table {{ this }} add search optimization",
        "alter table {{ this }} drop all row access policies",
        "alter table {{ this }} add check (fee > 0), add unique (fee)",
        "alter table {{ this }} add data metric function core.null_count on (fee)",
        "alter table {{ this }} rename constraint a to b",
        "alter table {{ this }} alter column fee set not null",
        "alter table {{ this }} alter column fee drop not null",
        "alter table {{ this }} modify column fee set masking policy hide",
        "alter table {{ this }} alter sortkey (fee)",
        "alter table {{ this }} set tblproperties ('a' = 'b')",
        "alter table {{ this }} owner to loader",
        "delete from {{ this }}",
        "truncate table {{ this }}",
        "create index on {{ this }} (fee)",
        "create or replace view {{ this }}_latest as select * from {{ this }}",
        "grant select, insert, update, delete on {{ this }} to loader",
        "revoke select on {{ this }} from reader",
        "insert into audit.log select '{{ this }}', count(*) from {{ this }}",
        "-- insert into {{ this }} select 1",
        "{% do log('Loaded rows into ' ~ this) %}",
    ],
)
def test_what_changes_no_data(project, hook):
    rows = hooked(project, hook)
    assert (unresolved(rows), edges_into(rows)) == (set(), {"fee = loans.fee"})
    assert details(rows, "export") == details(rows, "unknown_relation") == set()


def test_views_and_procedures_that_a_hook_uses_and_dbt_does_not_know(project):
    rows = hooked(
        project,
        "insert into {{ ref('charges') }} with c as (select extract(day from at) from "
        "reports.fees join {{ target.schema }}.waivers using (id)) select * from c;"
        "call tools.tidy()",
    )
    names = {"*.reports.fees", "*.*.waivers"}
    assert details(rows, "unknown_relation") == {(m, n) for m in ("m", "charges") for n in names}
    assert ("m", "*.tools.tidy") in details(rows, "unknown_function")


@pytest.mark.parametrize(
    ("hook", "name"),
    [
        ("copy bi.fees to 'fees.csv'", "*.bi.fees"),
        ("copy into {{ var('stage') }} from bi.fees", "*.bi.fees"),
        ("unload ('select * from bi.fees') to 's3://bucket/m'", "*.bi.fees"),
        ("insert into archive.fees select * from bi.fees", "*.bi.fees"),
        ("{{ unload_to('bi.fees', '@out') }}", "*.bi.fees"),
        ("call {{ target.schema }}.tidy()", "*.*.tidy()"),
    ],
)
def test_an_export_of_what_dbt_does_not_know_is_named(project, hook, name):
    macro(project, "unload_to(table, path)", "copy into {{ path }} from {{ table }}")
    rows = hooked(project, hook, "on-run-end")
    assert [(r.detail, r.clause) for r in rows if r.status == "unknown_export"] == [
        (name, "on-run-end")
    ]


def test_a_source_that_is_filled_from_what_dbt_does_not_know(project):
    hook = "insert into {{ source('shop', 'returns') }} select bi.rate(fee) from bi.fees"
    rows = hooked(project, hook, "on-run-end")
    assert details(rows, "unknown_relation") == {("returns", "*.bi.fees")}
    assert details(rows, "unknown_function") == {("returns", "*.bi.rate")}
