{{ dbt_impact.registry_errors("gap_type in ('bad_schedule')") }}
