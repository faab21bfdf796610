version: 2

models:
  - name: impact_blast_radius
    description: >
      What `impact` answers: one row for each question and affected asset. Every asset has table
      rows; tables of tier `impact_blast_radius_tier` or better have column rows too.
    columns:
      - {name: source_asset_id, description: The asset that is wrong or changes.}
      - {name: source_column, description: "Its column, or `*` for the table."}
      - {name: target_asset_id, description: The affected asset.}
      - {name: source_name, description: The source's name.}
      - {name: target_name, description: The affected asset's name.}
      - {name: hops, description: The fewest steps between them.}
      - {name: effects, description: "Every effect that applies, separated by `;`."}
      - {name: asset_type, description: The affected asset's type.}
      - {name: audience, description: Who sees the affected asset.}
      - {name: audience_rank, description: "1 for payment, down to 7 for pipeline."}
      - {name: owner, description: The affected asset's owner.}
      - {name: on_incident, description: "Its agreed decision, hold or banner."}
      - {name: suggested_on_incident, description: What the policy suggests for its audience.}
