{#
    A BI tool's export names production's tables, as in SHOP.PROD.LOANS, and a dev target has them in other
    schemas. For each qualified `name_key` in the relation `names`, this selects the `asset_id` of every table
    among `assets` that is called by its last part, here `loans`.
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
