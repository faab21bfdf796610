select
    asset_id,
    column_name,
    data_type,
    column_position,
    column_state,
    first_seen_at,
    last_seen_at,
    is_parsed,
    is_documented,
    description,
    classification,
    declassified,
    term
{{ dbt_impact.from_published('impact_columns') }}
