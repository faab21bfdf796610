-- All that any refresh has seen in the query log. It outlives the log, and holds no query text.
{{ config(meta={'impact_build': 'table'}) }}

with remembered as (
    {{ dbt_impact.last_built('impact_history', dbt_impact.history_columns()) }}
)

{{ dbt_impact.merged_history('remembered', dbt_impact.table('stg_impact_history')) }}
