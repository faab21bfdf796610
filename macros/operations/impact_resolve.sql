{% macro impact_resolve(incident_id=none, asset=none, format=none, remark=none, force=none, by=none) %}
    {% do dbt_impact.print_answer('impact_resolve', format, {
        'incident_id': incident_id, 'asset': asset, 'remark': remark, 'force': force, 'by': by,
    }, kwargs, find=dbt_impact._impact_resolve_answer, layout=dbt_impact.impact_status_blocks) %}
{% endmacro %}


{% macro _impact_resolve_answer(registry, incident_id, asset, remark, force, by) %}
    {% set remark, force = dbt_impact.text_argument('remark', remark), dbt_impact.flag_argument('force', force) %}
    {% set incident = dbt_impact.find_incident(registry, incident_id) %}
    {% set id, state = incident['incident_id'], dbt_impact.incident_state(registry, incident) %}
    {% if asset is none %}
        {% set chosen, entry, changed = state['recorded'], {'entry': 'resolved'}, not incident['resolved_at'] %}
    {% else %}
        {% set found = dbt_impact.find_status_asset(registry, asset) %}
        {% set chosen = state['recorded'] | selectattr('asset_id', 'eq', found['asset_id']) | list %}
        {% if not chosen %}
            {% do dbt_impact.raise_error(
                id ~ ' did not hit ' ~ found['name'] ~ '. It hit: '
                ~ dbt_impact.some_of(state['recorded'] | map(attribute='name') | list, 20) ~ '.'
            ) %}
        {% endif %}
        {% set entry = {'entry': 'released', 'asset_id': found['asset_id'], 'name': chosen[0]['name']} %}
        {% set changed = chosen[0]['is_open'] %}
    {% endif %}

    {% set assets = dict(zip(state['assets'] | map(attribute='asset_id'), state['assets'])) %}
    {% set released, unrepaired = [], [] %}
    {% for hit in chosen if hit['is_open'] %}
        {% set known = assets.get(hit['asset_id'], {'repaired': none, 'repair_detail': 'The graph no longer leads to it.'}) %}
        {% do released.append({'asset_id': hit['asset_id'], 'name': hit['name']}) %}
        {% do unrepaired.append(dict(
            released[-1], status=hit['status'], repaired=known['repaired'], repair_detail=known['repair_detail'],
            owner=known.get('owner'),
        )) if not known['repaired'] %}
    {% endfor %}
    {% set still_bad = unrepaired | selectattr('repaired', 'false') | selectattr('status', 'eq', 'hold') | list %}
    {% if still_bad and not force %}
        {% do dbt_impact.raise_error(
            'nothing was released. On hold, and still bad: ' ~ dbt_impact.some_of(still_bad | map(attribute='name') | list, 10)
            ~ '. ' ~ ('' if still_bad[1:] else still_bad[0]['repair_detail'] ~ ' ')
            ~ 'For the plan, run: ' ~ dbt_impact.incident_command('incident', id)
            ~ '. To release ' ~ ('them' if still_bad[1:] else 'it') ~ ' all the same, add ' ~ dbt_impact.argument_text('force', 'true') ~ '.'
        ) %}
    {% endif %}
    {% do dbt_impact.write_entries(
        dbt_impact.registry_table(registry, 'impact_incident_log'), id,
        ([{'entry': 'remark', 'reason': remark}] if remark else [])
            + ([dict(entry, status='forced' if still_bad else none)] if changed else []),
        by,
    ) %}

    {% set ids, people = set(released | map(attribute='asset_id')), [] %}
    {% for person in state['answer']['notify'] if ids.intersection(person['asset_ids']) %}
        {% do people.append(person) %}
    {% endfor %}
    {{ return(dict(
        dbt_impact.impact_status_answer(registry),
        incident_id=id,
        asset=chosen[0]['name'] if asset is not none else none,
        changed=true if changed else false,
        released=released,
        unrepaired=unrepaired | selectattr('repaired', 'false') | list + unrepaired | selectattr('repaired', 'none') | list,
        notify=people,
        is_fix_assumed=state['answer']['is_fix_assumed'],
    )) }}
{% endmacro %}
