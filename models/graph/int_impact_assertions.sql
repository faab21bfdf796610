-- The edges that people wrote, in the edges input or in meta, with their names resolved.
-- An end that names no asset, or several, has a null id.
-- `assumed_source` and `assumed_target` hold a name that only its last part ties to the asset.

with edges_input as (
    {{ dbt_impact.read_input(
        'impact_edges_input',
        columns={
            'source_asset': 'name',
            'source_column': 'name',
            'target_asset': 'name',
            'target_column': 'text',
            'kind': 'text',
            'complete': 'text',
        },
        required=['source_asset', 'target_asset'],
    ) }}
),

statements as (
    select
        source_asset,
        source_column,
        target_asset,
        target_column,
        kind,
        complete,
        'input' as stated_in
    from edges_input

    union all

    select
        source_asset,
        source_column,
        target_asset_id as target_asset,
        target_column,
        kind,
        complete,
        stated_in
    from {{ dbt_impact.own_ref('stg_impact_node_edges') }}
    where stated_in not in ('ref', 'package')
),

{% set stated = [
    'source_asset', 'source_column', 'target_asset', 'target_column',
    'kind', 'complete', 'stated_in',
] %}

each_source as (
    {{ dbt_impact.select_list_items('statements', stated, 'source_column', 'source_item', '*') }}
),

each_pair as (
    {{ dbt_impact.select_list_items(
        'each_source', stated + ['source_item'], 'target_column', 'target_item', '*'
    ) }}
),

one_column_each as (
    select
        source_asset,
        lower(source_item) as source_column,
        target_asset,
        lower(target_item) as target_column,
        lower(kind) as kind,
        lower(complete) as complete,
        stated_in
    from each_pair
),

asset_names as (
    {{ dbt_impact.resolved_names(dbt_impact.own_ref('int_impact_assets')) }}
),

typed_names as (
    select lower(source_asset) as name_key from statements
    union distinct
    select lower(target_asset) as name_key from statements
),

stand_ins as (
    -- A row of the assets input registers any name, even that of a model in another target.
    select
        asset_id,
        lower(name) as name_key
    from {{ dbt_impact.own_ref('int_impact_registrations') }}
    where
        asset_id like 'asset.%'
        and coalesce(asset_type, 'table')
        in ('table', 'view', 'model', 'source', 'seed', 'snapshot')
),

doubtful_names as (
    select typed_names.name_key
    from typed_names
    left join asset_names on typed_names.name_key = asset_names.name_key
    where asset_names.name_key is null
    union distinct
    select name_key from stand_ins
),

assumed_tables as (
    {{ dbt_impact.assumed_tables('doubtful_names', dbt_impact.own_ref('stg_impact_nodes')) }}
),

meanings as (
    select
        name_key,
        asset_id,
        tied_between,
        {{ dbt_impact.null_as() }} as assumed_name
    from asset_names
    union all
    select
        name_key,
        asset_id,
        {{ dbt_impact.null_as() }} as tied_between,
        name_key as assumed_name
    from assumed_tables
),

case_twins as (
    -- A name that fits two columns of a table means both.
    select
        asset_id,
        column_name
    from {{ dbt_impact.own_ref('stg_impact_node_columns') }}
    where found_in = 'warehouse'
),

copies as (
    -- What hits the table hits the asset that stands in for it, which has the audience.
    select
        assumed_tables.asset_id as source_asset,
        lower(coalesce(case_twins.column_name, '*')) as source_column,
        stand_ins.asset_id as target_asset,
        lower(coalesce(case_twins.column_name, '*')) as target_column,
        case when case_twins.column_name is not null then 'copy' end as kind,
        {{ dbt_impact.null_as() }} as complete,
        {{ dbt_impact.as_type("'input'") }} as stated_in,
        stand_ins.name_key as assumed_name
    from stand_ins
    inner join assumed_tables on stand_ins.name_key = assumed_tables.name_key
    left join case_twins on assumed_tables.asset_id = case_twins.asset_id
),

edges as (
    select
        *,
        {{ dbt_impact.null_as() }} as assumed_name
    from one_column_each
    union all
    select * from copies
),

resolved as (
    select
        edges.*,
        sources.asset_id as source_asset_id,
        sources.tied_between as source_tied_between,
        targets.asset_id as target_asset_id,
        targets.tied_between as target_tied_between,
        targets.assumed_name as assumed_target,
        coalesce(sources.assumed_name, edges.assumed_name) as assumed_source,
        source_twins.column_name as known_source_column,
        -- An export writes NULL for a blank: any column, unless the table has one of that name.
        case
            when edges.source_column = 'null' then '*' else edges.source_column
        end as typed_source_column
    from edges
    left join meanings as sources on lower(edges.source_asset) = sources.name_key
    left join meanings as targets on lower(edges.target_asset) = targets.name_key
    left join case_twins as source_twins
        on
            sources.asset_id = source_twins.asset_id
            and edges.source_column = lower(source_twins.column_name)
    where
        coalesce(sources.assumed_name, targets.assumed_name) is null
        or coalesce(sources.asset_id != targets.asset_id, true)
)

select distinct
    coalesce(source_nodes.name, edges.source_asset) as source_asset,
    edges.source_asset_id,
    edges.source_tied_between,
    edges.assumed_source,
    coalesce(edges.known_source_column, edges.typed_source_column) as source_column,
    coalesce(target_nodes.name, edges.target_asset) as target_asset,
    edges.target_asset_id,
    edges.target_tied_between,
    edges.assumed_target,
    coalesce(target_twins.column_name, edges.target_column) as target_column,
    case
        -- A dbt node may read the table on other evidence, which an assumed name must not narrow.
        when
            coalesce(edges.assumed_source, edges.assumed_target) is not null
            and edges.target_asset_id not like 'asset.%'
            then 'unknown'
        when edges.kind in ('copy', 'transform', 'inspect', 'mention', 'read', 'unknown')
            then edges.kind
        when coalesce(edges.known_source_column, edges.typed_source_column) = '*' then 'unknown'
        else 'read'
    end as kind,
    edges.kind as typed_kind,
    case
        when edges.complete in ('true', 'yes', 'y', '1', 'x') then true
        when coalesce(edges.complete, 'false') in ('false', 'no', 'n', '0') then false
    end as is_complete,
    edges.complete as typed_complete,
    edges.stated_in
from resolved as edges
left join {{ dbt_impact.own_ref('stg_impact_nodes') }} as source_nodes
    on edges.source_asset = source_nodes.asset_id
left join {{ dbt_impact.own_ref('stg_impact_nodes') }} as target_nodes
    on edges.target_asset = target_nodes.asset_id
left join case_twins as target_twins
    on
        edges.target_asset_id = target_twins.asset_id
        and edges.target_column = lower(target_twins.column_name)
