{#
    One row for each table, user and role in the relations `table_reads` and `column_reads`, as CTEs that
    end in `readers`. `assets` has asset_id and reads_as. Counts and columns are those from `since` on.
    A reader's pattern and first read come from all that is remembered.
#}
{% macro summarised_readers(table_reads, column_reads, assets, markers, since=none) -%}
    {%- set reader = 'asset_id, user_name, role_name' -%}
    {%- set in_window = dbt_impact.within_window(since) -%}

    reader_days as (
        select
            *,
            {{ in_window }} as is_in_window,
            extract(hour from first_at) * 60 + extract(minute from first_at) as minute_of_day
        from {{ table_reads }} as daily_reads
        where {{ dbt_impact.within_window() }}
    ),

    visits as (
        select
            {{ reader }},
            activity_date,
            lag(activity_date) over (partition by {{ reader }} order by activity_date) as previous_date,
            abs(minute_of_day - lag(minute_of_day) over (partition by {{ reader }} order by activity_date))
                as minutes_apart,
            queries >= 20 and extract(hour from last_at) * 60 - minute_of_day >= 20 * 60 as is_all_day
        from reader_days
        where not is_failed and activity_date is not null
    ),

    spaced_visits as (
        select visits.*, {{ dbt_impact.days_between('previous_date', 'activity_date') }} as days_apart
        from visits
    ),

    rhythms as (
        select
            {{ reader }},
            count(days_apart) as intervals,
            min(days_apart) as shortest,
            max(days_apart) as longest,
            avg(1.0 * days_apart) as usual,
            -- A change of the clocks moves a job by an hour in UTC.
            count(case when minutes_apart <= 2 or (days_apart > 27 and minutes_apart between 58 and 62) then 1 end)
                as punctual,
            count(case when minutes_apart <= 15 then 1 end) as nearly_punctual,
            count(case when is_all_day then 1 end) as full_days
        from spaced_visits
        group by {{ reader }}
    ),

    -- A job is like clockwork if it starts on the same minute, and regular if it only keeps its days.
    regularity as (
        select
            {{ reader }},
            full_days > 0
            or (punctual >= 2 and 2 * punctual >= intervals)
            or punctual >= 10 and 4 * punctual >= intervals
            or (punctual = intervals and shortest >= 28) as is_clockwork,
            (nearly_punctual >= 3 and 3 * nearly_punctual >= 2 * intervals)
            or (intervals >= 6 and usual <= 1.1)
            or (intervals >= 3 and shortest = longest and shortest > 1)
            or (intervals >= 2 and shortest >= 27 and longest - shortest <= 7) as is_regular,
            case
                when full_days > 0 then 'continuous'
                when usual < 4 then 'daily'
                when usual < 20 then 'weekly'
                when usual < 60 then 'monthly'
                when usual < 200 then 'quarterly'
                when usual is not null then 'yearly'
            end as cadence
        from rhythms
    ),

    totals as (
        select
            {{ reader }},
            max(user_type) as user_type,
            max(client) as client,
            min(coalesce(matched_by, 'text')) as matched_by,
            {%- for name, outcome in [('queries', 'not is_failed'), ('attempts', 'is_failed')] %}
            coalesce(
                sum(case when {{ outcome }} and is_in_window and activity_date is not null then queries end),
                sum(case when {{ outcome }} and is_in_window then queries end),
                0
            ) as {{ name }},
            {%- endfor %}
            count(case when not is_failed and is_in_window then activity_date end) as active_days,
            min(case when not is_failed then first_at end) as first_seen,
            max(case when not is_failed then last_at end) as last_seen,
            max(case when is_failed then last_at end) as last_attempt_at,
            count(activity_date) > 0 as has_times,
            count(case when not is_failed and not has_columns then 1 end) = 0 as has_columns
        from reader_days
        group by {{ reader }}
    ),

    columns_read as (
        select {{ reader }}, {{ dbt_impact.string_agg('list_item') }} as column_names
        from (
            -- A name that could be taken for several goes in quotes: x;y becomes "x;y".
            select {{ reader }}, case
                when column_name like '%;%' or column_name like '"%' then '"' || replace(column_name, '"', '""') || '"'
                else column_name
            end as list_item
            from {{ column_reads }} as named
            where not is_failed and {{ in_window }}
        ) as list_items
        group by {{ reader }}
    ),

    logins as (
        select
            login,
            {{ dbt_impact.string_agg('asset_id') }} as asset_ids,
            case when count(*) = 1 then min(asset_id) end as sole_asset_id
        from ({{ dbt_impact.asset_logins(assets) }}) as asset_logins
        group by login
    ),

    classified as (
        select
            totals.*,
            columns_read.column_names,
            regularity.cadence,
            logins.asset_ids as registered_as,
            logins.sole_asset_id,
            case
                when totals.user_type in ('person', 'human')
                    then case when regularity.is_clockwork then 'regularity' end
                when {{ dbt_impact.regex_finds('totals.user_type', 'service|robot|bot$|system|application|machine') }}
                    then 'user type'
                when regularity.is_clockwork or regularity.is_regular then 'regularity'
                when job_clients.client is not null then 'client'
                -- A log without times cannot show that a reader is only exploring.
                when not totals.has_times then 'no times'
            end as scheduled_by
        from totals
        {%- for other in ['columns_read', 'regularity'] %}
        left join {{ other }}
            on totals.asset_id = {{ other }}.asset_id
            and totals.user_name = {{ other }}.user_name
            and totals.role_name = {{ other }}.role_name
        {%- endfor %}
        left join logins on lower(totals.user_name) = logins.login
        left join (select distinct client from {{ markers }} where client_type = 'job') as job_clients
            on totals.client = job_clients.client
    ),

    readers as (
        select
            asset_id,
            user_name,
            nullif(role_name, '') as role_name,
            user_type,
            client,
            case when scheduled_by is null then 'ad_hoc' else 'scheduled' end as pattern,
            scheduled_by,
            case when scheduled_by is not null then cadence end as cadence,
            {{ dbt_impact.as_type('queries', 'bigint') }} as queries,
            active_days,
            first_seen,
            last_seen,
            column_names,
            has_columns,
            matched_by,
            {{ dbt_impact.as_type('attempts', 'bigint') }} as attempts,
            last_attempt_at,
            registered_as,
            registered_as is not null and sole_asset_id is null as is_shared_login,
            case
                when registered_as is not null then sole_asset_id
                when queries = 0 or last_seen < {{ dbt_impact.timestamp_literal(dbt_impact.oldest_live_read()) }}
                    then null
                -- A job's rare read of another table counts too. A person's exploring does not.
                when scheduled_by is not null or (
                    coalesce(user_type, '') not in ('person', 'human')
                    and count(scheduled_by) over (partition by lower(user_name)) > 0
                ) then 'reader.' || lower(user_name)
            end as reader_asset_id
        from classified
    )
{%- endmacro %}


{# Each asset with each login in its `reads_as`. #}
{% macro asset_logins(assets) -%}
    select distinct asset_id, lower(item) as login
    from ({{ dbt_impact.select_list_items(
        assets ~ ' as registered', ['asset_id'], 'reads_as', 'item'
    ) }}) as named_logins
{%- endmacro %}
