-- What OpenLineage events have said, kept after they leave the input: every run, and the lineage
-- of the runs that still count. macros/events/facts.sql describes the rows.
{{ config(meta={'impact_build': 'table'}, pre_hook="{{ dbt_impact.prepare_events() }}") }}

{% set columns = dbt_impact.event_fact_columns() %}

with remembered as (
    {{ dbt_impact.last_built('stg_impact_events', columns) }}
),

facts as (
    select * from remembered
    where fact != 'malformed'
    {% if dbt_impact.get_var('impact_events_input') is not none %}
        union distinct
        select * from ({{ dbt_impact.read_events('remembered') }}) as new_facts
    {% endif %}
),

runs as (
    select
        emitter_key,
        run_id,
        -- Runs of one job under one parent run, such as mapped tasks, each do a part of its work.
        coalesce(max(parent_run_id), run_id) as batch_id,
        max(event_at) as last_event_at,
        max(case when event_type in ('COMPLETE', 'JOB', 'DATASET') then event_at end) as ended_at,
        max(case when event_type in ('FAIL', 'ABORT') then 1 else 0 end) = 1 as has_failed,
        -- A run that names nothing says nothing about what the job reads.
        max(case
            when fact = 'lineage' then 1
            when fact in ('input', 'output') and emitter_key like 'job.%' then 1
            else 0
        end) = 1 as has_lineage
    from facts
    where emitter_key is not null
    group by emitter_key, run_id
),

completions as (
    select
        *,
        case when has_lineage and not has_failed then ended_at end as completed_at
    from runs
),

latest as (
    select
        *,
        max(completed_at) over (partition by emitter_key) as job_completed_at,
        max(completed_at) over (partition by emitter_key, batch_id) as batch_completed_at
    from completions
),

standings as (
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
        end as standing
    from latest
),

first_writes as (
    {{ dbt_impact.select_event_fact(
        "'first_write'",
        ['dataset_key', 'column_name'],
        {'event_at': 'min(coalesce(facts.event_at, runs.last_event_at))'},
    ) }}
    from facts
    left join runs on facts.emitter_key = runs.emitter_key and facts.run_id = runs.run_id
    where facts.fact in ('field', 'lineage', 'first_write') and facts.column_name != '*'
    group by facts.dataset_key, facts.column_name
)

select
    facts.{{ columns | join(', facts.') }},
    standings.standing
from facts
left join standings
    on facts.emitter_key = standings.emitter_key and facts.run_id = standings.run_id
where
    facts.fact not in ('input', 'field', 'input_field', 'lineage', 'first_write')
    or standings.standing != 'replaced'

union all

select
    first_writes.*,
    {{ dbt_impact.null_as() }} as standing
from first_writes
