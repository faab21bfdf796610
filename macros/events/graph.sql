{# What OpenLineage events add to the graph. Their edges are in edges.sql. #}

{% macro emitted_assets() -%}
    select
        asset_id,
        min(name) as name,
        resource_type,
        resource_type as asset_type,
        {# The ownership facet writes a person as user:name. #}
        min(case when owner like 'user:%' then substring(owner, 6) else owner end) as owner,
        {{ dbt_impact.null_as() }} as schedule,
        min(description) as description
    from {{ dbt_impact.own_ref('int_impact_event_assets') }}
    where is_new_asset
    group by asset_id, resource_type
{%- endmacro %}


{% macro emitted_coverage() -%}
    select
        {{ dbt_impact.as_type("'jobs_emitting'") }} as measure,
        {{ dbt_impact.as_type("'jobs'") }} as region,
        last_event_at >= {{ dbt_impact.days_ago_literal(7) }} as is_covered
    from {{ dbt_impact.own_ref('int_impact_event_assets') }}
    where is_new_asset and resource_type = 'job'
{%- endmacro %}


{#
    Every run that events told of, once for its job and once for each table that it wrote. The
    status is success, error or running. A run without a START starts at its first event.
#}
{% macro emitted_runs() -%}
    {%- set facts = dbt_impact.own_ref('stg_impact_events') -%}
    {%- set assets = dbt_impact.own_ref('int_impact_event_assets') -%}
    select distinct assets.asset_id, runs.run_id, runs.started_at, runs.finished_at, runs.status
    from (
        select
            emitter_key,
            run_id,
            min(event_at) as started_at,
            max(case when event_type in ('COMPLETE', 'FAIL', 'ABORT') then event_at end) as finished_at,
            coalesce(
                max(case when event_type in ('FAIL', 'ABORT') then 'error' end),
                max(case when event_type = 'COMPLETE' then 'success' end),
                'running'
            ) as status
        from {{ facts }}
        where fact = 'event' and event_type not in ('JOB', 'DATASET')
            {% if dbt_impact.get_var('impact_as_of') is not none -%}
            and event_at <= {{ dbt_impact.now_literal() }}
            {%- endif %}
        group by emitter_key, run_id
    ) as runs
    inner join (
        select distinct emitter_key, run_id, coalesce(dataset_key, emitter_key) as event_key
        from {{ facts }}
        where fact in ('event', 'output')
    ) as touched on runs.emitter_key = touched.emitter_key and runs.run_id = touched.run_id
    inner join {{ assets }} as assets on touched.event_key = assets.event_key
    where assets.is_new_asset or assets.resource_type not in ('job', 'build', 'dataset')
{%- endmacro %}
