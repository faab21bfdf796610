-- What `impact` answers for every asset, and for every column of the most important tables.

{% set tier = dbt_impact.blast_radius_tier() %}

with recursive questions as (
    select
        asset_id as origin_asset_id,
        {{ dbt_impact.as_type("'*'") }} as origin_column,
        asset_id,
        '*' as column_name,
        false as is_drop,
        false as is_unverified
    from {{ dbt_impact.own_ref('impact_assets') }}
    where not is_hidden

    union all

    select
        assets.asset_id as origin_asset_id,
        asset_columns.column_name as origin_column,
        assets.asset_id,
        asset_columns.column_name,
        asset_columns.column_state = 'dropped' as is_drop,
        false as is_unverified
    from {{ dbt_impact.own_ref('impact_assets') }} as assets
    inner join {{ dbt_impact.own_ref('impact_columns') }} as asset_columns
        on assets.asset_id = asset_columns.asset_id
    where not assets.is_hidden {{ 'and assets.tier <= ' ~ tier if tier is not none }}
),

{{ dbt_impact.walk_ctes(
    'downstream', 'questions', dbt_impact.own_ref('impact_assets'), dbt_impact.own_ref('impact_edges')
) }},

verdicts as (
    {{ dbt_impact.walk_verdicts('downstream', 'arrivals') }}
)

select
    verdicts.origin_asset_id as source_asset_id,
    verdicts.origin_column as source_column,
    verdicts.asset_id as target_asset_id,
    sources.name as source_name,
    targets.name as target_name,
    verdicts.hops,
    verdicts.effects,
    targets.asset_type,
    targets.audience,
    targets.audience_rank,
    targets.owner,
    targets.on_incident,
    targets.suggested_on_incident
from verdicts
inner join {{ dbt_impact.own_ref('impact_assets') }} as sources
    on verdicts.origin_asset_id = sources.asset_id
inner join {{ dbt_impact.own_ref('impact_assets') }} as targets
    on verdicts.asset_id = targets.asset_id
where not targets.is_hidden
