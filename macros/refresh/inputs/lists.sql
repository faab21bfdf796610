{#
    A select of the `kept` columns of a relation, with one row for each name in the list `cell`. Names
    are separated by `;`, and one in double quotes is taken as it is. A list without a name gives `blank`,
    or no row. So a stray `;` at the end of a list never stands for every column.
#}
{% macro select_list_items(relation, kept, cell, alias, blank=none) -%}
    {%- set listed = 'case when ' ~ dbt_impact.trimmed_text('replace(' ~ cell ~ ", ';', '')") ~ ' is not null then ' ~ cell
        ~ ' else ' ~ dbt_impact.sql_literal(blank or '') ~ ' end' -%}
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


{# A name as an item of such a list, in quotes if a list, dbt's loader or a spreadsheet would make something else of it. #}
{% macro list_item(name) %}
    {% set is_fragile = modules.re.search('(?i);|^[-+=@".\\d\\s]|\\s$|^(null|true|false)$', name) %}
    {{ return('"' ~ name | replace('"', '""') ~ '"' if is_fragile else name) }}
{% endmacro %}


{# SQL for a name as an item of a list that only the package and BI tools read. #}
{% macro as_list_item(name) -%}
    case
        when {{ name }} like '%;%' or {{ name }} like '"%' then '"' || replace({{ name }}, '"', '""') || '"'
        else {{ name }}
    end
{%- endmacro %}


{# The names in a list that was fetched. #}
{% macro list_items(text) %}
    {% set names = [] %}
    {% for quoted, plain in modules.re.findall('"((?:[^"]|"")+)"|([^;]+)', text or '') %}
        {% do names.append(plain or quoted | replace('""', '"')) %}
    {% endfor %}
    {{ return(names) }}
{% endmacro %}
