version: 2

macros:
  - name: impact_retirement_plan
    description: >
      Says which of the five gates of a retirement is next, and what blocks it. It prints the
      tombstone, undo and drop SQL at their gates, and runs none of it.
    arguments:
      - {name: table, type: string, description: "A table or other asset, an orphan included."}
      - {name: format, type: "optional[string]", description: "text (the default), json or markdown."}
