{# The tables and columns that a refresh looks for, in the log and in the definitions of views. #}

{# The assets that the project and the assets input give, as a relation for `queryable_tables`. #}
{% macro stated_assets() -%}
    (
        select
            registrations.asset_id,
            registrations.name,
            registrations.asset_type,
            registrations.tombstoned_on,
            nodes.database_name,
            nodes.schema_name,
            nodes.table_name
        from {{ dbt_impact.own_ref('int_impact_registrations') }} as registrations
        left join {{ dbt_impact.own_ref('stg_impact_nodes') }} as nodes on registrations.asset_id = nodes.asset_id
    ) as assets
{%- endmacro %}


{% macro sought_tables() -%}
    select distinct * from ({{ dbt_impact.queryable_tables(dbt_impact.stated_assets()) }}) as present
    union all
    select asset_id, database_name, schema_name, table_name from ({{ dbt_impact.departed_tables() }}) as departed
{%- endmacro %}


{# CTEs that end in `known_columns`. A dropped column still has readers. A list that only people wrote may be partial. #}
{% macro sought_columns() -%}
    in_warehouse as (
        {{ dbt_impact.columns_ever_seen() }}
    ),

    known_columns as (
        select distinct asset_id, column_name
        from (
            select asset_id, column_name from in_warehouse
            union all
            select source_asset_id, source_column from {{ dbt_impact.own_ref('stg_impact_parsed') }}
            union all
            select target_asset_id, target_column from {{ dbt_impact.own_ref('stg_impact_parsed') }}
            union all
            select asset_id, lower(column_name) from {{ dbt_impact.own_ref('stg_impact_node_columns') }}
            where found_in = 'yaml'
        ) as listed
        where column_name != '*' and asset_id in (select asset_id from in_warehouse)
    )
{%- endmacro %}
