{% macro snowflake__string_escapes() %}
    {{ return({'backslash': '\\\\', 'quote': "''", 'newline': '\\n', 'return': '\\r'}) }}
{% endmacro %}
