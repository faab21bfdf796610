{% macro duckdb__regex_finds(text, pattern) %}
    {{ return('regexp_matches(' ~ text ~ ', ' ~ pattern ~ ')') }}
{% endmacro %}
