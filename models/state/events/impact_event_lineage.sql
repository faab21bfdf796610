-- The column lineage of each run, until a refresh marks the run as replaced.
{{ config(enabled=dbt_impact.is_set('impact_events_input')) }}

{% set columns = [
    'emitter_key', 'run_id', 'dataset_key', 'column_name',
    'source_key', 'source_namespace', 'source_name', 'source_column', 'kind', 'clause', 'is_vague',
] %}

select kept.{{ columns | join(', kept.') }}
from {{ dbt_impact.event_table('impact_event_lineage', stored=true) }} as kept
inner join {{ dbt_impact.event_table('impact_events', stored=true) }} as events
    on kept.emitter_key = events.emitter_key and kept.run_id = events.run_id
where events.lineage_state != 'replaced'

union distinct

select {{ columns | join(', ') }}
from {{ dbt_impact.own_ref('stg_impact_new_events') }}
where part = 'lineage'
