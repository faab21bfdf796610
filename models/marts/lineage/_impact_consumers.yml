version: 2

models:
  - name: impact_consumers
    description: >
      One row for each column and each consumer that it reaches, as `impact` would answer. A consumer whose
      columns are not known has a row for every column of the tables that it reads. Filter it by its source.
    columns:
      - {name: source_asset_id, description: The table that has the column.}
      - {name: source_name, description: Its name.}
      - {name: source_column, description: The column.}
      - {name: target_asset_id, description: The consumer.}
      - {name: target_name, description: Its name.}
      - {name: audience, description: Who sees it.}
      - {name: owner, description: Who answers for it.}
      - {name: effects, description: "How the column reaches it, as a `;` list."}

  - name: int_impact_consumer_reach
    description: The rows behind impact_consumers, in which columns share what lies beyond an asset.
    columns:
      - {name: hands_off, description: The `source_column` under which the target's own rows go on.}
