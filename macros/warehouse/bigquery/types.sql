{# A TIMESTAMP would read and print in the project's default zone. A DATETIME has none. #}
{% macro bigquery__sql_type(type) %}
    {{ return({
        'text': 'string', 'integer': 'int64', 'bigint': 'int64', 'number': 'numeric', 'timestamp': 'datetime',
    }[type]) }}
{% endmacro %}
