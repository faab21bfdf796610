-- The edges of the BI imports: from warehouse columns to the fields of datasets, and on to tiles.
-- Edges of the kind `rows` say which fields and tiles a change to a source's rows reaches.
{{ config(enabled=dbt_impact.is_set('impact_bi_input')) }}

with import_lines as (
    select
        bi.*,
        case when bi.record = 'link' then bi.source else bi_tables.asset_id end as source_asset_id,
        bi.record = 'link' or bi_tables.is_matched as is_matched
    from {{ dbt_impact.own_ref('stg_impact_bi') }} as bi
    left join {{ dbt_impact.own_ref('int_impact_bi_tables') }} as bi_tables
        on
            bi.source = bi_tables.source
            and coalesce(bi.source_schema, '') = bi_tables.source_schema
            and coalesce(bi.source_database, '') = bi_tables.source_database
),

-- The reports that read something which is not known, and so cannot be cleared for any column.
blind_reports as (
    select asset_id from import_lines
    where
        record = 'table' and not is_matched
        and asset_id in (
            select reports.asset_id from import_lines as reports
            where reports.record = 'report'
        )
    union distinct
    select asset_id from {{ dbt_impact.own_ref('int_impact_bi_blind_spots') }}
),

matched as (
    select
        *,
        max(case when kind = 'whole' then 1 else 0 end) over (
            partition by source_asset_id, asset_id
        ) = 1 as is_read_whole
    from import_lines
    where record in ('edge', 'maybe', 'link') and is_matched
),

unknown_reads as (
    select
        source_asset_id,
        asset_id as target_asset_id,
        imported_on
    from import_lines
    where
        (record != 'table' and not (is_matched and is_fresh))
        or (record = 'table' and asset_id in (select blind.asset_id from blind_reports as blind))

    union all

    -- What somebody says to read a dataset may read a field that no report uses.
    select
        import_lines.source_asset_id,
        written.target_asset_id,
        import_lines.imported_on
    from import_lines
    inner join {{ dbt_impact.own_ref('int_impact_written_edges') }} as written
        on import_lines.asset_id = written.source_asset_id
    inner join {{ dbt_impact.own_ref('int_impact_assets') }} as datasets
        on import_lines.asset_id = datasets.asset_id
    where
        import_lines.record = 'table'
        and written.source_column = '*'
        and datasets.resource_type != 'bi_report'
),

table_columns as (
    select
        asset_id,
        column_name
    from {{ dbt_impact.own_ref('stg_impact_node_columns') }}
    where found_in = 'warehouse'
)

select
    matched.source_asset_id,
    -- A name that fits two columns of a table, such as "Fee" and "fee", means both.
    case
        when matched.record = 'link' then matched.source_column
        else coalesce(table_columns.column_name, lower(matched.source_column))
    end as source_column,
    matched.asset_id as target_asset_id,
    matched.target_column,
    case when matched.kind = 'whole' then 'unknown' else matched.kind end as kind,
    matched.detail as clause,
    matched.on_drop,
    cast({{ dbt_impact.regex_group('matched.line', '^([0-9]{1,9})$') }} as integer) as line,
    matched.kind = 'whole' as is_pair_only,
    matched.record = 'maybe' as is_guess,
    matched.imported_on
from matched
left join table_columns
    on
        matched.source_asset_id = table_columns.asset_id
        and lower(matched.source_column) = lower(table_columns.column_name)
where not (matched.kind = 'rows' and matched.is_read_whole)

union all

select distinct
    source_asset_id,
    {{ dbt_impact.as_type("'*'") }} as source_column,
    target_asset_id,
    {{ dbt_impact.as_type("'*'") }} as target_column,
    {{ dbt_impact.as_type("'unknown'") }} as kind,
    {{ dbt_impact.null_as() }} as clause,
    {{ dbt_impact.null_as() }} as on_drop,
    {{ dbt_impact.null_as('integer') }} as line,
    false as is_pair_only,
    false as is_guess,
    imported_on
from unknown_reads
where source_asset_id is not null
