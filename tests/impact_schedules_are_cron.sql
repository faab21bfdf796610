{{ dbt_impact.registry_errors(['bad_schedule']) }}
