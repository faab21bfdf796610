-- Whether each asset may be used. A view, so that it is correct the moment that an incident opens.
{{ config(meta={'impact_build': 'view'}) }}

-- The operations read the log by the same CTEs, which end in `statuses`.
{% set log = dbt_impact.own_ref('impact_incident_log') %}
with {{ dbt_impact.status_ctes(log, dbt_impact.reading_time()) }}

select
    coalesce(assets.asset_id, statuses.asset_id) as asset_id,
    coalesce(assets.name, statuses.name) as name,
    coalesce(statuses.status, 'ok') as status,
    statuses.banner_text,
    statuses.since,
    statuses.incident_ids
from {{ dbt_impact.own_ref('impact_assets') }} as assets
-- An asset stays on hold even if a refresh no longer finds it.
full outer join statuses on assets.asset_id = statuses.asset_id
