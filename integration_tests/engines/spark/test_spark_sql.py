"""Where Spark's SQL would silently differ: patterns, JSON held as text, zones and plans."""

import json
import re

import pytest

from harness.probe import install_queries, run_queries

FILLER = 50_000
# Each `~` stands for that many letters.
LONG_QUERIES = {
    "select '~' from orders": "select   from orders",
    "select /* ~ /* ~ */ ~ */ 1 from orders": "select   1 from orders",
    "select $$~$$ from orders": "select   from orders",
    "select 'it\\'s ~', 'x' from orders": "select  ,   from orders",
}
DOCUMENTS = {
    '\n {"a": 1}': ("object", "scalar"),
    '{"a": "[1]"}': ("object", "scalar"),
    '{"a": "null"}': ("object", "scalar"),
    '{"a": []}': ("object", "array"),
    '{"a": 1}{"a": 2}': ("null", "null"),
    '{"a": 1},{"a": 2}': ("null", "null"),
    '"{}"': ("scalar", "null"),
}
# In Los Angeles these are both 01:30, as the clocks go back.
INSTANTS = ["2026-11-01 08:30:00.250000", "2026-11-01 09:30:00"]
QUERIES = {
    "long": f"""
        {{% set text = "replace(given, '~', repeat('x', {FILLER}))" %}}
        select place, {{{{ d.replace_matches(text, d.sql_patterns()['prose'], ' ') }}}} as found
        from {{{{ texts('long') }}}}
    """,
    "phrases": f"""
        {{% set pattern = d.sql_patterns()['phrase'] %}}
        with codes as (select '`select ' || repeat('a, f(b), ', {FILLER}) || 'c `from t' as code)
        select right(phrase, 9) as found
        from ({{{{ d.select_matches('codes', ['1'], 'code', pattern, 'phrase') }}}})
    """,
    "patterns": r"""
        select
            {{ d.regex_finds(d.sql_literal('orders\n'), '^orders$') }} as ends_before_newline,
            {{ d.regex_finds(d.sql_literal('a$)*'), '^a[$][)*|]+$') }} as keeps_classes,
            {{ d.regex_finds(d.sql_literal('a$\\'), '^a\\$\\\\$') }} as keeps_escapes,
            {{ d.regex_group(d.sql_literal('a-b-'), '^(?:[a-z]-)*([a-z])-$') }} as given_back,
            {{ d.replace_matches(d.sql_literal('a1'), '([a-z])[0-9]', '$\\1') }} as replaced
    """,
    "json": """
        select
            place,
            {{ d.json_kind(d.try_json('given')) }} as kind,
            {{ d.json_kind(d.json_at(d.try_json('given'), 'a')) }} as inner_kind
        from {{ texts('documents') }}
    """,
    "zones": """
        select
            place,
            {{ d.log_time("timestamp(given || 'Z')", 'timestamp') }} as of_instant,
            {{ d.log_time('given') }} as of_text,
            {{ d.log_time("'2026-03-08 03:30+01:00'") }} as skipped_hour,
            timestampdiff(minute, {{ d.now_literal() }}, {{ d.reading_time() }}) as clock_error
        from {{ texts('instants') }}
    """,
    "staged": """
        with numbers as /* never stored */ (select * from values (1), (2) as listed (n)),
        once as {{ d.scanned_once() }} (
            with numbers as (select n * 10 as n, ') from numbers' as remark from numbers)
            select n, uuid() as drawn from numbers -- it's ) a comment
        ),
        private as /* never stored */ (
            with dear as {{ d.scanned_once() }} (select n, 'secret' as query_text from numbers)
            select * from dear
        )
        select once.n, once.drawn = again.drawn as is_same
        from once
        inner join once as again on once.n = again.n
        where exists (select 1 from private) and 2 in (select n from private)
    """,
}
TEXTS = """
    {% macro texts(name) %}(
        select position + 1 as place, given
        from posexplode(array({{ dbt_impact.sql_literals(var(name)) | join(', ') }}))
            as listed (position, given)
    ){% endmacro %}
"""


@pytest.fixture(scope="module")
def project(new_project):
    project = new_project().write({"macros/texts.sql": TEXTS})
    lists = {"long": list(LONG_QUERIES), "documents": list(DOCUMENTS), "instants": INSTANTS}
    install_queries(project, {key: "{% set d = dbt_impact %}" + q for key, q in QUERIES.items()})
    return project.configure(vars=lists)


def rows(project, name):
    return sorted(run_queries(project, name)[name], key=lambda row: row.get("place", 0))


def test_a_long_query_does_not_overflow_javas_stack(project):
    assert [row["found"] for row in rows(project, "long")] == list(LONG_QUERIES.values())
    assert [row["found"] for row in rows(project, "phrases")] == [" f(b), c ", "`from t"]


def test_patterns_mean_what_they_mean_elsewhere(project):
    assert rows(project, "patterns") == [
        {
            "ends_before_newline": False,
            "keeps_classes": True,
            "keeps_escapes": True,
            "given_back": "b",
            "replaced": "$a",
        }
    ]


def test_a_string_is_not_the_json_that_it_spells_and_two_documents_are_not_one(project):
    found = [(row["kind"], row["inner_kind"]) for row in rows(project, "json")]
    assert dict(zip(DOCUMENTS, found, strict=True)) == DOCUMENTS


def test_times_are_in_utc_whatever_the_sessions_zone(project):
    project.sql("set time zone 'America/Los_Angeles'")
    try:
        found = rows(project, "zones")
    finally:
        project.sql("set time zone 'UTC'")
    assert [row["of_instant"] for row in found] == [row["of_text"] for row in found] == INSTANTS
    assert found[0]["skipped_hour"] == "2026-03-08 02:30:00"
    assert abs(found[0]["clock_error"]) < 30


def test_a_shared_cte_goes_through_a_scratch_table_unless_it_may_not_be_stored(project):
    outcome = project.operation("probe", wanted=["staged"])
    found = json.loads(outcome.printed)["staged"]
    assert sorted((row["n"], row["is_same"]) for row in found) == [(10, True), (20, True)]
    (stage,) = [sql for sql in outcome.statements if re.search(r"\bcreate .*table\b", sql)]
    assert "uuid()" in stage
    assert "secret" not in stage
    assert project.sql("show tables in main_impact") == []
