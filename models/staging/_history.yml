version: 2

models:
  - name: stg_impact_history
    description: >
      What this refresh found in the query log, for the state tables of history to take in. `grain` says
      which of them a row is for. The row of the grain `malformed` counts the rows that could not be read.

  - name: stg_impact_view_reads
    description: >
      One row for each view or function in the warehouse, table or view that its definition reads, and
      column that it uses. One that reads nothing known has a row with a null base_id.
