version: 2

models:
  - name: impact_departed_assets
    description: >
      Private memory: one row for each asset that has left the registry, such as a deleted model, as it
      was last seen. `impact` and `impact_trace` answer about those assets from it.
  - name: impact_departed_columns
    description: "Private memory: one row for each column of an asset that has left the registry."
  - name: impact_departed_edges
    description: >
      Private memory: one row for each edge whose evidence, source or target has left the registry.
