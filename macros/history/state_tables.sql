{#
    The state tables of query history. Each has its `keys`, which say what a row is, its other columns,
    and the `grain` under which the first release kept those rows in impact_history.
#}
{% macro history_state(name) %}
    {% set reader = {'user_name': 'text', 'role_name': 'text', 'is_failed': 'boolean'} %}
    {% set day, table = {'activity_date': 'date'}, {'asset_id': 'text'} %}
    {% set span = {'first_at': 'timestamp', 'last_at': 'timestamp'} %}
    {% set grain, keys, values = {
        'impact_table_reads': ('table', dict(day, asset_id='text', **reader), dict(
            span, queries='bigint', user_type='text', client='text', has_columns='boolean', matched_by='text'
        )),
        'impact_column_reads': ('column', dict(table, column_name='text', **reader), dict(span, matched_by='text')),
        'impact_opaque_queries': ('blind', dict(day, user_name='text'), dict(span, queries='bigint', log_name='text')),
        'impact_first_mentions': ('named', table, {'first_at': 'timestamp'}),
        'impact_build_reads': ('build', dict(table, target_asset_id='text'), span),
        'impact_recorded_lineage': (
            'lineage', dict(table, column_name='text', target_asset_id='text', target_column='text'),
            dict(span, log_name='text')
        ),
        'impact_log_holes': ('hole', day, dict(span, log_name='text')),
        'impact_log_days': ('log', day, dict(span, queries='bigint', log_name='text', signature='text')),
        'impact_searched_tables': ('searched', dict(table, column_name='text'), {'last_at': 'timestamp'}),
        'impact_log_progress': ('scan', {}, dict(span, log_name='text', signature='text')),
    }[name] %}
    {{ return({'grain': grain, 'keys': keys | list, 'columns': dict(keys, **values)}) }}
{% endmacro %}


{#
    One of those tables, as a subquery that needs an alias. An operation passes its `registry`.
    Stored rows count with or without impact_history_input, and also before an upgrade's first refresh.
#}
{% macro history_table(name, registry=none) %}
    {% set state = dbt_impact.history_state(name) %}
    {{ return(
        '(select ' ~ state['columns'] | join(', ') ~ ' from '
        ~ (dbt_impact.registry_table(registry, 'impact_history') if registry else dbt_impact.own_ref('impact_history'))
        ~ " where grain = '" ~ state['grain'] ~ "')"
    ) }}
{% endmacro %}


{#
    A select of one row about the remembered log:
      log_name, window_start, window_end   the latest log, and its first and last statement
      covered_days, longest_hole_days      the days with a statement, and the longest run of days without one
      unbroken_since                       the day from which it has no hole up to today; null without a dated log
      hole_after                           the day after which its last hole starts; null without a hole
    A hole is a silence of more than impact_log_quiet_days, or a stretch that the log lost unread.
#}
{% macro log_coverage(log_days=none, log_holes=none) -%}
    {%- set log_days = log_days or dbt_impact.history_table('impact_log_days') -%}
    {%- set log_holes = log_holes or dbt_impact.history_table('impact_log_holes') -%}
    {%- set today = dbt_impact.as_type(dbt_impact.sql_literal(dbt_impact.as_of().date() | string), 'date') -%}
    {%- set silence = dbt_impact.days_between('activity_date', 'coalesce(next_date, ' ~ today ~ ')') ~ ' - 1' -%}
    {%- set is_before_hole = silence ~ ' > ' ~ dbt_impact.days_setting('impact_log_quiet_days') -%}
    select
        coalesce(max(case when recency = 1 then log_name end), max(log_name)) as log_name,
        min(first_at) as window_start,
        max(last_at) as window_end,
        count(activity_date) as covered_days,
        coalesce(max({{ dbt_impact.days_between('activity_date', 'next_date') }}) - 1, 0) as longest_hole_days,
        case when count(activity_date) > 0 then greatest(
            coalesce(max(case when {{ is_before_hole }} then coalesce(next_date, {{ today }}) end), min(activity_date)),
            coalesce(max(lost_until), min(activity_date))
        ) end as unbroken_since,
        max(case when {{ is_before_hole }} then activity_date else lost_from end) as hole_after
    from (
        select
            log_name,
            activity_date,
            first_at,
            last_at,
            lead(activity_date) over (order by activity_date) as next_date,
            row_number() over (order by activity_date desc nulls last) as recency
        from {{ log_days }} as all_days
        where {{ dbt_impact.within_window() }}
    ) as spaced_days
    cross join (
        select max(activity_date) as lost_from, cast(max(last_at) as date) as lost_until
        from {{ log_holes }} as all_holes
        where {{ dbt_impact.within_window() }}
    ) as lost
{%- endmacro %}


{# SQL for the first day that this refresh found in the log itself, whatever is remembered. Null without a log. #}
{% macro live_log_first_day() %}
    {% if not dbt_impact.is_set('impact_history_input') %}
        {{ return(dbt_impact.null_as('date')) }}
    {% endif %}
    {{ return("(select min(activity_date) from " ~ dbt_impact.own_ref('stg_impact_history') ~ " where grain = 'log')") }}
{% endmacro %}
