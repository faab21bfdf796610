{{ config(enabled=dbt_impact.is_set('impact_history_input')) }}

{{ dbt_impact.merged_history('impact_recorded_lineage') }}
