version: 2

macros:
  - name: impact_sweep
    description: >
      Lists who reads a table according to the query history, the unknown readers first, and prints
      the seed rows that register each scheduled one.
    arguments:
      - {name: table, type: string, description: A table or view.}
      - {name: column, type: any, description: Keep the readers of this column or list of columns.}
      - {name: days, type: "optional[integer]", description: How far back to look. The default is 30.}
      - {name: format, type: "optional[string]", description: "text (the default), json or markdown."}
