select
    measure,
    region,
    granularity,
    covered,
    total,
    fraction
{{ dbt_impact.from_published('impact_coverage') }}
