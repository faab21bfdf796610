-- How much each asset is read. Counts are null, not zero, where no log could have shown a read.

with totals as (
    select
        asset_id,
        sum(queries) as queries,
        count(distinct case when queries > 0 then lower(user_name) end) as readers,
        count(distinct case when queries > 0 and pattern = 'scheduled' then lower(user_name) end)
            as scheduled_readers,
        count(distinct case when queries > 0 and registered_as is null then lower(user_name) end)
            as unregistered_readers,
        sum(attempts) as attempts,
        min(first_seen) as first_read_at,
        max(last_seen) as last_read_at,
        max(last_attempt_at) as last_attempt_at
    from {{ dbt_impact.own_ref('int_impact_readers') }}
    group by asset_id
),

days as (
    select
        asset_id,
        count(distinct case when not is_failed then activity_date end) as active_days,
        min(case when grain = 'named' then first_at end) as first_named_at
    from {{ dbt_impact.own_ref('impact_history') }}
    where grain in ('table', 'named') and {{ dbt_impact.within_window() }}
    group by asset_id
),

log_window as (
    {{ dbt_impact.history_window(dbt_impact.own_ref('impact_history')) }}
),

caveats as (
    {{ dbt_impact.listed_log_gaps() }}
),

measured as (
    select queryable.asset_id
    from ({{ dbt_impact.queryable_tables(dbt_impact.own_ref('impact_assets')) }}) as queryable
    cross join log_window
    where log_window.log_name is not null
)

select
    assets.asset_id,
    assets.name,
    measured.asset_id is not null as is_measured,
    {%- for count in [
        'totals.queries', 'totals.readers', 'totals.scheduled_readers',
        'totals.unregistered_readers', 'totals.attempts', 'days.active_days',
    ] %}
        case
            when measured.asset_id is not null
                then {{ dbt_impact.as_type('coalesce(' ~ count ~ ', 0)', 'bigint') }}
        end as {{ count.split('.')[1] }},
    {%- endfor %}
    totals.first_read_at,
    totals.last_read_at,
    totals.last_attempt_at,
    days.first_named_at,
    log_window.log_name,
    log_window.window_start,
    log_window.window_end,
    log_window.covered_days,
    log_window.longest_hole_days,
    caveats.log_gaps
from {{ dbt_impact.own_ref('impact_assets') }} as assets
cross join log_window
cross join caveats
left join measured on assets.asset_id = measured.asset_id
left join totals on assets.asset_id = totals.asset_id
left join days on assets.asset_id = days.asset_id
