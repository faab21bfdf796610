"""The ways in which a project supplies SQL, as docs/warehouses/others.md describes them."""

import json

import pytest
from dbt.adapters.factory import FACTORY

MACROS = """
    {% macro unknown__select_pieces(relation, kept, text, separator, alias) -%}
        pieces {{ [relation, kept, text, separator, alias] | join('|') }}
    {%- endmacro %}

    {% macro unknown__load_limits() %}
        {{ return({'rows': 2, 'characters': 1000, 'description': 10}) }}
    {% endmacro %}

    {% macro unknown__sql_type(type) %}{{ return('own_' ~ type) }}{% endmacro %}

    {% macro unknown__replace_rows(target, fresh) %}
        {% do run_query('create table main.replaced as select 1 as id') %}
    {% endmacro %}

    {% macro impact_dialect_changes() %}
        {{ return({var('key', 'trim_characters'): 'trim(both {characters} from {text})'}) }}
    {% endmacro %}

    {% macro spellings() %}
        {% do print(tojson({
            'pieces': dbt_impact.select_pieces('t', ['a', 'b'], 'cell', ';', 'item'),
            'batches': dbt_impact.within_limits(['a', 'b', 'c']),
            'cast': dbt_impact.as_type('x'),
            'trimmed': dbt_impact.trim_characters('x', '/'),
            'finds': dbt_impact.regex_finds('x', 'a'),
            'note': dbt_impact.adapter_note(),
        })) %}
    {% endmacro %}

    {% macro replace() %}
        {% set table = api.Relation.create(target.database, 'main', 'absent') %}
        {% do dbt_impact.replace_rows(table, table) %}
    {% endmacro %}
"""


@pytest.fixture(scope="module")
def project(new_project):
    return new_project().write({"macros/own.sql": MACROS})


def test_the_projects_sql_replaces_only_the_entries_that_it_names(project):
    found = json.loads(project.text("spellings"))
    assert found["pieces"] == "pieces t|a, b|cell|';'|item"
    assert found["batches"] == [["a", "b"], ["c"]]
    assert found["cast"] == "cast(x as own_text)"
    assert found["trimmed"] == "trim(both '/' from x)"
    assert found["finds"] == "regexp_like(x, 'a')"


def test_a_macro_can_run_a_step_itself(project):
    project.operation("replace")
    assert project.sql("select id from main.replaced") == [(1,)]


def test_an_adapter_built_on_postgres_gets_its_sql_and_the_note(project, monkeypatch):
    monkeypatch.setattr(FACTORY, "get_adapter_type_names", lambda name: [name, "postgres"])
    found = json.loads(project.text("spellings"))
    assert found["finds"] == "(x ~ 'a')"
    assert found["pieces"].startswith("pieces t|")
    assert "never been tested on unknown" in found["note"]


def test_a_misspelled_entry_is_refused_with_the_right_ones(project):
    log = project.dbt("run-operation", "spellings", "--vars", "{key: trim}", succeeds=False).log
    assert 'impact_dialect_changes returns "trim", which is none of: add_column, ' in log
