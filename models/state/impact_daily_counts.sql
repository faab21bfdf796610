-- The recent row and null counts of tier 1 assets and their ancestors. The query keeps the stored
-- ones, and the build then adds today's with the macro `daily_count_rows`.
{{ config(meta={'impact_rows': 'daily_count_rows', 'impact_replaces': 'impact_figures'}) }}

-- depends_on: {{ dbt_impact.own_ref('int_impact_assets') }}
-- depends_on: {{ dbt_impact.own_ref('int_impact_edges') }}

{{ dbt_impact.recent_counts() }}
