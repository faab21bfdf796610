version: 2

models:
  - name: impact_figures
    description: >
      Daily row and null counts of tier 1 assets and their ancestors, for the last 35 days.
      `impact_trace` with `check` compares with them.
    columns:
      - {name: asset_id, description: The asset that was counted.}
      - {name: column_name, description: "The column, or `*` for the table."}
      - {name: measured_on, description: "The day, in UTC."}
      - {name: row_count, description: The table's rows.}
      - {name: null_count, description: The column's nulls. Null for `*`.}
      - {name: is_unusual, description: "Whether it was a finding then, and so stays out of the median."}
