{#
    The periods, as `from` and `until`, in which the query log is known to be whole. A warehouse's own log covers
    what the refreshes have read of it, less its holes, and what it holds now, less the minutes of its delay.
#}
{% macro whole_log_periods(registry, since, log) %}
    {% set query %}
        select first_at, last_at, false as is_hole
        from {{ dbt_impact.history_table('impact_log_progress', registry) }} as progress
        union all
        select first_at, last_at, true as is_hole
        from {{ dbt_impact.history_table('impact_log_holes', registry) }} as holes
    {% endset %}
    {% set rows, periods = dbt_impact.fetch_rows(query) | selectattr('first_at') | sort(attribute='first_at'), [] %}
    {% for read in rows | rejectattr('is_hole') %}
        {% do periods.append({'from': read['first_at'], 'until': read['last_at']}) %}
        {% for hole in rows | selectattr('is_hole') if hole['last_at'] > read['first_at'] %}
            {% do periods[-1].update(until=hole['first_at']) %}
            {% do periods.append({'from': hole['last_at'], 'until': read['last_at']}) %}
        {% endfor %}
    {% endfor %}

    {% if not (log['is_native'] if log else periods) %}
        {% do periods.extend(dbt_impact.periods_with_statements(registry, since, log)) %}
    {% elif log and log['window_start'] %}
        {% set until = [log['ends_at'], log['window_end'] if log['delay_minutes']] | select | min %}
        {% do periods.insert(0, {
            'from': [log['starts_at'], until] | min, 'until': until,
            'ends_because': 'log_delay', 'delay_minutes': log['delay_minutes'],
        }) %}
    {% endif %}
    {{ return(periods) }}
{% endmacro %}


{#
    A table or a file of queries does not say when its collector was down. Only its statements show that it was
    on, so a silence between two of them is a hole unless it is usual for that log. A usual silence is a period
    of its own. The live log is not cut at now, because a later statement is what shows that it reaches now.
#}
{% macro periods_with_statements(registry, since, log) %}
    {% set query %}
        select min(moment) as first_at, max(moment) as last_at, max(is_live) as is_live
        from (
            {%- for name in ['impact_log_days', 'impact_table_reads'] %}
            {%- set table = dbt_impact.history_table(name, registry) %}
            {{ 'union all' if not loop.first }}
            select first_at as moment, 0 as is_live from {{ table }} as remembered
            union all
            select last_at as moment, 0 as is_live from {{ table }} as remembered
            {%- endfor %}
            {{ 'union all select started_at as moment, 1 as is_live from (' ~ log['rows'] ~ ') as all_rows' if log }}
        ) as moments
        where moment >= {{ dbt_impact.timestamp_literal(dbt_impact.days_before(since, 8)) }}
        group by {{ dbt.date_trunc('minute', 'moment') }}
        order by 1
    {% endset %}
    {# One row for each minute with a statement, numbered from `since`. #}
    {% set rows, zero = dbt_impact.fetch_rows(query), since.replace(second=0, microsecond=0) %}
    {% for row in rows %}
        {% do row.update(minute=((row['first_at'] - zero).total_seconds() // 60) | int) %}
    {% endfor %}

    {# Refreshes remember only some statements, so only the live log tells what is usual. Its ordinary pause is
       half as long again as three quarters of its pauses are, and at most an hour. #}
    {% set live, pauses = rows | selectattr('is_live') | map(attribute='minute') | list, [] %}
    {% for earlier, later in zip(live, live[1:]) %}
        {% do pauses.append(later - earlier) %}
    {% endfor %}
    {% set pause = [1.5 * (pauses | sort)[pauses | length * 3 // 4], 60] | min if pauses else 0 %}
    {% set habits = {'busy_minutes': set(live), 'first_minute': live | first | default(none), 'pause': pause} %}

    {% set periods = [] %}
    {% for row in rows %}
        {% set before = loop.previtem %}
        {% if before and row['minute'] - before['minute'] <= 5 %}
            {% do periods[-1].update(until=row['last_at']) %}
        {% else %}
            {% if before and row['first_at'] < since %}
                {# The period before ended too early to matter. #}
                {% do periods.pop() %}
            {% elif before and dbt_impact.is_usual_silence(before['minute'], row['minute'], habits) %}
                {% do periods.append({
                    'from': before['last_at'], 'until': row['first_at'],
                    'is_long_silence': row['minute'] - before['minute'] > pause,
                }) %}
            {% endif %}
            {% do periods.append({'from': row['first_at'], 'until': row['last_at']}) %}
        {% endif %}
    {% endfor %}
    {{ return(periods) }}
{% endmacro %}


{#
    Whether a silence between two numbered minutes is usual: most days of the week before were silent
    at those hours too, or it is no longer than the log's ordinary pause and they were not all busy.
    Jobs start a little early or late, so five minutes at each end do not count.
#}
{% macro is_usual_silence(start, end, habits) %}
    {% set busy, first, day = habits['busy_minutes'], habits['first_minute'], 1440 %}
    {% if first is none or start < first or end - start >= day %}
        {{ return(false) }}
    {% endif %}
    {% set were_silent = [] %}
    {# A day without a statement for six hours on either side says nothing, as the log may have been down. #}
    {% for shift in range(day, 8 * day, day)
        if start + 5 - shift >= first and not busy.isdisjoint(range(start - 360 - shift, end + 360 - shift)) %}
        {% do were_silent.append(busy.isdisjoint(range(start + 5 - shift, end - 4 - shift))) %}
    {% endfor %}
    {% set days, silent_days = were_silent | length, were_silent | select | list | length %}
    {% set is_short = end - start <= habits['pause'] %}
    {{ return(is_short if days < 2 else silent_days * 2 > days or (is_short and silent_days > 0)) }}
{% endmacro %}
