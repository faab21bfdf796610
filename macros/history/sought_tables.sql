{# The tables and columns to look for, in the log and in the definitions of views. #}

{#
    The assets of a relation that a query can name. A registered table or a discovered view has no
    relation of dbt's, so its own name, such as `legacy.orders`, is taken for one.
#}
{% macro queryable_tables(assets) -%}
    select asset_id, database_name, schema_name, table_name
    from {{ assets }}
    where table_name is not null

    union all

    select
        asset_id,
        {{ dbt_impact.regex_group('name', '([^.]+)[.][^.]+[.][^.]+$') }} as database_name,
        {{ dbt_impact.regex_group('name', '([^.]+)[.][^.]+$') }} as schema_name,
        {{ dbt_impact.regex_group('name', '([^.]*)$') }} as table_name
    from {{ assets }}
    where asset_id like 'view.%' or asset_id like 'routine.%' or (asset_id like 'asset.%' and (
        asset_type in ('table', 'view', 'materialized view', 'dynamic table', 'sql function')
        or tombstoned_on is not null
    ))
{%- endmacro %}


{# The assets that the project and the assets input give, as a relation for `queryable_tables`. #}
{% macro project_and_input_assets() -%}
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


{#
    What a refresh looks for: those assets, and under the id of the node that they belong to, the
    tables of nodes that have left the project and the tombstones of retired ones.
#}
{% macro sought_tables() -%}
    {%- set last_assets = dbt_impact.last_known_assets() -%}
    select distinct * from ({{ dbt_impact.queryable_tables(dbt_impact.project_and_input_assets()) }}) as present

    union all

    select departed.node_id as asset_id, departed.database_name, departed.schema_name, departed.table_name
    from ({{ last_assets }}) as departed
    left join {{ dbt_impact.own_ref('stg_impact_nodes') }} as nodes on departed.node_id = nodes.asset_id
    where departed.node_id is not null and nodes.asset_id is null

    union all

    select coalesce(node_id, asset_id) as asset_id, database_name, schema_name, tombstone_name as table_name
    from ({{ last_assets }}) as retired
    where warehouse_state = 'tombstoned'
{%- endmacro %}


{# The columns that a refresh looks for. A dropped column is among them, as it may still have readers. #}
{% macro sought_columns() -%}
    select asset_id, column_name
    from (
        -- Spark 4.1 and later can misplan a join or an `in (select ...)` on this union, so a window does that work.
        select asset_id, column_name, max(max(is_seen)) over (partition by asset_id) as is_table_seen
        from (
            select asset_id, column_name, 1 as is_seen from ({{ dbt_impact.columns_ever_seen() }}) as in_warehouse
            union all
            select source_asset_id, source_column, 0 from {{ dbt_impact.own_ref('impact_parse_lines') }}
            union all
            select target_asset_id, target_column, 0 from {{ dbt_impact.own_ref('impact_parse_lines') }}
            union all
            select asset_id, lower(column_name), 0 from {{ dbt_impact.own_ref('stg_impact_node_columns') }}
            where found_in = 'yaml'
        ) as listed
        group by asset_id, column_name
    ) as each_column
    -- A list that only people wrote may be partial, so a table counts only if the warehouse showed it.
    where column_name != '*' and is_table_seen = 1
{%- endmacro %}
