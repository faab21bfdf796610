select
    gap_type,
    asset_id,
    related_asset_id,
    column_name,
    detail,
    severity,
    scope,
    hides,
    found_by,
    weakens,
    remedy
{{ dbt_impact.from_published('impact_gaps') }}
