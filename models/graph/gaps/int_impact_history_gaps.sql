-- The lack of a query log, its faults, and the views that do not show what they read.
{% set has_log = dbt_impact.is_set('impact_history_input') %}
{% set scanned = dbt_impact.own_ref('stg_impact_history') if has_log else none %}
{% set opaque_queries = dbt_impact.history_table('impact_opaque_queries') if has_log else none %}
{% set source = dbt_impact.history_source() %}
{% set confirmed_on = dbt_impact.inventory_dates().get('history', '1900-01-01') %}

with
{% if has_log %}
    lost_stretches as (
        select * from {{ dbt_impact.history_table('impact_log_holes') }} as log_holes
    ),

    remembered_log as (
        {{ dbt_impact.log_coverage() }}
    ),

    scanned_log as (  -- noqa: ST03
        select
            {{ dbt_impact.as_type(dbt_impact.sql_literal(source['name'] if source else '')) }}
                as log_name,
            max(case when grain = 'log' then last_at end) as last_at,
            count(case when grain = 'log' then 1 end) as logged_days,
            max(case when grain = 'malformed' then queries end) as malformed_rows
        from {{ scanned }}
    ),
{% endif %}

unreadable_views as (
    select distinct
        coalesce(database_name || '.', '') || schema_name as schema_path,
        table_name
    from {{ dbt_impact.own_ref('impact_view_bases') }}
    where base_id is null and cast(hidden_since as date) > date '{{ confirmed_on }}'
)

select
    {{ dbt_impact.gap_columns(
        'view_unreadable',
        "The definitions of {count(*)} view(s) or function(s), such as
        {min(schema_path || '.' || table_name)}, do not show what they read: dbt's role may not read
        them, or they name a table only at run time. Grant that access, or register what they read
        and then set impact_inventories.history to the date."
    ) }}
from unreadable_views
having count(*) > 0

union all

{% if not has_log %}
    select
        {{ dbt_impact.gap_columns(
            'no_history',
            'The last refresh had no query history, so a reader that nobody registered may be
            missing. ' ~ dbt_impact.history_setup() ~ ' Then run: ' ~ dbt_impact.refresh_command()
        ) }}
{% else %}
    select
        {{ dbt_impact.gap_columns(
            'history_hole',
            '{log_name} has no query for {longest_hole_days} days in a row. A reader that ran only
            then is not known.'
        ) }}
    from remembered_log
    where longest_hole_days > {{ dbt_impact.days_setting('impact_log_quiet_days') }}

    union all

    select
        {{ dbt_impact.gap_columns(
            'history_hole',
            '{log_name} lost its queries from {cast(first_at as date)} to {cast(last_at as date)}
            before a refresh read them. A reader that ran only then is not known. Refresh more
            often.'
        ) }}
    from lost_stretches
    where {{ dbt_impact.within_window(dbt_impact.oldest_live_read()) }}

    union all

    select
        {{ dbt_impact.gap_columns(
            'history_lost',
            '{max(log_name)} lost queries up to {cast(max(last_at) as date)}, and a monthly reader
            may not have run since. Wait for five weeks of history, or register such readers and set
            impact_inventories.history to the date.'
        ) }}
    from lost_stretches
    where
        {{ dbt_impact.within_window(
            [dbt_impact.opaque_queries_since(), dbt_impact.days_before(dbt_impact.as_of(), 35)] | max
        ) }}
    having count(*) > 0

    {% if source %}
        union all

        {{ dbt_impact.log_gaps(source, 'scanned_log', opaque_queries) }}
    {% endif %}
{% endif %}
