-- What each view and function in the warehouse reads, by its definition. No text is kept.
-- macros/history/views.sql describes the rows.

with known_tables as (
    {{ dbt_impact.sought_tables() }}
),

{{ dbt_impact.sought_columns() }},

{{ dbt_impact.view_reads(
    dbt_impact.stated_assets(), 'known_tables', 'known_columns', dbt_impact.project_schemas()
) }},

hidden_before as (
    select
        view_id,
        min(hidden_since) as hidden_since
    from ({{ dbt_impact.last_built(
        'stg_impact_views', {'view_id': 'text', 'hidden_since': 'timestamp'}
    ) }}) as last_refresh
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
