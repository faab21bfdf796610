{#
    CTEs that end in `links`: every way in which one entry of the catalog rests on another, as
    (source_asset_id, target_asset_id, target_name, is_edge). A reader that is no entry has no id.
#}
{% macro catalog_links(holdings) -%}
    warehouse_readers as (
        {{ dbt_impact.warehouse_readers(dbt_impact.catalog_schemas()) }}
    ),

    reads_without_ref as (
        {{ dbt_impact.reads_without_ref() }}
    ),

    table_names as (
        select asset_id, lower(schema_name) as schema_name, lower(table_name) as table_name
        from {{ holdings }}
        union all
        select asset_id, lower(schema_name), lower(tombstone_name)
        from {{ holdings }}
        where warehouse_state = 'tombstoned'
    ),

    all_links as (
        select source_asset_id, target_asset_id, {{ dbt_impact.null_as() }} as outside_name, 1 as is_edge
        from {{ dbt_impact.table('impact_edges') }}
        where is_link

        union all

        -- A source may point at a table that a seed or a model builds.
        select entries.asset_id, twins.asset_id, null, 0
        from {{ holdings }} as entries
        inner join {{ holdings }} as twins on entries.relation_key = twins.relation_key

        union all

        select table_names.asset_id, reads_without_ref.reader_id, null, 0
        from reads_without_ref
        inner join table_names on reads_without_ref.table_name = table_names.table_name
        where coalesce(reads_without_ref.schema_name, table_names.schema_name) = table_names.schema_name

        union all

        select
            table_names.asset_id,
            entries.asset_id,
            {{ dbt_impact.outside_reader_name('warehouse_readers') }},
            0
        from warehouse_readers
        inner join table_names on warehouse_readers.table_name = table_names.table_name
        left join {{ holdings }} as entries on {{ dbt_impact.is_that_reader('warehouse_readers', 'entries') }}
        -- dbt writes schemas out, so a bare name in one of its views is a CTE.
        where warehouse_readers.schema_name = table_names.schema_name
            or (warehouse_readers.schema_name is null and entries.node_id is null)
    ),

    links as (
        select
            all_links.source_asset_id,
            all_links.target_asset_id,
            coalesce(targets.name, all_links.outside_name) as target_name,
            max(all_links.is_edge) = 1 as is_edge
        from all_links
        left join {{ holdings }} as targets on all_links.target_asset_id = targets.asset_id
        where all_links.source_asset_id != coalesce(all_links.target_asset_id, '')
        group by all_links.source_asset_id, all_links.target_asset_id, coalesce(targets.name, all_links.outside_name)
    )
{%- endmacro %}


{# Whether a row of `warehouse_readers` is an entry of the catalog. #}
{% macro is_that_reader(reader, entry) -%}
    {{ reader }}.reader_type != 'function'
    and {{ reader }}.reader_schema = lower({{ entry }}.schema_name)
    and {{ reader }}.reader_name = lower({{ entry }}.table_name)
{%- endmacro %}


{% macro outside_reader_name(reader) -%}
    'the ' || {{ reader }}.reader_type || ' ' || {{ reader }}.reader_schema || '.' || {{ reader }}.reader_name
{%- endmacro %}
