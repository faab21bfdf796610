{#
    CTEs that give `holdings`, the entries of the catalog, and end in `links`: every way in which one
    rests on another, as (source_asset_id, target_asset_id, target_name, is_edge). A reader that is
    no entry has no id.
#}
{% macro catalog_links(holdings) -%}
    holdings as (
        select * from {{ holdings }} where gone_at is null
    ),

    reads_without_ref as (
        {{ dbt_impact.reads_without_ref('select table_name from ' ~ holdings) }}
    ),

    table_names as (
        select asset_id, lower(schema_name) as schema_name, lower(table_name) as table_name
        from holdings
        union all
        select asset_id, lower(schema_name), lower(tombstone_name)
        from holdings
        where warehouse_state = 'tombstoned'
    ),

    all_links as (
        select source_asset_id, target_asset_id, {{ dbt_impact.null_as() }} as outside_name, 1 as is_edge
        from {{ dbt_impact.own_ref('impact_edges') }}
        where is_link

        union all

        -- A source may point at a table that a seed or a model builds.
        select entries.asset_id, twins.asset_id, null, 0
        from holdings as entries
        inner join holdings as twins on entries.relation_key = twins.relation_key

        union all

        select table_names.asset_id, reads_without_ref.reader_id, null, 0
        from reads_without_ref
        inner join table_names on reads_without_ref.table_name = table_names.table_name
        where coalesce(reads_without_ref.schema_name, '*') in ('*', table_names.schema_name)

        union all

        select bases.asset_id, readers.asset_id, null, 0
        from ({{ dbt_impact.reads_of_last_builds() }}) as builds
        inner join holdings as bases on builds.asset_id = coalesce(bases.node_id, bases.asset_id)
        inner join holdings as readers on builds.target_asset_id = readers.asset_id
        where readers.registration = 'dbt'

        union all

        -- A view may also rest on a table that has left the graph, or be a tombstone.
        select bases.asset_id, entries.asset_id, 'the view ' || views.schema_name || '.' || views.table_name, 0
        from {{ dbt_impact.own_ref('stg_impact_views') }} as views
        inner join holdings as bases on views.base_id = coalesce(bases.node_id, bases.asset_id)
        left join holdings as entries on views.view_id = entries.asset_id
        where views.view_type != 'dropped'
    ),

    links as (
        select
            all_links.source_asset_id,
            all_links.target_asset_id,
            coalesce(targets.name, all_links.outside_name) as target_name,
            max(all_links.is_edge) = 1 as is_edge
        from all_links
        left join holdings as targets on all_links.target_asset_id = targets.asset_id
        where all_links.source_asset_id != coalesce(all_links.target_asset_id, '')
        group by all_links.source_asset_id, all_links.target_asset_id, coalesce(targets.name, all_links.outside_name)
    )
{%- endmacro %}
