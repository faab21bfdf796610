version: 2

models:
  - name: int_visit_completed
    description: >
      Visits that took place. If the source renames the status `finished`, this model is empty,
      and it and everything after it still build.

  - name: readmission_rate_30d
    description: The share of each ward's discharges that were followed by a stay within 30 days.
    config:
      meta:
        impact:
          tier: 1
          owner: Quality Office
          owner_email: quality@clinic.example
    columns:
      - name: ward
        data_tests: [unique, not_null]
      - name: readmission_rate
        data_tests: [not_null]
