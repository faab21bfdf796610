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
    {% for effect, text in dbt_impact.effect_names().items() if effect in present %}
        {% do advice.append(effect ~ ': ' ~ text) %}
    {% endfor %}

    {% set tests = answer['tests'] | map(attribute='name') | list %}
    {{ return([
        dbt_impact.headline_block(
            dbt_impact.subject_text(answer) ~ ': ' ~ (hits | length + answer['beyond_max_hops']) ~ ' affected, '
            ~ answer['unaffected'] | length ~ ' unaffected.',
            dbt_impact.completeness_text(answer),
        ),
        dbt_impact.paragraph_block([
            dbt_impact.summary_text(answer) if hits else 'It has no dependants that the registry knows of. ' ~ dbt_impact.summary_text(answer),
            ('A drop would block ' ~ blocked ~ ' more.' if blocked else 'A drop would reach no further.')
                if answer['change'] == 'values' and answer['column'] and (blocked or answer['counts']['direct']),
        ] | select | map('trim') | join(' ')),
    ] + dbt_impact.warning_blocks(answer) + [
        dbt_impact.table_block(['Asset', 'Audience', 'On incident', 'Effect', 'Hops', 'Owner'], rows),
        dbt_impact.list_block('More pipeline models', folded['folds']),
    ] + (dbt_impact.what_ran_blocks(answer, format) if answer['since'] else []) + [
        dbt_impact.list_block('What each effect asks of its owner', advice),
        dbt_impact.paragraph_block('Data tests that touch it: ' ~ (
            dbt_impact.some_of(tests, 10 if format == 'text' else tests | length) or 'none'
        ) ~ '.'),
        dbt_impact.rebuild_block(answer['rebuild_selector'], format),
        dbt_impact.kept_rows_block(answer['keeps_bad_rows'], format),
    ] + dbt_impact.trust_blocks(answer, format)) }}
{% endmacro %}


{% macro rebuild_block(selector, format) %}
    {% if not selector %}
        {{ return(dbt_impact.paragraph_block('No dbt model needs a rebuild.')) }}
    {% endif %}
    {% set lines = (('dbt build -s ' ~ selector) | wordwrap(96, false, ' \\\n  ', false)).split('\n') %}
    {% if format == 'text' and lines | length > 8 %}
        {{ return(dbt_impact.paragraph_block(
            'Rebuild ' ~ selector.split(' ') | length ~ ' models: the selector is rebuild_selector in format: json.'
        )) }}
    {% endif %}
    {{ return(dbt_impact.code_block('Rebuild the affected models', lines)) }}
{% endmacro %}


{% macro kept_rows_block(keeping, format) %}
    {% set entries = [] %}
    {% for repair, advice in [
        ('full_refresh', 'add --full-refresh to the command. That builds each table anew from what its parents hold now, so'
            ~ ' it loses the rows, and the earlier values, that they no longer have. To keep those, delete or correct'
            ~ ' the bad rows and load that period again.'),
        ('by_hand', '--full-refresh passes over a snapshot, and over a model with full_refresh: false. Delete or correct'
            ~ ' the bad rows with SQL before the command; in a snapshot, also reopen the versions that they closed.'
            ~ ' Dropping the table instead loses all of its history.'),
    ] %}
        {% set names = keeping | selectattr('repair', 'eq', repair) | map(attribute='name') | list %}
        {% if names %}
            {% do entries.append(dbt_impact.some_of(names, 10 if format == 'text' else names | length) ~ ': ' ~ advice) %}
        {% endif %}
    {% endfor %}
    {{ return(dbt_impact.list_block('That alone leaves the bad rows in these, and in what is built from them', entries)) }}
{% endmacro %}
