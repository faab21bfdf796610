{% macro impact(table=none, column=none, term=none, change=none, since=none, max_hops=none, fail_on=none, format=none) %}
    {% set answer = dbt_impact.print_answer('impact', format, {
        'table': table, 'column': column, 'term': term, 'change': change, 'since': since,
        'max_hops': max_hops, 'fail_on': fail_on,
    }, kwargs, dbt_impact.impact_answer, dbt_impact.impact_blocks) %}
    {% if answer['failing'] %}
        {% do dbt_impact.raise_error(dbt_impact.fail_on_message(answer)) %}
    {% endif %}
{% endmacro %}


{# No answer shows the hits in hidden packages. A caller that needs them gives a list as `hidden`. #}
{% macro impact_answer(
    registry, table=none, column=none, term=none, change=none, since=none, max_hops=none, fail_on=none, hidden=none
) %}
    {% set since = dbt_impact.past_time_argument('since', since) %}
    {% set asked = dbt_impact.find_question(registry, table, column, term) %}
    {% set subjects, question = asked['subjects'], asked['keys'] %}
    {% set change = dbt_impact.choice_argument('change', change, ['values', 'drop', 'rename'])
        or ('drop' if question['column_state'] == 'dropped' or question['asset_state'] == 'departed' else 'values') %}
    {% set change = 'drop' if change == 'rename' else change %}

    {% set found = dbt_impact.reached_assets(registry, 'downstream', subjects, is_drop=change == 'drop') %}
    {% set hits = found['hit'] %}
    {% set with_hidden = hits + found['hidden'] %}
    {% do hidden.extend(found['hidden']) if hidden is not none %}
    {% set runs = dbt_impact.add_what_ran(registry, subjects, with_hidden, since, change) if since else {} %}
    {% set cut = dbt_impact.within_hops(hits, max_hops) %}
    {% set rebuilt = with_hidden | rejectattr('materialization', 'eq', 'ephemeral') | map(attribute='selector') | select %}

    {% set gaps = dbt_impact.question_gaps(registry, 'downstream', subjects, with_hidden) %}
    {{ return(dict(
        question,
        direction='downstream',
        change=change,
        since=dbt_impact.iso_time(since),
        other_readers=runs.get('other_readers', []),
        warnings=runs.get('warnings', []),
        affected=cut['shown'],
        unaffected=found['spared'],
        counts=dbt_impact.count_hits(cut['shown']),
        blocked_by_drop=found['blocked'],
        tests=dbt_impact.tests_touching(subjects, hits),
        rebuild_selector=rebuilt | sort | join(' ') or none,
        keeps_bad_rows=dbt_impact.keeping_bad_rows(with_hidden),
        fail_on=fail_on,
        failing=dbt_impact.failing_assets(registry, subjects, found, gaps, fail_on),
        complete=not dbt_impact.has_unknown(hits),
        gaps=cut['gaps'] + gaps,
        **cut['keys']
    )) }}
{% endmacro %}
