-- Each asset that an earlier refresh had and a later one did not, as it was last seen.
-- It is built before the refresh is published, and that refresh may fail. So an asset that is back
-- keeps its row here until a published refresh has it again.

{% set columns = {
    'asset_id': 'text',
    'name': 'text',
    'resource_type': 'text',
    'asset_type': 'text',
    'materialization': 'text',
    'audience': 'text',
    'audience_rank': 'integer',
    'on_incident': 'text',
    'suggested_on_incident': 'text',
    'owner': 'text',
    'owner_email': 'text',
    'notify': 'text',
    'schedule': 'text',
    'url': 'text',
    'bare_name': 'text',
    'package_name': 'text',
    'database_name': 'text',
    'schema_name': 'text',
    'table_name': 'text',
    'parse_state': 'text',
} %}

with last_assets as (
    {{ dbt_impact.last_published('impact_assets', columns) }}
),

last_refreshes as (
    {{ dbt_impact.last_built('impact_refresh', {'refreshed_at': 'timestamp'}) }}
),

departed_earlier as (
    {{ dbt_impact.last_built('impact_departed_assets', dict(columns, last_seen_at='timestamp')) }}
)

select
    last_assets.*,
    (select max(last_refreshes.refreshed_at) from last_refreshes) as last_seen_at
from last_assets
left join {{ dbt_impact.own_ref('int_impact_assets') }} as today
    on last_assets.asset_id = today.asset_id
where today.asset_id is null

union all

select departed_earlier.*
from departed_earlier
left join last_assets on departed_earlier.asset_id = last_assets.asset_id
where last_assets.asset_id is null
