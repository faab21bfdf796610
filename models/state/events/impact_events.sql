-- Every OpenLineage event that a refresh has read, and what its run's lineage counts for.
-- A stored event is never read again, so this table is written after the ones that hold its parts.
-- depends_on: {{ dbt_impact.own_ref('impact_event_fields') }}
-- depends_on: {{ dbt_impact.own_ref('impact_dataset_aliases') }}
{{ config(
    enabled=dbt_impact.is_set('impact_events_input'),
    meta={'impact_replaces': 'stg_impact_events'}
) }}

{% set columns = 'emitter_key, run_id, parent_run_id, event_hash, event_type, event_at, job_type,
    is_from_dbt, has_extraction_error, namespace, name, description' %}

with old_and_new as (
    select
        {{ columns }},
        owner
    from {{ dbt_impact.event_table('impact_events', stored=true) }} as stored_events
    union all
    select
        {{ columns }},
        owner
    from {{ dbt_impact.own_ref('stg_impact_new_events') }}
    where part = 'event'
),

events as (
    select
        {{ columns }},
        min(owner) as owner
    from old_and_new
    group by {{ columns }}
),

-- A run that names no dataset says nothing about what its job reads.
runs_with_lineage as (
    select
        emitter_key,
        run_id
    from {{ dbt_impact.own_ref('impact_event_datasets') }}
    where emitter_key like 'job.%'
    union distinct
    select
        emitter_key,
        run_id
    from {{ dbt_impact.own_ref('impact_event_lineage') }}
),

runs as (
    select
        emitter_key,
        run_id,
        -- Runs of one job under one parent run, such as mapped tasks, each do a part of its work.
        coalesce(max(parent_run_id), run_id) as batch_id,
        max(event_at) as last_event_at,
        max(case when event_type in ('COMPLETE', 'JOB', 'DATASET') then event_at end) as ended_at,
        max(case when event_type in ('FAIL', 'ABORT') then 1 else 0 end) = 1 as has_failed
    from events
    group by emitter_key, run_id
),

completions as (
    select
        runs.*,
        case when told.run_id is not null and not runs.has_failed then runs.ended_at end
            as completed_at
    from runs
    left join runs_with_lineage as told
        on runs.emitter_key = told.emitter_key and runs.run_id = told.run_id
),

latest as (
    select
        *,
        max(completed_at) over (partition by emitter_key) as job_completed_at,
        max(completed_at) over (partition by emitter_key, batch_id) as batch_completed_at
    from completions
),

run_states as (
    select
        emitter_key,
        run_id,
        case
            when completed_at is not null and batch_completed_at = job_completed_at then 'settled'
            when job_completed_at is null or last_event_at >= job_completed_at then 'adds'
            when batch_completed_at = job_completed_at then 'adds'
            -- A slow run may yet complete, and its last event need not repeat its datasets.
            when ended_at is null and not has_failed then 'open'
            else 'replaced'
        end as lineage_state
    from latest
)

select
    events.*,
    run_states.lineage_state
from events
left join run_states
    on events.emitter_key = run_states.emitter_key and events.run_id = run_states.run_id
