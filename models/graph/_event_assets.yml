version: 2

models:
  - name: int_impact_event_assets
    description: One row for each job and dataset of the stored events, and the asset that it is.
  - name: int_impact_emitted_assets
    description: One row for each job and dataset that only events add to the graph.
  - name: int_impact_emitted_edges
    description: One row for each edge that a run which still counts gives.
  - name: int_impact_emitted_runs
    description: One row for each run that events told of, and its job or a table that it wrote.
  - name: int_impact_columns_newer_than_runs
    description: One row for each column of a job's input that the job's latest run may not have met.
