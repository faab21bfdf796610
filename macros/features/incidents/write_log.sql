{#
    Record an incident and the `assets` that it hit. The same table, columns and reason are the same incident
    until it is resolved, and the id follows from them alone, so two people who open it at once write the same
    one. Opening it again only adds what is new. Sets the status of an asset that was released from it.
#}
{% macro open_incident(log, incident, assets) %}
    {% set columns = dbt_impact.column_argument(incident['column']) | sort %}
    {% set words = (incident['reason'] | lower).split() %}
    {% set key = local_md5(tojson([incident['asset_id'], columns, words])) %}
    {# The stored key cannot find it, because taking a password out of an asset's id changes the id. #}
    {% set earlier = [] %}
    {% for other in dbt_impact.find_incidents(
        log, 'asset_id = ' ~ dbt_impact.sql_literal(incident['asset_id'])
        ~ " and coalesce(column_names, '') = " ~ dbt_impact.sql_literal(columns | join(';'))
    ) if (other['reason'] | lower).split() == words %}
        {% do earlier.append(other) %}
    {% endfor %}
    {% set existing = earlier | rejectattr('resolved_at') | first | default(none) %}
    {% set incident_id = existing['incident_id'] if existing else 'inc-' ~ local_md5(key ~ earlier | length)[:8] %}

    {% set recorded = dbt_impact.find_incident_assets(log, 'incident_id = ' ~ dbt_impact.sql_literal(incident_id)) %}
    {% set entries = dbt_impact.hit_entries(assets, recorded) %}
    {% if incident['change'] == 'drop' and (entries or not existing) %}
        {% do entries.append({'entry': 'drop'}) %}
    {% endif %}
    {# Last, so that an engine without transactions shows no incident until all its assets are in. #}
    {% if not existing or incident['since'] < existing['since']
        or (incident['changed_by'] and not existing['changed_by']) %}
        {% do entries.append({
            'entry': 'opened', 'asset_id': incident['asset_id'], 'name': incident['table'], 'incident_key': key,
            'column_names': columns | join(';') or none, 'reason': incident['reason'],
            'since': incident['since'][:-1] | replace('T', ' '), 'since_text': dbt_impact.local_time(incident['since']),
            'changed_by': incident['changed_by'],
        }) %}
    {% endif %}
    {% if entries %}
        {% do dbt_impact.insert_rows(log, dbt_impact.log_entries(incident_id, entries)) %}
        {% do adapter.commit() %}
    {% endif %}
    {{ return({'incident_id': incident_id, 'was_open': existing is not none}) }}
{% endmacro %}


{#
    Give each asset its `status` in an incident: its owner's decision, else the policy's suggestion, else a
    banner. Returns log entries for those that are not among the `recorded` yet, or only with a weaker status.
#}
{% macro hit_entries(assets, recorded) %}
    {% set known = dict(zip(recorded | map(attribute='asset_id'), recorded)) %}
    {% set entries = [] %}
    {% for asset in assets %}
        {% set status = asset['on_incident'] or asset['suggested_on_incident'] or 'banner' %}
        {% set before = known.get(asset['asset_id'], {}) %}
        {% do asset.update(status='released' if before.get('released_at') else status) %}
        {% if before.get('status') not in ('hold', status) %}
            {% do entries.append({
                'entry': 'hit', 'asset_id': asset['asset_id'], 'name': asset['name'],
                'status': status, 'is_agreed': asset['on_incident'] is not none,
            }) %}
        {% endif %}
    {% endfor %}
    {{ return(entries) }}
{% endmacro %}


{# Entries as rows of the log: with their incident, and who records them when. #}
{% macro log_entries(incident_id, entries) %}
    {% set now = dbt_impact.as_of() %}
    {% for entry in entries %}
        {% do entry.update(incident_id=incident_id, recorded_at=now, recorded_by=target.get('user')) %}
    {% endfor %}
    {{ return(entries) }}
{% endmacro %}


{#
    The rows that a refresh adds to the log. It asks each open incident's question again of the new graph, as
    impact_incident would, so that an asset that the incident reaches only now gets its hold or banner too.
#}
{% macro new_hit_rows() %}
    {% set log = dbt_impact.existing_table('impact_incident_log') %}
    {% set incidents = dbt_impact.fetch_rows(
        'with ' ~ dbt_impact.incident_ctes(log) ~ ' select * from incidents where resolved_at is null'
    ) if log else [] %}
    {# This target's graph, whichever registry `impact_schema` names for questions. #}
    {% set tables, rows = {}, [] %}
    {% for name in ['assets', 'columns', 'edges', 'departed_assets', 'departed_columns', 'departed_edges']
        if incidents %}
        {% do tables.update({'impact_' ~ name: dbt_impact.own_relation('impact_' ~ name)}) %}
    {% endfor %}

    {% for incident in incidents %}
        {% set of_asset = ' where asset_id = ' ~ dbt_impact.sql_literal(incident['asset_id']) %}
        {% set broken = dbt_impact.fetch_rows('select * from ' ~ tables['impact_assets'] ~ of_asset) %}
        {% set columns = dbt_impact.fetch_rows(
            'select column_name, column_state from '
            ~ tables['impact_columns' if broken else 'impact_departed_columns'] ~ of_asset
        ) %}
        {% set states = dict(zip(columns | map(attribute='column_name'), columns | map(attribute='column_state'))) %}

        {# Unlike a typed question, a stored one must not fail, so a column that is not known stands for any.
           Once a model is deleted, its row in the assets input registers a namesake, which gets its edges. #}
        {% set names, subjects = incident['column_names'] or '*', [] %}
        {% set members = dbt_impact.members_of({'tables': tables}, incident) if '.' in names else [] %}
        {% for asset_id in [incident['asset_id']] + ([] if broken else ['asset.' ~ incident['name'] | lower]) %}
            {% for name in ([names] if names in states else names.split(';')) %}
                {% set is_member = name not in states and name.split('.')[0] in states %}
                {% set column = name.split('.')[0] if is_member and name not in members else name %}
                {% do subjects.append({
                    'asset_id': asset_id, 'name': incident['name'], 'has_left': not broken, 'column': column,
                    'is_unverified': column != '*' and column not in states and not is_member,
                    'is_dropped': states.get(column) == 'dropped',
                }) %}
            {% endfor %}
        {% endfor %}

        {% set is_drop = incident['is_drop'] or not broken or true in subjects | map(attribute='is_dropped') | list %}
        {% set found = dbt_impact.reached_assets({'tables': tables}, 'downstream', subjects, is_drop) %}
        {% set is_this = 'incident_id = ' ~ dbt_impact.sql_literal(incident['incident_id']) %}
        {% set recorded = dbt_impact.find_incident_assets(log, is_this) %}
        {% set entries = dbt_impact.hit_entries(broken + found['hit'] + found['hidden'], recorded) %}
        {% do rows.extend(dbt_impact.log_entries(incident['incident_id'], entries)) %}
    {% endfor %}
    {{ return(rows) }}
{% endmacro %}
