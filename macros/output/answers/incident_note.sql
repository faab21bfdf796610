{# The five lines to paste into chat. Each stands alone, so doubts are in the lines themselves. #}
{% macro incident_note(registry, answer) %}
    {% set lines = [] %}
    {% for line in [
        (answer['incident_id'] ~ ': ' if answer['incident_id'] else 'Incident: ') ~ dbt_impact.subject_text(answer)
            ~ (' has been missing' if answer['column_state'] == 'dropped' or answer['asset_state'] == 'departed' else ' has been wrong')
            ~ ' since ' ~ dbt_impact.local_time(answer['since']) ~ '. ' ~ answer['reason'],
        dbt_impact.note_affected(registry, answer),
        [dbt_impact.note_already_ran(answer['affected']), dbt_impact.other_readers_text(answer, 4)] | select | join(' '),
        dbt_impact.note_decisions(answer),
        dbt_impact.note_people(answer),
    ] %}
        {% do lines.append(dbt_impact.one_line(line)) %}
    {% endfor %}
    {{ return(lines) }}
{% endmacro %}


{% macro note_affected(registry, answer) %}
    {% set names = [] %}
    {% for hit in answer['affected'] %}
        {% do names.append(hit['name'] ~ ('' if hit['audience'] == 'pipeline' else ' (' ~ hit['audience'] ~ ')')) %}
    {% endfor %}
    {% set is_complete = answer['complete'] and not answer['gaps'] | rejectattr('hides', 'eq', 'nothing') | list %}
    {{ return(
        names | length ~ ' affected' ~ (': ' ~ dbt_impact.some_of(names, 10) if names else '') ~ '. '
        ~ answer['unaffected'] | length ~ ' unaffected.'
        ~ ('' if is_complete else ' ' ~ dbt_impact.completeness_text(dict(answer, complete=false)))
        ~ (' The project has changed since the registry was refreshed.' if dbt_impact.project_change(registry) else '')
    ) }}
{% endmacro %}


{% macro note_already_ran(hits) %}
    {% set ran = [] %}
    {% for hit in hits | selectattr('already_ran') %}
        {% do ran.append(hit['name'] if loop.index > 10 else hit['name'] ~ ' at ' ~ dbt_impact.short_time(hit['ran_at'])
            ~ ' (' ~ dbt_impact.evidence_text(hit) ~ ')') %}
    {% endfor %}
    {% set unknown = hits | selectattr('already_ran', 'none') | map(attribute='name') | list %}
    {% set clean = hits | selectattr('already_ran', 'false') | map(attribute='name') | list %}
    {{ return(
        'Already ran on bad data: ' ~ (dbt_impact.some_of(ran, 10) or ('none on record' if unknown else 'nothing')) ~ '.'
        ~ (' Not known: ' ~ dbt_impact.some_of(unknown, 6) ~ '.' if unknown else '')
        ~ (' Not yet: ' ~ dbt_impact.some_of(clean, 6) ~ '.' if clean else '')
    ) }}
{% endmacro %}


{# Every hold is named, since someone has to act on each. A pipeline table's banner goes unsaid. #}
{% macro note_decisions(answer) %}
    {% set groups = {'hold': [], 'banner': [], 'released': []} %}
    {% do groups['hold'].extend([answer['table']] if answer['table_status'] == 'hold' else []) %}
    {% for hit in answer['affected'] if hit['on_incident'] or hit['audience'] != 'pipeline' %}
        {% set remarks = [
            ('suggested' if hit['suggested_on_incident'] else 'not agreed') if not hit['on_incident'],
            'next run ' ~ dbt_impact.short_time(hit['next_run_at']) if hit['next_run_at'] and hit['status'] == 'hold',
        ] | select | join('; ') %}
        {% do groups[hit['status']].append(hit['name'] ~ (' (' ~ remarks ~ ')' if remarks else '')) %}
    {% endfor %}
    {{ return(
        'Hold: ' ~ (groups['hold'] | join(', ') or 'nothing') ~ '.'
        ~ ' Banner: ' ~ (dbt_impact.some_of(groups['banner'], 10) or 'nothing') ~ '.'
        ~ (' Released: ' ~ dbt_impact.some_of(groups['released'], 10) ~ '.' if groups['released'] else '')
    ) }}
{% endmacro %}


{% macro note_people(answer) %}
    {% set people = [] %}
    {% for person in answer['notify'] %}
        {% set first = person['roles'][0] %}
        {% set roles = [
            'owns ' ~ first['asset'] if first['role'] == 'owner',
            'follows ' ~ first['asset'] if first['role'] == 'notify',
            'made the change' if person['roles'][-1]['role'] == 'changed_by',
        ] %}
        {% do people.append(person['name'] ~ ' (' ~ roles | select | join(', ') ~ ')') %}
    {% endfor %}
    {% set unowned = answer['no_owner'] | map(attribute='name') | list %}
    {{ return(
        'Tell: ' ~ (people | join(', ') or 'nobody is registered') ~ '.'
        ~ (' NO OWNER: ' ~ dbt_impact.some_of(unowned, 10) ~ '.' if unowned else '')
    ) }}
{% endmacro %}
