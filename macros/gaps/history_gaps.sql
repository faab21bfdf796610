{# The lack of a query log, or its faults. #}
{% macro history_gaps() -%}
    {% if dbt_impact.get_var('impact_history_input') is none -%}
    {{ dbt_impact.select_gap("'no_history'", dbt_impact.sql_literal(
        'The last refresh had no query history, so a reader that nobody registered may be missing. '
        ~ dbt_impact.history_setup() ~ ' Then run: ' ~ dbt_impact.refresh_command()
    )) }}
    {%- else -%}
    {{ dbt_impact.log_gaps() }}
    {%- endif %}

    union all
    {{ dbt_impact.select_gap("'view_unreadable'", dbt_impact.sql_sentence(
        "The definitions of {count(*)} view(s) or function(s), such as {min(coalesce(database_name || '.', '') || schema_name || '.' || table_name)},"
        ~ " do not show what they read: dbt's role may not read them, or they name a table only at run time. Grant that"
        ~ ' access, or register what they read and then set impact_inventories.history to the date.'
    )) }}
    from {{ dbt_impact.own_ref('stg_impact_views') }}
    where base_id is null
        {%- if 'history' in dbt_impact.inventory_dates() %}
        and cast(hidden_since as date) > {{ dbt_impact.as_type(dbt_impact.sql_literal(dbt_impact.inventory_dates()['history'] | string), 'date') }}
        {%- endif %}
    having count(*) > 0
{%- endmacro %}


{# From when a query that shows nothing of what it read is a gap: nobody has looked into it. #}
{% macro blind_since() %}
    {% set day = dbt_impact.inventory_dates().get('history') %}
    {% set day_after = modules.datetime.datetime(day.year, day.month, day.day) + modules.datetime.timedelta(days=1) if day %}
    {{ return([dbt_impact.oldest_live_read(), day_after] | select | max) }}
{% endmacro %}


{% macro log_gaps() -%}
    {%- set gap, say = dbt_impact.select_gap, dbt_impact.sql_sentence -%}
    {%- set scanned = dbt_impact.own_ref('stg_impact_history') -%}
    {%- set history = dbt_impact.own_ref('impact_history') -%}
    {%- set log_window = '(' ~ dbt_impact.history_window(history) ~ ') as log_window' -%}
    {%- set source = dbt_impact.history_source() or {'has_times': true, 'has_users': true} -%}

    {{ gap("'malformed_history_rows'", say(
        '{queries} of the rows in {log_name} could not be read, and the rest were. Each needs a'
        ~ ' user_name, a query_text and a started_at such as 2026-03-23 07:15:00.'
    )) }}
    from {{ scanned }}
    where grain = 'malformed' and queries > 0

    union all
    {{ gap("'history_silent'", say('{min(log_name)} holds no query')
        ~ " || coalesce(' after ' || " ~ dbt_impact.as_type('max(activity_date)') ~ ", '') || "
        ~ say('. Check that queries are still being logged there.')) }}
    from {{ scanned }}
    having count(case when grain = 'log' then 1 end) = 0
        or max(last_at) < {{ dbt_impact.timestamp_literal(dbt_impact.log_silent_before()) }}

    union all
    {{ gap("'history_hole'", say(
        '{log_name} has no query for {longest_hole_days} days in a row. A reader that ran only then is not known.'
    )) }}
    from {{ log_window }}
    where longest_hole_days > {{ dbt_impact.log_quiet_days() }}

    union all
    {{ gap("'history_hole'", say(
        '{log_name} lost its queries from {cast(first_at as date)} to {cast(last_at as date)} before a refresh'
        ~ ' read them. A reader that ran only then is not known. Refresh more often.'
    )) }}
    from {{ history }}
    where grain = 'hole' and {{ dbt_impact.within_window(dbt_impact.oldest_live_read()) }}

    union all
    {{ gap("'history_lost'", say(
        '{max(log_name)} lost queries up to {cast(max(last_at) as date)}, and a monthly reader may not have run since.'
        ~ ' Wait for five weeks of history, or register such readers and set impact_inventories.history to the date.'
    )) }}
    from {{ history }}
    where grain = 'hole' and {{ dbt_impact.within_window(
        [dbt_impact.blind_since(), dbt_impact.days_before(dbt_impact.as_of(), 35)] | max
    ) }}
    having count(*) > 0

    union all
    {{ gap("'history_without_text'", say(
        '{max(log_name)} has neither the whole text nor a record of the reads of {sum(queries)} of the queries'
        ~ ' by {user_name}, the last on {max(activity_date)}: they are cut off, redacted, over '
        ~ dbt_impact.longest_sql() ~ ' characters, or name a table only at run time. Register what that login reads, then set'
        ~ ' impact_inventories.history to the date.'
    )) }}
    from {{ history }}
    where grain = 'blind' and {{ dbt_impact.within_window(dbt_impact.blind_since()) }}
    group by user_name

    {% for gap_type, detail in dbt_impact.log_caveats(source).items() %}
    union all
    {{ gap(dbt_impact.sql_literal(gap_type), dbt_impact.sql_literal(detail)) }}
    {% endfor %}
{%- endmacro %}


{# What a kind of log cannot say, by gap type. #}
{% macro log_caveats(source) %}
    {% set caveats = {} %}
    {% if not source['has_users'] %}
        {% do caveats.update(history_without_users=
            source['name'] ~ ' records no user, so readers are told apart by client marker and query shape.'
        ) %}
    {% endif %}
    {% if not source['has_times'] %}
        {% do caveats.update(history_without_times=
            'pg_stat_statements has no times, so there is no window, and every reader counts as scheduled.'
        ) %}
    {% endif %}
    {% if source.get('partial') %}
        {% do caveats.update(history_partial=source['partial'] | join(' ')) %}
    {% endif %}
    {% if source.get('blind_spots') %}
        {% set spots = source['blind_spots'] | join(' ') %}
        {% do caveats.update({'history_limits': spots} if 'history' in dbt_impact.inventory_dates() else {
            'history_blind_spots': spots ~ ' Register any such reader, then set impact_inventories.history to the date.'
        }) %}
    {% endif %}
    {{ return(caveats) }}
{% endmacro %}


{# A select of one row, whose `log_gaps` lists the types of gap that weaken the log's figures. #}
{% macro listed_log_gaps() -%}
    select {{ dbt_impact.string_agg('gap_type') }} as log_gaps
    from (
        select distinct gap_type
        from {{ dbt_impact.own_ref('impact_gaps') }}
        where gap_type like 'history%' or gap_type = 'malformed_history_rows'
    ) as gap_types
{%- endmacro %}


{% macro log_quiet_days() %}
    {{ return(dbt_impact.days_setting('impact_log_quiet_days')) }}
{% endmacro %}


{# A log whose last statement is older than this has stopped. #}
{% macro log_silent_before() %}
    {{ return(dbt_impact.days_before(dbt_impact.as_of(), dbt_impact.log_quiet_days() + 1)) }}
{% endmacro %}


{% macro history_gap_types() %}
    {% set log = {'scope': 'estate', 'found_by': 'Reading the query log'} %}
    {{ return({
        'no_history': {
            'scope': 'estate', 'hides': 'readers',
            'found_by': 'Checking the vars',
            'weakens': 'Any answer may miss a reader, and nothing can be called unread',
        },
        'view_unreadable': {
            'scope': 'estate', 'hides': 'readers',
            'found_by': "Reading the warehouse's views",
            'weakens': 'Any answer may miss that view and its readers, and nothing can be called unread',
        },
        'malformed_history_rows': dict(log, hides='readers', weakens='Any answer may miss a reader in those rows'),
        'history_silent': dict(log, hides='readers', weakens='Any answer may miss a new reader'),
        'history_partial': dict(log, hides='readers', weakens='Any answer may miss a reader that the log leaves out'),
        'history_blind_spots': dict(log, hides='readers', weakens='Any answer may miss a reader of those kinds'),
        'history_limits': dict(log, weakens='Usage figures leave out readers of those kinds'),
        'history_without_text': dict(log, hides='readers', weakens='Any answer may miss that login'),
        'history_lost': dict(log, hides='readers', weakens='Any answer may miss a reader that ran only in those days'),
        'history_hole': dict(log, weakens='Usage figures, and calling a table unread'),
        'history_without_users': dict(log, weakens='Who a reader is: two jobs with one query are one reader'),
        'history_without_times': dict(log, weakens='What already ran, and calling a table unread'),
    }) }}
{% endmacro %}
