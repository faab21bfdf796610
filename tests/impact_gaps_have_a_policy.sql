{% set known_types = dbt_impact.literal_list(dbt_impact.gap_types()) %}
{{ dbt_impact.registry_errors('gap_type not in ' ~ known_types) }}
