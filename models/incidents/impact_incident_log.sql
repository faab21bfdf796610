-- What impact_incident and impact_resolve record. Rows are only ever added, so that two people
-- who write at once cannot lose each other's work, and no build touches them.
{{ config(meta={'impact_build': 'log'}) }}

{{ dbt_impact.no_rows({
    'incident_id': 'text',
    'entry': 'text',
    'asset_id': 'text',
    'name': 'text',
    'status': 'text',
    'is_agreed': 'boolean',
    'incident_key': 'text',
    'column_names': 'text',
    'reason': 'text',
    'since': 'timestamp',
    'since_text': 'text',
    'changed_by': 'text',
    'recorded_at': 'timestamp',
    'recorded_by': 'text',
}) }}
