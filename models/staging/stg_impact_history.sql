-- What the query log holds today, counted by day, table, column and reader. No text is kept.
-- With or without a log, the `view` rows say which tables lie under each view.

{% set markers = dbt_impact.own_ref('impact_client_markers') %}
{% set views = dbt_impact.own_ref('stg_impact_views') %}
{% set nodes = dbt_impact.own_ref('stg_impact_nodes') %}
{% set node_edges = dbt_impact.own_ref('stg_impact_node_edges') %}
{% set shape = dict(dbt_impact.history_columns(), unseen_queries='bigint') %}
{% set tables = dbt_impact.sought_tables() %}
{% set remembered = dbt_impact.last_built('impact_history', dbt_impact.history_columns()) %}
{% set source = dbt_impact.unread_history(tables, remembered) %}

{% set links %}
    select view_id, base_id, column_name from {{ views }} where not is_managed and base_id is not null
    {% if source and source['is_native'] %}
        -- The warehouse may record the tables under one of dbt's views in place of the view.
        union all
        select edges.target_asset_id, edges.source_asset, '*'
        from {{ node_edges }} as edges
        inner join {{ nodes }} as nodes on edges.target_asset_id = nodes.asset_id
        where edges.stated_in = 'ref' and nodes.materialization in ('view', 'ephemeral')
    {% endif %}
{% endset %}

with recursive {{ dbt_impact.walk_under_views(links) }},

stated_tables as (
    {{ tables }}
),

known_tables as (
    select
        asset_id,
        database_name,
        schema_name,
        table_name
    from stated_tables

    union distinct

    select
        views.view_id as asset_id,
        views.database_name,
        views.schema_name,
        views.table_name
    from {{ views }} as views
    inner join walk on views.view_id = walk.view_id
    inner join stated_tables on walk.base_id = stated_tables.asset_id
    where not views.is_managed
),

view_bases as (
    select
        walk.view_id,
        walk.base_id,
        walk.column_name
    from walk
    where walk.base_id in (select known_tables.asset_id from known_tables)
),

{{ dbt_impact.sought_columns() }}
{%- if source %},

    remembered as ({{ remembered }}),

    {{ dbt_impact.scan_history(source, markers) }}

    select * from scanned
    union all
    {% if source['is_native'] %}
        {{ dbt_impact.native_rows(source) }}
    {% endif %}
{% endif %}
{{ dbt_impact.history_row(
    shape, 'view', 'null', ['column_name'], asset_id='base_id', target_asset_id='view_id'
) }}
from view_bases
