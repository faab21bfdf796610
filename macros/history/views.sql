{# What the warehouse's views and functions read. Below, "view" stands for both. #}

{#
    Each view's definition, matched as a query is, as CTEs that end in `view_reads`. That has a row
    for each view, `base_id` that it reads, and `column_name`: `*` for all and '' for none. A base is
    one of `tables`, or another view. A view that reads neither has one row without a base. It
    `is_hidden` if its definition may hide a read. `columns` are those to look for, or none.

    A view that one of `assets` stands for takes that asset's id. It `is_managed` if dbt builds it
    or it is a tombstone, and is then no new asset.
#}
{% macro view_reads(assets, tables, columns, schemas) -%}
    {%- set patterns, finds = dbt_impact.sql_patterns(), dbt_impact.regex_finds -%}
    {%- set steps = dbt_impact.code_steps('definition', patterns) -%}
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
            coalesce(length(definition), 0) as text_length,
            {{ steps['is_too_long'] }} as is_too_long,
            {{ steps['lower_text'] }} as lower_text
        from ({{ dbt_impact.warehouse_definitions(schemas) }}) as found
        where not {{ dbt_impact.is_housekeeping('schema_name', 'object_name') }}
    ),

    definition_codes as {{ dbt_impact.scanned_once() }} (
        select
            view_type,
            database_name,
            schema_name,
            table_name,
            coalesce(database_name || '.', '') || schema_name || '.' || table_name as view_key,
            text_length,
            is_too_long,
            {{ steps['plain_code'] }} as plain_code,
            {{ steps['opened_code'] }} as opened_code
        from definitions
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
                max(text_length) = 0 or count(case
                    when is_too_long or {{ finds(
                        'plain_code', patterns['name_at_run_time'] ~ '|' ~ patterns['sql_at_run_time']
                    ) }} then 1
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
            {{ dbt_impact.replace_matches(steps['code'], patterns['view_header'], 'with ') }} as code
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
            or (not views.is_managed {%- if 'views_keep_schema' in dbt_impact.sql_dialect()['text_quirks'] %}
                and coalesce(lower(bases.schema_name), views.schema_name) = views.schema_name
            {%- endif %})
        )
    ),

    columns_used as (
        select distinct
            direct_reads.view_id,
            direct_reads.base_id,
        {%- if columns %}
            case when described.asset_id is null then '*' else coalesce(code_columns.column_name, '') end as column_name
        from direct_reads
        left join (select distinct asset_id from columns_of_read_tables) as described
            on direct_reads.base_id = described.asset_id
        left join code_columns
            on direct_reads.code_key = code_columns.code_key and direct_reads.base_id = code_columns.asset_id
        {%- else %}
            {{ dbt_impact.as_type("'*'") }} as column_name
        from direct_reads
        {%- endif %}
    ),

    view_reads as (
        select
            views.view_id, views.view_type, views.database_name, views.schema_name, views.table_name,
            views.is_managed, views.is_hidden, columns_used.base_id, columns_used.column_name
        from views
        left join columns_used on views.view_id = columns_used.view_id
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


{#
    Each view with each table and view of the graph under it, as the last refresh found them.
    An operation passes `registry_path()`. The first release kept these rows with its scan of the log.
#}
{% macro last_view_bases(path=none) -%}
    select distinct view_id, base_id, coalesce(column_name, '*') as column_name
    from ({{ dbt_impact.last_built(
        'impact_view_bases',
        {'view_id': 'text', 'base_id': 'text', 'column_name': 'text', 'hidden_since': 'timestamp'},
        {
            'table': 'stg_impact_history',
            'where': "grain = 'view'",
            'renamed': {'view_id': 'target_asset_id', 'base_id': 'asset_id'},
        },
        path
    ) }}) as stored_bases
    where hidden_since is null
{%- endmacro %}


{# The project's schemas and an asset's own, which differs when the registry is another target's. #}
{% macro schemas_around(asset) %}
    {% set schemas = dbt_impact.project_schemas() %}
    {% do schemas.setdefault(asset['database_name'], []).append(asset['schema_name']) if asset['schema_name'] %}
    {{ return(schemas) }}
{% endmacro %}
