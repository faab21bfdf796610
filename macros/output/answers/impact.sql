{% macro impact_blocks(answer, format) %}
    {% set hits = answer['affected'] %}
    {% set blocked = answer['blocked_by_drop'] | length %}
    {% set folded = dbt_impact.folded_hits(hits, format) %}
    {% set rows = [] %}
    {% for hit in folded['rows'] %}
        {% do rows.append([
            hit['name'], hit['audience'], dbt_impact.decision_text(hit), hit['effects'] | join(', '), hit['hops'],
            hit['owner'] or ('-' if hit['audience'] == 'pipeline' else 'NO OWNER'),
        ]) %}
    {% endfor %}

    {% set present = hits | map(attribute='effects') | sum(start=[]) %}
    {% set advice = [] %}
    {% for effect, text in dbt_impact.effect_advice().items() if effect in present %}
        {% do advice.append(effect ~ ': ' ~ text) %}
    {% endfor %}

    {% set summary = [
        'It has no dependants that the registry knows of.' if not hits,
        dbt_impact.summary_text(answer),
        ('A drop would block ' ~ blocked ~ ' more.' if blocked else 'A drop would reach no further.')
            if answer['change'] == 'values' and answer['column'] and (blocked or answer['counts']['direct']),
    ] %}
    {% set tests = answer['tests'] | map(attribute='name') | list %}
    {% set tests = dbt_impact.some_of(tests, 10 if format == 'text' else tests | length) %}
    {{ return([
        {
            'headline': dbt_impact.subject_text(answer) ~ ': ' ~ (hits | length + answer['beyond_max_hops'])
                ~ ' affected, ' ~ answer['unaffected'] | length ~ ' unaffected.',
            'completeness': dbt_impact.completeness_text(answer),
        },
        {'text': summary | select | join(' ')},
        {'warnings': answer['warnings']},
        {'header': ['Asset', 'Audience', 'On incident', 'Effect', 'Hops', 'Owner'], 'rows': rows, 'of_assets': true},
        {'title': 'More pipeline models', 'list': folded['folds']},
    ] + (dbt_impact.what_ran_blocks(answer, format) if answer['since'] else []) + [
        {'title': 'What each effect asks of its owner', 'list': advice},
        {'text': 'Data tests that touch it: ' ~ (tests or 'none') ~ '.'},
    ] + dbt_impact._rebuild_blocks(answer, format) + dbt_impact.coverage_and_gap_blocks(answer, format)) }}
{% endmacro %}


{# The command that rebuilds the affected models, and what to do about those that it leaves with bad rows. #}
{% macro _rebuild_blocks(answer, format) %}
    {% set selector = answer['rebuild_selector'] %}
    {% if not selector %}
        {{ return([{'text': 'No dbt model needs a rebuild.'}]) }}
    {% endif %}
    {% set lines = (('dbt build -s ' ~ selector) | wordwrap(96, false, ' \\\n  ', false)).split('\n') %}
    {% set command = {'title': 'Rebuild the affected models', 'code': lines} %}
    {% if format == 'text' and lines | length > 8 %}
        {% set count = selector.split(' ') | length %}
        {% set command = {'text': 'Rebuild ' ~ count ~ ' models: the selector is rebuild_selector in format: json.'} %}
    {% endif %}

    {% set entries = [] %}
    {% for repair, advice in [
        ('full_refresh', 'add --full-refresh to the command. That builds each table anew from what its parents hold'
            ~ ' now, so it loses the rows, and the earlier values, that they no longer have. To keep those, delete or'
            ~ ' correct the bad rows and load that period again.'),
        ('by_hand', '--full-refresh passes over a snapshot, and over a model with full_refresh: false. Delete or'
            ~ ' correct the bad rows with SQL before the command; in a snapshot, also reopen the versions that they'
            ~ ' closed. Dropping the table instead loses all of its history.'),
    ] %}
        {% set names = answer['keeps_bad_rows'] | selectattr('repair', 'eq', repair) | map(attribute='name') | list %}
        {% set most = 10 if format == 'text' else names | length %}
        {% do entries.append(dbt_impact.some_of(names, most) ~ ': ' ~ advice) if names %}
    {% endfor %}
    {{ return([
        command, {'title': 'That alone leaves the bad rows in these, and in what is built from them', 'list': entries},
    ]) }}
{% endmacro %}
