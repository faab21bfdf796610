{#
    Reading JSON. A `path` is keys joined by dots. What is absent or of another type is null or no rows.
    Redshift follows a path only from a column named with its table, or from a `joined_json`.
#}

{# Text as a JSON document, or null where it is not JSON. `prepare_json` must have run. #}
{% macro try_json(text) %}
    {{ return(adapter.dispatch('try_json', 'dbt_impact')(text)) }}
{% endmacro %}

{% macro default__try_json(text) %}
    {{ return('try_cast(' ~ text ~ ' as json)') }}
{% endmacro %}


{# A pre-hook for a model that calls `try_json`. #}
{% macro prepare_json() %}
    {{ return(adapter.dispatch('prepare_json', 'dbt_impact')()) }}
{% endmacro %}

{% macro default__prepare_json() %}
    {{ return('') }}
{% endmacro %}


{% macro json_at(document, path) %}
    {{ return(adapter.dispatch('json_at', 'dbt_impact')(document, path)) }}
{% endmacro %}

{% macro default__json_at(document, path) %}
    {{ return('json_extract(' ~ document ~ ", '$." ~ path ~ "')") }}
{% endmacro %}


{# The value as text. Blank is null. #}
{% macro json_text(document, path) %}
    {{ return('nullif(trim(' ~ adapter.dispatch('json_text', 'dbt_impact')(document, path) ~ "), '')") }}
{% endmacro %}

{% macro default__json_text(document, path) %}
    {{ return('json_extract_string(' ~ document ~ ", '$." ~ path ~ "')") }}
{% endmacro %}


{# `object`, `array`, `null` (also for an absent value), or the engine's word for a scalar. #}
{% macro json_kind(value) %}
    {{ return('coalesce(' ~ adapter.dispatch('json_kind', 'dbt_impact')(value) ~ ", 'null')") }}
{% endmacro %}

{% macro default__json_kind(value) %}
    {{ return('lower(json_type(' ~ value ~ '))') }}
{% endmacro %}


{# A join that gives each item of an array as `joined_json(alias)`, and one null for an empty array. #}
{% macro join_json_items(value, alias) %}
    {% set array = adapter.dispatch('json_of_kind', 'dbt_impact')(value, 'array') %}
    {{ return(adapter.dispatch('join_json_items', 'dbt_impact')(array, alias)) }}
{% endmacro %}

{% macro default__join_json_items(array, alias) -%}
    left join unnest(json_extract({{ array }}, '$[*]')) as {{ alias }} (item) on true
{%- endmacro %}


{# A join that gives each member of an object as the `key` and the `value` of `joined_json`. #}
{% macro join_json_members(value, alias) %}
    {% set object = adapter.dispatch('json_of_kind', 'dbt_impact')(value, 'object') %}
    {{ return(adapter.dispatch('join_json_members', 'dbt_impact')(object, alias)) }}
{% endmacro %}

{% macro default__join_json_members(object, alias) -%}
    cross join json_each({{ object }}) as {{ alias }}
{%- endmacro %}


{% macro default__json_of_kind(value, kind) %}
    {{ return('case when ' ~ dbt_impact.json_kind(value) ~ " = '" ~ kind ~ "' then " ~ value ~ ' end') }}
{% endmacro %}


{# The `item`, `key` or `value` that one of those joins gives. #}
{% macro joined_json(alias, part='item') %}
    {{ return(adapter.dispatch('joined_json', 'dbt_impact')(alias, part)) }}
{% endmacro %}

{% macro default__joined_json(alias, part) %}
    {{ return(alias ~ '.' ~ part) }}
{% endmacro %}
