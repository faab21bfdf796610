{{ config(enabled=dbt_impact.is_set('impact_edges_input')) }}

{{ dbt_impact.read_input(
    'impact_edges_input',
    columns={
        'source_asset': 'name',
        'source_column': 'name',
        'target_asset': 'name',
        'target_column': 'text',
        'kind': 'text',
        'complete': 'text',
    },
    required=['source_asset', 'target_asset'],
) }}
