-- Whether each asset may be used. A view, so that it is correct the moment that an incident opens.
{{ config(meta={'impact_build': 'view'}) }}

with troubled as (
    {{ dbt_impact.statuses_in(dbt_impact.own_ref('impact_incident_log'), dbt_impact.reading_time()) }}
)

select
    coalesce(assets.asset_id, troubled.asset_id) as asset_id,
    coalesce(assets.name, troubled.name) as name,
    coalesce(troubled.status, 'ok') as status,
    troubled.banner_text,
    troubled.since,
    troubled.incident_ids
from {{ dbt_impact.own_ref('impact_assets') }} as assets
-- An asset stays on hold even if a refresh no longer finds it.
full outer join troubled on assets.asset_id = troubled.asset_id
