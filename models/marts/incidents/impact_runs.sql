-- Every run that any evidence tells of. A view, so that the hook's rows show at once.
{{ config(meta={'impact_build': 'view'}) }}

with emitted as (
    select * from {{ dbt_impact.own_ref('int_impact_emitted_runs') }}
),

logins as (
    {{ dbt_impact.reading_logins(dbt_impact.own_ref('impact_assets')) }}
),

table_reads as (
    {{ dbt_impact.remembered_reads() }}
),

ends as (
    select true as is_first
    union all
    select false as is_first
),

-- Jinja reads cron lines, so each schedule's last due time is worked out when the view is built.
{% set due = [] %}
{% for line, cron in dbt_impact.read_schedules(dbt_impact.own_ref('impact_assets')).items() %}
    {% if 'problem' not in cron %}
        {% do due.append([line, dbt_impact.cron_due(cron, dbt_impact.as_of(), -1)]) %}
    {% endif %}
{% endfor %}
last_due as (
    {{ dbt_impact.select_rows({'schedule': 'text', 'due_at': 'timestamp'}, due) }}
),

runs as (
    select
        asset_id,
        'dbt' as evidence,
        invocation_id as run_id,
        status,
        started_at,
        finished_at
    from {{ dbt_impact.own_ref('impact_run_log') }}
    where asset_id is not null and status != 'full_refresh'

    union all

    select
        asset_id,
        'openlineage' as evidence,
        run_id,
        case when status = 'error' then 'failed' else status end as status,
        started_at,
        finished_at
    from emitted

    union all

    -- Each day's first and last read of a table. A shared login's reads are no one asset's.
    select distinct
        logins.asset_id,
        'history' as evidence,
        {{ dbt_impact.null_as() }} as run_id,
        case when table_reads.is_failed then 'failed' else 'success' end as status,
        case
            when ends.is_first then table_reads.first_at else table_reads.last_at
        end as started_at,
        {{ dbt_impact.null_as('timestamp') }} as finished_at
    from table_reads
    inner join logins on lower(table_reads.user_name) = logins.login
    cross join ends
    where not logins.is_shared

    union all

    select
        assets.asset_id,
        'schedule' as evidence,
        null as run_id,
        'due' as status,
        last_due.due_at as started_at,
        null as finished_at
    from {{ dbt_impact.own_ref('impact_assets') }} as assets
    inner join last_due on assets.schedule = last_due.schedule
)

select
    runs.asset_id,
    assets.name,
    runs.evidence,
    runs.evidence = 'schedule' as is_estimate,
    runs.run_id,
    runs.status,
    runs.started_at,
    runs.finished_at,
    full_refreshes.asset_id is not null as is_full_refresh
from runs
left join {{ dbt_impact.own_ref('impact_run_log') }} as full_refreshes
    on
        runs.run_id = full_refreshes.invocation_id
        and runs.asset_id = full_refreshes.asset_id
        and full_refreshes.status = 'full_refresh'
left join {{ dbt_impact.own_ref('impact_assets') }} as assets on runs.asset_id = assets.asset_id
