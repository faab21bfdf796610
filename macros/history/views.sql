{# What the warehouse's views and functions read. Below, "view" stands for both. #}

{#
    Each view's definition, matched as a query is, as CTEs that end in `view_reads`. That has a row
    for each view, `base_id` that it reads, and `column_name`: `*` for all and '' for none. A base is
    one of `tables`, or another view. A row without a base marks a definition that may hide a read.
    `columns` are those to look for, or none.

    A view that one of `assets` stands for takes that asset's id. It `is_managed` if dbt builds it
    or it is a tombstone, and is then no new asset.
#}
{% macro view_reads(assets, tables, columns, schemas) -%}
    {%- set patterns, finds = dbt_impact.sql_patterns(), dbt_impact.regex_finds -%}
    {%- set path = "coalesce(objects.database_name || '.', '') || objects.schema_name || '.' || objects.table_name" -%}
    {#- A row of the assets input that spells a view's schema and name is that view, whatever its type. -#}
    {%- set nameable -%}
        (
            select
                asset_id, name, tombstoned_on, database_name, schema_name, table_name,
                case when name like '%.%' then 'view' else asset_type end as asset_type
            from {{ assets }}
            where asset_id not like 'view.%' and asset_id not like 'routine.%'
        ) as nameable
    {%- endset -%}

    definitions as /* never stored */ (
        select
            {{ dbt_impact.as_type('object_type') }} as view_type,
            lower(database_name) as database_name,
            lower(schema_name) as schema_name,
            lower(object_name) || case when object_type = 'sql function' then '()' else '' end as table_name,
            length(definition) as text_length,
            {{ dbt_impact.lowered_sql('definition', patterns) }} as lower_text
        from ({{ dbt_impact.warehouse_definitions(schemas) }}) as found
        where not {{ dbt_impact.is_housekeeping('schema_name', 'object_name') }}
    ),

    definition_codes as {{ dbt_impact.scanned_once() }} (
        select
            view_type,
            database_name,
            schema_name,
            table_name,
            {{ path }} as view_key,
            text_length,
            {{ dbt_impact.code_versions(patterns) }}
        from definitions as objects
    ),

    views as {{ dbt_impact.scanned_once() }} (
        select
            coalesce(
                known.asset_id,
                case when objects.view_type = 'sql function' then 'routine.' else 'view.' end || objects.view_key
            ) as view_id,
            objects.view_key,
            objects.view_type,
            objects.database_name,
            objects.schema_name,
            objects.table_name,
            objects.is_hidden,
            {{ finds('objects.table_name', '__tombstone$') }} or count(case
                when {{ finds('known.asset_id', '^(?:model|seed|snapshot)[.]') }} then 1
            end) over (partition by objects.view_key) > 0 as is_managed
        from (
            select
                view_key,
                database_name,
                schema_name,
                table_name,
                min(view_type) as view_type,
                coalesce(max(text_length), 0) = 0 or max(text_length) > {{ dbt_impact.longest_sql() }} or count(case
                    when {{ finds('plain_code', patterns['name_at_run_time'] ~ '|' ~ patterns['sql_at_run_time']) }} then 1
                end) > 0 as is_hidden
            from definition_codes
            group by view_key, database_name, schema_name, table_name
        ) as objects
        left join (select distinct * from ({{ dbt_impact.queryable_tables(nameable) }}) as queryable) as known
            on objects.table_name = lower(known.table_name)
            and coalesce(objects.schema_name = lower(known.schema_name), true)
            and coalesce(objects.database_name = lower(known.database_name), true)
    ),

    possible_bases as {{ dbt_impact.scanned_once() }} (
        select asset_id, database_name, schema_name, table_name from {{ tables }}
        union all
        select view_id, database_name, schema_name, table_name from views where not is_managed
    ),

    statements as {{ dbt_impact.scanned_once() }} (
        select
            views.view_id,
            views.is_managed as is_own,
            {{ dbt_impact.text_key('plain_code || coalesce(opened_code, ' ~ "'')") }} as code_key,
            -- The matching knows a CTE only at the start of a statement.
            {{ dbt_impact.replace_matches(dbt_impact.chosen_code(patterns), patterns['view_header'], 'with ') }} as code
        from definition_codes
        inner join views on definition_codes.view_key = views.view_key
    ),

    {{ dbt_impact.matched_tables('possible_bases') }},

    {{ dbt_impact.matched_columns(columns) ~ ',' if columns }}

    direct_reads as (
        select distinct statements.view_id, statements.code_key, code_tables.asset_id as base_id
        from statements
        inner join views on statements.view_id = views.view_id
        inner join code_tables on statements.code_key = code_tables.code_key
        inner join possible_bases as bases on code_tables.asset_id = bases.asset_id
        where code_tables.is_read and statements.view_id != code_tables.asset_id and (
            code_tables.spelling != lower(bases.table_name)
            or bases.table_name like '%()'
            -- dbt writes schemas out, so a bare name in one of its views is a CTE.
            or (not views.is_managed {%- if 'views_keep_schema' in dbt_impact.text_quirks() %}
                and coalesce(lower(bases.schema_name), views.schema_name) = views.schema_name
            {%- endif %})
        )
    ),

    view_reads as (
        select
            views.view_id, views.view_type, views.database_name, views.schema_name, views.table_name,
            views.is_managed, found.base_id, found.column_name
        from (
            select
                direct_reads.view_id,
                direct_reads.base_id,
            {%- if columns %}
                case when described.asset_id is null then '*' else coalesce(code_columns.column_name, '') end as column_name
            from direct_reads
            left join (select distinct asset_id from {{ columns }}) as described on direct_reads.base_id = described.asset_id
            left join code_columns
                on direct_reads.code_key = code_columns.code_key and direct_reads.base_id = code_columns.asset_id
            {%- else %}
                '*' as column_name
            from direct_reads
            {%- endif %}

            union distinct

            select view_id, {{ dbt_impact.null_as() }}, {{ dbt_impact.null_as() }}
            from views
            where is_hidden and not is_managed
        ) as found
        inner join views on found.view_id = views.view_id
    )
{%- endmacro %}


{#
    Each view with all that lies under it at any depth, as CTEs that end in `walk`. They follow
    `with recursive`. `links` is a select of view_id, base_id and column_name, and the walk has the
    same: the columns of the base are those that the view nearest to it uses.
#}
{% macro walk_under_views(links) -%}
    view_links as ({{ links }}),

    first_links as (
        select
            {%- for key in ['view_id', 'base_id', 'column_name'] %}
            {{ dbt_impact.as_type(key) }} as {{ key }},
            {%- endfor %}
            0 as hops,
            {{ dbt_impact.null_as() }} as path
        from view_links
        group by view_id, base_id, column_name
    ),

    view_pairs as (
        select distinct view_id, base_id from first_links
    ),

    {{ dbt_impact.search_ctes(
        'first_links',
        'select view_pairs.view_id, frontier.base_id, frontier.column_name, frontier.hops + 1 as hops, frontier.path'
        ~ ' from frontier inner join view_pairs on frontier.view_id = view_pairs.base_id',
        ['view_id', 'base_id', 'column_name'],
    ) }}
{%- endmacro %}


{# Each view with each table and view of the graph under it, as the last refresh found them. #}
{% macro last_view_bases(scanned) -%}
    select target_asset_id as view_id, asset_id as base_id, coalesce(column_name, '*') as column_name
    from {{ scanned }}
    where grain = 'view'
{%- endmacro %}


{# The rows of stg_impact_views whose view dbt does not build and rests on a table of the graph. #}
{% macro outside_views() -%}
    select view_id, view_type, database_name, schema_name, table_name, base_id, column_name
    from {{ dbt_impact.own_ref('stg_impact_views') }}
    where not is_managed and base_id is not null and view_id in (
        select view_id from ({{ dbt_impact.last_view_bases(dbt_impact.own_ref('stg_impact_history')) }}) as bases
    )
{%- endmacro %}


{#
    The views that dbt does not build and that rest on one asset's table now, whatever the last
    refresh found. Each comes once for each column of that table that it uses.
#}
{% macro live_views_on(registry, asset) %}
    {% set assets = dbt_impact.registry_table(registry, 'impact_assets') %}
    {% set id = dbt_impact.sql_literal(asset['asset_id']) %}
    {% set query %}
        with recursive asked_table as (
            select * from ({{ dbt_impact.queryable_tables(assets) }}) as all_tables where asset_id = {{ id }}
        ),

        asked_columns as ({{ dbt_impact.swept_columns(registry, asset) }}),

        {{ dbt_impact.view_reads(assets, 'asked_table', 'asked_columns', dbt_impact.schemas_around(asset)) }},

        {{ dbt_impact.walk_under_views('select * from view_reads where not is_managed and base_id is not null') }}

        select distinct walk.view_id, views.database_name, views.schema_name, views.table_name, walk.column_name
        from walk
        inner join views on walk.view_id = views.view_id
        where walk.base_id = {{ id }} and walk.view_id != {{ id }}
        order by 1, 5
    {% endset %}
    {{ return(dbt_impact.fetch_rows(query)) }}
{% endmacro %}


{# The project's schemas and an asset's own, which differs when the registry is another target's. #}
{% macro schemas_around(asset) %}
    {% set schemas = dbt_impact.project_schemas() %}
    {% do schemas.setdefault(asset['database_name'], []).append(asset['schema_name']) if asset['schema_name'] %}
    {{ return(schemas) }}
{% endmacro %}
