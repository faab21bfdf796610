version: 2

models:
  - name: impact_retirement
    description: >
      One row for each asset that is not known to be in use, each column that nothing reads, and each
      table that only copies another. The key is `asset_id`, `column_name` and `finding`.
    columns:
      - {name: rank, description: "1 for the strongest evidence."}
      - {name: asset_id, description: The entry of `impact_catalog`.}
      - {name: name, description: Its name.}
      - {name: column_name, description: "The column, or `*` for the asset."}
      - {name: finding, description: "asset, column or duplicate."}
      - name: verdict
        description: >
          unread, too_new, log_too_short, no_history, not_measured or rarely_read. A duplicate may
          also be in_use.
      - {name: is_candidate, description: Whether the verdict is unread.}
      - name: strength
        description: >
          strong, for an unread asset; moderate, for an unread column or where a gap could hide a
          reader; weak for any other verdict.
      - {name: evidence, description: "What the verdict rests on, as a sentence."}
      - {name: hiding_gap, description: "One gap that could hide a reader, if there is any."}
      - {name: duplicate_of, description: The asset that a duplicate copies.}
      - {name: dependants, description: "What rests directly on the asset, separated by `;`."}
      - {name: asset_type, description: The asset's type.}
      - {name: warehouse_state, description: As in `impact_catalog`.}
      - {name: owner, description: The asset's owner.}
      - {name: certification, description: certified or uncertified.}
      - {name: tier, description: How much the asset is said to matter.}
      - {name: known_since, description: The earliest evidence that the asset exists.}
      - {name: last_read_on, description: The asset's last read on record.}
