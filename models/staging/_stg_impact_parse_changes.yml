version: 2

models:
  - name: stg_impact_parse_changes
    description: >
      The lines of a new parse, for each asset whose lines differ from the stored ones. An asset that has left the
      parse has one row with no digest. It is empty when the parse is unchanged. The build loads the rows from the
      parse's file, so its compiled SQL does not give them.
