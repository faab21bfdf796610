version: 2

seeds:
  - name: impact_gap_types
    description: One row for each type of gap, with what it does to an answer and how to close it.
    columns:
      - {name: gap_type, description: The type's name in `impact_gaps` and in answers.}
      - {name: severity, description: "`error` if a gap of this type fails a data test, or else `warning`."}
      - name: scope
        description: >
          `estate` if it goes into every answer, `asset` if into those that reach its asset,
          and `answer` if only an operation finds it.
      - name: hides
        description: "`readers` or `lineage` if it makes an answer incomplete, or else `nothing`."
      - {name: found_by, description: The step that finds it.}
      - {name: weakens, description: What can be trusted less while it is open.}
      - {name: remedy, description: What closes it.}
      - {name: summary, description: "The gap in a few words, for a short answer."}
