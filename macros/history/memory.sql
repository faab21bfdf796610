{# The columns of impact_history. #}
{% macro history_columns() %}
    {{ return({
        'grain': 'text',
        'log_name': 'text',
        'activity_date': 'date',
        'asset_id': 'text',
        'column_name': 'text',
        'user_name': 'text',
        'role_name': 'text',
        'is_failed': 'boolean',
        'user_type': 'text',
        'client': 'text',
        'queries': 'bigint',
        'first_at': 'timestamp',
        'last_at': 'timestamp',
        'has_columns': 'boolean',
        'signature': 'text',
        'matched_by': 'text',
        'target_asset_id': 'text',
        'target_column': 'text',
    }) }}
{% endmacro %}


{#
    Memory with a scan added. A day's count is the log's, or, once the log has lost part of that
    day, the remembered count and the queries outside the span that it covered. So no query is
    counted twice, and none needs an id kept for it.
#}
{% macro merged_history(remembered, scanned) -%}
    {%- set columns = dbt_impact.history_columns() | join(', ') -%}
    {%- set keys = 'grain, activity_date, asset_id, column_name, user_name, role_name, is_failed, target_asset_id, target_column' -%}
    select
        {{ keys }},
        {%- for name in ['log_name', 'user_type', 'client', 'signature'] %}
        coalesce(max(case when is_new then {{ name }} end), max({{ name }})) as {{ name }},
        {%- endfor %}
        {{ dbt_impact.as_type(
            'case when sum(case when is_new then unseen_queries else queries end) > max(queries)'
            ~ ' then sum(case when is_new then unseen_queries else queries end) else max(queries) end',
            'bigint'
        ) }} as queries,
        min(first_at) as first_at,
        max(last_at) as last_at,
        max(case when has_columns then 1 when not has_columns then 0 end) = 1 as has_columns,
        min(matched_by) as matched_by
    from (
        select {{ columns }}, 0 as unseen_queries, false as is_new
        from {{ remembered }}
        union all
        select {{ columns }}, unseen_queries, true as is_new
        from {{ scanned }}
        where grain not in ('malformed', 'view')
    ) as old_and_new
    group by {{ keys }}
{%- endmacro %}


{#
    One row for all that a history has covered: log_name, window_start, window_end, covered_days
    (days with any statement) and longest_hole_days (the longest run of days without one).
#}
{% macro history_window(history, since=none) -%}
    select
        coalesce(max(case when recency = 1 then log_name end), max(log_name)) as log_name,
        min(first_at) as window_start,
        max(last_at) as window_end,
        count(activity_date) as covered_days,
        coalesce(max({{ dbt_impact.days_between('previous_date', 'activity_date') }}) - 1, 0) as longest_hole_days
    from (
        select
            log_name,
            activity_date,
            first_at,
            last_at,
            lag(activity_date) over (order by activity_date) as previous_date,
            row_number() over (order by activity_date desc nulls last) as recency
        from {{ history }}
        where grain = 'log' and {{ dbt_impact.within_window(since) }}
    ) as log_days
{%- endmacro %}


{# Rows of a history from `since` to now. #}
{% macro within_window(since=none) -%}
    (first_at is null or (first_at < {{ dbt_impact.end_of_log() }}{{ ' and last_at >= ' ~ dbt_impact.timestamp_literal(since) if since }}))
{%- endmacro %}


{# Before this, a read no longer makes its reader part of the graph. #}
{% macro oldest_live_read() %}
    {{ return(dbt_impact.days_before(dbt_impact.as_of(), dbt_impact.days_setting('impact_unused_days'))) }}
{% endmacro %}
