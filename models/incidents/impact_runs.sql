-- Every run that any evidence tells of. A view, so that the hook's rows show at once.
{{ config(meta={'impact_build': 'view'}) }}

with emitted as (
    {{ dbt_impact.emitted_runs() }}
),

last_due as (
    {{ dbt_impact.last_due_times(dbt_impact.table('impact_assets')) }}
),

runs as (
    select
        asset_id,
        'dbt' as evidence,
        invocation_id as run_id,
        status,
        started_at,
        finished_at
    from {{ dbt_impact.table('impact_run_log') }}
    where asset_id is not null

    union all

    select
        asset_id,
        'openlineage' as evidence,
        run_id,
        case when status = 'error' then 'failed' else status end as status,
        started_at,
        finished_at
    from emitted

    union all

    select
        assets.asset_id,
        'schedule' as evidence,
        null as run_id,
        'due' as status,
        last_due.due_at as started_at,
        null as finished_at
    from {{ dbt_impact.table('impact_assets') }} as assets
    inner join last_due on assets.schedule = last_due.schedule
)

select
    runs.asset_id,
    assets.name,
    runs.evidence,
    runs.evidence = 'schedule' as is_estimate,
    runs.run_id,
    runs.status,
    runs.started_at,
    runs.finished_at
from runs
left join {{ dbt_impact.table('impact_assets') }} as assets on runs.asset_id = assets.asset_id
