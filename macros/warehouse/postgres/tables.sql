{# dbt's statement would take a project's `contract`, and its `unlogged`, which loses the rows in a crash. #}
{% macro postgres__create_table_statement(target, query) %}
    {{ return('create table ' ~ target ~ ' as\n' ~ query) }}
{% endmacro %}


{# Both statements are in the model's transaction. Replacing the table would cascade to views. #}
{% macro postgres__replace_rows(target, fresh) %}
    {% do dbt_impact.run_statement('lock table ' ~ target ~ ' in exclusive mode') %}
    {% do dbt_impact.run_statement('delete from ' ~ target) %}
    {% do dbt_impact.append_rows(target, fresh) %}
    {% do dbt_impact.update_statistics(target) %}
{% endmacro %}


{% macro postgres__update_statistics(target) %}
    {% do dbt_impact.run_statement('analyze ' ~ target) %}
{% endmacro %}
