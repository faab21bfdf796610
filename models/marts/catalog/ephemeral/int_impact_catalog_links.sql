-- Every way in which something depends on a row of the catalog: the graph's edges, and the reads
-- that are no edge. A reader that is not in the catalog has an `outside_name` and no id.

{% set known_assets = dbt_impact.own_ref('impact_known_assets') %}

with linkable as (
    select
        known.*,
        coalesce(known.node_id, known.asset_id) as id_in_log,
        {{ dbt_impact.relation_key('known') }} as relation_key
    from {{ known_assets }} as known
    where known.gone_at is null
),

linkable_names as (
    select
        asset_id,
        lower(schema_name) as schema_name,
        lower(table_name) as table_name
    from linkable

    union all

    select
        asset_id,
        lower(schema_name) as schema_name,
        lower(tombstone_name) as table_name
    from linkable
    where warehouse_state = 'tombstoned'
),

named_in_sql as (
    {{ dbt_impact.reads_without_ref('select table_name from ' ~ known_assets) }}
),

read_by_builds as (
    {{ dbt_impact.reads_of_last_builds() }}
)

select distinct
    source_asset_id,
    target_asset_id,
    {{ dbt_impact.null_as() }} as outside_name,
    true as is_edge
from {{ dbt_impact.own_ref('impact_edges') }}
where is_link

union all

-- A source may point at a table that a seed or a model builds.
select
    bases.asset_id as source_asset_id,
    twins.asset_id as target_asset_id,
    null as outside_name,
    false as is_edge
from linkable as bases
inner join linkable as twins on bases.relation_key = twins.relation_key

union all

select
    linkable_names.asset_id as source_asset_id,
    named_in_sql.reader_id as target_asset_id,
    null as outside_name,
    false as is_edge
from named_in_sql
inner join linkable_names on named_in_sql.table_name = linkable_names.table_name
where coalesce(named_in_sql.schema_name, '*') in ('*', linkable_names.schema_name)

union all

select
    bases.asset_id as source_asset_id,
    readers.asset_id as target_asset_id,
    null as outside_name,
    false as is_edge
from read_by_builds
inner join linkable as bases on read_by_builds.asset_id = bases.id_in_log
inner join linkable as readers on read_by_builds.target_asset_id = readers.asset_id
where readers.registration = 'dbt'

union all

-- A view may read the table of a deleted node, or be a tombstone, and neither is in the graph.
select
    bases.asset_id as source_asset_id,
    readers.asset_id as target_asset_id,
    'the view ' || view_links.schema_name || '.' || view_links.table_name as outside_name,
    false as is_edge
from {{ dbt_impact.own_ref('stg_impact_view_reads') }} as view_links
inner join linkable as bases on view_links.base_id = bases.id_in_log
left join linkable as readers on view_links.view_id = readers.asset_id
