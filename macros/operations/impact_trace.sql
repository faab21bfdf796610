{% macro impact_trace(
    table=none, column=none, term=none, check=none, max_hops=none, format=none, to=none, detail=none
) %}
    {% do dbt_impact.print_answer('impact_trace', format, {
        'table': table, 'column': column, 'term': term, 'check': check, 'max_hops': max_hops, 'to': to,
        'detail': detail,
    }, kwargs, find=dbt_impact._impact_trace_answer, layout=dbt_impact.impact_trace_blocks) %}
{% endmacro %}


{% macro _impact_trace_answer(registry, table=none, column=none, term=none, check=none, max_hops=none, to=none) %}
    {% set check = dbt_impact.flag_argument('check', check) %}
    {% set asked = dbt_impact.find_question(registry, table, column, term) %}
    {% set subjects, question = asked['subjects'], asked['keys'] %}

    {% set starts = [] %}
    {% for subject in subjects %}
        {% if subject['is_unverified'] and subject['asset']['parse_state'] is none %}
            {# A dashboard has no columns of its own: all that it reads is traced. #}
            {% do starts.append(dict(subject, column='*', is_unverified=false)) %}
        {% elif subject['asset']['parse_state'] == 'resolved' and subject['column_state'] == 'present'
            and not subject['is_parsed'] %}
            {# The table has a column that the model's SQL does not give, so any parent may have filled it. #}
            {% do starts.append(dict(subject, is_unverified=true)) %}
        {% else %}
            {% do starts.append(subject) %}
        {% endif %}
    {% endfor %}

    {% set starts = dbt_impact.with_members(registry, starts) %}
    {% set hits = dbt_impact.reached_assets(registry, 'upstream', starts)['hit'] %}
    {% set by_effect = none if to is none else dbt_impact.reached_assets(registry, 'upstream', starts, paths='by_effect') %}
    {% set cut = dbt_impact.within_hops(hits, max_hops) %}
    {% set found = dbt_impact.check_trace(registry, subjects, hits, cut['shown']) if check
        else {'suspects': [], 'checked': none, 'gaps': []} %}
    {% set to_scan = dbt_impact.traced_assets(subjects, cut['shown']).values() | selectattr('has_table') | list %}
    {{ return(dict(
        question,
        direction='upstream',
        upstream=cut['shown'],
        counts=dbt_impact.count_hits(cut['shown']),
        relations_to_scan=to_scan | length,
        checked=found['checked'],
        suspects=found['suspects'],
        complete=dbt_impact.count_hits(hits)['unknown'] == 0,
        gaps=found['gaps'] + cut['gaps'] + dbt_impact.question_gaps(registry, 'upstream', subjects, hits),
        **dict(cut['keys'], **dbt_impact.way_to(registry, 'upstream', subjects, by_effect, to))
    )) }}
{% endmacro %}
