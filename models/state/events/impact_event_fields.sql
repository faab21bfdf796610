-- The columns that the schema facets of each run list, until a refresh marks the run as replaced.
{{ config(enabled=dbt_impact.is_set('impact_events_input')) }}

select
    kept.emitter_key,
    kept.run_id,
    kept.dataset_key,
    kept.column_name,
    -- The first release kept the columns of outputs only.
    coalesce(kept.is_input, false) as is_input
from {{ dbt_impact.event_table('impact_event_fields', stored=true) }} as kept
inner join {{ dbt_impact.event_table('impact_events', stored=true) }} as events
    on kept.emitter_key = events.emitter_key and kept.run_id = events.run_id
where events.lineage_state != 'replaced'

union distinct

select
    emitter_key,
    run_id,
    dataset_key,
    column_name,
    side = 'input' as is_input
from {{ dbt_impact.own_ref('stg_impact_new_events') }}
where part = 'field'
