{{ dbt_impact.registry_errors("gap_type in ('payment_not_on_hold')") }}
