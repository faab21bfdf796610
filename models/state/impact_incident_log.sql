-- What impact_incident and impact_resolve record. Rows are only ever added, so that two people
-- who write at once cannot lose each other's work. A build adds the assets that an open incident
-- reaches in the new graph, and changes no row. The macro new_hit_rows finds those, by the walk
-- that the operation runs, so the SQL below only gives the table its columns.
{{ config(meta={'impact_build': 'log', 'impact_rows': 'new_hit_rows'}) }}

-- depends_on: {{ dbt_impact.own_ref('impact_assets') }}
-- depends_on: {{ dbt_impact.own_ref('impact_columns') }}
-- depends_on: {{ dbt_impact.own_ref('impact_edges') }}
-- depends_on: {{ dbt_impact.own_ref('impact_departed_assets') }}
-- depends_on: {{ dbt_impact.own_ref('impact_departed_columns') }}
-- depends_on: {{ dbt_impact.own_ref('impact_departed_edges') }}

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
