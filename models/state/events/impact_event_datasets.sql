-- The datasets that runs read and wrote. What a run read is dropped by the refresh after the one
-- that marks the run as replaced. What it wrote stays, because impact_runs shows it.
{{ config(enabled=dbt_impact.is_set('impact_events_input')) }}

{% set columns = [
    'emitter_key', 'run_id', 'side', 'dataset_key', 'namespace', 'name', 'owner', 'description',
] %}

with old_and_new as (
    select kept.{{ columns | join(', kept.') }}
    from {{ dbt_impact.event_table('impact_event_datasets', stored=true) }} as kept
    inner join {{ dbt_impact.event_table('impact_events', stored=true) }} as events
        on kept.emitter_key = events.emitter_key and kept.run_id = events.run_id
    where kept.side = 'output' or events.lineage_state != 'replaced'

    union all

    select {{ columns | join(', ') }}
    from {{ dbt_impact.own_ref('stg_impact_new_events') }}
    where part = 'dataset'
)

select
    emitter_key,
    run_id,
    side,
    dataset_key,
    namespace,
    name,
    min(owner) as owner,
    min(description) as description
from old_and_new
group by emitter_key, run_id, side, dataset_key, namespace, name
