version: 2

models:
  - name: impact_history
    description: >
      All that any refresh has seen in the query log. It outlives the log and holds no query text.
      BI tools read impact_readers and impact_usage, which are built from it.
    columns:
      - name: grain
        description: >
          log for a day with any statement; table for a day, table and reader; column for a column
          and reader; named for the first statement that named a table, builds and writes included.
          blind for a day and login with queries that do not show all that they read; build for a
          model and a table that its builds read. From a warehouse's own log also: lineage for a
          recorded link between two columns; scan for how far the log has
          been read; searched for how far it has been searched for a table; hole for a stretch that it lost
          unread.
      - {name: activity_date, description: The day in UTC. Null for a log without times.}
      - {name: asset_id, description: The table that was read.}
      - name: column_name
        description: The column that was named, or `*` for all. For searched, the table's full name.
      - {name: user_name, description: The login.}
      - {name: role_name, description: "The role, or empty."}
      - {name: is_failed, description: Whether the row counts failed attempts rather than reads.}
      - {name: log_name, description: The log that the row last came from.}
      - {name: user_type, description: The log's word for the kind of login.}
      - {name: client, description: The tool that sent the queries.}
      - {name: signature, description: Tells a refresh that the day has not changed.}
      - {name: queries, description: "How many queries; for a log row, how many rows of the log."}
      - {name: first_at, description: "When the first one started, in UTC."}
      - {name: last_at, description: "When the last one started, in UTC."}
      - {name: has_columns, description: Whether the table's columns were known to the scan.}
      - name: matched_by
        description: >
          recorded if the warehouse recorded a read; else text if the text shows one; else view, when
          only a view on the table was read.
      - {name: target_asset_id, description: "For lineage and build, the table that was written."}
      - {name: target_column, description: "For lineage, the column that was written."}
