{% macro impact_trace_blocks(answer, format) %}
    {% set folded = dbt_impact.folded_hits(answer['upstream'], format) %}
    {% set rows = [] %}
    {% for hit in folded['rows'] %}
        {% set columns = dbt_impact.some_of(hit['columns'], 6 if format == 'text' else hit['columns'] | length) %}
        {% do rows.append([
            hit['name'], hit['asset_type'], hit['effects'] | join(', '), hit['hops'],
            columns or '-', hit['owner'] or '-',
        ]) %}
    {% endfor %}

    {% set is_checked = answer['checked'] is not none %}
    {% set names = answer['suspects'] | map(attribute='name') | list %}
    {% set suspects = '' if not is_checked
        else ' The counts show no suspect.' if not names
        else (' Suspect: ' if names | length == 1 else ' Suspects: ') ~ dbt_impact.some_of(names, 3) ~ '.' %}
    {% set total = answer['upstream'] | length + answer['beyond_max_hops'] %}
    {% set top = [
        {
            'headline': dbt_impact.subject_text(answer) ~ ': ' ~ total ~ ' upstream.' ~ suspects,
            'completeness': dbt_impact.completeness_text(answer),
        },
        {'text': dbt_impact.summary_text(answer)},
        {'warnings': answer['warnings']},
    ] + dbt_impact.way_blocks(answer) + (dbt_impact._check_blocks(answer, format) if is_checked else []) %}
    {% set listing = [
        {'header': ['Asset', 'Type', 'Effect', 'Hops', 'Columns', 'Owner'], 'rows': rows, 'of_assets': true},
        {'title': 'More pipeline models', 'list': folded['folds']},
        {'text': 'To look for the cause, add ' ~ dbt_impact.argument_text('check', 'true') ~ '. It would scan '
            ~ dbt_impact.count_text(answer['relations_to_scan'], 'relation') ~ ', for counts only.'
        } if not is_checked and answer['relations_to_scan'],
    ] %}
    {% if format != 'text' %}
        {{ return(top + listing + dbt_impact.coverage_and_gap_blocks(answer, format)) }}
    {% endif %}
    {{ return(top + ([] if answer['to'] else listing) + dbt_impact.short_trust_blocks(answer, [])) }}
{% endmacro %}


{# Each suspect, then the counts. With over 15 relations, text lists only those that have something to report. #}
{% macro _check_blocks(answer, format) %}
    {% set blocks = [] %}
    {% for suspect in answer['suspects'] %}
        {% set lines = [] %}
        {% for finding in suspect['findings'] %}
            {% do lines.append('Found: ' ~ finding['text'] ~ '.') %}
        {% endfor %}
        {% for use in suspect['inspects'] %}
            {% set place = use['inspected_in'] %}
            {% set who = 'It' if place == suspect['name'] else place ~ ', which feeds it,' %}
            {% set clause = ' (' ~ use['clause'] ~ ')' if use['clause'] else '' %}
            {% do lines.append(who ~ ' chooses rows by ' ~ use['name'] ~ '.' ~ use['column'] ~ clause ~ '.') %}
        {% endfor %}
        {% do lines.append(
            'The cause may also be in what could not be counted or compared: '
            ~ dbt_impact.some_of(suspect['unjudged_parents'] | map(attribute='name') | list, 6) ~ '.'
        ) if suspect['unjudged_parents'] %}
        {% set owner = ', owned by ' ~ suspect['owner'] if suspect['owner'] else '' %}
        {% do blocks.append({'title': 'Suspect ' ~ suspect['name'] ~ owner, 'list': lines}) %}
    {% endfor %}

    {% set checked, rows = answer['checked'], [] %}
    {% for table in checked if table['findings'] or table['problem'] or format != 'text' or checked | length <= 15 %}
        {% do rows.append([
            table['name'],
            '-' if table['problem'] else table['rows'],
            '-' if table['usual_rows'] is none else '%.0f' | format(table['usual_rows']),
            'not counted' if table['problem']
                else dbt_impact.some_of(table['findings'] | map(attribute='text') | list, 3) or 'sound',
        ]) %}
    {% endfor %}
    {% set counted = checked | rejectattr('problem') | list %}
    {% set compared = counted | selectattr('usual_rows') | list %}
    {{ return(blocks + [
        {'header': ['Relation', 'Rows', 'Usual', 'Finding'], 'rows': rows},
        {'text': 'Scanned ' ~ dbt_impact.count_text(counted | length, 'relation') ~ ', for counts only; '
            ~ compared | length ~ ' had recent counts to compare with.'
            ~ (' Without them only an empty table or an all-null column shows. A refresh records them for'
                ~ ' tier 1 assets and their ancestors.' if compared | length < counted | length else '')},
    ]) }}
{% endmacro %}
