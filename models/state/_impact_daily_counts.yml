version: 2

models:
  - name: impact_daily_counts
    description: >
      One row for each table or column of a tier 1 asset or its ancestors, and each of the last 35
      days on which it was counted. `impact_trace` with `check` compares with these counts.
    columns:
      - {name: asset_id, description: The asset that was counted.}
      - {name: column_name, description: "The column, or `*` for the table."}
      - {name: measured_on, description: "The day, in UTC."}
      - {name: row_count, description: The table's rows.}
      - {name: null_count, description: The column's nulls. Null for `*`.}
      - {name: is_unusual, description: "Whether it was a finding then, and so stays out of the median."}
      - name: problem
        description: Why the last refresh could not count the table. The next one drops the row and tries again.
