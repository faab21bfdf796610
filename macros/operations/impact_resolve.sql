{% macro impact_resolve(incident_id=none, asset=none, format=none) %}
    {% do dbt_impact.print_answer('impact_resolve', format, {'incident_id': incident_id, 'asset': asset}, kwargs) %}
{% endmacro %}


{% macro impact_resolve_answer(registry, incident_id, asset) %}
    {% set incident = dbt_impact.find_incident(registry, incident_id) %}
    {% set is_this = 'incident_id = ' ~ dbt_impact.sql_literal(incident['incident_id']) %}
    {% set hits = dbt_impact.find_incident_assets(dbt_impact.incident_log(registry), is_this) %}

    {% if asset is none %}
        {% set entries = [] if incident['resolved_at'] else [{'entry': 'resolved'}] %}
        {% set chosen = hits %}
    {% else %}
        {% set found = dbt_impact.find_status_asset(registry, asset) %}
        {% set chosen = hits | selectattr('asset_id', 'eq', found['asset_id']) | list %}
        {% if not chosen %}
            {% do dbt_impact.raise_error(
                incident['incident_id'] ~ ' did not hit ' ~ found['name'] ~ '. It hit: '
                ~ dbt_impact.some_of(hits | map(attribute='name') | list, 20) ~ '.'
            ) %}
        {% endif %}
        {% set entries = [{'entry': 'released', 'asset_id': found['asset_id']}] if chosen[0]['is_open'] else [] %}
    {% endif %}
    {% do dbt_impact.add_entries(registry, incident['incident_id'], entries) %}

    {% set released = [] %}
    {% for hit in chosen | selectattr('is_open') %}
        {% do released.append({'asset_id': hit['asset_id'], 'name': hit['name']}) %}
    {% endfor %}
    {{ return(dict(
        dbt_impact.impact_status_answer(registry),
        incident_id=incident['incident_id'],
        asset=chosen[0]['name'] if asset is not none else none,
        changed=entries | length > 0,
        released=released,
    )) }}
{% endmacro %}


{% macro find_incident(registry, typed) %}
    {% set incident_id = (typed | string | trim | lower) if typed is not none else '' %}
    {% set found = dbt_impact.find_incidents(registry, 'incident_id = ' ~ dbt_impact.sql_literal(incident_id)) %}
    {% if found %}
        {{ return(found[0]) }}
    {% endif %}
    {% set open = [] %}
    {% for incident in dbt_impact.find_incidents(registry, 'resolved_at is null') %}
        {% do open.append(incident['incident_id'] ~ ' (' ~ dbt_impact.subject_text(incident) ~ ')') %}
    {% endfor %}
    {% do dbt_impact.raise_error(
        ('there is no incident "' ~ typed ~ '" in ' ~ registry['name'] if incident_id else 'incident_id is required')
        ~ '. ' ~ ('These are open: ' ~ dbt_impact.some_of(open, 10) if open else 'None is open') ~ '.'
    ) %}
{% endmacro %}
