-- This tells the next refresh what it need not look for again, so it is written after the reads.
-- depends_on: {{ dbt_impact.own_ref('impact_log_days') }}
{{ config(enabled=dbt_impact.is_set('impact_history_input')) }}

{{ dbt_impact.merged_history('impact_searched_tables') }}
