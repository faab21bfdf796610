{# A plain `timestamp` means whatever the account's TIMESTAMP_TYPE_MAPPING says. #}
{% macro snowflake__sql_type(type) %}
    {{ return({'text': 'varchar', 'number': 'number(28, 6)', 'timestamp': 'timestamp_ntz'}.get(type, type)) }}
{% endmacro %}
