{% macro impact_status_blocks(answer, format) %}
    {% set headline = dbt_impact.asset_status_text(answer) if answer['asset'] else dbt_impact.open_incidents_text(answer) %}
    {{ return([dbt_impact.headline_block(headline)] + dbt_impact.open_incident_blocks(answer, format)) }}
{% endmacro %}


{% macro impact_guard_blocks(answer, format) %}
    {% set is_let_through = answer['status'] == 'hold' and not answer['holds'] %}
    {{ return([
        dbt_impact.headline_block(dbt_impact.asset_status_text(answer)),
        dbt_impact.paragraph_block('impact_repair lets it through.' if is_let_through else none),
        dbt_impact.registry_block(answer),
    ]) }}
{% endmacro %}


{% macro impact_resolve_blocks(answer, format) %}
    {% set still = answer['assets'] | selectattr('asset_id', 'in', answer['released'] | map(attribute='asset_id') | list)
        | selectattr('status', 'eq', 'hold') | map(attribute='name') | list %}
    {% set verb = ' is ' if answer['changed'] else ' was already ' %}
    {{ return([
        dbt_impact.headline_block(
            (answer['asset'] ~ verb ~ 'released from ' ~ answer['incident_id'] if answer['asset']
                else answer['incident_id'] ~ verb ~ 'resolved') ~ '. ' ~ dbt_impact.open_incidents_text(answer)
        ),
        dbt_impact.paragraph_block('Still on hold for another incident: ' ~ still | join(', ') ~ '.' if still else none),
    ] + dbt_impact.open_incident_blocks(answer, format)) }}
{% endmacro %}


{% macro asset_status_text(answer) %}
    {{ return(answer['asset'] ~ ': ' ~ answer['status'] ~ '. '
        ~ (answer['assets'][0]['banner_text'] if answer['assets'] else 'No open incident has hit it.')) }}
{% endmacro %}


{% macro open_incidents_text(answer) %}
    {% if not answer['incidents'] %}
        {{ return('No incident is open.') }}
    {% endif %}
    {% set held = answer['assets'] | selectattr('status', 'eq', 'hold') | list | length %}
    {{ return(
        dbt_impact.count_text(answer['incidents'] | length, 'open incident') ~ ': '
        ~ held ~ ' on hold, ' ~ (answer['assets'] | length - held) ~ ' with a banner.'
    ) }}
{% endmacro %}


{# Text sums up the banners of pipeline tables, of which there may be hundreds. #}
{% macro open_incident_blocks(answer, format) %}
    {% set incidents, rows, folded = [], [], [] %}
    {% for incident in answer['incidents'] %}
        {% do incidents.append(
            incident['incident_id'] ~ ': ' ~ dbt_impact.subject_text(incident) ~ ' since '
            ~ dbt_impact.local_time(incident['since']) ~ '. ' ~ incident['reason']
        ) %}
    {% endfor %}
    {% for asset in answer['assets'] %}
        {% if format == 'text' and rows | length >= 15 and asset['status'] == 'banner' and asset['audience'] == 'pipeline' %}
            {% do folded.append(asset['name']) %}
        {% else %}
            {% do rows.append([
                asset['name'], asset['status'], asset['audience'] or 'unregistered', asset['owner'] or '-',
                asset['incident_ids'] | join(', '),
            ]) %}
        {% endif %}
    {% endfor %}
    {{ return([
        dbt_impact.list_block('Open incidents', incidents),
        dbt_impact.table_block(['Asset', 'Status', 'Audience', 'Owner', 'Incidents'], rows),
        dbt_impact.paragraph_block('More pipeline tables with a banner: ' ~ dbt_impact.some_of(folded, 6) ~ '.' if folded else none),
        dbt_impact.registry_block(answer),
    ]) }}
{% endmacro %}
