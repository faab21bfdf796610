version: 2

macros:
  - name: record_runs
    description: For `on-run-end`. Records what dbt built, and the results of `dbt source freshness`.
    arguments:
      - {name: results, type: any, description: dbt's `results`.}

  - name: record_start
    description: For `on-run-start`. Records that a command began, so that one still running shows. "Did not run" needs it.
