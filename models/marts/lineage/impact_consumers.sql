-- The consumers that `impact` names for each column. A view, since its rows can outnumber the
-- edges a hundred times over, and a filter on one column reads only a few of them.
{{ config(
    meta={'impact_build': 'view'}, post_hook='{{ dbt_impact.create_question_functions() }}'
) }}

{% set assets = dbt_impact.own_ref('impact_assets') %}
{% set reach = dbt_impact.own_ref('int_impact_consumer_reach') %}
{% set rules = dbt_impact.downstream_rules(assets, dbt_impact.own_ref('impact_edges'), false) %}

with hits as (
    select
        source_asset_id,
        source_column,
        target_asset_id,
        effect
    from {{ reach }}

    union all

    select
        near.source_asset_id,
        near.source_column,
        beyond.target_asset_id,
        beyond.effect
    from {{ reach }} as near
    inner join {{ reach }} as beyond
        on near.target_asset_id = beyond.source_asset_id and near.hands_off = beyond.source_column
)

select
    hits.source_asset_id,
    sources.name as source_name,
    hits.source_column,
    hits.target_asset_id,
    targets.name as target_name,
    targets.audience,
    targets.owner,
    {{ dbt_impact.listed_effects(rules) }} as effects
from hits
inner join {{ assets }} as sources on hits.source_asset_id = sources.asset_id
inner join {{ assets }} as targets on hits.target_asset_id = targets.asset_id
where
    targets.is_consumer
    and not targets.is_hidden
    and hits.source_asset_id != hits.target_asset_id
    and hits.source_column not in ('*inherited', '*unknown')
group by
    hits.source_asset_id, sources.name, hits.source_column,
    hits.target_asset_id, targets.name, targets.audience, targets.owner
