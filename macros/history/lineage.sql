{# The column lineage that a warehouse records itself. #}

{#
    Its links between known tables. dbt writes a model through a temporary table, which so counts as
    the model, and the step from one to the other as nothing.
#}
{% macro recorded_lineage(source, tables, columns) -%}
    select
        sources.asset_id,
        coalesce(source_columns.column_name, links.source_column) as column_name,
        targets.asset_id as target_asset_id,
        coalesce(target_columns.column_name, links.target_column) as target_column,
        links.first_at,
        links.last_at
    from (
        select
            source_database, source_schema, source_table, target_database, target_schema, target_table,
            coalesce(lower(recorded.source_column), '*') as source_column,
            coalesce(lower(recorded.target_column), '*') as target_column,
            min(started_at) as first_at,
            max(started_at) as last_at
        from ({{ source['lineage'] }}) as recorded
        where started_at < {{ dbt_impact.end_of_log() }}
        group by 1, 2, 3, 4, 5, 6, 7, 8
    ) as links
    {%- for side in ['source', 'target'] %}
    inner join {{ tables }} as {{ side }}s on {{ dbt_impact.is_recorded_table(
        side ~ 's', 'links.' ~ side ~ '_database', 'links.' ~ side ~ '_schema', 'links.' ~ side ~ '_table'
    ) }}
    left join {{ columns }} as {{ side }}_columns
        on {{ side }}s.asset_id = {{ side }}_columns.asset_id
        and links.{{ side }}_column = lower({{ side }}_columns.column_name)
    {%- endfor %}
    -- A source and a model may be one table.
    where not (
        lower(sources.table_name) = lower(targets.table_name)
        and coalesce(lower(sources.schema_name) = lower(targets.schema_name), true)
        and coalesce(lower(sources.database_name) = lower(targets.database_name), true)
    )
{%- endmacro %}


{#
    What is remembered of it, as edges that add columns and narrow nothing. The warehouse does not
    tell a copy from a transform, so a link is a transform unless the parser knows it for a copy.
#}
{% macro collected_edges() -%}
    select
        links.asset_id as source_asset_id,
        links.column_name as source_column,
        links.target_asset_id,
        links.target_column,
        case
            when links.column_name = '*' then 'unknown'
            when links.target_column = '*' then 'read'
            else coalesce(copies.kind, 'transform')
        end as kind,
        {{ dbt_impact.as_type("'collected'") }} as derivation,
        'recorded in ' || links.log_name as clause,
        false as is_pair_only,
        {{ dbt_impact.null_as() }} as narrows,
        links.last_at as last_seen_at
    from (
        select
            asset_id, column_name, target_asset_id, target_column, log_name, last_at,
            max(last_at) over (partition by target_asset_id) as last_written_at
        from {{ dbt_impact.own_ref('impact_history') }}
        where grain = 'lineage' and {{ dbt_impact.within_window(dbt_impact.oldest_live_read()) }}
    ) as links
    left join (
        select distinct source_asset_id, source_column, target_asset_id, target_column, kind
        from {{ dbt_impact.own_ref('stg_impact_parsed') }}
        where kind = 'copy'
    ) as copies
        on links.asset_id = copies.source_asset_id
        and links.column_name = copies.source_column
        and links.target_asset_id = copies.target_asset_id
        and links.target_column = copies.target_column
    left join (
        select refs.target_asset_id, bases.base_id
        from {{ dbt_impact.own_ref('stg_impact_node_edges') }} as refs
        inner join ({{ dbt_impact.last_view_bases(dbt_impact.own_ref('stg_impact_history')) }}) as bases
            on refs.source_asset = bases.view_id
        where refs.stated_in = 'ref'
    ) as through_views
        on links.asset_id = through_views.base_id and links.target_asset_id = through_views.target_asset_id
    -- The graph already has the way through a view. A model that was built for five weeks without
    -- a link has lost it, while a table with several writers may have a rare one.
    where through_views.base_id is null and (
        links.target_asset_id not like 'model.%'
        or {{ dbt_impact.days_between('links.last_at', 'links.last_written_at') }} <= 35
    )
{%- endmacro %}
