{#
    Redshift sizes a text column by its expression, so the rows of a later refresh might not fit, and
    a transaction cannot widen it. The query is therefore described first, which runs none of it.
#}
{% macro redshift_create_table(target, query) -%}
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
