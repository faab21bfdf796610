{% macro impact(
    table=none, column=none, term=none, change=none, since=none, max_hops=none, fail_on=none, format=none
) %}
    {% set answer = dbt_impact.print_answer('impact', format, {
        'table': table, 'column': column, 'term': term, 'change': change, 'since': since,
        'max_hops': max_hops, 'fail_on': fail_on,
    }, kwargs, find=dbt_impact.impact_answer, layout=dbt_impact.impact_blocks) %}

    {% set sentences = [] %}
    {% for reason, verb, advice in [
        ('affected', 'is',
            'Agree the change with the owners, or register an unclassified consumer with its audience.'),
        ('not_refreshed', 'may be',
            'The project has changed there since the refresh, so the registry cannot clear that. Refresh it.'),
        ('not_resolved', 'may be',
            'A registration did not resolve, so the registry cannot clear that. Correct it, and refresh.'),
    ] %}
        {% set names = answer['failing'] | selectattr('reason', 'eq', reason) | map(attribute='name') | list %}
        {% do sentences.append(
            'fail_on: ' ~ fail_on ~ ' ' ~ verb ~ ' met by ' ~ dbt_impact.some_of(names, 10).rstrip('.') ~ '. ' ~ advice
        ) if names %}
    {% endfor %}
    {% do dbt_impact.raise_error(sentences | join(' ')) if answer['failing'] %}
{% endmacro %}
