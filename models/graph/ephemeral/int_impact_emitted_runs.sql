-- Every run that events told of, once for its job and once for each table that it wrote.
{% set is_replay = dbt_impact.is_set('impact_as_of') %}

with told_runs as (
    select
        emitter_key,
        run_id,
        -- A run without a START starts at its first event.
        min(event_at) as started_at,
        max(case when event_type in ('COMPLETE', 'FAIL', 'ABORT') then event_at end) as finished_at,
        coalesce(
            max(case when event_type in ('FAIL', 'ABORT') then 'error' end),
            max(case when event_type = 'COMPLETE' then 'success' end),
            'running'
        ) as status
    from {{ dbt_impact.event_table('impact_events') }} as events
    where
        event_type not in ('JOB', 'DATASET')
        and {{ 'event_at <= ' ~ dbt_impact.now_literal() if is_replay else 'true' }}
    group by emitter_key, run_id
),

run_subjects as (
    select
        emitter_key,
        run_id,
        emitter_key as event_key
    from told_runs

    union all

    select
        emitter_key,
        run_id,
        dataset_key as event_key
    from {{ dbt_impact.event_table('impact_event_datasets') }} as datasets
    where side = 'output'
)

select distinct
    assets.asset_id,
    told_runs.run_id,
    told_runs.started_at,
    told_runs.finished_at,
    told_runs.status
from told_runs
inner join run_subjects
    on told_runs.emitter_key = run_subjects.emitter_key and told_runs.run_id = run_subjects.run_id
inner join {{ dbt_impact.own_ref('int_impact_event_assets') }} as assets
    on run_subjects.event_key = assets.event_key
where assets.is_new_asset or assets.resource_type not in ('job', 'build', 'dataset')
