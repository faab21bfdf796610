{{ dbt_impact.registry_errors(['unknown_edge_source', 'unknown_edge_target']) }}
