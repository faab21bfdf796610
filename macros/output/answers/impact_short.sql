{# What follows the headline of `impact` as text. It fits one screen, and `detail: full` has the rest. #}
{% macro short_impact_blocks(answer, what_ran) %}
    {% set some_of, count_text = dbt_impact.some_of, dbt_impact.count_text %}
    {% set broken_ids = set(answer['broken'] | map(attribute='asset_id')) %}
    {% set groups = {
        'consumer': [], 'reader': [], 'inherited': [], 'blocked': [], 'unknown': [], 'semantic': [], 'bi': [], 'defined': [],
    } %}
    {% for hit in answer['affected'] %}
        {# Nothing after a failing model is built, so no other effect reaches it. #}
        {% set effects = ['breaks'] if hit['asset_id'] in broken_ids
            else ['blocked'] if 'blocked' in hit['effects'] else hit['effects'] %}
        {% set group = 'consumer' if hit['audience'] != 'pipeline' or hit['on_incident']
            else none if effects == ['breaks']
            else 'semantic' if hit['resource_type'] == 'semantic_model'
            else ('defined' if effects == ['mention'] else 'bi') if hit['resource_type'] in ('bi_dataset', 'bi_extract')
            else 'reader' if effects | reject('in', groups) | list
            else effects[-1] %}
        {% do groups[group].append(hit if effects is sameas hit['effects'] else dict(hit, effects=effects)) if group %}
    {% endfor %}

    {% set consumers, readers = [], [] %}
    {% for hit in groups['consumer'][:12] %}
        {% do consumers.append([
            hit['name'], hit['asset_type'], hit['audience'], dbt_impact.decision_text(hit), hit['effects'] | join(', '),
            dbt_impact.columns_text(hit, 2), hit['owner'] or ('-' if hit['audience'] == 'pipeline' else 'NO OWNER'),
        ]) %}
    {% endfor %}
    {% set most = 8 if consumers | length + answer['broken'] | length < 8 else 4 %}
    {% for hit in groups['reader'][:most] %}
        {% do readers.append([
            hit['name'], hit['materialization'] or hit['asset_type'], hit['effects'] | join(', '),
            dbt_impact.columns_text(hit, 2), hit['owner'] or '-',
        ]) %}
    {% endfor %}

    {% set lines, rest = [], groups['consumer'][12:] %}
    {% if rest %}
        {% set counts = [] %}
        {% for _, alike in rest | groupby('audience_rank') %}
            {% do counts.append(alike | length ~ ' ' ~ alike[0]['audience']) %}
        {% endfor %}
        {% do lines.append(count_text(rest | length, 'more consumer') ~ ' (' ~ counts | join(', ') ~ '), by owner:') %}
        {% set by_owner = {} %}
        {% for hit in rest %}
            {% do by_owner.setdefault(hit['owner'] or 'NO OWNER', []).append(hit) %}
        {% endfor %}
        {% for owner, hits in (by_owner.items() | list)[:5] %}
            {% do lines.append(dbt_impact._names_line('  ' ~ owner, hits)) %}
        {% endfor %}
        {% do lines.append('  Also ' ~ some_of((by_owner | list)[5:], 6) ~ '.') if by_owner | length > 5 %}
    {% endif %}
    {% for hits, label in [
        (groups['reader'][most:], 'More that use it'), (groups['semantic'], 'Through semantic models'),
        (groups['bi'], 'Through BI datasets'), (groups['defined'], 'Only defined in BI datasets'),
        (groups['inherited'], 'Inherited'), (groups['blocked'], 'Blocked'), (groups['unknown'], 'Unknown'),
    ] if hits %}
        {% do lines.append(dbt_impact._names_line(label, hits)) %}
    {% endfor %}
    {% if answer['tests'] %}
        {% set tested = answer['tests'] | map(attribute='asset_id') | unique | list | length %}
        {% do lines.append(
            'Tests: ' ~ count_text(answer['tests'] | length, 'data test') ~ ' on ' ~ count_text(tested, 'table') ~ '.'
        ) %}
    {% elif answer['affected'] %}
        {% do lines.append('Tests: no data test touches it.') %}
    {% endif %}

    {{ return([
        {'header': ['Consumer', 'Type', 'Audience', 'On incident', 'Effect', 'Columns', 'Owner'], 'rows': consumers},
        dbt_impact.tile_block(groups['consumer'][:12], 2) if consumers else none,
        {'header': ['Model', 'Type', 'Effect', 'Columns', 'Owner'], 'rows': readers},
    ] + what_ran + dbt_impact.short_trust_blocks(answer, lines + dbt_impact._rebuild_lines(answer))) }}
{% endmacro %}


{# "Inherited (9): a, b and 7 more.", with as many names as fit the line. #}
{% macro _names_line(label, hits) %}
    {% set names = hits | map(attribute='name') | list %}
    {% for count in range([names | length, 12] | min, 0, -1) %}
        {% set line = label ~ ' (' ~ names | length ~ '): ' ~ dbt_impact.some_of(names, count) ~ '.' %}
        {% if line | length <= 100 or count == 1 %}
            {{ return(line) }}
        {% endif %}
    {% endfor %}
{% endmacro %}


{% macro _rebuild_lines(answer) %}
    {% set selector = answer['rebuild_selector'] %}
    {% if not selector %}
        {{ return(['Rebuild: no dbt model needs it.'] if answer['affected'] else []) }}
    {% endif %}
    {# A command is shown only if it fits on its line, so that it can be copied. #}
    {% set command = 'Rebuild: dbt build -s ' ~ selector %}
    {% set lines = [command if command | length <= 100 else 'Rebuild: '
        ~ dbt_impact.count_text(selector.split(' ') | length, 'model') ~ '. '
        ~ dbt_impact.argument_text('detail', 'full') ~ ' prints the command.'] %}
    {% for repair, advice in [('full_refresh', 'need --full-refresh'), ('by_hand', 'must be corrected by hand')] %}
        {% set names = answer['keeps_bad_rows'] | selectattr('repair', 'eq', repair) | map(attribute='name') | list %}
        {% do lines.append(
            'These keep their bad rows, and ' ~ advice ~ ': ' ~ dbt_impact.some_of(names, 3) ~ '. '
            ~ 'That can lose history, so read ' ~ dbt_impact.argument_text('detail', 'full') ~ ' first.'
        ) if names %}
    {% endfor %}
    {{ return(lines) }}
{% endmacro %}
