{# dbt's statement would take a project's `contract` and `sql_header`. #}
{% macro duckdb__create_table_statement(target, query) %}
    {{ return('create table ' ~ target ~ ' as\n' ~ query) }}
{% endmacro %}
