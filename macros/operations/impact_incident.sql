{% macro impact_incident(
    table=none, column=none, since=none, reason=none, change=none, changed_by=none, open=none, format=none,
    incident_id=none, remark=none, fixed_at=none, owner=none, separate=none, by=none, detail=none
) %}
    {% do dbt_impact.print_answer('impact_incident', format, {
        'table': table, 'column': column, 'since': since, 'reason': reason, 'change': change,
        'changed_by': changed_by, 'open': open, 'incident_id': incident_id, 'remark': remark, 'fixed_at': fixed_at,
        'owner': owner, 'separate': separate, 'by': by, 'detail': detail,
    }, kwargs, find=dbt_impact._impact_incident_answer, layout=dbt_impact.impact_incident_blocks) %}
{% endmacro %}


{% macro _impact_incident_answer(
    registry, table, column, since, reason, change, changed_by, open, incident_id, remark, fixed_at, owner, separate, by
) %}
    {% set is_by_id, separate = incident_id is not none, dbt_impact.flag_argument('separate', separate) %}
    {% set open = dbt_impact.flag_argument('open', open) or separate %}
    {% set remark, owner = dbt_impact.text_argument('remark', remark), dbt_impact.text_argument('owner', owner) %}
    {% if is_by_id and (separate or table is not none or column is not none) %}
        {% do dbt_impact.raise_error('incident_id names an incident with its table and column. Leave those out, and separate too.') %}
    {% elif remark and not (is_by_id or open) %}
        {% do dbt_impact.raise_error('a remark is kept with an incident. Give its incident_id, or open one.') %}
    {% endif %}
    {% do dbt_impact.text_argument('table', table, required=not is_by_id) %}
    {% set is_unfixed = fixed_at is string and fixed_at | trim | lower == 'none' %}
    {% set given = dict({
        'since': dbt_impact.iso_time(dbt_impact.past_time_argument('since', since, required=not is_by_id)),
        'reason': dbt_impact.one_line(dbt_impact.text_argument('reason', reason, required=not is_by_id)),
        'changed_by': dbt_impact.text_argument('changed_by', changed_by),
        'is_bad_now': is_unfixed,
        'fixed_at': not is_unfixed and dbt_impact.iso_time(dbt_impact.past_time_argument('fixed_at', fixed_at)),
        'change': dbt_impact.choice_argument('change', change, ['values', 'drop', 'rename']),
    }.items() | selectattr(1)) %}

    {% set log = dbt_impact.registry_table(registry, 'impact_incident_log') %}
    {% set asked = none if is_by_id else dbt_impact.find_question(registry, table, column, none) %}
    {% set columns = dbt_impact.column_argument(asked['keys']['column']) if asked %}
    {% set stored = dbt_impact.find_incident(registry, incident_id) if is_by_id
        else dbt_impact.incident_to_update(log, asked['keys']['asset_id'], columns, given['reason']) if open and not separate
        else none %}
    {% set incident = dict(stored or {
        'incident_id': none, 'asset_id': asked['keys']['asset_id'], 'table': asked['keys']['table'],
        'column': asked['keys']['column'], 'changed_by': none, 'opened_at': none, 'fixed_at': none, 'resolved_at': none,
    }, **given) %}
    {% do incident.update(fixed_at=none) if is_unfixed %}
    {% if stored and asked %}
        {# Opening it again can only widen it. #}
        {% set earlier = dbt_impact.column_argument(stored['column']) %}
        {% set united = earlier + columns | reject('in', earlier) | list %}
        {% do incident.update(since=[stored['since'], given['since']] | min, column=stored['column'] if united == earlier else united) %}
    {% elif open and not stored %}
        {% do incident.update(incident_id=dbt_impact.new_incident_id(log, incident), opened_at=dbt_impact.iso_time(dbt_impact.as_of())) %}
    {% endif %}
    {% if incident['fixed_at'] and incident['fixed_at'] < incident['since'] %}
        {% do dbt_impact.raise_error('fixed_at is before since, when the data went bad. Correct one of them.') %}
    {% endif %}

    {% set state = dbt_impact.incident_state(registry, incident, none if stored else asked) %}
    {% if stored and asked and (state['assets'][0]['repaired_at'] or given['since']) < given['since'] %}
        {# It is bad again, so what was taken for its fix was none. #}
        {% do incident.update(is_bad_now=true, fixed_at=none) %}
        {% do state.update(dbt_impact.incident_state(registry, incident)) %}
    {% endif %}
    {% set answer = dict(state['answer'], was_open=stored is not none and not stored['resolved_at'], is_by_id=is_by_id, owner=none) %}
    {% set person = owner and dbt_impact.find_person(answer['notify'], owner) %}
    {% set entries = ([] if incident['resolved_at'] else state['entries']) + ([{'entry': 'remark', 'reason': remark}] if remark else [])
        + dbt_impact.incident_entries(dict(incident, is_drop=answer['change'] == 'drop', was_missing=state['is_missing']), stored)
        if open or (is_by_id and (given or remark)) else [] %}
    {% do dbt_impact.write_entries(log, incident['incident_id'], entries, by) %}
    {% do answer.update(
        timeline=dbt_impact.incident_timeline(registry, incident['incident_id']) if incident['incident_id'] else [],
        was_updated=stored is not none and entries | length > 0,
        note=dbt_impact.incident_note(answer, dbt_impact.project_change(registry)),
    ) %}
    {{ return(dbt_impact.persons_part(dict(state, answer=answer), person) if person else answer) }}
{% endmacro %}
