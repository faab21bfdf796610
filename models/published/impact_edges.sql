with published as (
    select *
    {{ dbt_impact.from_published('impact_edges') }}
)

select
    source_asset_id,
    source_column,
    target_asset_id,
    target_column,
    kind,
    derivation,
    clause,
    narrowed_by,
    last_seen_at,
    is_link,
    is_remembered,
    is_source_dropped,
    is_target_dropped,
    is_lookup,
    expression,
    line,
    named_line,
    on_drop
from published
-- The store also holds what will matter only if a column is dropped, and who did not read it.
where not is_remembered or (narrowed_by is null and (is_source_dropped or is_target_dropped))
