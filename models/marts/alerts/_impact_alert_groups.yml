version: 2

models:
  - name: impact_alert_groups
    description: One row for each alert, with the late ancestors that it is a symptom of.
    columns:
      - {name: asset, description: The asset as the alert names it.}
      - {name: asset_id, description: "The asset. Null if the name fits none, or several."}
      - {name: name, description: "The asset's name, or else the one in the alert."}
      - {name: audience, description: Who sees the asset.}
      - {name: owner, description: The person who answers for the asset.}
      - {name: alert_type, description: "freshness, check_failed, or the input's own type."}
      - {name: raised_at, description: "When it was raised, in UTC. Null if that cannot be read."}
      - {name: resolved_at, description: "When it was resolved, in UTC."}
      - {name: origin, description: "input, or source freshness."}
      - {name: role, description: "root, symptom or resolved."}
      - {name: root_asset_id, description: The first of its roots. A root is its own.}
      - {name: root_asset_ids, description: "All its roots, separated by `;`."}
      - {name: message, description: "What to show, such as: waiting on orders_daily."}
      - {name: tied_between, description: The assets that an ambiguous name could be.}
      - {name: problem, description: A time in the input's row that could not be read.}
