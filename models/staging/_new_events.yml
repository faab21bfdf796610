version: 2

models:
  - name: stg_impact_new_events
    description: >
      The events of impact_events_input that are not stored yet, taken apart for the state tables, and a
      count of the malformed events for each problem.
