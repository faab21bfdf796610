-- What the optional hooks record. It has no parent, so no failure keeps it from being built.
{{ config(meta={'impact_build': 'log'}) }}

{{ dbt_impact.no_rows({
    'invocation_id': 'text',
    'asset_id': 'text',
    'status': 'text',
    'started_at': 'timestamp',
    'finished_at': 'timestamp',
}) }}
