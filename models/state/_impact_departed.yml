version: 2

models:
  - name: impact_departed_assets
    description: >
      One row for each asset that has left the registry, such as a deleted model, as it was last seen.
      `impact` and `impact_trace` answer about those assets from it.
    columns:
      - {name: asset_id, description: The asset.}
      - {name: last_seen_at, description: "The last refresh that had it, in UTC."}

  - name: impact_departed_columns
    description: One row for each column of an asset that has left the registry.
    columns:
      - {name: asset_id, description: The asset.}
      - {name: column_name, description: The column.}

  - name: impact_departed_edges
    description: One row for each edge whose evidence, source or target has left the registry.
    columns:
      - {name: left_with_source, description: Whether it left because the asset that is read did.}
      - {name: left_with_target, description: Whether it left because the asset that reads did.}
      - {name: is_back, description: "Whether this refresh may take it back, if both of its assets are there."}
