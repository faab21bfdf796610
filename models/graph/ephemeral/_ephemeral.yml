version: 2

models:
  - name: int_impact_collected_edges
    description: The edges that come from views' definitions, from reads without `ref`, and from recorded lineage.

  - name: int_impact_columns_newer_than_runs
    description: One row for each column of a job's input that the job's latest run may not have met.

  - name: int_impact_emitted_assets
    description: One row for each job and dataset that only events add to the graph.

  - name: int_impact_emitted_edges
    description: One row for each edge that a run which still counts gives.

  - name: int_impact_emitted_runs
    description: One row for each run that events told of, and its job or a table that it wrote.

  - name: int_impact_hook_exports
    description: One row for each asset that the project's hooks export or call, with the hooks that do it.

  - name: int_impact_observed_assets
    description: One row for each scheduled reader, view and function that is in no input and becomes an asset.

  - name: int_impact_observed_edges
    description: The edges from tables and columns to the readers that query history shows.

  - name: int_impact_term_mappings
    description: One row for each place where a term is mapped to a column. The glossary and its gaps read it.
