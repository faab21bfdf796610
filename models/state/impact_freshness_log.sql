-- The results of `dbt source freshness`. The on-run-end hook adds the rows, and a refresh adds one
-- for each failing check that has left the project.
{{ config(meta={'impact_build': 'log'}) }}

{{ dbt_impact.removed_checks() }}
