{{ dbt_impact.registry_errors(['payment_not_on_hold']) }}
