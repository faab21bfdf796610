-- What the optional hooks record. It has no parent, so nothing that fails can keep it from existing.
{{ config(meta={'impact_build': 'log'}) }}

{{ dbt_impact.no_rows({
    'invocation_id': 'text',
    'asset_id': 'text',
    'status': 'text',
    'started_at': 'timestamp',
    'finished_at': 'timestamp',
}) }}
