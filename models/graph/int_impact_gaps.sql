-- Everything that the registry knows it does not know. Each family is a macro in macros/gaps.
{{ config(meta={'impact_store': 'impact_gaps'}) }}

with found as (
    {{ dbt_impact.all_gaps() }}
),

gap_types as (
    {{ dbt_impact.all_gap_types() }}
)

select distinct
    found.gap_type,
    found.asset_id,
    found.related_asset_id,
    found.column_name,
    found.detail,
    gap_types.severity,
    gap_types.scope,
    gap_types.hides,
    gap_types.found_by,
    gap_types.weakens
from found
left join gap_types on found.gap_type = gap_types.gap_type
