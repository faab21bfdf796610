version: 2

models:
  - name: stg_impact_nodes
    description: >
      One row for each node of dbt's graph that is an asset, with the fields in its `meta` and its
      fingerprints. The build loads the rows from `graph`, so the compiled SQL only gives their shape.

  - name: stg_impact_node_edges
    description: >
      One row for each `ref` or `source` of a node, and for each column list in its `meta`. The build
      loads the rows from `graph`, so the compiled SQL only gives their shape.

  - name: stg_impact_node_columns
    description: >
      One row for each column that the warehouse shows for a node. The build adds one from `graph` for
      each column that the project's YAML documents.

  - name: stg_impact_assets
    description: The rows of the seed, model or source that `impact_assets_input` names, trimmed and typed.

  - name: stg_impact_edges
    description: The rows of the seed, model or source that `impact_edges_input` names, trimmed.
