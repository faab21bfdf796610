version: 2

models:
  - name: impact_glossary
    description: One row for each term and each column that it is mapped to.
    columns:
      - {name: term, description: "The term. Spellings that differ by case are one term."}
      - {name: asset_id, description: The asset that holds it. Null when the name is no asset.}
      - {name: table_name, description: "The asset's name, or the name as typed."}
      - {name: column_name, description: "The column, or `*` for the whole table."}
      - name: mapping_state
        description: >
          present or unverified; or, for a row that points at nothing, dropped, no_such_column or
          no_such_table.
      - {name: definition, description: "This row's definition, or the term's if it has only one."}
      - {name: stated_in, description: input or meta.}
      - {name: origin_asset_id, description: The asset that the column is a plain copy from.}
      - {name: origin_table_name, description: That asset's name.}
      - {name: origin_column, description: "The column there. A computed column is its own origin."}
      - {name: origins, description: How many origins the term has.}
      - {name: is_ambiguous, description: Whether it has more than one.}
      - {name: steward, description: The steward of the asset.}
      - {name: certification, description: certified or uncertified.}
      - {name: refreshed_at, description: "The refresh that the row comes from, in UTC."}
