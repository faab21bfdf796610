-- Each table's readers, matched with today's registrations, so that a late one claims old reads.

with registered as (
    select
        asset_id,
        coalesce(max(case when stated_in = 'input' then reads_as end), max(reads_as)) as reads_as
    from {{ dbt_impact.own_ref('int_impact_registrations') }}
    where asset_id is not null
    group by asset_id
),

{{ dbt_impact.summarised_readers(
    dbt_impact.history_table('impact_table_reads'),
    dbt_impact.history_table('impact_column_reads'),
    'registered',
    dbt_impact.own_ref('impact_client_markers')
) }},

log_window as (
    {{ dbt_impact.log_coverage() }}
),

view_bases as (
    select
        view_id,
        base_id
    from {{ dbt_impact.own_ref('impact_view_bases') }}
    where hidden_since is null
),

graph_tables as (
    select asset_id from registered
    union distinct
    select view_id as asset_id from view_bases
),

view_readers as (
    select distinct
        view_bases.base_id,
        readers.user_name
    from readers
    inner join view_bases on readers.asset_id = view_bases.view_id
)

select
    readers.*,
    -- Whether it has read the table within impact_unused_days.
    readers.queries > 0 and coalesce(
        readers.last_seen >= {{ dbt_impact.timestamp_literal(dbt_impact.oldest_live_read()) }}, true
    ) as is_live,
    -- Whether the login also reads a view that rests on the table today.
    view_readers.base_id is not null as has_view,
    log_window.log_name,
    log_window.window_start,
    log_window.window_end
from readers
cross join log_window
-- The reads of a table that has left the project are kept, but have no place in the graph.
inner join graph_tables on readers.asset_id = graph_tables.asset_id
left join view_readers
    on readers.asset_id = view_readers.base_id and readers.user_name = view_readers.user_name
