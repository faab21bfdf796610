{{ dbt_impact.registry_errors('gap_type not in ' ~ dbt_impact.literal_list(dbt_impact.gap_types())) }}
