{# Before Spark 4, a doubled quote ends one string and starts the next. #}
{% macro spark__string_escapes() %}
    {{ return({'backslash': '\\\\', 'quote': "\\'", 'newline': '\\n', 'return': '\\r', 'variable': '$\\{'}) }}
{% endmacro %}
