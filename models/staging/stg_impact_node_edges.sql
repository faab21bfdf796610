-- What each node of dbt's graph reads: by `ref`, by its meta, or in the semantic layer. Rows that
-- are stated in `key` hold the keys that the project declares. The build loads the rows.
{{ config(meta={'impact_rows': 'node_edge_rows'}) }}

-- Built after the nodes, so that their fingerprints also tell when these edges are out of date.
-- depends_on: {{ dbt_impact.own_ref('stg_impact_nodes') }}

{{ dbt_impact.no_rows({
    'source_asset': 'text',
    'source_column': 'text',
    'target_asset_id': 'text',
    'target_column': 'text',
    'kind': 'text',
    'complete': 'text',
    'stated_in': 'text',
}) }}
