-- When any run first wrote each column of a dataset.
{{ config(enabled=dbt_impact.is_set('impact_events_input')) }}

with written_columns as (
    select
        emitter_key,
        run_id,
        dataset_key,
        column_name
    from {{ dbt_impact.own_ref('impact_event_fields') }}
    where not is_input

    union distinct

    select
        emitter_key,
        run_id,
        dataset_key,
        column_name
    from {{ dbt_impact.own_ref('impact_event_lineage') }}
),

writes as (
    select
        written.dataset_key,
        written.column_name,
        max(events.event_at) as written_at
    from written_columns as written
    inner join {{ dbt_impact.own_ref('impact_events') }} as events
        on written.emitter_key = events.emitter_key and written.run_id = events.run_id
    where written.column_name != '*'
    group by written.emitter_key, written.run_id, written.dataset_key, written.column_name

    union all

    select
        dataset_key,
        column_name,
        written_at
    from {{ dbt_impact.event_table('impact_first_writes', stored=true) }} as kept
)

select
    dataset_key,
    column_name,
    min(written_at) as written_at
from writes
group by dataset_key, column_name
