-- Scheduled readers, and the views and functions on the graph's tables, that are no asset yet.

{% set registrations = dbt_impact.own_ref('int_impact_registrations') %}
{% set own_database = dbt_impact.sql_literal(target.database or '') %}

with found_assets as (
    select
        reader_asset_id as asset_id,
        user_name as name,
        'reader' as resource_type,
        'reader' as asset_type,
        'Seen only in query history' as description
    from {{ dbt_impact.own_ref('int_impact_readers') }}
    where registered_as is null and reader_asset_id is not null

    union all

    select
        views.view_id as asset_id,
        coalesce(
            registered.name,
            case
                when views.database_name != lower({{ own_database }})
                    then views.database_name || '.'
                else ''
            end || views.schema_name || '.' || views.table_name
        ) as name,
        case
            when registered.name is not null then 'registered'
            when views.view_type = 'sql function' then 'routine'
            else 'view'
        end as resource_type,
        views.view_type as asset_type,
        case
            when registered.name is null then 'Found in the warehouse, and not built by dbt'
        end as description
    from {{ dbt_impact.own_ref('impact_view_bases') }} as views
    left join {{ registrations }} as registered on views.view_id = registered.asset_id
    where views.is_direct and not views.is_managed and views.view_id not like 'source.%'
),

node_names as (
    {{ dbt_impact.asset_names(dbt_impact.own_ref('stg_impact_nodes')) }}
),

taken_names as (
    select name_key from node_names
    union all
    select lower(name) as name_key from {{ registrations }}
    union all
    select lower(name) as name_key from {{ dbt_impact.own_ref('int_impact_event_assets') }}
    where is_new_asset
)

select
    found_assets.asset_id,
    -- Each is named after its login or relation, unless another asset has that name.
    case
        when count(taken_names.name_key) = 0 or found_assets.resource_type = 'registered'
            then min(found_assets.name)
        else found_assets.asset_id
    end as name,
    {{ dbt_impact.as_type('found_assets.resource_type') }} as resource_type,
    {{ dbt_impact.as_type('min(found_assets.asset_type)') }} as asset_type,
    {{ dbt_impact.null_as() }} as owner,
    {{ dbt_impact.null_as() }} as schedule,
    {{ dbt_impact.as_type('min(found_assets.description)') }} as description
from found_assets
left join taken_names on lower(found_assets.name) = taken_names.name_key
group by found_assets.asset_id, found_assets.resource_type
