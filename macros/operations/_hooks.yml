version: 2

macros:
  - name: record_start
    description: >
      For `on-run-start`. Records that a command began, so that one that is still running or was
      killed shows. Without it, no answer says that a model did not run.

  - name: record_runs
    description: For `on-run-end`. Records what dbt built, and the results of `dbt source freshness`.
    arguments:
      - {name: results, type: any, description: dbt's `results`.}
