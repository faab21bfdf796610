{# Create one of the package's tables, in a model or in an operation. `name` is the statement's. #}
{% macro create_table(target, query, name='impact_statement') %}
    {% do dbt_impact.run_statement(adapter.dispatch('create_table_statement', 'dbt_impact')(target, query), name) %}
    {% do adapter.dispatch('widen_columns', 'dbt_impact')(target) %}
{% endmacro %}

{% macro default__create_table_statement(target, query) %}
    {{ return(get_create_table_as_sql(false, target, query)) }}
{% endmacro %}

{# For an engine that sizes a new table's columns by its first rows. #}
{% macro default__widen_columns(target) %}
{% endmacro %}


{# The statement that creates a view, or changes an `existing` one and keeps its grants and readers. #}
{% macro view_statement(target, query, existing) %}
    {{ return(adapter.dispatch('view_statement', 'dbt_impact')(target, query, existing)) }}
{% endmacro %}

{% macro default__view_statement(target, query, existing) %}
    {{ return('create or replace view ' ~ target ~ ' as\n' ~ query) }}
{% endmacro %}


{# Make `fresh` the private or new table `target`. The `existing` one, if any, goes. #}
{% macro put_in_place(target, fresh, existing) %}
    {% do adapter.dispatch('put_in_place', 'dbt_impact')(target, fresh, existing) %}
    {% do dbt_impact.update_statistics(target) %}
{% endmacro %}

{% macro default__put_in_place(target, fresh, existing) %}
    {% do drop_relation_if_exists(existing) %}
    {% do adapter.rename_relation(fresh, target) %}
{% endmacro %}


{# Give `target` the rows of `fresh` in one step, keeping any view that a user built on it. #}
{% macro replace_rows(target, fresh) %}
    {% do adapter.dispatch('replace_rows', 'dbt_impact')(target, fresh) %}
{% endmacro %}

{% macro default__replace_rows(target, fresh) %}
    {% do dbt_impact.run_statement('create or replace table ' ~ target ~ ' as select * from ' ~ fresh) %}
{% endmacro %}


{% macro delete_rows(target, condition) %}
    {% do adapter.dispatch('delete_rows', 'dbt_impact')(target, condition) %}
{% endmacro %}

{% macro default__delete_rows(target, condition) %}
    {% do dbt_impact.run_statement('delete from ' ~ target ~ ' where ' ~ condition) %}
{% endmacro %}


{# Postgres plans the next model badly until it has counted a new table's rows. #}
{% macro update_statistics(target) %}
    {% do adapter.dispatch('update_statistics', 'dbt_impact')(target) %}
{% endmacro %}

{% macro default__update_statistics(target) %}
{% endmacro %}


{% macro add_column(target, column) %}
    {% do adapter.dispatch('add_column', 'dbt_impact')(target, column) %}
{% endmacro %}

{% macro default__add_column(target, column) %}
    {% do dbt_impact.run_statement('alter table ' ~ target ~ ' add column ' ~ column.name ~ ' ' ~ column.data_type) %}
{% endmacro %}
