{{ dbt_impact.registry_errors(['unknown_audience']) }}
