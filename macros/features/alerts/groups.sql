{#
    One row for each alert of the select `alerts`, with its place in its chain. An open freshness
    alert is a symptom of the late assets above it that have none above them. Time plays no part.
#}
{% macro alert_groups(alerts, assets, edges) -%}
    {%- set is_replay = dbt_impact.get_var('impact_as_of') is not none -%}

    with recursive asset_names as (
        {{ dbt_impact.resolved_names(assets) }}
    ),

    alerts as (
        select distinct
            coalesce(assets.name, given.asset, '(no name)') as name,
            given.asset,
            assets.asset_id,
            assets.audience,
            assets.owner,
            asset_names.tied_between,
            given.alert_type,
            given.raised_at,
            given.resolved_at,
            given.problem,
            given.origin,
            given.resolved_at is null{{ ' or given.resolved_at > ' ~ dbt_impact.now_literal() if is_replay }} as is_open
        from ({{ alerts }}) as given
        left join asset_names on lower({{ dbt_impact.without_quotes('given.asset') }}) = asset_names.name_key
        left join {{ assets }} as assets on asset_names.asset_id = assets.asset_id
        {% if is_replay -%}
        where given.raised_at is null or given.raised_at <= {{ dbt_impact.now_literal() }}
        {%- endif %}
    ),

    late as (
        select distinct asset_id as origin_asset_id, asset_id, name, 0 as hops, {{ dbt_impact.null_as() }} as path
        from alerts
        where is_open and alert_type = 'freshness' and asset_id is not null
    ),

    links as (
        select source_asset_id, target_asset_id from {{ edges }} where is_link
    ),

    {{ dbt_impact.search_ctes(
        'late',
        'select frontier.origin_asset_id, links.target_asset_id as asset_id, frontier.hops + 1 as hops, frontier.path'
        ~ ' from frontier inner join links on frontier.asset_id = links.source_asset_id',
        ['origin_asset_id', 'asset_id'],
    ) }},

    ancestry as (
        select walk.origin_asset_id as ancestor_id, walk.asset_id
        from walk
        inner join late on walk.asset_id = late.asset_id
        where walk.hops > 0
    ),

    {# Assets in a cycle are each other's ancestors, and the first by id stands for them. #}
    waiting as (
        select distinct down.asset_id
        from ancestry as down
        left join ancestry as up on down.ancestor_id = up.asset_id and down.asset_id = up.ancestor_id
        where up.asset_id is null or down.ancestor_id < down.asset_id
    ),

    symptoms as (
        select
            ancestry.asset_id,
            min(roots.asset_id) as root_asset_id,
            {{ dbt_impact.string_agg('roots.asset_id', order_by='roots.name') }} as root_asset_ids,
            {{ dbt_impact.string_agg('roots.name', ', ') }} as root_names
        from ancestry
        inner join late as roots on ancestry.ancestor_id = roots.asset_id
        left join waiting on roots.asset_id = waiting.asset_id
        where waiting.asset_id is null
        group by ancestry.asset_id
    )

    select
        alerts.asset,
        alerts.asset_id,
        alerts.name,
        alerts.audience,
        alerts.owner,
        alerts.alert_type,
        alerts.raised_at,
        alerts.resolved_at,
        alerts.origin,
        case
            when not alerts.is_open then 'resolved'
            when symptoms.asset_id is null then 'root'
            else 'symptom'
        end as role,
        case when alerts.is_open then coalesce(symptoms.root_asset_id, alerts.asset_id) end as root_asset_id,
        case when alerts.is_open then coalesce(symptoms.root_asset_ids, alerts.asset_id) end as root_asset_ids,
        case
            when not alerts.is_open then 'resolved'
            when symptoms.asset_id is not null then 'waiting on ' || symptoms.root_names
            when alerts.alert_type = 'freshness' then 'late'
            when alerts.alert_type = 'check_failed' then 'its freshness could not be checked'
            else alerts.alert_type || ' alert'
        end as message,
        alerts.tied_between,
        alerts.problem
    from alerts
    left join symptoms on alerts.asset_id = symptoms.asset_id and alerts.is_open and alerts.alert_type = 'freshness'
{%- endmacro %}
