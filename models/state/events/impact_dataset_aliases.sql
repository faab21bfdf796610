-- The table names that symlinks facets gave to datasets, such as a folder's name in a metastore.
{{ config(enabled=dbt_impact.is_set('impact_events_input')) }}

{% set columns = 'dataset_key, source_key, source_namespace, source_name' %}

select {{ columns }}
from {{ dbt_impact.event_table('impact_dataset_aliases', stored=true) }} as kept

union distinct

select {{ columns }}
from {{ dbt_impact.own_ref('stg_impact_new_events') }}
where part = 'alias'
