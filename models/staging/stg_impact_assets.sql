{{ config(enabled=dbt_impact.is_set('impact_assets_input')) }}

{{ dbt_impact.read_input(
    'impact_assets_input',
    columns=dict(dbt_impact.asset_fields(), name='name', tier='number', view_count='number'),
    required=['name'],
) }}
