{#
    A table or a file of queries does not say when its collector was down. Only its statements show
    that it was on, so each silence between two of them is a hole unless it is usual for that log.
    Returns the spans without a hole. A usual silence is one of them, and `is_lull` if it is long.
    The live log is not cut at now: a later statement is what shows that it reaches now.
#}
{% macro unbroken_spans(history, source, since) %}
    {% set earliest = dbt_impact.timestamp_literal(dbt_impact.days_before(since, 8)) %}
    {% set query %}
        select min(moment) as first_at, max(moment) as last_at, max(is_live) as is_live
        from (
            {%- for column in ['first_at', 'last_at'] %}
            {{ 'union all' if not loop.first }}
            select {{ column }} as moment, 0 as is_live from {{ history }} where grain in ('log', 'table')
            {%- endfor %}
            {%- if source %}
            union all
            select started_at as moment, 1 as is_live from ({{ source['rows'] }}) as all_rows
            {%- endif %}
        ) as moments
        where moment >= {{ earliest }}
        group by {{ dbt.date_trunc('minute', 'moment') }}
        order by 1
    {% endset %}
    {% set minutes = dbt_impact.fetch_rows(query) %}
    {% for row in minutes %}
        {% do row.update(number=((row['first_at'] - since.replace(second=0, microsecond=0)).total_seconds() // 60) | int) %}
    {% endfor %}

    {# Refreshes remember only some statements, so only the live log tells what is usual. #}
    {% set live = minutes | selectattr('is_live') | map(attribute='number') | list %}
    {% set pauses = [] %}
    {% for earlier, later in zip(live, live[1:]) %}
        {% do pauses.append(later - earlier) %}
    {% endfor %}
    {% set habit = {
        'busy': set(live),
        'first': live | first | default(none),
        'pause': [1.5 * (pauses | sort)[pauses | length * 3 // 4], 60] | min if pauses else 0,
    } %}

    {% set spans = [] %}
    {% for row in minutes %}
        {% set before = loop.previtem %}
        {% if before and row['number'] - before['number'] <= 5 %}
            {% do spans[-1].update(until=row['last_at']) %}
        {% else %}
            {% if before and row['first_at'] >= since and dbt_impact.is_usual_silence(before['number'], row['number'], habit) %}
                {% do spans.append({
                    'evidence': 'history', 'from': before['last_at'], 'until': row['first_at'],
                    'is_lull': row['number'] - before['number'] > habit['pause'],
                }) %}
            {% elif before and before['last_at'] < since and row['first_at'] < since %}
                {% do spans.pop() %}
            {% endif %}
            {% do spans.append({'evidence': 'history', 'from': row['first_at'], 'until': row['last_at']}) %}
        {% endif %}
    {% endfor %}
    {{ return(spans) }}
{% endmacro %}


{#
    Whether a silence between two numbered minutes is usual: most days of the week before were silent
    at those hours too, or it is no longer than the log's ordinary pause and they were not all busy.
    Jobs start a little early or late, so five minutes at each end do not count.
#}
{% macro is_usual_silence(start, end, habit) %}
    {% if habit['first'] is none or start < habit['first'] or end - start >= 1440 %}
        {{ return(false) }}
    {% endif %}
    {% set were_silent = [] %}
    {# A day on which the log was down altogether says nothing about its habits. #}
    {% for shift in range(1440, 8 * 1440, 1440)
        if start + 5 - shift >= habit['first'] and not habit['busy'].isdisjoint(range(start - 360 - shift, end + 360 - shift)) %}
        {% do were_silent.append(habit['busy'].isdisjoint(range(start + 5 - shift, end - 4 - shift))) %}
    {% endfor %}
    {% set days, silent_days = were_silent | length, were_silent | select | list | length %}
    {% set is_short = end - start <= habit['pause'] %}
    {{ return(is_short if days < 2 else silent_days * 2 > days or (is_short and silent_days > 0)) }}
{% endmacro %}
