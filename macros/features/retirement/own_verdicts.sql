{# CTEs that end in `own_verdicts`: each entry of the catalog, judged by its own reads or views. #}
{% macro own_verdicts(holdings) -%}
    {%- set unused_days = dbt_impact.days_setting('impact_unused_days') -%}
    {%- set today = dbt_impact.day_before_today() -%}
    {%- set window_start = dbt_impact.day_before_today(unused_days) -%}

    log_window as (
        {{ dbt_impact.unbroken_log() }}
    ),

    history as (
        select
            history.asset_id,
            coalesce(history.activity_date, cast(history.first_at as date)) as day,
            case when history.grain = 'table' and not history.is_failed then history.queries else 0 end as reads,
            case when history.grain = 'table' and history.is_failed then history.queries else 0 end as attempts,
            -- A read without a time may be a recent one, until a dated log covers the window.
            coalesce(
                history.activity_date >= {{ window_start }}, log_window.unbroken_since > {{ window_start }}, true
            ) as is_in_window,
            history.activity_date > {{ dbt_impact.day_before_today(30) }} as is_in_30_days
        from {{ dbt_impact.own_ref('impact_history') }} as history
        cross join log_window
        where history.grain in ('table', 'named') and {{ dbt_impact.within_window() }}
    ),

    activity as (
        select
            asset_id,
            min(day) as first_named_on,
            sum(case when is_in_window then reads else 0 end) as reads,
            sum(case when is_in_window then attempts else 0 end) as failed_reads,
            count(distinct case when is_in_window and reads + attempts > 0 then day end) as active_days,
            sum(case when is_in_30_days then reads else 0 end) as reads_in_30_days,
            count(distinct case when is_in_30_days and reads > 0 then day end) as active_days_in_30,
            max(case when reads > 0 then day end) as last_read_on,
            max(case when attempts > 0 then day end) as last_failed_on
        from history
        group by asset_id
    ),

    measured as (
        select
            holdings.*,
            assets.resource_type,
            assets.asset_type,
            assets.materialization,
            assets.audience,
            assets.view_count,
            assets.last_viewed_on,
            holdings.asset_id in {{ dbt_impact.literal_list(dbt_impact.package_inputs() or ['']) }} as is_input,
            exports.asset_id is not null as is_exported,
            case when assets.resource_type = 'view' then 'the view ' else '' end || holdings.name as label,
            hidden_reads.gaps > 0 as has_hidden_reads,
            -- The row that a departed node leaves in the assets input has no audience of its own.
            coalesce(assets.is_consumer, false) and not (
                holdings.registration = 'registered' and holdings.node_id is not null
                and assets.audience = 'unclassified'
            ) as is_consumer,
            -- A table that was not found may be in another warehouse, or behind a view that nobody sees.
            (holdings.is_searched_for and holdings.table_name is not null)
                or coalesce(assets.materialization = 'ephemeral', false) as is_watched,
            coalesce(assets.view_count, 0) > 0 or assets.last_viewed_on is not null as has_views,
            {%- for count in ['reads', 'failed_reads', 'active_days', 'reads_in_30_days', 'active_days_in_30'] %}
            case
                when holdings.is_searched_for and log_window.log_name is not null
                    then {{ dbt_impact.as_type('coalesce(activity.' ~ count ~ ', 0)', 'bigint') }}
            end as {{ count }},
            {%- endfor %}
            activity.last_read_on,
            activity.last_failed_on,
            least(
                {%- for day in [
                    'activity.first_named_on', 'assets.registered_on', 'assets.certified_on',
                    'assets.last_viewed_on', 'cast(holdings.first_seen_at as date)'
                ] %}
                    coalesce({{ day }}, {{ today }}){{ ',' if not loop.last }}
                {%- endfor %}
            ) as known_since,
            log_window.log_name,
            case
                when holdings.searched_since > log_window.unbroken_since
                    then ', as earlier days were not searched for it'
                else log_window.log_fault
            end as log_fault,
            log_window.log_ends_on,
            case
                when log_window.unbroken_since is null then null
                when not holdings.is_searched_for then log_window.unbroken_since
                else greatest(log_window.unbroken_since, coalesce(holdings.searched_since, {{ today }}))
            end as watched_since
        from {{ holdings }} as holdings
        cross join log_window
        cross join (
            select count(*) as gaps
            from {{ dbt_impact.own_ref('impact_gaps') }}
            where gap_type in ('view_unreadable', 'history_without_text', 'malformed_history_rows')
        ) as hidden_reads
        left join {{ dbt_impact.own_ref('impact_assets') }} as assets
            on holdings.asset_id = assets.asset_id
        left join (
            select distinct asset_id from ({{ dbt_impact.hook_exports() }}) as exported
        ) as exports on holdings.asset_id = exports.asset_id
        left join activity on coalesce(holdings.node_id, holdings.asset_id) = activity.asset_id
    ),

    reasons as (
        select
            measured.*,
            case
                when is_input then 'input'
                when is_exported then 'exported'
                when reads + failed_reads > 0 then case when active_days > 0 then 'read' else 'counted' end
                when has_views and coalesce(last_viewed_on, {{ today }}) >= {{ window_start }}
                    then 'viewed'
                when table_name is not null and is_consumer then 'audience'
                when not is_watched and view_count is null and not has_views
                    then 'unwatched'
                when not is_watched and (audience = 'payment' or asset_type in ('export', 'job', 'ml'))
                    then 'not_for_viewing'
                when watched_since is null then 'no_history'
                when is_watched and watched_since > {{ window_start }} then 'log_too_short'
                when known_since > {{ window_start }} then 'too_new'
                when is_watched and has_hidden_reads then 'maybe_read'
                when is_watched then 'unread'
                else 'unviewed'
            end as reason,
            {{ dbt_impact.days_between(
                'greatest(known_since, coalesce(watched_since, known_since), ' ~ window_start ~ ')', today
            ) }} as days_observed
        from measured
    ),

    own_verdicts as (
        select
            reasons.*,
            case
                when reason = 'read' and active_days * 60 <= days_observed then 'rarely_read'
                when reason = 'viewed' and view_count * 60 <= {{ unused_days }} then 'rarely_read'
                when reason in ('input', 'exported', 'read', 'counted', 'viewed', 'audience') then 'in_use'
                when reason in ('unwatched', 'not_for_viewing', 'maybe_read') then 'not_measured'
                when reason = 'unviewed' then 'unread'
                else reason
            end as own_state,
            {{ dbt_impact.usage_evidence(unused_days) }} as own_evidence
        from reasons
    )
{%- endmacro %}


{# Each reason, as a sentence with its figures. #}
{% macro usage_evidence(unused_days) -%}
    case reason
    {%- for reason, words in {
        'input': 'dbt_impact reads it as an input.',
        'exported': 'A hook of the project exports it.',
        'maybe_read': 'No read is on record, but a query or a view does not show what it reads. impact_gaps says which.',
        'read': 'In the last ' ~ unused_days ~ ' days, {log_name} shows {reads} read(s) and {failed_reads} failed'
            ~ ' attempt(s), on {active_days} day(s), the last on'
            ~ ' {greatest(coalesce(last_read_on, last_failed_on), coalesce(last_failed_on, last_read_on))}.',
        'counted': '{log_name} counts {reads} read(s), at times that it does not record.',
        'viewed': "The BI tool's list shows {coalesce(view_count, 1)} view(s)"
            ~ "{', the last on ' || cast(last_viewed_on as " ~ dbt_impact.sql_type('text') ~ ')}.',
        'audience': 'Its audience is {audience}. To have the log judge it, make that pipeline.',
        'unwatched': "{case when asset_type = 'sql function' then 'No call is on record, but a trigger or a"
            ~ " scheduler may call it unseen.' when table_name is not null then 'The log is not searched for it. To have it measured,"
            ~ " declare it as a source.' when is_searched_for then 'Its table was not found, so neither are the views"
            ~ " on it. Name it as schema.table, or declare it as a source.'"
            ~ " else 'It has no table to look for in the log, and no view count.' end}",
        'not_for_viewing': 'It does its work without being viewed, so its view count says nothing.',
        'no_history': 'There is no query history with times, so nothing is called unread. Set impact_history_input.',
        'log_too_short': 'No read is on record, but {log_name} covers it only since {watched_since}{log_fault}.'
            ~ ' It takes ' ~ unused_days ~ ' days to say.',
        'too_new': 'No use is on record, but the earliest evidence of it is from {known_since}.'
            ~ ' It takes ' ~ unused_days ~ ' days to say. If it is older, give its registered_on.',
        'unread': 'No read and no attempt in the last ' ~ unused_days ~ ' days of {log_name}, which covers'
            ~ ' {watched_since} to {log_ends_on}. It is known since {known_since}, and nothing that rests on it is used.',
        'unviewed': "The BI tool's list shows no view in the last " ~ unused_days ~ ' days. It is known since {known_since}.',
    }.items() %}
        when '{{ reason }}' then {{ dbt_impact.sql_sentence(words) }}
    {%- endfor %}
    end
{%- endmacro %}
