{% macro impact(
    table=none, column=none, term=none, change=none, since=none, max_hops=none, fail_on=none, format=none, to=none,
    detail=none, changes=none
) %}
    {% set answer = dbt_impact.print_answer('impact', format, {
        'table': table, 'column': column, 'term': term, 'change': change, 'since': since,
        'max_hops': max_hops, 'fail_on': fail_on, 'to': to, 'detail': detail, 'changes': changes,
    }, kwargs, find=dbt_impact._impact_answer, layout=dbt_impact.impact_blocks) %}

    {% set sentences = [] %}
    {% for reason, verb, advice in [
        ('affected', 'is',
            'Agree the change with the owners, or register an unclassified consumer with its audience.'),
        ('not_refreshed', 'may be',
            'The project has changed there since the refresh, so the registry cannot clear that. Refresh it.'),
        ('not_resolved', 'may be',
            'A registration or an import did not resolve, so the registry cannot clear that. Correct it, and refresh.'),
    ] %}
        {% set names = answer['failing'] | selectattr('reason', 'eq', reason) | map(attribute='name') | list %}
        {% do sentences.append(
            'fail_on: ' ~ fail_on ~ ' ' ~ verb ~ ' met by ' ~ dbt_impact.some_of(names, 10).rstrip('.') ~ '. ' ~ advice
        ) if names %}
    {% endfor %}
    {% do dbt_impact.raise_error(sentences | join(' ')) if answer['failing'] %}
{% endmacro %}


{% macro _impact_answer(registry, table, column, term, change, since, max_hops, fail_on, to, changes) %}
    {% set since = none if since is none else dbt_impact.past_time_argument('since', since) %}
    {% if changes is not none and [table, column, term, change] | reject('none') | list %}
        {% do dbt_impact.raise_error('give changes alone: each of its entries has a table, a column and a change.') %}
    {% endif %}
    {% set asked = dbt_impact.find_question(registry, table, column, term) if changes is none
        else dbt_impact.find_changes(registry, changes) %}
    {{ return(dbt_impact.blast_radius(registry, asked, change, since, max_hops, fail_on, to,
        with_paths=since or to is not none or not registry['is_for_short_text'])) }}
{% endmacro %}
