{#
    A BI tool's export names production's tables, as in SHOP.PROD.LOANS, and another target has them in
    other schemas. For each `name_key` of the relation `names` that is written so, this selects the
    `asset_id` of every table among `assets` that has its last part for a name.
#}
{% macro assumed_tables(names, assets) -%}
    {%- set unquoted = "replace(replace(replace(replace(typed.name_key, '\"', ''), '`', ''), '[', ''), ']', '')" -%}
    select distinct typed.name_key, namesakes.asset_id
    from {{ names }} as typed
    inner join (
        select asset_id, lower(table_name) as last_part from {{ assets }}
        union all
        select asset_id, lower(bare_name) as last_part from {{ assets }} where table_name is not null
    ) as namesakes
        on {{ dbt_impact.regex_group(unquoted, '[.]([^.]+)$') }} = namesakes.last_part
    where typed.name_key not like 'asset.%'
{%- endmacro %}


{# SQL for the text of the gap that says so. The arguments name columns. #}
{% macro assumption_text(typed_name, asset_id) %}
    {{ return(dbt_impact.sql_sentence(
        '"{' ~ typed_name ~ '}" is no table of this target, so it is taken for {' ~ asset_id ~ '}.'
        ~ ' If it is another table, give it a row with an asset_type in the assets input.'
    )) }}
{% endmacro %}
