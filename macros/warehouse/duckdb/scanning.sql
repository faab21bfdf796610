{% macro duckdb__text_key(text) %}
    {{ return('hash(' ~ text ~ ')') }}
{% endmacro %}


{% macro duckdb__scanned_once() %}
    {{ return('materialized') }}
{% endmacro %}
