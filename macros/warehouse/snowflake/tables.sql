{#
    dbt's own tables are transient, and so have no Fail-safe. The package's memory cannot be rebuilt.
    With `or replace`, a second refresh would silently empty a table that the first is loading.
#}
{% macro snowflake__create_table_statement(target, query) %}
    {{ return('create table ' ~ target ~ ' as\n' ~ query) }}
{% endmacro %}


{% macro snowflake__view_statement(target, query, existing) %}
    {{ return('create or replace view ' ~ target ~ (' copy grants' if existing) ~ ' as\n' ~ query) }}
{% endmacro %}


{% macro snowflake__replace_rows(target, fresh) %}
    {% do dbt_impact.run_statement('create or replace table ' ~ target ~ ' copy grants as select * from ' ~ fresh) %}
{% endmacro %}


{# With no transaction, a failure between a drop and a rename would lose what a work table remembers. #}
{% macro snowflake__put_in_place(target, fresh, existing) %}
    {% if existing and existing.is_table %}
        {% do dbt_impact.run_statement('alter table ' ~ fresh ~ ' swap with ' ~ target) %}
        {% do adapter.drop_relation(fresh) %}
    {% else %}
        {# Unless it is marked, dbt's cache takes the lower-case name for that of another table. #}
        {% do dbt_impact.default__put_in_place(target.incorporate(dbt_created=true), fresh, existing) %}
    {% endif %}
{% endmacro %}


{# A table made from a query is only as wide as that query's values: 'ok' gives a varchar(2). #}
{% macro snowflake__widen_columns(target) %}
    {% set changes = [] %}
    {% for column in adapter.get_columns_in_relation(target) %}
        {% if column.is_string() and column.string_size() < 16777216 %}
            {% set collation = ' collate ' ~ dbt_impact.sql_literal(column.collation) if column.collation else '' %}
            {% do changes.append('column ' ~ column.name ~ ' set data type varchar' ~ collation) %}
        {% elif column.is_numeric() and (column.numeric_precision or 38) < 38 %}
            {% do changes.append('column ' ~ column.name ~ ' set data type number(38, ' ~ (column.numeric_scale or 0) ~ ')') %}
        {% endif %}
    {% endfor %}
    {% if changes %}
        {% do dbt_impact.run_statement('alter table ' ~ target ~ ' alter ' ~ changes | join(', ')) %}
    {% endif %}
{% endmacro %}
