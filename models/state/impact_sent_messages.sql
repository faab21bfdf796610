-- What `dbt-impact notify` has sent, so that it sends nothing twice. Only that command adds rows.
{{ config(meta={'impact_build': 'log'}) }}

{{ dbt_impact.no_rows({
    'incident_id': 'text',
    'recipient': 'text',
    'is_team': 'boolean',
    'email': 'text',
    'kind': 'text',
    'digest': 'text',
    'outcome': 'text',
    'recorded_at': 'timestamp',
    'recorded_by': 'text',
}) }}
