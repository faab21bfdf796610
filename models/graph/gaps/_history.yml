version: 2

models:
  - name: int_impact_history_gaps
    description: The lack of a query log, its faults, and the views that do not show what they read.

  - name: int_impact_reader_gaps
    description: Where the query log and the registry disagree about who reads what.
