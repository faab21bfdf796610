{#
    Reading JSON. A `path` is keys joined by dots. What is absent or of another type is null or no rows.
    Redshift follows a path only from a column named with its table, or from a `joined_json`.
#}

{# Text as a JSON document, or null where it is not JSON. `prepare_json` must have run. #}
{% macro try_json(text) %}
    {% set extra = {'schema': this.include(database=false, identifier=false)} if this else {} %}
    {{ return(dbt_impact.engine_sql('try_json', text=text, extra=extra)) }}
{% endmacro %}


{# A pre-hook for a model that calls `try_json`. #}
{% macro prepare_json() %}
    {% set extra = {'schema': this.include(database=false, identifier=false)} %}
    {{ return(dbt_impact.engine_sql('prepare_json', extra=extra)) }}
{% endmacro %}


{% macro json_at(document, path) %}
    {% set extra = {'keys': path | replace('.', ',')} %}
    {{ return(dbt_impact.engine_sql('json_at', document=document, path=path, extra=extra)) }}
{% endmacro %}


{# The value as text. Blank is null. #}
{% macro json_text(document, path) -%}
    {%- set extra = {'keys': path | replace('.', ',')} -%}
    nullif(trim({{ dbt_impact.engine_sql('json_text', document=document, path=path, extra=extra) }}), '')
{%- endmacro %}


{# `object`, `array`, `null` (also for an absent value), or the engine's word for a scalar. #}
{% macro json_kind(value) -%}
    coalesce({{ dbt_impact.engine_sql('json_kind', value=value) }}, 'null')
{%- endmacro %}


{# A join that gives each item of an array as `joined_json(alias)`, and one null for an empty array. #}
{% macro join_json_items(value, alias) %}
    {% set extra = {'found_kind': dbt_impact.json_kind(value)} %}
    {% set array = dbt_impact.engine_sql('json_of_kind', value=value, kind='array', extra=extra) %}
    {{ return(dbt_impact.engine_sql('join_json_items', array=array, alias=alias)) }}
{% endmacro %}


{# A join that gives each member of an object as the `key` and the `value` of `joined_json`. #}
{% macro join_json_members(value, alias) %}
    {% set extra = {'found_kind': dbt_impact.json_kind(value)} %}
    {% set object = dbt_impact.engine_sql('json_of_kind', value=value, kind='object', extra=extra) %}
    {{ return(dbt_impact.engine_sql('join_json_members', object=object, alias=alias)) }}
{% endmacro %}


{# The `item`, `key` or `value` that one of those joins gives. #}
{% macro joined_json(alias, part='item') %}
    {{ return(dbt_impact.engine_sql('joined_json', alias=alias, part=part)) }}
{% endmacro %}
