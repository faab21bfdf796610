{% macro bigquery__regex_finds(text, pattern) %}
    {{ return('regexp_contains(' ~ text ~ ', ' ~ pattern ~ ')') }}
{% endmacro %}


{# BigQuery refuses a pattern with a second capturing group. #}
{% macro bigquery__regex_group(text, pattern) %}
    {{ return('nullif(regexp_extract(' ~ text ~ ', ' ~ pattern ~ "), '')") }}
{% endmacro %}


{# JSON has no cast to text. #}
{% macro bigquery__castable_cell(name, data_type) %}
    {{ return("nullif(to_json_string(" ~ name ~ "), 'null')" if data_type in ('json', 'record') else name) }}
{% endmacro %}
