-- What `impact` answers for every asset, and for every column of the most important tables.

{% set assets = dbt_impact.own_ref('impact_assets') %}
{% set tier = dbt_impact.get_var('impact_blast_radius_tier') | string | lower %}
{% if tier != 'all' and not tier.isdigit() %}
    {% do dbt_impact.raise_error(
        'impact_blast_radius_tier is "' ~ tier ~ '". Use a tier, such as 2, or all.'
    ) %}
{% endif %}

with recursive questions as (
    -- Each asset as a whole.
    select
        asset_id as origin_asset_id,
        {{ dbt_impact.as_type("'*'") }} as origin_column,
        asset_id,
        '*' as column_name,
        false as is_drop,
        {{ dbt_impact.as_type("'copy'") }} as first_effect
    from {{ assets }}
    where not is_hidden

    union all

    -- Each column of an important table. One that is gone is asked about as a drop.
    select
        assets.asset_id as origin_asset_id,
        asset_columns.column_name as origin_column,
        assets.asset_id,
        asset_columns.column_name,
        asset_columns.column_state = 'dropped' as is_drop,
        'copy' as first_effect
    from {{ assets }} as assets
    inner join {{ dbt_impact.own_ref('impact_columns') }} as asset_columns
        on assets.asset_id = asset_columns.asset_id
    where not assets.is_hidden {{ 'and assets.tier <= ' ~ tier | int if tier != 'all' }}
),

-- The walk of the operations. It ends in hit_assets: one row for each question and affected asset.
{{ dbt_impact.walk_ctes('downstream', assets, dbt_impact.own_ref('impact_edges')) }}

select
    hit_assets.origin_asset_id as source_asset_id,
    hit_assets.origin_column as source_column,
    hit_assets.asset_id as target_asset_id,
    sources.name as source_name,
    targets.name as target_name,
    hit_assets.hops,
    hit_assets.effects,
    targets.asset_type,
    targets.audience,
    targets.audience_rank,
    targets.owner,
    targets.on_incident,
    targets.suggested_on_incident
from hit_assets
inner join {{ assets }} as sources on hit_assets.origin_asset_id = sources.asset_id
inner join {{ assets }} as targets on hit_assets.asset_id = targets.asset_id
where not targets.is_hidden
