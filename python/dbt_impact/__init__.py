"""Column lineage for the dbt_impact package.

The subpackages are layers. Each imports only those below it, which tests/test_layers.py checks:

    commands      the subcommands, and their runs of dbt
    bi            reads BI tools into a seed
    doors         runs the package's operations without the user's project
    diff, oracle  compare two states of a project, or check lineage against DuckDB
    lineage       traces a project, and writes the seed
    jinja, sql    read one template, or one query
    project       reads dbt's artifacts and settings
    errors
"""
