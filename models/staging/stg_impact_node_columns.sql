-- The columns that the warehouse shows for each node. The build adds those that YAML documents.
{{ config(meta={'impact_rows': 'documented_column_rows'}) }}

with warehouse_columns as (
    {{ dbt_impact.warehouse_columns(dbt_impact.project_schemas()) }}
)

select
    nodes.asset_id,
    -- Lower case, unless only case tells two columns of a table apart.
    case
        when count(*) over (partition by nodes.asset_id, lower(warehouse_columns.column_name)) > 1
            then warehouse_columns.column_name
        else lower(warehouse_columns.column_name)
    end as column_name,
    {{ dbt_impact.as_type("'warehouse'") }} as found_in,
    warehouse_columns.data_type,
    warehouse_columns.position as column_position,
    {{ dbt_impact.null_as() }} as description,
    {{ dbt_impact.null_as() }} as classification,
    {{ dbt_impact.null_as() }} as declassified,
    {{ dbt_impact.null_as() }} as term
from {{ dbt_impact.own_ref('stg_impact_nodes') }} as nodes
inner join warehouse_columns
    on
        lower(nodes.table_name) = lower(warehouse_columns.table_name)
        and lower(nodes.schema_name) = lower(warehouse_columns.schema_name)
        and lower(coalesce(nodes.database_name, ''))
        = lower(coalesce(warehouse_columns.database_name, ''))
