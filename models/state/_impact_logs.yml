version: 2

models:
  - name: impact_incident_log
    description: >
      One row for each thing that happened in an incident, written by the incident operations and by
      refreshes. Rows are only ever added. Read `impact_incidents` and `impact_status` instead.
    columns:
      - {name: incident_id, description: The incident.}
      - name: entry
        description: >
          What happened. The incident was `opened`, was marked as a `drop` or was `resolved`, or an
          asset was `hit` or `released`.
      - {name: asset_id, description: "The asset that broke, was hit or was released."}
      - {name: name, description: That asset's name.}
      - {name: status, description: "Of a hit: hold or banner."}
      - {name: is_agreed, description: "Of a hit: whether the status is the asset's own `on_incident`."}
      - {name: incident_key, description: "Of an opening: a hash of the asset, the columns and the reason."}
      - {name: column_names, description: "Of an opening: the columns, separated by `;`. Null for all."}
      - {name: reason, description: "Of an opening: what happened."}
      - {name: since, description: "Of an opening: when the data went bad, in UTC."}
      - {name: since_text, description: "The same time in `impact_timezone`, as banners show it."}
      - {name: changed_by, description: "Of an opening: who made the change."}
      - {name: recorded_at, description: "When the row was written, in UTC."}
      - {name: recorded_by, description: "The warehouse user who wrote it, if the target names one."}

  - name: impact_run_log
    description: >
      One row for each thing that happened in a dbt command: it started, ran a node, refreshed the
      registry or finished. The optional hooks and each refresh write it. Read `impact_runs` instead.
    columns:
      - {name: invocation_id, description: The command.}
      - {name: asset_id, description: "The model, seed or snapshot that ran. Null for the command as a whole."}
      - name: status
        description: Of a node, success, partial, failed or held. Of a command, started, refreshed or finished.
      - {name: started_at, description: "When the node or the command began, in UTC."}
      - {name: finished_at, description: "When it ended, in UTC. Null if it had not ended yet."}

  - name: impact_freshness_log
    description: One row for each check of a source by `dbt source freshness`, written by the hook.
    columns:
      - {name: asset_id, description: The source.}
      - {name: status, description: "pass, warn, error or runtime error; removed when a failing check has left the project."}
      - {name: checked_at, description: "When the command started, in UTC, or `impact_as_of`."}
      - {name: recorded_at, description: "When the row was written, in UTC. It orders the checks."}

  - name: impact_sent_messages
    description: One row for each message that `dbt-impact notify` was about to send, and one for what came of it.
    columns:
      - {name: outcome, description: "sending, sent or failed."}
