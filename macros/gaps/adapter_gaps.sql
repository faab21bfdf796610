{# A warehouse that the package does not know. #}
{% macro adapter_gaps() -%}
    {%- set note = dbt_impact.adapter_note() -%}
    {{ dbt_impact.select_gap("'untested_adapter'", dbt_impact.sql_literal(note)) }}
    from (select 1 as one) as once
    where {{ '1 = 1' if note else '1 = 0' }}
{%- endmacro %}


{% macro adapter_gap_types() %}
    {{ return({
        'untested_adapter': {
            'scope': 'estate',
            'found_by': 'Checking the adapter',
            'weakens': 'Every answer rests on SQL that was not tested on this warehouse',
        },
    }) }}
{% endmacro %}
