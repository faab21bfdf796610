{{ dbt_impact.registry_errors(['unknown_decision']) }}
