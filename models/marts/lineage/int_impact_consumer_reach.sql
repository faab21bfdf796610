-- What impact_consumers is made from. Most columns reach most of their consumers through an asset
-- that they affect as a whole, and all columns that affect it so share what lies beyond it.
-- So a column's walk stops at such an asset and `hands_off` to that asset's own walk, whose
-- `source_column` is `*inherited` or `*unknown`. That keeps the table far smaller than the view.

{% set assets = dbt_impact.own_ref('impact_assets') %}
{% set edges = dbt_impact.own_ref('impact_edges') %}
{% set hands_off %}
    case
        when state.column_name != '*' or state.origin_column in ('*inherited', '*unknown') then null
        when state.effect in ('copy', 'transform', 'inspect', 'read', 'inherited') then '*inherited'
        when
            state.effect = 'unknown'
            and state.asset_id in (select readers.asset_id from unknown_readers as readers)
            then '*unknown'
    end
{% endset %}

with recursive unknown_readers as (
    select distinct target_asset_id as asset_id
    from {{ edges }}
    where kind = 'unknown' and narrowed_by is null
),

starting_points as (
    -- A column that is gone is asked about as a drop.
    select
        asset_id,
        column_name as origin_column,
        column_name,
        column_state = 'dropped' as is_drop,
        {{ dbt_impact.as_type("'copy'") }} as first_effect
    from {{ dbt_impact.own_ref('impact_columns') }}
    -- All that follows a `transform` of a whole asset is `inherited`, even that asset in a cycle.
    {% for effect, first_effect, starts in [
        ('inherited', 'transform', assets), ('unknown', 'unknown', 'unknown_readers'),
    ] %}
        union all
        select
            asset_id,
            '*{{ effect }}' as origin_column,
            '*' as column_name,
            false as is_drop,
            '{{ first_effect }}' as first_effect
        from {{ starts }}
    {% endfor %}
),

questions as (
    select
        asset_id as origin_asset_id,
        origin_column,
        asset_id,
        column_name,
        is_drop,
        first_effect
    from starting_points
    where
        asset_id in (select links.source_asset_id from {{ edges }} as links)
        and (
            select count(*) from {{ assets }} as consumers
            where consumers.is_consumer
        ) > 0
),

{{ dbt_impact.walk_ctes('downstream', assets, edges, goes_on='(' ~ hands_off ~ ') is null') }},

reached as (
    select
        state.origin_asset_id,
        state.origin_column,
        state.asset_id,
        state.effect,
        {{ hands_off }} as hands_off
    from walk as state
    where state.hops > 0
)

select distinct
    reached.origin_asset_id as source_asset_id,
    reached.origin_column as source_column,
    reached.asset_id as target_asset_id,
    reached.effect,
    reached.hands_off
from reached
inner join {{ assets }} as targets on reached.asset_id = targets.asset_id
where
    reached.effect in {{ dbt_impact.literal_list(dbt_impact.effect_advice() | list) }}
    and (targets.is_consumer or reached.hands_off is not null)
