-- Building this model publishes the work tables named below, all at once.
{{ config(meta={'impact_build': 'publish'}) }}

-- depends_on: {{ dbt_impact.table('int_impact_assets') }}
-- depends_on: {{ dbt_impact.table('int_impact_columns') }}
-- depends_on: {{ dbt_impact.table('int_impact_edges') }}
-- depends_on: {{ dbt_impact.table('int_impact_gaps') }}
-- depends_on: {{ dbt_impact.table('int_impact_coverage') }}

select
    {{ dbt_impact.now_literal() }} as refreshed_at,
    {{ dbt_impact.as_type(dbt_impact.regex_group('max(detail)', 'parsed on ([0-9-]+)'), 'date') }} as parsed_on,
    (
        select max(nodes.project_fingerprint) from {{ dbt_impact.table('stg_impact_nodes') }} as nodes
    ) as project_fingerprint,
    1 as format_version
from {{ dbt_impact.table('stg_impact_parsed') }}
where status = 'format'
