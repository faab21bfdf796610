"""Column lineage for the dbt_impact package, parsed from dbt's compiled SQL."""
