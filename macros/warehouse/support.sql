{# What to say of an adapter that the package has no macros for, or none. #}
{% macro adapter_note() %}
    {% if target.type in ('duckdb', 'postgres', 'snowflake', 'bigquery', 'databricks', 'spark', 'redshift') %}
        {{ return(none) }}
    {% endif %}
    {{ return(
        'dbt_impact has never been tested on ' ~ target.type ~ ', and uses its portable SQL there. If the'
        ~ ' warehouse refuses some of it, supply that macro (docs/warehouses/others.md in dbt_impact).'
    ) }}
{% endmacro %}


{# For the first model of a refresh, so that the note comes before any error that it explains. #}
{% macro log_adapter_note() %}
    {% if dbt_impact.is_building() and dbt_impact.adapter_note() %}
        {% do log(dbt_impact.adapter_note(), info=true) %}
    {% endif %}
    {{ return('') }}
{% endmacro %}
