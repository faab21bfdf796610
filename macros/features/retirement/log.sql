{#
    One row for the remembered log: log_name, log_ends_on, `unbroken_since` (the day from which it
    has no hole up to today, or null without a dated log) and `log_fault`, which names that hole.
    A log that has only some statements covers no day.
#}
{% macro unbroken_log() -%}
    {%- set today = dbt_impact.day_before_today() -%}
    select
        max(case when recency = 1 then log_name end) as log_name,
        max(log_day) as log_ends_on,
        case
            when max(log_day) is null then null
            when max(faults.partial_logs) > 0 then {{ today }}
            else greatest(
                coalesce(max(case when is_before_hole then next_day end), min(log_day)),
                coalesce(max(lost.lost_until), min(log_day))
            )
        end as unbroken_since,
        case
            when max(faults.partial_logs) > 0 then ', as it has only some statements'
            else ', as it has a hole after ' || {{ dbt_impact.as_type(
                'max(case when is_before_hole then log_day else lost.lost_from end)'
            ) }}
        end as log_fault
    from (
        select *, {{ dbt_impact.days_between('log_day', 'next_day') }} - 1 > {{ dbt_impact.log_quiet_days() }} as is_before_hole
        from (
            select
                log_name,
                activity_date as log_day,
                coalesce(lead(activity_date) over (order by activity_date), {{ today }}) as next_day,
                row_number() over (order by activity_date desc nulls last) as recency
            from {{ dbt_impact.own_ref('impact_history') }}
            where grain = 'log' and {{ dbt_impact.within_window() }}
        ) as log_days
    ) as spans
    cross join (
        select max(activity_date) as lost_from, cast(max(last_at) as date) as lost_until
        from {{ dbt_impact.own_ref('impact_history') }}
        where grain = 'hole' and {{ dbt_impact.within_window() }}
    ) as lost
    cross join (
        select count(*) as partial_logs from {{ dbt_impact.own_ref('impact_gaps') }} where gap_type = 'history_partial'
    ) as faults
{%- endmacro %}
