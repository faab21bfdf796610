-- Where each classified column has spread. Values spread it; choosing rows by it does not.
-- Column `*` is a consumer, or a table of which nobody knows the column that holds it.
-- It is a state table because it also keeps the rows of deleted models whose tables still exist.
{{ config(tags=['impact_catalog']) }}

{% set assets = dbt_impact.own_ref('impact_assets') %}
{% set asset_columns = dbt_impact.own_ref('impact_columns') %}

{% set columns = {
    'classification': 'text', 'asset_id': 'text', 'name': 'text', 'column_name': 'text',
    'certainty': 'text', 'effect': 'text', 'origin_asset_id': 'text', 'origin_name': 'text',
    'origin_column': 'text', 'hops': 'integer', 'reached_from': 'text', 'asset_type': 'text',
    'audience': 'text', 'is_consumer': 'boolean', 'leaves_company': 'boolean', 'owner': 'text',
    'column_state': 'text', 'declassified_reason': 'text',
} %}

{# Planning the search costs more than asking whether any column is classified. #}
{% set is_empty = dbt_impact.is_building() and not dbt_impact.fetch_rows(
    'select 1 as found from ' ~ asset_columns ~ ' where classification is not null limit 1'
) %}

{% set one_flow_on %}
    select
        frontier.classification,
        frontier.origin_asset_id,
        frontier.origin_column,
        flows.target_asset_id as asset_id,
        flows.target_column as column_name,
        case
            when flows.is_into_declassified then 'declassified'
            when frontier.effect = 'unknown' or frontier.column_name = '*' then 'unknown'
            when flows.kind = 'copy' then frontier.effect
            else flows.kind
        end as effect,
        frontier.hops + 1 as hops,
        flows.source_name || coalesce('.' || nullif(frontier.column_name, '*'), '') as path
    from frontier
    inner join flows on frontier.asset_id = flows.source_asset_id
    where
        frontier.effect != 'declassified'
        and (
            flows.source_column in (frontier.column_name, '*')
            or (frontier.column_name = '*' and not flows.is_from_declassified)
        )
{% endset %}

with recursive declassified as (
    select
        asset_id,
        column_name,
        declassified as reason
    from {{ asset_columns }}
    -- A bare `true` or `tbd` is no reason, and stops nothing.
    where lower(declassified) not in {{ dbt_impact.literal_list(dbt_impact.placeholder_texts()) }}
),

flows as (
    select
        edges.source_asset_id,
        sources.name as source_name,
        edges.source_column,
        edges.target_asset_id,
        edges.target_column,
        case
            when edges.source_column = '*' and edges.target_column != '*' then 'unknown'
            -- A consumer has what it reads. A table that reads it may only filter on it.
            when
                edges.kind = 'read' and edges.target_column = '*'
                and (targets.parse_state is not null or not targets.is_consumer)
                then 'unknown'
            else edges.kind
        end as kind,
        from_declassified.reason is not null as is_from_declassified,
        into_declassified.reason is not null as is_into_declassified
    from {{ dbt_impact.own_ref('impact_edges') }} as edges
    inner join {{ assets }} as sources on edges.source_asset_id = sources.asset_id
    inner join {{ assets }} as targets on edges.target_asset_id = targets.asset_id
    left join declassified as from_declassified
        on
            edges.source_asset_id = from_declassified.asset_id
            and edges.source_column = from_declassified.column_name
    left join declassified as into_declassified
        on
            edges.target_asset_id = into_declassified.asset_id
            and edges.target_column = into_declassified.column_name
    left join {{ asset_columns }} as filled
        on edges.target_asset_id = filled.asset_id and edges.target_column = filled.column_name
    where
        edges.kind not in ('inspect', 'mention', 'rows', 'key')
        and edges.narrowed_by is null
        -- A copy still holds the values after its source column, or the SQL that made it, is gone.
        and (not edges.is_remembered or edges.is_source_dropped or filled.column_state = 'present')
),

classified as (
    {{ dbt_impact.select_pieces(
        asset_columns ~ ' as labelled', ['asset_id', 'column_name'], 'classification', ';', 'item'
    ) }}
),

starts as (
    select distinct
        lower(trim(classified.item)) as classification,
        classified.asset_id as origin_asset_id,
        classified.column_name as origin_column,
        classified.asset_id,
        classified.column_name,
        {{ dbt_impact.as_type("'copy'") }} as effect,
        0 as hops,
        {{ dbt_impact.null_as() }} as path
    from classified
    where lower(trim(classified.item)) not in ('', 'false', 'none')
),

{{ dbt_impact.search_ctes('starts', one_flow_on, [
    'classification', 'origin_asset_id', 'origin_column', 'asset_id', 'column_name', 'effect'
]) }},

reached as (
    select
        walk.*,
        row_number() over (
            partition by
                walk.classification, walk.origin_asset_id, walk.origin_column,
                walk.asset_id, walk.column_name
            order by
                case walk.effect
                    when 'copy' then 1 when 'transform' then 2 when 'read' then 3 else 4
                end,
                walk.hops
        ) as choice
    from walk
)

select
    reached.classification,
    reached.asset_id,
    assets.name,
    reached.column_name,
    case reached.effect
        when 'unknown' then 'possible'
        when 'declassified' then 'declassified'
        else 'certain'
    end as certainty,
    case
        when reached.hops = 0 then 'origin'
        when reached.effect != 'declassified' then reached.effect
    end as effect,
    reached.origin_asset_id,
    origins.name as origin_name,
    reached.origin_column,
    reached.hops,
    reached.path as reached_from,
    assets.asset_type,
    assets.audience,
    assets.is_consumer,
    reached.effect != 'declassified' and audiences.leaves_company as leaves_company,
    assets.owner,
    known.column_state,
    case when reached.effect = 'declassified' then known.declassified end as declassified_reason
from reached
inner join {{ assets }} as assets on reached.asset_id = assets.asset_id
inner join {{ assets }} as origins on reached.origin_asset_id = origins.asset_id
left join {{ dbt_impact.own_ref('impact_audiences') }} as audiences
    on assets.audience = audiences.audience
left join {{ asset_columns }} as known
    on reached.asset_id = known.asset_id and reached.column_name = known.column_name
where {{ '1 = 0' if is_empty else 'reached.choice = 1' }}

union all

-- A deleted model's table, or its tombstone, still holds the values.
select last_refresh.*
from ({{ dbt_impact.last_built('impact_classified_columns', columns) }}) as last_refresh
left join {{ assets }} as assets on last_refresh.asset_id = assets.asset_id
where
    assets.asset_id is null
    and last_refresh.asset_id in (
        select kept.node_id from {{ dbt_impact.own_ref('impact_known_assets') }} as kept
        where kept.gone_at is null and kept.warehouse_state != 'missing'
    )
