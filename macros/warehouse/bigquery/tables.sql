{#
    dbt's statement would take a project's `sql_header`, partitioning and `hours_to_expiration`, which
    would let the memory expire. Without `or replace`, a second refresh cannot empty the first one's table.
#}
{% macro bigquery__create_table_statement(target, query) %}
    {% set key = config.get('kms_key_name') %}
    {% set options = ' options (kms_key_name = ' ~ dbt_impact.sql_literal(key) ~ ')' if key else '' %}
    {{ return('create table ' ~ target ~ options ~ ' as\n' ~ query) }}
{% endmacro %}


{# A copy job is atomic and bills nothing, and the table stays, with its grants. #}
{% macro bigquery__replace_rows(target, fresh) %}
    {% do adapter.copy_table(fresh, target, 'table') %}
{% endmacro %}


{# The adapter's rename starts a copy and deletes its source without waiting for it. #}
{% macro bigquery__put_in_place(target, fresh, existing) %}
    {% do drop_relation_if_exists(existing if existing and not existing.is_table else none) %}
    {% do dbt_impact.bigquery__replace_rows(target, fresh) %}
    {% do adapter.drop_relation(fresh) %}
{% endmacro %}
