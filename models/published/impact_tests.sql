-- The project's data tests, for answers that are given without the project.
-- The build loads the rows from dbt's `graph`, so the SQL only gives their shape.
{{ config(meta={'impact_build': 'table', 'impact_rows': 'test_rows'}) }}

-- depends_on: {{ dbt_impact.own_ref('impact_refresh') }}

{{ dbt_impact.no_rows({
    'test_id': 'text',
    'name': 'text',
    'asset_id': 'text',
    'parent_number': 'integer',
    'column_name': 'text',
    'tested_text': 'text',
}) }}
