{#
    Redshift sizes a text column by its expression, so the rows of a later refresh might not fit, and
    a transaction cannot widen it. The query is therefore described first, which runs none of it.
#}
{% macro redshift__create_table_statement(target, query) -%}
    {%- set described = '(\n' ~ query ~ '\n) as described' -%}
    create table {{ target }} as
    select
    {%- for column in adapter.get_column_schema_from_query('select * from ' ~ described ~ ' where false limit 0') %}
        {% if column.dtype | lower in ('varchar', 'text', 'bpchar', 'char') -%}
            cast({{ column.name }} as varchar(65535)) as
        {% endif -%}
        {{ column.name }}{{ ',' if not loop.last }}
    {%- endfor %}
    from {{ described }}
{%- endmacro %}


{# Replacing the table would drop users' views. A flag of dbt-redshift can leave out dbt's own transaction. #}
{% macro redshift__replace_rows(target, fresh) %}
    {% do dbt_impact.run_statement('begin') %}
    {% do dbt_impact.delete_rows(target, '1 = 1') %}
    {% do dbt_impact.append_rows(target, fresh) %}
    {% do dbt_impact.run_statement('commit') %}
{% endmacro %}


{# Redshift analyzes tables by itself. #}
{% macro redshift__update_statistics(target) %}
{% endmacro %}
