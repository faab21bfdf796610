{% macro impact_resolve(incident_id=none, asset=none, format=none) %}
    {% do dbt_impact.print_answer('impact_resolve', format, {'incident_id': incident_id, 'asset': asset}, kwargs,
        find=dbt_impact._impact_resolve_answer, layout=dbt_impact.impact_status_blocks) %}
{% endmacro %}


{% macro _impact_resolve_answer(registry, incident_id, asset) %}
    {% set log = dbt_impact.registry_table(registry, 'impact_incident_log') %}
    {% set id = (incident_id | string | trim | lower) if incident_id is not none else '' %}
    {% set is_this = 'incident_id = ' ~ dbt_impact.sql_literal(id) %}
    {% set incident = dbt_impact.find_incidents(log, is_this) | first | default(none) %}
    {% if not incident %}
        {% set open = [] %}
        {% for other in dbt_impact.find_incidents(log, 'resolved_at is null') %}
            {% do open.append(other['incident_id'] ~ ' (' ~ dbt_impact.subject_text(other) ~ ')') %}
        {% endfor %}
        {% do dbt_impact.raise_error(
            ('there is no incident "' ~ incident_id ~ '" in ' ~ registry['name'] if id else 'incident_id is required')
            ~ '. ' ~ ('These are open: ' ~ dbt_impact.some_of(open, 10) if open else 'None is open') ~ '.'
        ) %}
    {% endif %}

    {% set hits = dbt_impact.find_incident_assets(log, is_this) %}
    {% if asset is none %}
        {% set chosen, entry, changed = hits, {'entry': 'resolved'}, not incident['resolved_at'] %}
    {% else %}
        {% set found = dbt_impact.find_status_asset(registry, asset) %}
        {% set chosen = hits | selectattr('asset_id', 'eq', found['asset_id']) | list %}
        {% if not chosen %}
            {% do dbt_impact.raise_error(
                id ~ ' did not hit ' ~ found['name'] ~ '. It hit: '
                ~ dbt_impact.some_of(hits | map(attribute='name') | list, 20) ~ '.'
            ) %}
        {% endif %}
        {% set entry, changed = {'entry': 'released', 'asset_id': found['asset_id']}, chosen[0]['is_open'] %}
    {% endif %}
    {% if changed %}
        {% do dbt_impact.insert_rows(log, dbt_impact.log_entries(id, [entry])) %}
        {% do adapter.commit() %}
    {% endif %}

    {% set released = [] %}
    {% for hit in chosen | selectattr('is_open') %}
        {% do released.append({'asset_id': hit['asset_id'], 'name': hit['name']}) %}
    {% endfor %}
    {{ return(dict(
        dbt_impact.impact_status_answer(registry),
        incident_id=id,
        asset=chosen[0]['name'] if asset is not none else none,
        changed=true if changed else false,
        released=released,
    )) }}
{% endmacro %}
