{% macro impact_incident_blocks(answer, format) %}
    {% set id = answer['incident_id'] %}
    {% set next_step = {
        'title': id ~ (' was already open' if answer['was_open'] else ' is open') ~ '. Once the data is repaired:',
        'code': ["dbt run-operation impact_resolve --args '{incident_id: " ~ id ~ "}'"],
    } if id else {'text': 'Nothing is held or bannered by this. Add open: true to enforce it.'} %}
    {{ return(
        [{'list' if format == 'markdown' else 'code': answer['note'].split('\n')}, {'warnings': answer['warnings']}]
        + dbt_impact.what_ran_blocks(answer, format)
        + [next_step]
        + dbt_impact.coverage_and_gap_blocks(answer, format)
    ) }}
{% endmacro %}


{# The five lines to paste into chat. They travel without the rest of the answer, so they say what is not known. #}
{% macro incident_note(answer, has_project_changed) %}
    {% set hits, some_of = answer['affected'], dbt_impact.some_of %}
    {% set is_missing = answer['column_state'] == 'dropped' or answer['asset_state'] == 'departed' %}
    {% set what_broke = (answer['incident_id'] or 'Incident') ~ ': ' ~ dbt_impact.subject_text(answer)
        ~ ' has been ' ~ ('missing' if is_missing else 'wrong') ~ ' since ' ~ dbt_impact.local_time(answer['since'])
        ~ '. ' ~ answer['reason'] %}

    {% set names = [] %}
    {% for hit in hits %}
        {% do names.append(hit['name'] ~ (' (' ~ hit['audience'] ~ ')' if hit['audience'] != 'pipeline' else '')) %}
    {% endfor %}
    {% set is_complete = answer['complete'] and not answer['gaps'] | rejectattr('hides', 'eq', 'nothing') | list %}
    {% set who_is_hit = names | length ~ ' affected' ~ (': ' ~ some_of(names, 10) if names else '') ~ '. '
        ~ answer['unaffected'] | length ~ ' unaffected.'
        ~ ('' if is_complete else ' ' ~ dbt_impact.completeness_text(dict(answer, complete=false)))
        ~ (' The project has changed since the registry was refreshed.' if has_project_changed else '') %}

    {% set ran = answer['already_ran'] | map(attribute='name') | list %}
    {% set shown = [] %}
    {% for hit in answer['already_ran'][:10] %}
        {% do shown.append(hit['name'] ~ ' at ' ~ dbt_impact.short_time(hit['ran_at']) ~ ' ('
            ~ ('estimate, from ' if hit['is_estimate'] else '') ~ dbt_impact.evidence_name(hit['evidence']) ~ ')') %}
    {% endfor %}
    {% set unknown = hits | selectattr('already_ran', 'none') | map(attribute='name') | list %}
    {% set clean = hits | selectattr('already_ran', 'false') | map(attribute='name') | list %}
    {% set others = answer['other_readers'] | map(attribute='user_name') | list %}
    {% set what_ran = 'Already ran on bad data: '
        ~ (some_of(shown + ran[10:], 10) or ('none on record' if unknown else 'nothing')) ~ '.'
        ~ (' Not known: ' ~ some_of(unknown, 6) ~ '.' if unknown else '')
        ~ (' Not yet: ' ~ some_of(clean, 6) ~ '.' if clean else '')
        ~ (' Other logins that read an affected table: ' ~ some_of(others, 4) ~ '.' if others else '') %}

    {# Every hold is named, since someone has to act on each. A pipeline table's banner is left out. #}
    {% set held_table = [answer['table']] if answer['table_status'] == 'hold' else [] %}
    {% set groups = {'hold': held_table, 'banner': [], 'released': []} %}
    {% for hit in hits if hit['on_incident'] or hit['audience'] != 'pipeline' %}
        {% set remarks = [
            ('suggested' if hit['suggested_on_incident'] else 'not agreed') if not hit['on_incident'],
            'next run ' ~ dbt_impact.short_time(hit['next_run_at']) if hit['next_run_at'] and hit['status'] == 'hold',
        ] | select | join('; ') %}
        {% do groups[hit['status']].append(hit['name'] ~ (' (' ~ remarks ~ ')' if remarks else '')) %}
    {% endfor %}
    {% set decisions = 'Hold: ' ~ (groups['hold'] | join(', ') or 'nothing') ~ '.'
        ~ ' Banner: ' ~ (some_of(groups['banner'], 10) or 'nothing') ~ '.'
        ~ (' Released: ' ~ some_of(groups['released'], 10) ~ '.' if groups['released'] else '') %}

    {% set people = [] %}
    {% for person in answer['notify'] %}
        {% set first = person['roles'][0] %}
        {% do people.append(person['name'] ~ ' (' ~ [
            'owns ' ~ first['asset'] if first['role'] == 'owner',
            'follows ' ~ first['asset'] if first['role'] == 'notify',
            'made the change' if person['roles'][-1]['role'] == 'changed_by',
        ] | select | join(', ') ~ ')') %}
    {% endfor %}
    {% set unowned = answer['no_owner'] | map(attribute='name') | list %}
    {% set whom_to_tell = 'Tell: ' ~ (people | join(', ') or 'nobody is registered') ~ '.'
        ~ (' NO OWNER: ' ~ some_of(unowned, 10) ~ '.' if unowned else '') %}

    {% set lines = [] %}
    {% for line in [what_broke, who_is_hit, what_ran, decisions, whom_to_tell] %}
        {% do lines.append(dbt_impact.one_line(line)) %}
    {% endfor %}
    {{ return(lines | join('\n')) }}
{% endmacro %}
