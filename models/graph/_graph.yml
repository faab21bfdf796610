version: 2

models:
  - name: int_impact_assets
    description: >
      One row for each asset: dbt's nodes, the registered assets, and those that only query history,
      OpenLineage events or the warehouse's catalog show. It is published as `impact_assets`.

  - name: int_impact_columns
    description: >
      One row for each column that this refresh or an earlier one knew of, and whether it still exists.
      It is published as `impact_columns`.

  - name: int_impact_coverage
    description: One row for each measure of coverage and region of the graph. It is published as impact_coverage.

  - name: int_impact_current_edges
    description: >
      The edges that today's evidence shows, from every input, and what narrows each pair of assets. It
      may hold an edge twice.

  - name: int_impact_edges
    description: >
      One row for each of today's edges, and for each edge that is remembered for a column that has gone.
      It is published as `impact_edges`.

  - name: int_impact_event_assets
    description: One row for each job and dataset of the stored events, and the asset that it is.

  - name: int_impact_gaps
    description: One row for each gap of this refresh, with the policy of its type. It is published as impact_gaps.

  - name: int_impact_readers
    description: One row for each table, login and role in query history, with its pattern and its asset.

  - name: int_impact_registrations
    description: >
      One row for each dbt node and for each row of the assets input, with its name resolved and its
      values checked.

  - name: int_impact_written_edges
    description: >
      One row for each pair of columns in the edges input and in the column lists of `meta`, with the
      names resolved.
