version: 2

models:
  - name: impact_known_assets
    description: >
      One row for each asset and each orphan table that a refresh has seen, as the last such refresh
      saw it. It gives an asset its age, and lets a table be followed after its node is deleted.
    columns:
      - {name: first_seen_at, description: The first refresh that saw it.}
      - {name: last_present_at, description: The last refresh that saw its table under its own name.}
      - {name: searched_since, description: The first day of the query log that was searched for its table.}
      - {name: gone_at, description: When a refresh first missed it. Null for a row of `impact_catalog`.}
      - {name: kept_by, description: "The target that wrote the row, which `dbt clone` may have copied."}
