{{ dbt_impact.registry_errors("gap_type in ('unknown_edge_source', 'unknown_edge_target')") }}
