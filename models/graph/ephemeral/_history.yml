version: 2

models:
  - name: int_impact_observed_assets
    description: One row for each scheduled reader, view and function that is in no input and becomes an asset.

  - name: int_impact_observed_edges
    description: The edges from tables and columns to the readers that query history shows.

  - name: int_impact_collected_edges
    description: The edges that come from views' definitions, from reads without `ref`, and from recorded lineage.
