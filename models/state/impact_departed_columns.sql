-- The columns of the assets in impact_departed_assets, as they were last seen.

{% set columns = {
    'asset_id': 'text',
    'column_name': 'text',
    'data_type': 'text',
    'column_state': 'text',
    'first_seen_at': 'timestamp',
    'last_seen_at': 'timestamp',
    'is_parsed': 'boolean',
    'was_parsed': 'boolean',
    'is_leaving': 'boolean',
} %}

with last_columns as (
    {{ dbt_impact.last_published('impact_columns', columns) }}
),

departed_earlier as (
    {{ dbt_impact.last_built('impact_departed_columns', columns) }}
),

last_assets as (
    {{ dbt_impact.last_published('impact_assets', {'asset_id': 'text'}) }}
)

select last_columns.*
from last_columns
inner join {{ dbt_impact.own_ref('impact_departed_assets') }} as departed
    on last_columns.asset_id = departed.asset_id

union all

select departed_earlier.*
from departed_earlier
left join last_assets on departed_earlier.asset_id = last_assets.asset_id
where last_assets.asset_id is null
