{#
    A select of the `kept` columns of a relation, with one row for each name in the list `cell`. Names are separated
    by `;`, and one in double quotes is taken as it is: fee;"x;y" gives fee and x;y. Only a list without any name
    gives `blank`, so a stray `;` at the end is never read as "every column". With no `blank`, it gives no row.
#}
{% macro select_list_items(relation, kept, cell, alias, blank=none) -%}
    {%- set listed = 'case when ' ~ dbt_impact.trimmed_text('replace(' ~ cell ~ ", ';', '')") ~ ' is not null'
        ~ ' then ' ~ cell ~ ' else ' ~ dbt_impact.sql_literal(blank or '') ~ ' end' -%}
    {%- set item = dbt_impact.trimmed_text('list_item') -%}
    select
        {{ kept | join(', ') }},
        case
            when {{ item }} like '"_%"' then replace(substring({{ item }}, 2, length({{ item }}) - 2), '""', '"')
            else {{ item }}
        end as {{ alias }}
    from ({{ dbt_impact.select_matches(relation, kept, listed, ' *(?:"[^"]*")+ *|[^;]+', 'list_item') }}) as list_items
    where {{ item }} is not null
{%- endmacro %}
