-- The jobs and datasets that only OpenLineage events add to the graph.
select
    asset_id,
    min(name) as name,
    resource_type,
    resource_type as asset_type,
    -- The ownership facet writes a person as user:name.
    min(case when owner like 'user:%' then substring(owner, 6) else owner end) as owner,
    {{ dbt_impact.null_as() }} as schedule,
    min(description) as description
from {{ dbt_impact.own_ref('int_impact_event_assets') }}
where is_new_asset
group by asset_id, resource_type
