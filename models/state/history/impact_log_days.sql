-- A day's signature tells the next refresh to skip that day, so this is written after the reads.
-- depends_on: {{ dbt_impact.own_ref('impact_table_reads') }}
-- depends_on: {{ dbt_impact.own_ref('impact_column_reads') }}
-- depends_on: {{ dbt_impact.own_ref('impact_opaque_queries') }}
-- depends_on: {{ dbt_impact.own_ref('impact_first_mentions') }}
-- depends_on: {{ dbt_impact.own_ref('impact_build_reads') }}
-- depends_on: {{ dbt_impact.own_ref('impact_recorded_lineage') }}
-- depends_on: {{ dbt_impact.own_ref('impact_log_holes') }}
{{ config(enabled=dbt_impact.is_set('impact_history_input')) }}

{{ dbt_impact.merged_history('impact_log_days') }}
