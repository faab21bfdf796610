{# Where alerts come from. Each select gives (asset, alert_type, raised_at, resolved_at, problem, origin). #}

{#
    A monitor stores these times, so without an offset they are UTC, as in query history. A row with
    an unreadable time is kept, open, and says so.
#}
{% macro input_alerts() -%}
    select
        asset,
        coalesce(lower(alert_type), 'freshness') as alert_type,
        raised_at,
        resolved_at,
        case
            when resolved_at is null and resolved_at_text is not null
                then {{ dbt_impact.sql_sentence('resolved_at is "{resolved_at_text}", so it counts as open') }}
            when raised_at is null then {{ dbt_impact.sql_sentence('raised_at is "{raised_at_text}"') }}
        end as problem,
        {{ dbt_impact.as_type("'input'") }} as origin
    from ({{ dbt_impact.read_input(
        'impact_alerts_input',
        columns={'asset': 'name', 'alert_type': 'text', 'raised_at': 'time', 'resolved_at': 'time'},
        required=['asset', 'raised_at'],
    ) }}) as alerts_input
{%- endmacro %}


{#
    Failing checks in a row are one alert, which the next passing check resolves, or the removal of the
    check. One that could not run says nothing about lateness, and is an alert of its own type.
#}
{% macro freshness_alerts(checks) -%}
    select
        asset_id as asset,
        alert_type,
        min(case when is_failing then checked_at end) as raised_at,
        min(case when not is_failing then checked_at end) as resolved_at,
        {{ dbt_impact.null_as() }} as problem,
        {{ dbt_impact.as_type("'source freshness'") }} as origin
    from (
        select
            outcomes.*,
            sum(case when is_failing then 0 else 1 end) over (
                partition by asset_id, alert_type order by recorded_at desc
                rows between unbounded preceding and current row
            ) as passes_since
        from (
            select asset_id, checked_at, recorded_at, {{ dbt_impact.as_type("'freshness'") }} as alert_type, status not in ('pass', 'removed') as is_failing
            from ({{ checks }}) as checks
            where status != 'runtime error'
            union all
            select asset_id, checked_at, recorded_at, 'check_failed' as alert_type, status = 'runtime error' as is_failing
            from ({{ checks }}) as checks
        ) as outcomes
    ) as spells
    group by asset_id, alert_type, passes_since
    having max(case when is_failing then 1 else 0 end) = 1
{%- endmacro %}


{#
    The rows of impact_freshness_log that end the alerts of sources which the project no longer checks.
    No passing check would ever come.
#}
{% macro removed_checks() -%}
    {%- set columns = {'asset_id': 'text', 'status': 'text', 'checked_at': 'timestamp', 'recorded_at': 'timestamp'} -%}
    {{ dbt_impact.no_rows(columns) }}
    {%- for alert in (dbt_impact.fetch_rows(
        'select distinct asset from (' ~ dbt_impact.freshness_alerts(dbt_impact.last_built('impact_freshness_log', columns))
        ~ ') as alerts where resolved_at is null'
    ) if dbt_impact.is_reading() else []) %}
        {%- set freshness = graph.sources.get(alert['asset'], {}).get('freshness') or {} %}
        {%- if not [freshness['warn_after'], freshness['error_after']] | select | selectattr('period') | rejectattr('count', 'none') | list %}
    union all
    select
        {{ dbt_impact.sql_literal(alert['asset']) }},
        'removed',
        {{ dbt_impact.now_literal() }},
        {{ dbt_impact.timestamp_literal(run_started_at) }}
        {%- endif %}
    {%- endfor %}
{%- endmacro %}


{# Called by the on-run-end hook after `dbt source freshness`. #}
{% macro record_freshness(results) %}
    {% set checked_at = dbt_impact.as_of() %}
    {% set recorded_at = modules.datetime.datetime.now(modules.pytz.utc).replace(tzinfo=none) %}
    {% set rows = [] %}
    {% for result in results if result.node.resource_type == 'source' %}
        {% if result.status | string in ('pass', 'warn', 'error', 'runtime error') %}
            {% do rows.append({
                'asset_id': result.node.unique_id,
                'status': result.status | string,
                'checked_at': checked_at,
                'recorded_at': recorded_at,
            }) %}
        {% endif %}
    {% endfor %}
    {% do dbt_impact.record_quietly('impact_freshness_log', rows) %}
{% endmacro %}
