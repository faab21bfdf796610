-- Building this model publishes the work tables named below, all at once.
{{ config(meta={'impact_build': 'publish'}) }}

-- depends_on: {{ dbt_impact.own_ref('int_impact_assets') }}
-- depends_on: {{ dbt_impact.own_ref('int_impact_columns') }}
-- depends_on: {{ dbt_impact.own_ref('int_impact_edges') }}
-- depends_on: {{ dbt_impact.own_ref('int_impact_gaps') }}
-- depends_on: {{ dbt_impact.own_ref('int_impact_coverage') }}

with parse as (
    select max(parsed_on) as parsed_on
    from {{ dbt_impact.own_ref('impact_parse_lines') }}
),

project as (
    select max(project_fingerprint) as project_fingerprint
    from {{ dbt_impact.own_ref('stg_impact_nodes') }}
)

select
    {{ dbt_impact.now_literal() }} as refreshed_at,
    parse.parsed_on,
    project.project_fingerprint,
    2 as format_version,
    {{ dbt_impact.as_type(dbt_impact.sql_literal(dbt_impact.project_record())) }} as project_record
from parse
cross join project
