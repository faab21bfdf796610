-- What each node of dbt's graph reads, by `ref` or by its meta. The build loads the rows.
{{ config(meta={'impact_rows': 'node_edge_rows'}) }}

{{ dbt_impact.no_rows({
    'source_asset': 'text',
    'source_column': 'text',
    'target_asset_id': 'text',
    'target_column': 'text',
    'kind': 'text',
    'complete': 'text',
    'stated_in': 'text',
}) }}
