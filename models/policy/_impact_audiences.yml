version: 2

models:
  - name: impact_audiences
    description: Who can see an asset, in the order that answers rank them.
    columns:
      - {name: audience, description: The value to use in the assets input or in meta.}
      - {name: audience_rank, description: 1 is the most urgent.}
      - {name: suggested_on_incident, description: What answers suggest until a decision is agreed.}
      - {name: leaves_company, description: Whether data that reaches it leaves the company.}
      - {name: description, description: What the audience means.}
