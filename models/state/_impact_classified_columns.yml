version: 2

models:
  - name: impact_classified_columns
    description: >
      One row for each classification, column that declares it, and column or consumer that its
      values reach.
    columns:
      - {name: classification, description: "The origin's `meta.classification`, in lower case."}
      - {name: asset_id, description: The asset that is reached.}
      - {name: name, description: Its name.}
      - {name: column_name, description: "The column, or `*` for a consumer or when it is not known."}
      - name: certainty
        description: >
          certain; possible, when an edge without column detail is on the way; or declassified,
          where a person stopped the spread.
      - {name: effect, description: "origin, copy, transform, read or unknown. Null if declassified."}
      - {name: origin_asset_id, description: The asset that declares the classification.}
      - {name: origin_name, description: That asset's name.}
      - {name: origin_column, description: The column that declares it.}
      - {name: hops, description: The fewest steps from the origin with that effect.}
      - {name: reached_from, description: "The step before, as `table.column`."}
      - {name: asset_type, description: The reached asset's type.}
      - {name: audience, description: Who sees the reached asset.}
      - {name: is_consumer, description: Whether the audience is other than pipeline.}
      - {name: leaves_company, description: "Whether that audience is outside. Null if unclassified."}
      - {name: owner, description: The reached asset's owner.}
      - {name: column_state, description: "present, dropped or unverified. Null for `*`."}
      - {name: declassified_reason, description: Why the column is no longer sensitive.}
