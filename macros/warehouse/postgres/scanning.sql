{% macro postgres__scan_pattern(pattern) %}
    {{ return(pattern | replace('\\b', '\\y')) }}
{% endmacro %}


{% macro postgres__select_matches(relation, kept, text, pattern, alias) -%}
    select {{ kept }}, (regexp_matches({{ text }}, {{ pattern }}, 'g'))[1] as {{ alias }}
    from {{ relation }}
{%- endmacro %}


{% macro postgres__scanned_once() %}
    {{ return('materialized') }}
{% endmacro %}
