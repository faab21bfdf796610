{% macro impact_sweep_blocks(answer, format) %}
    {% set count, some_of, local_time = dbt_impact.count_text, dbt_impact.some_of, dbt_impact.local_time %}
    {% set readers, window = answer['readers'], answer['window'] %}
    {% set most = 6 if format == 'text' else 100000 %}
    {% set logins = readers | map(attribute='user_name') | list %}

    {% set lines = {'unknown': [], 'known': [], 'attempts': [], 'earlier_readers': []} %}
    {% for key in ['readers', 'attempts', 'earlier_readers'] %}
        {% for reader in answer[key] %}
            {% set label = reader['user_name'] ~ (' (' ~ reader['role_name'] ~ ')' if reader['role_name'] else '') %}
            {% set rhythm = reader['cadence'] or reader['pattern'] | replace('_', ' ') %}
            {% if key == 'attempts' %}
                {% do lines[key].append(
                    label ~ ': ' ~ reader['attempts'] ~ ', the last at ' ~ local_time(reader['last_attempt_at'])
                ) %}
            {% elif key == 'earlier_readers' %}
                {% do lines[key].append(
                    label ~ ': ' ~ rhythm ~ ', last at ' ~ local_time(reader['last_seen'])
                    ~ (', not registered' if not reader['registered_as'])
                ) %}
            {% else %}
                {% do lines['known' if reader['registered_as'] else 'unknown'].append([
                    label if logins.count(reader['user_name']) > 1 else reader['user_name'],
                    reader['registered_as'] | map(attribute='name') | join(', ')
                        or (count(reader['days_reading'], 'day') if reader['days_reading'] else '-'),
                    [rhythm, reader['client'], 'by a view' if reader['matched_by'] == 'view'] | select | join(', '),
                    reader['queries'],
                    local_time(reader['last_seen'])[:10] if reader['last_seen'] else '-',
                    'all' if '*' in reader['columns'] else 'not known' if not reader['has_columns']
                        else some_of(reader['columns'], most) or 'none',
                ]) %}
            {% endif %}
        {% endfor %}
    {% endfor %}

    {% set covered = 'Matched by text in ' ~ window['log'] ~ ', which covers no known window.' %}
    {% if window['start'] %}
        {% set delay = count(window['delay_minutes'], 'minute') %}
        {% set how = 'Recorded, or matched by text, in ' if window['has_recorded_reads'] else 'Matched by text in ' %}
        {% set covered = how ~ window['log'] ~ '. Of the last ' ~ count(window['days'], 'day') ~ ' it covers '
            ~ local_time(window['start']) ~ ' to ' ~ local_time(window['end'])
            ~ ', with queries on ' ~ count(window['covered_days'], 'day') ~ '.'
            ~ (' A query may take ' ~ delay ~ ' to show.' if window['delay_minutes']) %}
    {% endif %}

    {% set others = answer['other_readers'] | map(attribute='user_name') | list %}
    {% set shared = ['Pattern', 'Queries', 'Last read', 'Columns'] %}
    {% set blocks = [
        {
            'headline': dbt_impact.subject_text(answer) ~ ': ' ~ count(readers | length, 'reader') ~ ', '
                ~ lines['known'] | length ~ ' accounted for, ' ~ lines['unknown'] | length ~ ' not.',
            'completeness': dbt_impact.completeness_text(answer),
        },
        {'text': covered},
        {'warnings': answer['warnings']},
        {'title': 'Not accounted for', 'header': ['Reader', 'Reading for'] + shared, 'rows': lines['unknown']},
        {'title': 'Accounted for', 'header': ['Reader', 'Registered as'] + shared, 'rows': lines['known']},
        {'text': 'Views and functions on it that dbt does not build: ' ~ some_of(answer['views'], 2 * most) ~ '.'}
            if answer['views'] else none,
        {'text': 'Read only other columns: ' ~ some_of(others, 2 * most) ~ '.'} if others else none,
        {'title': 'Failed attempts, which are not reads', 'list': lines['attempts']},
        {'title': 'Read it before this window', 'list': lines['earlier_readers']},
    ] %}
    {% for name, seed in (answer['register'] or {}).items() %}
        {% set place = 'add to ' ~ seed['input'] if seed['input']
            else 'save as a seed and name it in impact_' ~ name ~ '_input' %}
        {% set title = 'And ' ~ place if not loop.first
            else 'To register the scheduled ones, ' ~ place ~ ', then fill in owner and audience' %}
        {% set missing = seed['new_columns'] | join(' and ') %}
        {% do blocks.append({
            'title': title ~ (' (its header needs ' ~ missing ~ ' at the end)' if missing),
            'code': seed['rows'] if seed['input'] else [seed['header']] + seed['rows'],
        }) %}
    {% endfor %}
    {{ return(blocks + dbt_impact.coverage_and_gap_blocks(answer, format)) }}
{% endmacro %}
