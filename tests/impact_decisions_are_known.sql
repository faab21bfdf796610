{{ dbt_impact.registry_errors("gap_type in ('unknown_decision')") }}
