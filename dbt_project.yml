name: dbt_impact
version: 0.1.0
config-version: 2
require-dbt-version: [">=1.10.8", "<3.0.0"]

model-paths: [models]
macro-paths: [macros]
seed-paths: [seeds]
test-paths: [tests]

# `impact_build` picks a strategy of the `impact` materialization: macros/building/materialization.sql.
models:
  dbt_impact:
    +schema: impact
    +materialized: impact
    +pre-hook: "{{ dbt_impact.require_own_config() }}"
    staging:
      +meta: {impact_build: work}
    graph:
      +meta: {impact_build: work}
    published:
      +meta: {impact_build: view}
    marts:
      +meta: {impact_build: table}

seeds:
  dbt_impact:
    +schema: impact

data_tests:
  dbt_impact:
    +schema: impact
