-- All that any refresh has seen in the query log. It outlives the log, and holds no query text.

with remembered as (
    {{ dbt_impact.last_built('impact_history', dbt_impact.history_columns()) }}
)

{{ dbt_impact.merged_history('remembered', dbt_impact.own_ref('stg_impact_history')) }}
