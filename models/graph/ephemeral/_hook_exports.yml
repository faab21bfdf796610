version: 2

models:
  - name: int_impact_hook_exports
    description: One row for each asset that the project's hooks export or call, with the hooks that do it.
