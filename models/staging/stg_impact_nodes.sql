-- One row for each asset in dbt's graph. The build loads them into this shape.
{{ config(meta={'impact_rows': 'node_rows'}) }}
{{ dbt_impact.log_adapter_note() }}

{{ dbt_impact.no_rows(dict(
    dbt_impact.asset_fields(),
    asset_id='text',
    name='text',
    bare_name='text',
    resource_type='text',
    package_name='text',
    materialization='text',
    group_name='text',
    deprecation_date='date',
    database_name='text',
    schema_name='text',
    table_name='text',
    relation_name='text',
    selector='text',
    is_hidden='boolean',
    is_own_audience='boolean',
    is_own_decision='boolean',
    is_own_schedule='boolean',
    meta_problems='text',
    node_fingerprint='text',
    project_fingerprint='text',
    parse_fingerprint='text',
    parse_values='text',
    v1_fingerprints='text',
)) }}
