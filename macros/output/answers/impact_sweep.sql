{% macro impact_sweep_blocks(answer, format) %}
    {% set readers = answer['readers'] %}
    {% set unknown = readers | rejectattr('registered_as') | list %}
    {% set known = readers | selectattr('registered_as') | list %}
    {% set most = 6 if format == 'text' else 100000 %}

    {% set logins = readers | map(attribute='user_name') | list %}
    {% set unknown_rows, known_rows = [], [] %}
    {% for reader in readers %}
        {% set columns = 'all' if '*' in reader['columns'] else 'not known' if not reader['has_columns']
            else dbt_impact.some_of(reader['columns'], most) or 'none' %}
        {% set pattern = [dbt_impact.rhythm_text(reader), reader['client'], 'by a view' if reader['matched_by'] == 'view'] | select | join(', ') %}
        {% set about = reader['registered_as'] | map(attribute='name') | join(', ') or (
            dbt_impact.count_text(reader['days_reading'], 'day') if reader['days_reading'] else '-'
        ) %}
        {% do (known_rows if reader['registered_as'] else unknown_rows).append([
            dbt_impact.reader_label(reader) if logins.count(reader['user_name']) > 1 else reader['user_name'],
            about, pattern, reader['queries'],
            dbt_impact.local_time(reader['last_seen'])[:10] if reader['last_seen'] else '-', columns,
        ]) %}
    {% endfor %}

    {% set attempts, earlier = [], [] %}
    {% for reader in answer['attempts'] %}
        {% do attempts.append(
            dbt_impact.reader_label(reader) ~ ': ' ~ reader['attempts'] ~ ', the last at '
            ~ dbt_impact.local_time(reader['last_attempt_at'])
        ) %}
    {% endfor %}
    {% for reader in answer['earlier_readers'] %}
        {% do earlier.append(
            dbt_impact.reader_label(reader) ~ ': ' ~ dbt_impact.rhythm_text(reader)
            ~ ', last at ' ~ dbt_impact.local_time(reader['last_seen']) ~ (', not registered' if not reader['registered_as'])
        ) %}
    {% endfor %}

    {% set others = answer['other_readers'] | map(attribute='user_name') | list %}
    {% set shared = ['Pattern', 'Queries', 'Last read', 'Columns'] %}
    {{ return([
        dbt_impact.headline_block(
            dbt_impact.subject_text(answer) ~ ': ' ~ dbt_impact.count_text(readers | length, 'reader') ~ ', '
            ~ known | length ~ ' accounted for, ' ~ unknown | length ~ ' not.',
            dbt_impact.completeness_text(answer),
        ),
        dbt_impact.paragraph_block(dbt_impact.window_text(answer['window'])),
    ] + dbt_impact.warning_blocks(answer) + [
        dbt_impact.table_block(['Reader', 'Reading for'] + shared, unknown_rows, 'Not accounted for'),
        dbt_impact.table_block(['Reader', 'Registered as'] + shared, known_rows, 'Accounted for'),
        dbt_impact.paragraph_block(
            'Views and functions on it that dbt does not build: ' ~ dbt_impact.some_of(answer['views'], 2 * most) ~ '.'
            if answer['views'] else none
        ),
        dbt_impact.paragraph_block('Read only other columns: ' ~ dbt_impact.some_of(others, 2 * most) ~ '.' if others else none),
        dbt_impact.list_block('Failed attempts, which are not reads', attempts),
        dbt_impact.list_block('Read it before this window', earlier),
    ] + dbt_impact.register_blocks(answer['register']) + dbt_impact.trust_blocks(answer, format)) }}
{% endmacro %}


{% macro reader_label(reader) %}
    {{ return(reader['user_name'] ~ (' (' ~ reader['role_name'] ~ ')' if reader['role_name'] else '')) }}
{% endmacro %}


{% macro rhythm_text(reader) %}
    {{ return(reader['cadence'] or reader['pattern'] | replace('_', ' ')) }}
{% endmacro %}


{% macro window_text(window) %}
    {% if not window['start'] %}
        {{ return('Matched by text in ' ~ window['log'] ~ ', which covers no known window.') }}
    {% endif %}
    {{ return(
        ('Recorded, or matched by text, in ' if window['has_recorded_reads'] else 'Matched by text in ')
        ~ window['log'] ~ '. Of the last ' ~ dbt_impact.count_text(window['days'], 'day')
        ~ ' it covers ' ~ dbt_impact.local_time(window['start']) ~ ' to ' ~ dbt_impact.local_time(window['end'])
        ~ ', with queries on ' ~ dbt_impact.count_text(window['covered_days'], 'day') ~ '.'
        ~ (' A query may take ' ~ dbt_impact.count_text(window['delay_minutes'], 'minute') ~ ' to show.' if window['delay_minutes'] else '')
    ) }}
{% endmacro %}


{% macro register_blocks(register) %}
    {% set blocks = [] %}
    {% for name, lines in (register or {}).items() %}
        {% set place = 'add to ' ~ lines['input'] if lines['input'] else 'save as a seed and name it in impact_' ~ name ~ '_input' %}
        {% do blocks.append(dbt_impact.code_block(
            ('To register the scheduled ones, ' ~ place ~ ', then fill in owner and audience' if loop.first else 'And ' ~ place)
            ~ (' (its header needs ' ~ lines['new_columns'] | join(' and ') ~ ' at the end)' if lines['new_columns'] else ''),
            lines['rows'] if lines['input'] else [lines['header']] + lines['rows'],
        )) %}
    {% endfor %}
    {{ return(blocks) }}
{% endmacro %}
