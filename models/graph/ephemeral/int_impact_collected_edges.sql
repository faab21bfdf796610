-- The edges that the warehouse shows and dbt's graph does not: into a view from the columns that it
-- uses, into a model from what it reads without `ref`, and the lineage that the warehouse recorded.

{% set nodes = dbt_impact.own_ref('stg_impact_nodes') %}
{% set view_reads = dbt_impact.own_ref('stg_impact_view_reads') %}
{% set view_bases = dbt_impact.own_ref('impact_view_bases') %}
{% set sought_names %}
    select table_name from {{ view_bases }} where not is_managed and base_id is not null
    union all
    select table_name from {{ nodes }}
{% endset %}

with outside_views as (
    select
        view_id,
        schema_name,
        table_name,
        base_id,
        column_name
    from {{ view_bases }}
    where is_direct and not is_managed
),

dropped_views as (
    select
        view_id,
        base_id,
        schema_name,
        table_name
    from {{ view_bases }}
    where view_type = 'dropped'
),

-- The name of a dropped view stands for the tables that were under it.
nameable_tables as (
    select
        view_id as asset_id,
        schema_name,
        table_name,
        true as is_view
    from outside_views
    union distinct
    select
        base_id as asset_id,
        schema_name,
        table_name,
        true as is_view
    from dropped_views
    union distinct
    select
        asset_id,
        lower(schema_name) as schema_name,
        lower(table_name) as table_name,
        false as is_view
    from {{ nodes }}
),

names_in_code as (
    {{ dbt_impact.reads_without_ref(sought_names) }}
),

last_builds as (
    {{ dbt_impact.reads_of_last_builds() }}
),

-- A name that a macro writes shows only in the SQL that ran: a view's definition, or the log.
names_that_ran as (
    select
        base_id,
        view_id as reader_id
    from {{ view_reads }}
    where is_managed
    union all
    select
        asset_id as base_id,
        target_asset_id as reader_id
    from last_builds
),

-- Each of these hits its target as a whole.
whole_reads as (
    select
        nameable_tables.asset_id as source_asset_id,
        names_in_code.reader_id as target_asset_id,
        'named without ref' as clause,
        false as is_pair_only
    from nameable_tables
    inner join names_in_code on nameable_tables.table_name = names_in_code.table_name
    inner join {{ dbt_impact.own_ref('int_impact_assets') }} as readers
        on names_in_code.reader_id = readers.asset_id
    where
        nameable_tables.asset_id != names_in_code.reader_id
        -- A macro may make a CTE that has a model's name, so a bare name counts only for a view.
        and (
            names_in_code.schema_name in ('*', nameable_tables.schema_name)
            or (names_in_code.schema_name is null and nameable_tables.is_view)
        )
        -- A current parse already has an edge from each of dbt's tables that it found.
        and (
            names_in_code.is_from_parse
            or nameable_tables.is_view
            or coalesce(readers.parse_state, '') != 'resolved'
        )

    union all

    select
        names_that_ran.base_id as source_asset_id,
        names_that_ran.reader_id as target_asset_id,
        'named without ref' as clause,
        false as is_pair_only
    from names_that_ran
    inner join {{ nodes }} as readers on names_that_ran.reader_id = readers.asset_id
    where
        readers.resource_type != 'source'
        and names_that_ran.base_id not like 'source.%'
        and names_that_ran.base_id in (select views.view_id from outside_views as views)

    union all

    select
        base_id as source_asset_id,
        view_id as target_asset_id,
        'dropped view' as clause,
        false as is_pair_only
    from dropped_views
    where view_id like 'source.%'

    union all

    -- An OpenLineage dataset may be one of the views.
    select
        views.view_id as source_asset_id,
        datasets.asset_id as target_asset_id,
        'same relation' as clause,
        true as is_pair_only
    from outside_views as views
    inner join {{ dbt_impact.own_ref('int_impact_event_assets') }} as datasets
        on
            views.schema_name || '.' || views.table_name
            = {{ dbt_impact.regex_group('lower(datasets.name)', '([^./:]+[.][^.]+)$') }}
    where datasets.is_new_asset and datasets.resource_type = 'dataset'
),

recorded_links as (
    select
        *,
        max(last_at) over (partition by target_asset_id) as last_written_at
    from {{ dbt_impact.history_table('impact_recorded_lineage') }} as all_links
    where {{ dbt_impact.within_window(dbt_impact.oldest_live_read()) }}
),

parsed_copies as (
    select distinct
        source_asset_id,
        source_column,
        target_asset_id,
        target_column,
        kind
    from {{ dbt_impact.own_ref('impact_parse_lines') }}
    where kind = 'copy'
),

through_views as (
    select distinct
        refs.target_asset_id,
        bases.base_id
    from {{ dbt_impact.own_ref('stg_impact_node_edges') }} as refs
    inner join {{ view_bases }} as bases on refs.source_asset = bases.view_id
    where refs.stated_in = 'ref' and bases.hidden_since is null
)

select distinct
    base_id as source_asset_id,
    case when column_name = '' then '*' else column_name end as source_column,
    view_id as target_asset_id,
    {{ dbt_impact.as_type("'*'") }} as target_column,
    case when column_name = '' then 'unknown' else 'read' end as kind,
    {{ dbt_impact.as_type("'collected'") }} as derivation,
    {{ dbt_impact.as_type("'definition'") }} as clause,
    column_name = '' as is_pair_only,
    {{ dbt_impact.as_type("'definition'") }} as narrows,
    {{ dbt_impact.now_literal() }} as last_seen_at
from outside_views

union all

select distinct
    source_asset_id,
    {{ dbt_impact.as_type("'*'") }} as source_column,
    target_asset_id,
    {{ dbt_impact.as_type("'*'") }} as target_column,
    {{ dbt_impact.as_type("'unknown'") }} as kind,
    {{ dbt_impact.as_type("'collected'") }} as derivation,
    {{ dbt_impact.as_type('clause') }} as clause,
    is_pair_only,
    {{ dbt_impact.null_as() }} as narrows,
    {{ dbt_impact.now_literal() }} as last_seen_at
from whole_reads

union all

select
    links.asset_id as source_asset_id,
    links.column_name as source_column,
    links.target_asset_id,
    links.target_column,
    -- The warehouse does not tell a copy from a transform, but the parser may.
    case
        when links.column_name = '*' then 'unknown'
        when links.target_column = '*' then 'read'
        else coalesce(parsed_copies.kind, 'transform')
    end as kind,
    {{ dbt_impact.as_type("'collected'") }} as derivation,
    'recorded in ' || links.log_name as clause,
    false as is_pair_only,
    {{ dbt_impact.null_as() }} as narrows,
    links.last_at as last_seen_at
from recorded_links as links
left join parsed_copies
    on
        links.asset_id = parsed_copies.source_asset_id
        and links.column_name = parsed_copies.source_column
        and links.target_asset_id = parsed_copies.target_asset_id
        and links.target_column = parsed_copies.target_column
left join through_views
    on
        links.asset_id = through_views.base_id
        and links.target_asset_id = through_views.target_asset_id
where
    -- The graph already has the way through a view.
    through_views.base_id is null
    -- A model that was built for five weeks without a link has lost it, while a table with several
    -- writers may have a rare one.
    and (
        links.target_asset_id not like 'model.%'
        or {{ dbt_impact.days_between('links.last_at', 'links.last_written_at') }} <= 35
    )
