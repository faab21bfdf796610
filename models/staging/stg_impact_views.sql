-- What each view and function in the warehouse reads, by its definition. No text is kept.
-- macros/history/views.sql describes the rows. A view that has gone keeps rows of type `dropped`.

with known_tables as (
    {{ dbt_impact.sought_tables() }}
),

{{ dbt_impact.sought_columns() }},

{{ dbt_impact.view_reads(
    dbt_impact.stated_assets(), 'known_tables', 'known_columns', dbt_impact.project_schemas()
) }},

last_refresh as (
    {{ dbt_impact.last_built('stg_impact_views', {
        'view_id': 'text', 'view_type': 'text', 'database_name': 'text', 'schema_name': 'text',
        'table_name': 'text', 'is_managed': 'boolean', 'base_id': 'text', 'hidden_since': 'timestamp',
    }) }}
),

last_scan as (
    {{ dbt_impact.last_built('stg_impact_history', {
        'grain': 'text', 'asset_id': 'text', 'target_asset_id': 'text', 'column_name': 'text',
    }) }}
),

last_bases as (
    {{ dbt_impact.last_view_bases('last_scan') }}
),

-- Postgres drops a view with the table that dbt replaces, which breaks the models that read it.
-- So the tables that were under it, at any depth, are kept for as long as a read in the log counts.
dropped_views as (
    select distinct
        last_refresh.view_id,
        last_refresh.database_name,
        last_refresh.schema_name,
        last_refresh.table_name,
        coalesce(last_bases.base_id, last_refresh.base_id) as base_id,
        coalesce(last_refresh.hidden_since, {{ dbt_impact.now_literal() }}) as hidden_since
    from last_refresh
    left join last_bases on last_refresh.view_id = last_bases.view_id
    left join views
        on
            last_refresh.schema_name = views.schema_name
            and last_refresh.table_name = views.table_name
            and coalesce(last_refresh.database_name, '') = coalesce(views.database_name, '')
    where
        views.view_id is null
        and last_refresh.base_id is not null
        and (not last_refresh.is_managed or last_refresh.view_type = 'dropped')
),

hidden_before as (
    select
        view_id,
        min(hidden_since) as hidden_since
    from last_refresh
    where base_id is null
    group by view_id
)

select
    view_reads.view_id,
    view_reads.view_type,
    view_reads.database_name,
    view_reads.schema_name,
    view_reads.table_name,
    view_reads.is_managed,
    view_reads.base_id,
    view_reads.column_name,
    case
        when view_reads.base_id is null
            then coalesce(hidden_before.hidden_since, {{ dbt_impact.now_literal() }})
    end as hidden_since
from view_reads
left join hidden_before on view_reads.view_id = hidden_before.view_id

union all

select
    view_id,
    {{ dbt_impact.as_type("'dropped'") }} as view_type,
    database_name,
    schema_name,
    table_name,
    true as is_managed,
    base_id,
    {{ dbt_impact.as_type("'*'") }} as column_name,
    hidden_since
from dropped_views
where hidden_since >= {{ dbt_impact.timestamp_literal(dbt_impact.oldest_live_read()) }}
