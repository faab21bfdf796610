-- The edges that people wrote, in the edges input or in meta, one for each pair of columns.
-- An end whose name fits no asset, or several, has a null id. `assumed_source` and `assumed_target`
-- hold a name from another target, such as PROD.LOANS, that was matched by its last part only.

{% set fields = [
    'source_asset', 'source_column', 'target_asset', 'target_column',
    'kind', 'complete', 'stated_in',
] %}

with written as (
    select
        source_asset,
        source_column,
        target_asset_id as target_asset,
        target_column,
        kind,
        complete,
        stated_in
    from {{ dbt_impact.own_ref('stg_impact_node_edges') }}
    where stated_in like 'meta%'
    {% if dbt_impact.is_set('impact_edges_input') %}
        union all
        select
            {{ fields[:-1] | join(', ') }},
            'input' as stated_in
        from {{ dbt_impact.own_ref('stg_impact_edges') }}
    {% endif %}
),

each_source as (
    {{ dbt_impact.select_list_items('written', fields, 'source_column', 'source_item', '*') }}
),

each_pair as (
    {{ dbt_impact.select_list_items(
        'each_source', fields + ['source_item'], 'target_column', 'target_item', '*'
    ) }}
),

known_names as (
    {{ dbt_impact.resolved_names(dbt_impact.own_ref('int_impact_assets')) }}
),

typed_names as (
    select lower(source_asset) as name_key from written
    union distinct
    select lower(target_asset) as name_key from written
),

registered_tables as (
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

unmatched_names as (
    select typed_names.name_key
    from typed_names
    left join known_names on typed_names.name_key = known_names.name_key
    where known_names.name_key is null
    union distinct
    select name_key from registered_tables
),

assumed_tables as (
    {{ dbt_impact.assumed_tables('unmatched_names', dbt_impact.own_ref('stg_impact_nodes')) }}
),

meanings as (
    select
        name_key,
        asset_id,
        tied_between,
        {{ dbt_impact.null_as() }} as assumed_name
    from known_names
    union all
    select
        name_key,
        asset_id,
        {{ dbt_impact.null_as() }} as tied_between,
        name_key as assumed_name
    from assumed_tables
),

table_columns as (
    select
        asset_id,
        column_name
    from {{ dbt_impact.own_ref('stg_impact_node_columns') }}
    where found_in = 'warehouse'
    {% if dbt_impact.is_set('impact_bi_input') %}
        union distinct
        select
            asset_id,
            target_column as column_name
        from {{ dbt_impact.own_ref('stg_impact_bi') }}
        where target_column != '*'
    {% endif %}
),

edges as (
    select
        source_asset,
        lower(source_item) as source_column,
        target_asset,
        lower(target_item) as target_column,
        lower(kind) as kind,
        lower(complete) as complete,
        stated_in,
        {{ dbt_impact.null_as() }} as assumed_name
    from each_pair

    union all

    -- A registered PROD.LOANS has the audience, so it copies this target's `loans` and is hit too.
    select
        assumed_tables.asset_id as source_asset,
        lower(coalesce(table_columns.column_name, '*')) as source_column,
        registered_tables.asset_id as target_asset,
        lower(coalesce(table_columns.column_name, '*')) as target_column,
        case when table_columns.column_name is not null then 'copy' end as kind,
        {{ dbt_impact.null_as() }} as complete,
        {{ dbt_impact.as_type("'input'") }} as stated_in,
        registered_tables.name_key as assumed_name
    from registered_tables
    inner join assumed_tables on registered_tables.name_key = assumed_tables.name_key
    left join table_columns on assumed_tables.asset_id = table_columns.asset_id
),

resolved as (
    select
        coalesce(source_nodes.name, edges.source_asset) as source_asset,
        sources.asset_id as source_asset_id,
        sources.tied_between as source_tied_between,
        coalesce(sources.assumed_name, edges.assumed_name) as assumed_source,
        -- An export writes NULL for a blank: any column, unless the table has one of that name.
        -- A BI import has only the fields that a report uses, so another may be any.
        coalesce(
            source_columns.column_name,
            case when sources.asset_id like 'bi.%' then '*' end,
            nullif(edges.source_column, 'null'),
            '*'
        ) as source_column,
        coalesce(target_nodes.name, edges.target_asset) as target_asset,
        targets.asset_id as target_asset_id,
        targets.tied_between as target_tied_between,
        targets.assumed_name as assumed_target,
        coalesce(
            target_columns.column_name,
            case when targets.asset_id like 'bi.%' then '*' else edges.target_column end
        ) as target_column,
        edges.kind as typed_kind,
        edges.complete as typed_complete,
        edges.stated_in
    from edges
    {% for side in ['source', 'target'] -%}
        left join meanings as {{ side }}s on lower(edges.{{ side }}_asset) = {{ side }}s.name_key
        left join {{ dbt_impact.own_ref('stg_impact_nodes') }} as {{ side }}_nodes
            on edges.{{ side }}_asset = {{ side }}_nodes.asset_id
        -- A name that fits two columns of a table, such as "Fee" and "fee", means both.
        left join table_columns as {{ side }}_columns
            on
                {{ side }}s.asset_id = {{ side }}_columns.asset_id
                and edges.{{ side }}_column = lower({{ side }}_columns.column_name)
    {% endfor -%}
    where
        coalesce(sources.assumed_name, targets.assumed_name) is null
        or coalesce(sources.asset_id != targets.asset_id, true)
)

select distinct
    *,
    case
        -- A dbt node may read the table on other evidence, which an assumed name must not narrow.
        when
            coalesce(assumed_source, assumed_target) is not null
            and target_asset_id not like 'asset.%'
            then 'unknown'
        when typed_kind in ('copy', 'transform', 'inspect', 'mention', 'read', 'unknown')
            then typed_kind
        when source_column = '*' then 'unknown'
        else 'read'
    end as kind,
    case
        when typed_complete in ('true', 'yes', 'y', '1', 'x') then true
        when coalesce(typed_complete, 'false') in ('false', 'no', 'n', '0') then false
    end as is_complete
from resolved
