-- Who reads each table, by user and role, over all that the query log has ever shown.

select
    readers.asset_id,
    assets.name,
    readers.user_name,
    readers.role_name,
    readers.user_type,
    readers.client,
    readers.pattern,
    readers.scheduled_by,
    readers.cadence,
    readers.queries,
    readers.active_days,
    readers.first_seen,
    readers.last_seen,
    readers.column_names,
    readers.matched_by,
    readers.attempts,
    readers.last_attempt_at,
    readers.registered_as,
    readers.is_shared_login,
    readers.reader_asset_id,
    readers.log_name,
    readers.window_start,
    readers.window_end
from {{ dbt_impact.own_ref('int_impact_readers') }} as readers
inner join {{ dbt_impact.own_ref('impact_assets') }} as assets on readers.asset_id = assets.asset_id
