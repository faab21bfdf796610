# A fictional clinic. Every person and every reading in it is invented.
name: clinic
version: "1.0.0"
profile: clinic

flags:
  send_anonymous_usage_stats: false

vars:
  impact_parsed_input: impact_parsed_lineage

models:
  clinic:
    +materialized: table
    staging:
      +materialized: view
