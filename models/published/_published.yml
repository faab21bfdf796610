version: 2

models:
  - name: impact_refresh
    description: The last whole refresh. Building it publishes the graph, all at once.
    columns:
      - {name: refresh_id, description: Grows with each refresh. The greatest is the published one.}
      - {name: refreshed_at, description: "When the refresh ran, in UTC, or `impact_as_of`."}
      - {name: parsed_on, description: The date of the artifacts that the parsed seed was made from.}
      - {name: project_fingerprint, description: "A hash of the project, to notice later changes."}
      - {name: format_version, description: The layout of the registry's tables.}
      - {name: project_record, description: What `dbt-impact` needs of the project to answer without it. Its format is private.}

  - name: impact_assets
    description: One row for each thing that holds or reads data.
    columns:
      - name: asset_id
        description: >
          The key: dbt's `unique_id`, `asset.<name>` if registered, `reader.<user>` if only seen in
          history, `job.<...>` or `dataset.<...>` if only seen in events, `view.<...>` or `routine.<...>` if
          only seen in the warehouse's catalog.
      - {name: name, description: "The name to show: `source_name.table` for a source, `name.v2` for a version."}
      - {name: resource_type, description: "dbt's resource type, or registered, reader, job, dataset, view, routine, bi_report, bi_dataset or bi_extract."}
      - {name: asset_type, description: "What people call it, such as dashboard or sync; else `resource_type`."}
      - {name: audience, description: "Who sees it: a value of `impact_audiences`."}
      - {name: audience_rank, description: "1 for payment, down to 7 for pipeline."}
      - {name: is_consumer, description: Whether the audience is other than pipeline.}
      - {name: on_incident, description: "The agreed decision, hold or banner. Null until agreed."}
      - {name: suggested_on_incident, description: What the policy suggests for this audience.}
      - {name: owner, description: The person who answers for it.}
      - {name: owner_email, description: The owner's address.}
      - {name: notify, description: "More people to tell, separated by `;`."}
      - {name: tier, description: "How much it matters, 1 being most."}
      - {name: schedule, description: "When it runs, as cron in `impact_timezone`."}
      - {name: reads_as, description: "Its warehouse users, separated by `;`."}
      - {name: url, description: Where to see it.}
      - {name: description, description: "What it is. Past 50,000 characters it ends in `[shortened]`."}
      - {name: registered_on, description: When it was registered.}
      - {name: view_count, description: "Its views, from the BI tool's list."}
      - {name: last_viewed_on, description: "Its last view, from the BI tool's list."}
      - {name: steward, description: The person who accepted it.}
      - {name: certified_on, description: When the steward accepted it.}
      - {name: certification, description: "certified, given a date and a named steward; else uncertified."}
      - {name: announced_on, description: When its retirement was announced.}
      - {name: announced_to, description: To whom its retirement was announced.}
      - {name: approved_by, description: Who approved its retirement.}
      - {name: tombstoned_on, description: When it was renamed away.}
      - {name: drop_after, description: When the watch on its tombstone ends.}
      - {name: recovery, description: How to get it back after a drop.}
      - {name: recovery_expires, description: When that stops working.}
      - {name: deprecation_date, description: dbt's own deprecation date.}
      - {name: is_in_input, description: Whether the assets input has a row for it.}
      - {name: package_name, description: The dbt package that defines it.}
      - {name: group_name, description: Its dbt group.}
      - {name: bare_name, description: "Its name without source or version. Null for an older version."}
      - {name: materialization, description: How dbt builds it.}
      - {name: database_name, description: The database of its table.}
      - {name: schema_name, description: The schema of its table.}
      - {name: table_name, description: The name of its table.}
      - {name: relation_name, description: "Its table, as SQL spells it."}
      - {name: selector, description: What selects this model alone in dbt.}
      - {name: is_hidden, description: Whether `impact_hide_packages` leaves it out of answers.}
      - {name: parse_state, description: "For a model: resolved, unresolved, stale or not_parsed."}
      - {name: node_fingerprint, description: "A hash of its dbt node, to notice later changes."}
      - {name: has_named_steward, description: "Whether its steward is a person, and not a team or a placeholder."}
      - {name: file_path, description: "For a dbt node, its file, from the folder of the project."}
      - {name: vars_fingerprint, description: "A digest of the vars that the node or any hook uses, as the project's files give them."}
      - {name: folder, description: "For an imported asset, its folder in the BI tool."}

  - name: impact_columns
    description: One row for each column of an asset, those that are gone included.
    columns:
      - {name: asset_id, description: The asset.}
      - {name: column_name, description: "In lower case, unless only case tells two columns apart."}
      - {name: data_type, description: Its type when last seen.}
      - {name: column_position, description: Its place in the table.}
      - name: column_state
        description: >
          present; dropped, when the table exists without it; or unverified, when the refresh
          could not see the table or the model has not been built with the column yet.
      - {name: first_seen_at, description: "The first refresh that saw it, in UTC."}
      - {name: last_seen_at, description: "The last refresh that saw it, in UTC."}
      - {name: is_parsed, description: Whether the current parse knew it.}
      - {name: is_documented, description: Whether the project's YAML lists it.}
      - {name: description, description: Its description in YAML.}
      - {name: classification, description: Its `meta.classification`.}
      - {name: declassified, description: "Why it is no longer sensitive, from `meta.declassified`."}
      - {name: term, description: Its `meta.term`.}

  - name: impact_edges
    description: >
      One row for each piece of evidence that one asset reads another. The first six columns are the
      key. To walk it yourself, leave out the rows that have a `narrowed_by`.
    columns:
      - {name: source_asset_id, description: The asset that is read.}
      - {name: source_column, description: "The column that is read, or `*` for any."}
      - {name: target_asset_id, description: The asset that reads.}
      - {name: target_column, description: "The column that results, or `*` for the asset as a whole."}
      - {name: kind, description: "copy, transform, inspect, mention, read, unknown, or a lookup's rows and key."}
      - {name: derivation, description: "declared, parsed, emitted, collected, observed, asserted or imported."}
      - {name: clause, description: "Where the SQL uses the column, separated by `;`."}
      - name: narrowed_by
        description: >
          On a table-level row, what replaces "any column" with the pair's column rows: parse, list,
          event, history, definition for a view that dbt does not know, same_table for a source on
          another node's table, or semantic. It is key on a row that counts only if a key does not hold.
      - {name: last_seen_at, description: "When the evidence was last seen, in UTC."}
      - {name: is_link, description: "True on one current row of each pair: the table-level graph."}
      - {name: is_remembered, description: Whether the row is kept only for a dropped column.}
      - {name: is_source_dropped, description: "Whether the source column is dropped, or will be by the next build."}
      - {name: is_target_dropped, description: The same for the target column.}
      - name: is_lookup
        description: >
          Whether the target only looks values up in the source. A change to the source's rows then
          reaches only the columns of the pair's edges of kind `rows`.
      - {name: expression, description: "For a parsed edge, the SQL that uses the column."}
      - {name: line, description: "The line of the target's own file that has that SQL, if it is known."}
      - {name: named_line, description: The first line of that file that names the source column.}
      - name: on_drop
        description: >
          Set where the target still builds without the source column. It is `vanishes` if the target
          column goes too, and else `survives`. A copy through stars vanishes without it.

  - name: impact_gaps
    description: One row for each thing that the registry knows it does not know.
    columns:
      - {name: gap_type, description: The kind of gap.}
      - {name: asset_id, description: The asset at fault. Null for a gap of the whole estate.}
      - {name: related_asset_id, description: "The asset that it reads, if the gap lies on an edge."}
      - {name: column_name, description: "The column, if the gap is about one."}
      - {name: detail, description: "What is wrong, and what to do."}
      - {name: severity, description: "error, which fails a data test, or warning."}
      - {name: scope, description: "estate, which is in every answer, or asset."}
      - {name: hides, description: "nothing, readers or lineage. The last two make an answer incomplete."}
      - {name: found_by, description: How it was found.}
      - {name: weakens, description: Which answers it weakens.}
      - {name: remedy, description: What closes a gap of this type.}

  - name: impact_coverage
    description: One row for each measure and region of the estate.
    columns:
      - {name: measure, description: What is counted.}
      - {name: region, description: "sources, models, consumers or jobs."}
      - {name: granularity, description: table or column.}
      - {name: covered, description: How many meet the measure.}
      - {name: total, description: How many there are.}
      - {name: fraction, description: "`covered / total`, rounded down to four places."}

  - name: impact_tests
    description: >
      One row for each data test of the project and each asset that it reads. `dbt-impact` lists an answer's tests
      from it.
    columns:
      - {name: test_id, description: The test's unique_id.}
