version: 2

macros:
  - name: impact
    description: >
      Lists the assets that a wrong or changing table or column reaches, ranked by who sees them,
      with each one's owner and decision, and says how far the answer can be trusted.
    arguments:
      - {name: table, type: "optional[string]", description: "Any name of an asset."}
      - {name: column, type: any, description: "A column or a list. Without it, the whole table."}
      - {name: term, type: "optional[string]", description: "A glossary term, in place of table."}
      - name: change
        type: optional[string]
        description: values or drop. The default is drop for a column that is gone.
      - name: since
        type: optional[string]
        description: When the data went bad, to see what already ran on it.
      - {name: max_hops, type: "optional[integer]", description: "Show only the nearer assets."}
      - name: fail_on
        type: optional[string]
        description: Fail if this audience, a higher one or an unclassified consumer is affected.
      - name: format
        type: optional[string]
        description: text (the default), json, markdown, mermaid or html.

  - name: impact_coverage
    description: Gives each coverage measure as a fraction, and lists every gap.
    arguments:
      - {name: format, type: "optional[string]", description: "text (the default), json or markdown."}
