version: 2

models:
  - name: impact_runs
    description: One row for each run that any evidence tells of. All times are UTC.
    columns:
      - {name: asset_id, description: The asset that ran.}
      - {name: name, description: Its name. Null once it has left the registry.}
      - name: evidence
        description: >
          dbt, openlineage, schedule, or history: each day's first and last read of a table, by a
          login that no other asset shares.
      - name: is_estimate
        description: True for a schedule, whose one row is the last time it was due before the refresh.
      - {name: run_id, description: "dbt's `invocation_id`, or the OpenLineage run."}
      - {name: status, description: "success, partial, failed, held (by the guard), running or due."}
      - {name: started_at, description: When it began.}
      - {name: finished_at, description: When it ended. Null if that is not known.}
      - {name: is_full_refresh, description: Whether dbt built an incremental model anew.}

  - name: impact_incidents
    description: One row for each incident, open or resolved. It needs no rebuild. All times are UTC.
    columns:
      - {name: incident_id, description: The key.}
      - {name: asset_id, description: The table that broke.}
      - {name: name, description: That table's name.}
      - {name: column_names, description: "The columns that broke, separated by `;`. Null for all."}
      - {name: reason, description: "What happened, in the words of whoever opened it."}
      - {name: since, description: When the data went bad.}
      - {name: changed_by, description: Who made the change.}
      - {name: state, description: open or resolved.}
      - {name: opened_at, description: When it was opened.}
      - {name: opened_by, description: "The warehouse user who opened it, if the target names one."}
      - {name: resolved_at, description: When it was resolved.}
      - {name: assets_hit, description: "The assets that it hit, the broken table included."}
      - {name: assets_on_hold, description: Those that it holds now.}
      - {name: assets_with_banner, description: Those that it banners now.}
      - {name: assets_released, description: Those that were released one by one.}

  - name: impact_status
    description: One row for each asset, saying whether it may be used. It needs no rebuild.
    columns:
      - {name: asset_id, description: The key.}
      - {name: name, description: The asset's name.}
      - {name: status, description: "ok, banner or hold. Among several incidents, hold wins."}
      - {name: banner_text, description: The reasons and the age of the last good data. Null when ok.}
      - {name: since, description: "The earliest `since` of its open incidents, in UTC."}
      - {name: incident_ids, description: "Its open incidents, separated by `;`."}
