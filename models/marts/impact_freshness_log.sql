-- The results of `dbt source freshness`. The on-run-end hook adds the rows.
{{ config(meta={'impact_build': 'log'}) }}

{{ dbt_impact.no_rows({
    'asset_id': 'text',
    'status': 'text',
    'checked_at': 'timestamp',
    'recorded_at': 'timestamp',
}) }}
