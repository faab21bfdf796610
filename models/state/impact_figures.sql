-- Recent row and null counts of tier 1 assets and their ancestors. The build adds today's.
{{ config(meta={'impact_rows': 'figure_rows'}) }}

-- depends_on: {{ dbt_impact.own_ref('int_impact_assets') }}
-- depends_on: {{ dbt_impact.own_ref('int_impact_edges') }}

with recorded as (
    {{ dbt_impact.last_built('impact_figures', dbt_impact.figure_columns()) }}
)

select * from recorded
where {{ dbt_impact.is_recent_figure() }}
