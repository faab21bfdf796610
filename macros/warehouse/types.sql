{#
    The engine's name for one of the package's types. A refresh asks thousands of times, and one
    dispatch costs as much as ten macro calls, so engines that use these very names skip it.
#}
{% macro sql_type(type) %}
    {% if type in ('date', 'boolean') %}
        {{ return(type) }}
    {% elif target.type in ('duckdb', 'postgres') %}
        {{ return('numeric(28, 6)' if type == 'number' else type) }}
    {% endif %}
    {{ return(adapter.dispatch('sql_type', 'dbt_impact')(type)) }}
{% endmacro %}

{% macro default__sql_type(type) %}
    {{ return({
        'text': dbt.type_string,
        'integer': dbt.type_int,
        'bigint': dbt.type_bigint,
        'number': dbt.type_numeric,
        'timestamp': dbt.type_timestamp,
    }[type]()) }}
{% endmacro %}


{% macro as_type(expression, type='text') %}
    {{ return('cast(' ~ expression ~ ' as ' ~ dbt_impact.sql_type(type) ~ ')') }}
{% endmacro %}


{% macro is_text_type(data_type) %}
    {{ return(modules.re.search('(?i)text|char|string', data_type) is not none) }}
{% endmacro %}


{% macro null_as(type='text') %}
    {{ return(dbt_impact.as_type('null', type)) }}
{% endmacro %}


{# A select of no rows. `columns` maps each name to its type. #}
{% macro no_rows(columns) -%}
    select
    {%- for name, type in columns.items() %}
        {{ dbt_impact.null_as(type) }} as {{ name }}{{ ',' if not loop.last }}
    {%- endfor %}
    from (select 1 as one) as nothing_yet
    where 1 = 0
{%- endmacro %}
