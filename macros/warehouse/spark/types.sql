{# Spark's `timestamp` is an instant, read and shown in the session's zone. #}
{% macro spark__sql_type(type) %}
    {{ return({
        'text': 'string', 'integer': 'int', 'bigint': 'bigint', 'number': 'decimal(28, 6)', 'timestamp': 'timestamp_ntz',
    }[type]) }}
{% endmacro %}
