-- The edges to the readers that query history shows. A table under a view needs no edge of its
-- own while that view stands. On Postgres, dbt drops the view with the table that it replaces.

with reader_assets as (
    select
        *,
        case when matched_by = 'recorded' then 'recorded' else 'text match' end
        || ' in ' || coalesce(log_name, '') || coalesce(
            ', ' || {{ dbt_impact.as_type('cast(window_start as date)') }}
            || ' to ' || {{ dbt_impact.as_type('cast(window_end as date)') }},
            ''
        ) as clause
    from {{ dbt_impact.own_ref('int_impact_readers') }}
    where reader_asset_id != asset_id
),

live_columns as (
    select
        asset_id,
        column_name,
        user_name,
        last_at,
        coalesce(matched_by, '') = 'view' as is_by_view
    from {{ dbt_impact.history_table('impact_column_reads') }} as column_reads
    where not is_failed and {{ dbt_impact.within_window(dbt_impact.oldest_live_read()) }}
)

select
    asset_id as source_asset_id,
    {{ dbt_impact.as_type("'*'") }} as source_column,
    reader_asset_id as target_asset_id,
    {{ dbt_impact.as_type("'*'") }} as target_column,
    {{ dbt_impact.as_type("'unknown'") }} as kind,
    {{ dbt_impact.as_type("'observed'") }} as derivation,
    min(clause) as clause,
    true as is_pair_only,
    -- Only an asset that comes from the log is narrowed to the columns that it was seen to name.
    -- For a registered one, the log adds columns and never takes one away.
    case
        when count(case when registered_as is not null or not has_columns then 1 end) = 0
            then 'history'
    end as narrows,
    max(last_seen) as last_seen_at
from reader_assets
where is_live and (matched_by != 'view' or not has_view)
group by asset_id, reader_asset_id

union all

select
    reader_assets.asset_id as source_asset_id,
    live_columns.column_name as source_column,
    reader_assets.reader_asset_id as target_asset_id,
    '*' as target_column,
    'read' as kind,
    'observed' as derivation,
    reader_assets.clause,
    false as is_pair_only,
    {{ dbt_impact.null_as() }} as narrows,
    live_columns.last_at as last_seen_at
from reader_assets
inner join live_columns
    on
        reader_assets.asset_id = live_columns.asset_id
        and reader_assets.user_name = live_columns.user_name
where not (live_columns.is_by_view and reader_assets.has_view)
