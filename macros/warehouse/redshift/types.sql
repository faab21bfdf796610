{# TEXT, which dbt's own string type is here, holds only 256 bytes. #}
{% macro redshift__sql_type(type) %}
    {{ return({'text': 'varchar(65535)', 'number': 'numeric(28, 6)'}.get(type, type)) }}
{% endmacro %}
