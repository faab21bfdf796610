{# The engine's name for one of the package's types: text, integer, bigint, number, timestamp, date or boolean. #}
{% macro sql_type(type) %}
    {# This is half of all the look-ups in a refresh, so they are skipped where the engine has the very same name. #}
    {% if type in ('date', 'boolean')
        or (target.type in ('duckdb', 'postgres') and type != 'number' and impact_dialect_changes is undefined) %}
        {{ return(type) }}
    {% endif %}
    {% set names = dbt_impact.sql_dialect()['sql_type'] %}
    {% if names is not none %}
        {{ return(names.get(type, type) if names is mapping else names(type)) }}
    {% endif %}
    {{ return({
        'text': dbt.type_string, 'integer': dbt.type_int, 'bigint': dbt.type_bigint, 'number': dbt.type_numeric,
        'timestamp': dbt.type_timestamp,
    }[type]()) }}
{% endmacro %}


{% macro as_type(expression, type='text') %}
    {{ return('cast(' ~ expression ~ ' as ' ~ dbt_impact.sql_type(type) ~ ')') }}
{% endmacro %}


{% macro null_as(type='text') %}
    {{ return('cast(null as ' ~ dbt_impact.sql_type(type) ~ ')') }}
{% endmacro %}


{% macro is_text_type(data_type) %}
    {{ return(modules.re.search('(?i)text|char|string', data_type) is not none) }}
{% endmacro %}
