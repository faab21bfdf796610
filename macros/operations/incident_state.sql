{#
    An incident as it stands now: the answer of `impact` to its question, with each asset's status and repair, the plan,
    and whom to tell. `incident` is as `find_incidents` gives it, and has no id if it is only a draft.

    Returns that `answer`; all `assets`, with the broken table first and the hidden ones last; the plan's `steps`; the log's `recorded`
    assets; the `entries` for those that the log lacks; and whether the column `is_missing`.
#}
{% macro incident_state(registry, incident, asked=none) %}
    {% if not asked %}
        {% set subjects = dbt_impact.incident_subjects(registry, incident) %}
        {% set asked = {'subjects': subjects, 'keys': dbt_impact.question_keys(subjects[0]['asset'], subjects, incident['column'])} %}
    {% endif %}
    {% set extras, since = {}, dbt_impact.stored_times([incident['since']])[0] %}
    {% set answer = dbt_impact.blast_radius(
        registry, asked, 'drop' if incident['is_drop'] else incident.get('change'), since, extras=extras
    ) %}
    {% set hits, table = answer['affected'], dict(asked['subjects'][0]['asset']) %}
    {# An answer leaves out the assets of hidden packages, but their status must not read `ok`. #}
    {% set assets = [table] + hits + extras['hidden'] %}
    {% set recorded = dbt_impact.find_incident_assets(
        dbt_impact.registry_table(registry, 'impact_incident_log'), 'incident_id = ' ~ dbt_impact.sql_literal(incident['incident_id'])
    ) if incident['incident_id'] else [] %}
    {% set entries = dbt_impact.hit_entries(assets, recorded) %}

    {% set is_missing = answer['column_state'] == 'dropped' or answer['asset_state'] == 'departed' %}
    {% set states = dbt_impact.repair_states(registry, extras['evidence'], incident, is_missing, recorded) %}
    {% set is_assumed = states[table['asset_id']]['cause'] == 'rebuilt' %}
    {% for asset in assets %}
        {% set state = states[asset['asset_id']] %}
        {% do asset.update(
            repaired=state['repaired'], repaired_at=state['repaired_at'], repair_detail=dbt_impact.repair_detail(state, is_assumed),
            status='released' if incident['resolved_at'] else asset['status'],
        ) %}
        {% if state['ran_since_fix'] %}
            {# A rebuild that is only taken for the fix cannot give a "no". #}
            {% set is_clear = state['ran_since_fix'] == 'only' and not is_assumed %}
            {% do asset.update(
                already_ran=false if is_clear else none, ran_at=none, is_estimate=false,
                evidence_detail='No run is on record from before its input was repaired.',
            ) %}
        {% endif %}
    {% endfor %}

    {% do answer.update(
        incident_id=incident['incident_id'],
        reason=incident['reason'],
        changed_by=incident['changed_by'],
        opened_at=incident['opened_at'],
        resolved_at=incident['resolved_at'],
        table_status=table['status'],
        table_repaired=table['repaired'],
        is_fix_assumed=is_assumed,
        table_repair_detail=table['repair_detail'],
        already_ran=hits | selectattr('already_ran') | list,
        notify=dbt_impact.people_to_tell(hits, table, incident['changed_by']),
        no_owner=hits | rejectattr('owner') | rejectattr('audience', 'eq', 'pipeline') | list,
    ) %}
    {% set steps = dbt_impact.repair_steps(table, assets[1:]) %}
    {% do answer.update(repair=dbt_impact.repair_plan(answer, steps)) %}
    {{ return({'answer': answer, 'assets': assets, 'steps': steps, 'recorded': recorded, 'entries': entries, 'is_missing': is_missing}) }}
{% endmacro %}


{# An incident's answer for one of its `notify`: their assets, their steps of the plan, and their note. #}
{% macro persons_part(state, person) %}
    {% set answer, ids = state['answer'], set(person['asset_ids']) %}
    {# A follower has steps only for an asset that has no owner. #}
    {% set steps, owned = [], person['roles'] | rejectattr('role', 'eq', 'notify') | map(attribute='asset') | list %}
    {% for step in state['steps'] %}
        {% set theirs = step['assets'] | selectattr('asset_id', 'in', ids) | list %}
        {% set own = theirs | selectattr('name', 'in', owned) | list + theirs | rejectattr('name', 'in', owned) | rejectattr('owner') | list %}
        {% do steps.append(dict(step, assets=own)) if own %}
    {% endfor %}
    {% set part = dict(answer, owner=person['name'], notify=[person], no_owner=[], repair=dbt_impact.repair_plan(answer, steps)) %}
    {% for key in ['affected', 'unaffected', 'already_ran', 'broken', 'blocked_by_drop', 'keeps_bad_rows'] %}
        {% do part.update({key: answer[key] | selectattr('asset_id', 'in', ids) | list}) %}
    {% endfor %}
    {{ return(dict(part, counts=dbt_impact.count_hits(part['affected']), note=dbt_impact.persons_note(part, answer))) }}
{% endmacro %}
