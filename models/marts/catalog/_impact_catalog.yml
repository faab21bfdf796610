version: 2

models:
  - name: int_impact_asset_tables
    description: One row for each asset and each orphan table, with what the warehouse shows of its table now.
    columns:
      - {name: asset_id, description: The asset.}
      - {name: warehouse_state, description: Whether its table was found.}

  - name: int_impact_catalog_links
    description: One row for each way in which something depends on a row of the catalog.
    columns:
      - {name: source_asset_id, description: The asset that is read.}
      - {name: target_asset_id, description: The asset that reads it.}

  - name: int_impact_own_usage
    description: One row for each row of the catalog, judged by its own reads or views.
    columns:
      - {name: asset_id, description: The asset.}
      - {name: own_state, description: Its usage state by its own reads or views.}

  - name: impact_catalog
    description: One row for each asset, and for each table in the project's schemas that is no asset.
    columns:
      - name: asset_id
        description: >
          The key. An orphan has the id of the node that built it or, if no refresh saw one,
          `table.<database>.<schema>.<name>`.
      - {name: name, description: The name to show.}
      - {name: bare_name, description: Its name without source or version.}
      - {name: package_name, description: The dbt package that defines it.}
      - {name: resource_type, description: "As in `impact_assets`. Null for an orphan."}
      - {name: asset_type, description: "As in `impact_assets`. Null for an orphan."}
      - name: registration
        description: dbt; registered, in the assets input; discovered, in history or events; or orphan.
      - {name: node_id, description: "The dbt node that has, or last had, its table."}
      - {name: database_name, description: The database of its table.}
      - {name: schema_name, description: The schema of its table.}
      - {name: table_name, description: "The name of its table, as the warehouse spells it."}
      - {name: tombstone_name, description: What gate 3 of a retirement renames it to.}
      - {name: relation_type, description: "table, view, materialized view or foreign table."}
      - name: warehouse_state
        description: >
          present, tombstoned or missing; no_table, for an asset such as a dashboard; or
          not_checked, for a registered table whose schema was not found.
      - {name: last_present_at, description: "The last refresh that saw it under its own name, in UTC."}
      - {name: owner, description: The person who answers for it.}
      - {name: owner_email, description: The owner's address.}
      - {name: steward, description: The person who accepted it.}
      - {name: certified_on, description: When the steward accepted it.}
      - {name: certification, description: "certified, given a date and a named steward; else uncertified."}
      - {name: tier, description: "How much it is said to matter, 1 being most."}
      - {name: audience, description: Who sees it.}
      - name: description_state
        description: described; partly_described, when a column has no description; or undescribed.
      - {name: column_count, description: How many columns the warehouse shows.}
      - {name: undocumented_columns, description: "Real columns with no description, separated by `;`."}
      - {name: gone_columns, description: "Documented columns that the table lacks, separated by `;`."}
      - name: usage_state
        description: >
          in_use, rarely_read, not_measured, no_history, log_too_short, too_new or unread, counting
          all that rests on it.
      - {name: usage_evidence, description: "Why, as a sentence."}
      - {name: reads, description: "Its own reads in the last `unused_days`. Null if not measured."}
      - {name: failed_reads, description: Failed attempts to read it in that time.}
      - {name: active_days, description: Days with a read or an attempt in that time.}
      - {name: last_read_on, description: "The last read on record, in UTC."}
      - {name: last_failed_on, description: "The last failed attempt on record, in UTC."}
      - {name: view_count, description: "Its views, from the BI tool's list."}
      - {name: last_viewed_on, description: "Its last view, from the BI tool's list."}
      - {name: known_since, description: The earliest evidence that it exists.}
      - {name: unused_days, description: The value of `impact_unused_days` at the refresh.}
      - {name: is_searched_for, description: Whether the log is searched for its name.}
      - {name: log_name, description: The log that the counts come from.}
      - {name: watched_since, description: "The day from which the log covers it, without a hole."}
      - {name: log_ends_on, description: The last day in the log.}
      - {name: dependants, description: "What rests directly on it, separated by `;`."}
      - name: has_unlisted_readers
        description: Whether something reads it whose columns neither the edges nor the log show.
      - {name: hiding_gap, description: "One gap that could hide a reader of it, if there is any."}
      - name: findings
        description: >
          Any of orphan, missing, gone_columns, undocumented_columns, certified_without_steward,
          tier_1_without_reads and heavily_read_without_steward, separated by `;`.
      - {name: is_hidden, description: Whether `impact_hide_packages` leaves it out of answers.}
      - {name: refreshed_at, description: "The refresh that the row comes from, in UTC."}
