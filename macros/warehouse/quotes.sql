{# SQL for a name without the double quotes or backticks around its parts. #}
{% macro without_quotes(name) -%}
    replace(replace({{ name }}, '"', ''), '`', '')
{%- endmacro %}
