{#
    A family has two macros. `<family>_gaps()` selects its gaps, and `<family>_gap_types()` gives
    each type's `found_by` and `weakens`, and where they differ from the defaults below:
      severity  `error` fails a data test
      scope     `estate` goes into every answer, and `asset` into those that reach the asset
      hides     `readers` or `lineage` make an answer incomplete; a trace ignores `readers`
#}
{% macro gap_families() %}
    {{ return([
        'registration', 'edge', 'parse', 'inventory', 'history', 'reader', 'event', 'incident', 'glossary', 'figure', 'adapter',
    ]) }}
{% endmacro %}


{% macro all_gaps() -%}
    select * from {{ dbt_impact.own_ref('int_impact_setup_gaps') }}
    {% for family in dbt_impact.gap_families() if family not in ['inventory', 'adapter'] %}
        union all
        select * from ({{ dbt_impact[family ~ '_gaps']() }}) as {{ family }}_gaps
    {% endfor %}
{%- endmacro %}


{% macro all_gap_types() -%}
    {%- set types = {} -%}
    {%- for family in dbt_impact.gap_families() -%}
        {%- do types.update(dbt_impact[family ~ '_gap_types']()) -%}
    {%- endfor -%}
    {% for gap_type, given in types.items() %}
        {%- set policy = dict({'gap_type': gap_type, 'severity': 'warning', 'scope': 'asset', 'hides': 'nothing'}, **given) -%}
        {%- set names = ['gap_type', 'severity', 'scope', 'hides', 'found_by', 'weakens'] %}
        select
        {%- for name in names %} {{ dbt_impact.sql_literal(policy[name]) }} as {{ name }}{{ ',' if not loop.last }}{% endfor %}
        {{ 'union all' if not loop.last }}
    {%- endfor %}
{%- endmacro %}
