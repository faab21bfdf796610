-- Every incident, open or resolved. A view, so that it is correct the moment that one changes.
{{ config(meta={'impact_build': 'view'}) }}

-- The operations and the guard read the log by the same CTEs: `incidents` and `incident_assets`.
with {{ dbt_impact.incident_ctes(dbt_impact.own_ref('impact_incident_log')) }},

counts as (
    select
        incident_id,
        count(*) as assets_hit,
        count(case when is_open and status = 'hold' then 1 end) as assets_on_hold,
        count(case when is_open and status = 'banner' then 1 end) as assets_with_banner,
        count(released_at) as assets_released
    from incident_assets
    group by incident_id
)

select
    incidents.incident_id,
    incidents.asset_id,
    incidents.name,
    incidents.column_names,
    incidents.reason,
    incidents.since,
    incidents.changed_by,
    case when incidents.resolved_at is null then 'open' else 'resolved' end as state,
    incidents.opened_at,
    incidents.opened_by,
    incidents.resolved_at,
    counts.assets_hit,
    counts.assets_on_hold,
    counts.assets_with_banner,
    counts.assets_released
from incidents
left join counts on incidents.incident_id = counts.incident_id
