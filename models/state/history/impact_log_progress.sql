-- The next refresh starts from here, so this is written last of all. A refresh that fails
-- before it reads the same part of the log again, which adds nothing twice.
-- depends_on: {{ dbt_impact.own_ref('impact_table_reads') }}
-- depends_on: {{ dbt_impact.own_ref('impact_column_reads') }}
-- depends_on: {{ dbt_impact.own_ref('impact_opaque_queries') }}
-- depends_on: {{ dbt_impact.own_ref('impact_first_mentions') }}
-- depends_on: {{ dbt_impact.own_ref('impact_build_reads') }}
-- depends_on: {{ dbt_impact.own_ref('impact_recorded_lineage') }}
-- depends_on: {{ dbt_impact.own_ref('impact_log_holes') }}
-- depends_on: {{ dbt_impact.own_ref('impact_log_days') }}
-- depends_on: {{ dbt_impact.own_ref('impact_searched_tables') }}
{{ config(
    enabled=dbt_impact.is_set('impact_history_input'),
    meta={'impact_replaces': 'impact_history'},
) }}

{{ dbt_impact.merged_history('impact_log_progress') }}
