{# Reading and adding to the incident log of the registry that an operation answers from. #}

{% macro incident_log(registry) %}
    {{ return(dbt_impact.registry_table(registry, 'impact_incident_log')) }}
{% endmacro %}


{# Incidents as JSON carries them, oldest first. #}
{% macro find_incidents(registry, condition) %}
    {% set incidents = [] %}
    {% for row in dbt_impact.fetch_rows(
        'select * from (' ~ dbt_impact.incidents_in(dbt_impact.incident_log(registry)) ~ ') as incidents'
        ~ ' where ' ~ condition ~ ' order by since, opened_at, incident_id'
    ) %}
        {% do incidents.append({
            'incident_id': row['incident_id'],
            'asset_id': row['asset_id'],
            'table': row['name'],
            'column': row['column_names'].split(';') if ';' in (row['column_names'] or '') else row['column_names'],
            'reason': row['reason'],
            'changed_by': row['changed_by'],
            'since': dbt_impact.iso_time(row['since']),
            'opened_at': dbt_impact.iso_time(row['opened_at']),
            'opened_by': row['opened_by'],
            'resolved_at': dbt_impact.iso_time(row['resolved_at']),
        }) %}
    {% endfor %}
    {{ return(incidents) }}
{% endmacro %}


{% macro find_incident_assets(log, condition) %}
    {{ return(dbt_impact.fetch_rows(
        'select * from (' ~ dbt_impact.incident_assets_in(log) ~ ') as hits where ' ~ condition
        ~ ' order by lower(name), asset_id, since, incident_id'
    )) }}
{% endmacro %}


{% macro stamped_entries(incident_id, entries) %}
    {% set stamp = {'incident_id': incident_id, 'recorded_at': dbt_impact.as_of(), 'recorded_by': target.get('user')} %}
    {% for entry in entries %}
        {% do entry.update(stamp) %}
    {% endfor %}
    {{ return(entries) }}
{% endmacro %}


{% macro add_entries(registry, incident_id, entries) %}
    {% if entries %}
        {% do dbt_impact.insert_rows(dbt_impact.incident_log(registry), dbt_impact.stamped_entries(incident_id, entries)) %}
        {% do adapter.commit() %}
    {% endif %}
{% endmacro %}


{# Until its owner decides, the policy's suggestion stands. An affected asset is never `ok`. #}
{% macro with_statuses(assets) %}
    {% for asset in assets %}
        {% do asset.update(status=asset['on_incident'] or asset['suggested_on_incident'] or 'banner') %}
    {% endfor %}
    {{ return(assets) }}
{% endmacro %}


{# Entries for the assets that are not `recorded` in an incident yet, or only with a weaker status. #}
{% macro hit_entries(assets, recorded) %}
    {% set statuses = dict(zip(recorded | map(attribute='asset_id'), recorded | map(attribute='status'))) %}
    {% set entries = [] %}
    {% for asset in assets if statuses.get(asset['asset_id']) not in ('hold', asset['status']) %}
        {% do entries.append({
            'entry': 'hit', 'asset_id': asset['asset_id'], 'name': asset['name'],
            'status': asset['status'], 'is_agreed': asset['on_incident'] is not none,
        }) %}
    {% endfor %}
    {{ return(entries) }}
{% endmacro %}


{#
    Record an incident and the `assets` that it hit, each with its `status`. The same table, columns
    and reason are the same incident until it is resolved, and the id follows from them alone: two
    people who open it at once write the same one. Opening it again only adds what is new.
#}
{% macro open_incident(registry, incident, assets) %}
    {% set columns = dbt_impact.column_argument(incident['column']) | sort %}
    {% set key = local_md5(tojson([incident['asset_id'], columns, (incident['reason'] | lower).split()])) %}
    {# Not by the stored key, which is of another id if credentials have been taken out of the asset's. #}
    {% set earlier = [] %}
    {% for other in dbt_impact.find_incidents(
        registry,
        'asset_id = ' ~ dbt_impact.sql_literal(incident['asset_id']) ~ " and coalesce(column_names, '') = " ~ dbt_impact.sql_literal(columns | join(';'))
    ) if (other['reason'] | lower).split() == (incident['reason'] | lower).split() %}
        {% do earlier.append(other) %}
    {% endfor %}
    {% set existing = earlier | rejectattr('resolved_at') | first | default(none) %}
    {% set incident_id = existing['incident_id'] if existing else 'inc-' ~ local_md5(key ~ earlier | length)[:8] %}

    {% set recorded = dbt_impact.find_incident_assets(dbt_impact.incident_log(registry), 'incident_id = ' ~ dbt_impact.sql_literal(incident_id)) %}
    {% set released = recorded | selectattr('released_at') | map(attribute='asset_id') | list %}

    {% set entries = dbt_impact.hit_entries(assets, recorded) %}
    {% if incident['change'] == 'drop' and (entries or not existing) %}
        {% do entries.append({'entry': 'drop'}) %}
    {% endif %}
    {# Last, so that an engine without transactions shows no incident until all its assets are in. #}
    {% if not existing or incident['since'] < existing['since'] or (incident['changed_by'] and not existing['changed_by']) %}
        {% do entries.append({
            'entry': 'opened', 'asset_id': incident['asset_id'], 'name': incident['table'], 'incident_key': key,
            'column_names': columns | join(';') or none, 'reason': incident['reason'],
            'since': incident['since'][:-1] | replace('T', ' '), 'since_text': dbt_impact.local_time(incident['since']),
            'changed_by': incident['changed_by'],
        }) %}
    {% endif %}
    {% do dbt_impact.add_entries(registry, incident_id, entries) %}
    {{ return({'incident_id': incident_id, 'was_open': existing is not none, 'released': released}) }}
{% endmacro %}
