{# SQL for the id of a job or a dataset. Producers disagree on case, quotes and slashes. #}
{% macro event_key(type, namespace, name) -%}
    '{{ type }}.' || lower(
        {{ dbt_impact.trim_characters(namespace, '/') }} || '/'
        || {{ dbt_impact.trim_characters(dbt_impact.without_quotes(name), '/') }}
    )
{%- endmacro %}
