{# The answer's `repair`: each of the `steps` of features/incidents/repair_plan.sql, with its words and its command. #}
{% macro repair_plan(answer, steps) %}
    {% set plan, since = [], dbt_impact.local_time(answer['since']) %}
    {% set passes = " --vars '{impact_repair: " ~ answer['incident_id'] ~ "}'" if answer['incident_id'] and not answer['resolved_at'] else '' %}
    {% set kept = steps | selectattr('action', 'eq', 'backfill') | map(attribute='assets') | first or [] %}
    {% set by_hand = kept | selectattr('materialization', 'eq', 'snapshot') | map(attribute='asset_id') | list
        + dbt_impact.project_facts()['never_refreshed'] if kept else [] %}
    {% for step in steps %}
        {% set action, assets, listed, received = step['action'], step['assets'], [], [] %}
        {% for asset in assets %}
            {% do listed.append({'asset_id': asset['asset_id'], 'name': asset['name'], 'owner': asset['owner']}) %}
            {% do received.append(
                (asset['owner'] or 'NO OWNER') ~ ' (' ~ asset['name'] ~ (', since ' if asset['evidence'] == 'view' else ', at ')
                ~ dbt_impact.short_time(asset['ran_at']) ~ ')'
            ) if action == 'tell' and loop.index <= 6 %}
        {% endfor %}
        {% set names = assets | map(attribute='name') | list %}
        {% set some = dbt_impact.some_of(names, 6) %}
        {% set manual = assets | selectattr('asset_id', 'in', by_hand) | map(attribute='name') | list if action == 'backfill' else [] %}
        {% set selector = assets | rejectattr('asset_id', 'in', by_hand if action == 'backfill' else kept | map(attribute='asset_id') | list)
            | map(attribute='selector') | select | join(' ') if action in ('fix', 'rebuild', 'backfill') %}
        {% do plan.append({
            'action': action,
            'assets': listed,
            'from': answer['since'] if action == 'backfill' else none,
            'text': {
                'fix': 'Fix ' ~ dbt_impact.subject_text(answer) ~ '. ' ~ answer['table_repair_detail'],
                'rebuild': 'Rebuild ' ~ some ~ '.',
                'backfill': 'Backfill ' ~ some ~ ' from ' ~ since ~ ', since an ordinary run keeps the bad rows.'
                    ~ (' A full refresh does that, but loses the rows that the parents no longer have.' if selector else '')
                    ~ (' Only SQL by hand can correct ' ~ dbt_impact.some_of(manual, 6) ~ '.' if manual else ''),
                'rerun': 'Run or refresh ' ~ some ~ ' again.'
                    ~ (' The var impact_repair lets a held job through the guard.' if passes and assets | selectattr('status', 'eq', 'hold') | list else ''),
                'tell': 'Tell those who already received bad data, through ' ~ dbt_impact.some_of(received + names[6:], 6) ~ '.',
            }[action],
            'command': 'dbt build -s ' ~ selector ~ (' --full-refresh' if action == 'backfill' else '') ~ passes if selector else none,
        }) %}
    {% endfor %}
    {{ return(plan) }}
{% endmacro %}


{# The sentence for an asset's state of repair. features/runs/repairs.sql gives the causes. #}
{% macro repair_detail(state, is_fix_assumed) %}
    {% set at = dbt_impact.short_time(state['repaired_at']) if state['repaired_at'] %}
    {% set say_when = 'When it is fixed, give the time as ' ~ dbt_impact.argument_text('fixed_at', 'TIME') ~ '.'
        if state['cause'] in ('fix_unknown', 'routine') %}
    {{ return({
        'said_fixed': 'Somebody said that it was fixed at ' ~ at ~ '.',
        'rebuilt': 'It was rebuilt at ' ~ at ~ ', after the incident opened, which is taken for the fix.',
        'repair_ran': 'A repair rebuilt it at ' ~ at ~ '.',
        'routine': 'It has run since, but nothing shows that this fixed it. ' ~ say_when,
        'not_rebuilt': 'It has not been rebuilt since the incident opened.',
        'is_back': 'The refresh at ' ~ at ~ ' found it there again.',
        'missing': 'At the last refresh it was missing.',
        'fix_unknown': 'Nothing would show a fix. ' ~ say_when,
        'ran_again': 'It ran again at ' ~ at ~ (', after the rebuild that is taken for the fix.' if is_fix_assumed else ', on repaired input.'),
        'follows_input': 'It shows what its input holds.',
        'mention': 'It only names the column.',
        'never_bad': 'It took no bad data, and its input is good.',
        'not_yet_bad': 'It has taken no bad data, but its input is not known to be repaired.',
        'maybe_bad': 'It may have taken bad data, and nothing has repaired it since.',
        'input_bad': 'Its input is still bad.',
        'input_unknown': 'Its input is not known to have been repaired before its last run.',
        'unrecorded': 'No run that would repair it is on record, but one might not show.',
        'keeps_rows': 'It keeps its bad rows, and has had no full refresh.',
        'no_run': 'It has not run since it could have been repaired.',
        'released': 'Somebody released it, and no repair is on record.',
    }[state['cause']]) }}
{% endmacro %}
