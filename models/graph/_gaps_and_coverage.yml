version: 2

models:
  - name: int_impact_gaps
    description: One row for each gap of this refresh, with the policy of its type. It is published as impact_gaps.
  - name: int_impact_coverage
    description: One row for each measure of coverage and region of the graph. It is published as impact_coverage.
