{% macro impact_trace_blocks(answer, format) %}
    {% set hits = answer['upstream'] %}
    {% set folded = dbt_impact.folded_hits(hits, format) %}
    {% set rows = [] %}
    {% for hit in folded['rows'] %}
        {% do rows.append([
            hit['name'], hit['asset_type'], hit['effects'] | join(', '), hit['hops'],
            dbt_impact.some_of(hit['columns'], 6 if format == 'text' else hit['columns'] | length) or '-',
            hit['owner'] or '-',
        ]) %}
    {% endfor %}
    {{ return([
        dbt_impact.headline_block(
            dbt_impact.subject_text(answer) ~ ': ' ~ (hits | length + answer['beyond_max_hops']) ~ ' upstream.'
            ~ dbt_impact.suspects_text(answer),
            dbt_impact.completeness_text(answer),
        ),
        dbt_impact.paragraph_block(dbt_impact.summary_text(answer)),
    ] + dbt_impact.warning_blocks(answer) + dbt_impact.check_blocks(answer, format) + [
        dbt_impact.table_block(['Asset', 'Type', 'Effect', 'Hops', 'Columns', 'Owner'], rows),
        dbt_impact.list_block('More pipeline models', folded['folds']),
        dbt_impact.paragraph_block(
            'To look for the cause, add check: true. It would scan '
            ~ dbt_impact.count_text(answer['relations_to_scan'], 'relation') ~ ', for counts only.'
            if answer['checked'] is none and answer['relations_to_scan'] else none
        ),
    ] + dbt_impact.trust_blocks(answer, format)) }}
{% endmacro %}


{% macro suspects_text(answer) %}
    {% set names = answer['suspects'] | map(attribute='name') | list %}
    {% if answer['checked'] is none %}
        {{ return('') }}
    {% elif not names %}
        {{ return(' The counts show no suspect.') }}
    {% endif %}
    {{ return((' Suspect: ' if names | length == 1 else ' Suspects: ') ~ dbt_impact.some_of(names, 3) ~ '.') }}
{% endmacro %}


{# Each suspect, then the counts. Text gives a row only to what is odd once there are many. #}
{% macro check_blocks(answer, format) %}
    {% if answer['checked'] is none %}
        {{ return([]) }}
    {% endif %}
    {% set blocks = [] %}
    {% for suspect in answer['suspects'] %}
        {% do blocks.append(dbt_impact.suspect_block(suspect)) %}
    {% endfor %}

    {% set checked = answer['checked'] %}
    {% set rows = [] %}
    {% for relation in checked if relation['findings'] or relation['problem'] or format != 'text' or checked | length <= 15 %}
        {% do rows.append([
            relation['name'],
            '-' if relation['problem'] else relation['rows'],
            '-' if relation['usual_rows'] is none else '%.0f' | format(relation['usual_rows']),
            'not counted' if relation['problem']
                else dbt_impact.some_of(relation['findings'] | map(attribute='text') | list, 3) or 'sound',
        ]) %}
    {% endfor %}
    {% set counted = checked | rejectattr('problem') | list %}
    {% set compared = counted | selectattr('usual_rows') | list %}
    {{ return(blocks + [
        dbt_impact.table_block(['Relation', 'Rows', 'Usual', 'Finding'], rows),
        dbt_impact.paragraph_block(
            'Scanned ' ~ dbt_impact.count_text(counted | length, 'relation') ~ ', for counts only; '
            ~ compared | length ~ ' had recent figures to compare with.'
            ~ (' Without them only an empty table or an all-null column shows. A refresh records them for'
                ~ ' tier 1 assets and their ancestors.' if compared | length < counted | length else '')
        ),
    ]) }}
{% endmacro %}


{% macro suspect_block(suspect) %}
    {% set entries = [] %}
    {% for finding in suspect['findings'] %}
        {% do entries.append('Found: ' ~ finding['text'] ~ '.') %}
    {% endfor %}
    {% for use in suspect['inspects'] %}
        {% do entries.append(
            ('It' if use['inspected_in'] == suspect['name'] else use['inspected_in'] ~ ', which feeds it,')
            ~ ' chooses rows by ' ~ use['name'] ~ '.' ~ use['column'] ~ (' (' ~ use['clause'] ~ ')' if use['clause'] else '') ~ '.'
        ) %}
    {% endfor %}
    {% if suspect['unjudged_parents'] %}
        {% do entries.append(
            'The cause may also be in what could not be counted or compared: '
            ~ dbt_impact.some_of(suspect['unjudged_parents'] | map(attribute='name') | list, 6) ~ '.'
        ) %}
    {% endif %}
    {{ return(dbt_impact.list_block(
        'Suspect ' ~ suspect['name'] ~ (', owned by ' ~ suspect['owner'] if suspect['owner'] else ''), entries
    )) }}
{% endmacro %}
