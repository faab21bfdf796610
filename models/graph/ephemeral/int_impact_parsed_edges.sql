-- The parse's edges. A member of a struct is a column of its own here, such as `address.zip`.
-- A model's lookups count as such only while each key that they rely on still holds: `is_proven`.

with parse as (
    select * from {{ dbt_impact.own_ref('impact_parse_lines') }}
),

assets as (
    select * from {{ dbt_impact.own_ref('int_impact_assets') }}
),

unproven as (
    -- The SQL that makes a key, or passes it on, has changed since the parse.
    select parse.target_asset_id
    from parse
    left join assets as sources on parse.source_asset_id = sources.asset_id
    where
        parse.kind = 'key'
        and (parse.clause like '%sql%' or parse.clause like '%kept%')
        and coalesce(sources.parse_state, '') != 'resolved'

    union distinct

    -- The test or the config that declared a key is gone.
    select parse.target_asset_id
    from parse
    left join {{ dbt_impact.own_ref('stg_impact_node_edges') }} as declared
        on parse.detail = declared.source_asset and parse.clause = declared.kind
    where
        parse.status = 'relies_on' and parse.clause not in ('sql', 'kept') and declared.kind is null
)

select
    parse.source_asset_id,
    parse.source_column || coalesce(substring(parse.source_member, 2), '') as source_column,
    parse.target_asset_id,
    parse.target_column || coalesce(substring(parse.target_member, 2), '') as target_column,
    parse.kind,
    parse.clause,
    parse.on_drop,
    parse.expression,
    cast(parse.line as integer) as line,
    cast(parse.named_line as integer) as named_line,
    targets.parse_state,
    unproven.target_asset_id is null as is_proven
from parse
inner join assets as targets on parse.target_asset_id = targets.asset_id
left join unproven on parse.target_asset_id = unproven.target_asset_id
where parse.source_asset_id is not null
