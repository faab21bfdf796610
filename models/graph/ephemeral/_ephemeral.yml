version: 2

models:
  - name: int_impact_parsed_edges
    description: The parse's edges, with whether the keys that each model relies on still hold.
    columns:
      - {name: is_proven, description: Whether the model's lookups are still known to find one row at most.}

  - name: int_impact_semantic_edges
    description: The column edges into semantic models, metrics, saved queries and the readers of metrics.
    columns:
      - {name: source_column, description: "A model's column, or a measure, dimension or entity."}

  - name: int_impact_collected_edges
    description: The edges that come from views' definitions, from reads without `ref`, and from recorded lineage.
    columns:
      - {name: source_asset_id, description: The asset that is read.}
      - {name: target_asset_id, description: The asset that reads it.}

  - name: int_impact_columns_newer_than_runs
    description: One row for each column of a job's input that the job's latest run may not have met.
    columns:
      - {name: source_asset_id, description: The input.}
      - {name: target_asset_id, description: The job.}

  - name: int_impact_emitted_assets
    description: One row for each job and dataset that only events add to the graph.
    columns:
      - {name: asset_id, description: The asset.}

  - name: int_impact_emitted_edges
    description: One row for each edge that a run which still counts gives.
    columns:
      - {name: source_asset_id, description: The asset that is read.}
      - {name: target_asset_id, description: The asset that reads it.}

  - name: int_impact_emitted_runs
    description: One row for each run that events told of, and its job or a table that it wrote.
    columns:
      - {name: asset_id, description: The job or the table.}
      - {name: run_id, description: The run.}

  - name: int_impact_observed_assets
    description: One row for each scheduled reader, view and function that is in no input and becomes an asset.
    columns:
      - {name: asset_id, description: The asset.}

  - name: int_impact_observed_edges
    description: The edges from tables and columns to the readers that query history shows.
    columns:
      - {name: source_asset_id, description: The asset that is read.}
      - {name: target_asset_id, description: The asset that reads it.}

  - name: int_impact_imported_assets
    description: One row for each report and dataset of the BI imports.
    columns:
      - {name: asset_id, description: The asset.}

  - name: int_impact_folder_rules
    description: One row for each rule for a folder and each report that it applies to.
    columns:
      - {name: asset_id, description: The report.}

  - name: int_impact_bi_blind_spots
    description: One row for each imported report and each thing that it reads and nobody has named.
    columns:
      - {name: asset_id, description: The report.}
