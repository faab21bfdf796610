version: 2

models:
  - name: int_impact_readers
    description: One row for each table, login and role in query history, with its pattern and its asset.
