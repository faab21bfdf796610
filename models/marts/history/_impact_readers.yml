version: 2

models:
  - name: impact_readers
    description: One row for each table, user and role, over all that the query log has ever shown.
    columns:
      - {name: asset_id, description: The table that is read.}
      - {name: name, description: Its name.}
      - {name: user_name, description: "The login; on DuckDB, the client or the query's shape."}
      - {name: role_name, description: "The role, where the log gives one."}
      - {name: user_type, description: The log's word for the kind of login.}
      - {name: client, description: The tool that sent the queries.}
      - {name: pattern, description: scheduled or ad_hoc.}
      - {name: scheduled_by, description: "Why it is scheduled: user type, regularity, client or no times."}
      - {name: cadence, description: "continuous, daily, weekly, monthly, quarterly or yearly."}
      - {name: queries, description: How many queries read the table. Failed ones do not count.}
      - {name: active_days, description: On how many days in UTC.}
      - {name: first_seen, description: "The first read, in UTC."}
      - {name: last_seen, description: "The last read, in UTC."}
      - {name: column_names, description: "The columns named, separated by `;`. `*` is all of them."}
      - {name: matched_by, description: "recorded by the warehouse, or only in the query's text, or view: only a view on it was read."}
      - {name: attempts, description: How many failed queries tried to read it.}
      - {name: last_attempt_at, description: "The last of those, in UTC."}
      - {name: registered_as, description: "The assets whose reads_as has the login, separated by `;`."}
      - {name: is_shared_login, description: Whether there are several.}
      - {name: reader_asset_id, description: "The asset that gets the edge, if any does."}
      - &log_name {name: log_name, description: The log that the figures come from.}
      - &window_start {name: window_start, description: "Its first statement, in UTC."}
      - &window_end {name: window_end, description: "Its last statement, in UTC."}

  - name: impact_usage
    description: One row for each asset, with how much the query log shows it being read.
    columns:
      - {name: asset_id, description: The asset.}
      - {name: name, description: Its name.}
      - name: is_measured
        description: False with no history, or for an asset that is no table. The counts are then null.
      - {name: queries, description: How many queries read it. This project's builds and tests do not count.}
      - {name: readers, description: How many logins read it.}
      - {name: scheduled_readers, description: How many of those do so on a schedule.}
      - {name: unregistered_readers, description: How many of those no reads_as names.}
      - {name: attempts, description: How many failed queries tried to read it.}
      - {name: active_days, description: On how many days in UTC it was read.}
      - {name: first_read_at, description: "The first read, in UTC."}
      - {name: last_read_at, description: "The last read, in UTC."}
      - {name: last_attempt_at, description: "The last failed attempt, in UTC."}
      - {name: first_named_at, description: "The first statement that named it, builds and writes included."}
      - *log_name
      - *window_start
      - *window_end
      - {name: covered_days, description: The days of the window on which the log has any statement.}
      - {name: longest_hole_days, description: The longest run of days on which it has none.}
      - {name: log_gaps, description: "The types of gap in impact_gaps that weaken these counts, separated by `;`."}
