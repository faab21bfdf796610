{#
    One table's readers, from the live log and the registry's memory together, with the unknown and
    scheduled ones first. Every row also describes the log, and there is a row even with no reader.
    `views` are the rows of `live_views_on`.
#}
{% macro sweep_query(registry, source, asset, views, since) -%}
    {%- set assets = dbt_impact.registry_table(registry, 'impact_assets') -%}
    {%- set markers = dbt_impact.registry_table(registry, 'impact_client_markers') -%}
    {%- set history = dbt_impact.registry_table(registry, 'impact_history') -%}
    {%- set is_asked = 'asset_id = ' ~ dbt_impact.sql_literal(asset['asset_id']) -%}
    {%- set words, columns = [], {} -%}
    {%- for view in views -%}
        {%- do columns.setdefault((view['view_id'], view['database_name'], view['schema_name'], view['table_name']), [])
            .append(view['column_name']) -%}
    {%- endfor -%}
    {%- for name in [asset['table_name'] or asset['name']] + columns | map('last') | list -%}
        {%- do words.append(modules.re.findall('[0-9A-Za-z_]+', name) | last | default('') | lower) -%}
    {%- endfor -%}

    with live_views as (
        {{ dbt_impact.no_rows(dict.fromkeys(['view_id', 'database_name', 'schema_name', 'table_name', 'column_names'], 'text')) }}
        {%- for path, names in columns.items() %}
        union all select {{ dbt_impact.sql_literals(path | list + [names | join('\n') ~ '\n']) | join(', ') }}
        {%- endfor %}
    ),

    -- A warehouse's own log may show the table only by a view on it.
    known_tables as (
        select * from ({{ dbt_impact.queryable_tables(assets) }}) as all_tables
        {{ 'where ' ~ is_asked if not source['is_native'] }}
        union all
        select view_id, database_name, schema_name, table_name from live_views
    ),

    view_bases as (
        {{ dbt_impact.recorded_view_bases(registry, source) }}
        union all
        select view_id, {{ dbt_impact.sql_literal(asset['asset_id']) }}, column_name
        from ({{ dbt_impact.select_pieces('live_views', ['view_id'], 'column_names', '\n', 'column_name') }}) as used
    ),

    table_memory as (
        select {{ dbt_impact.columns_or_nulls(history, dbt_impact.history_columns()) }}
        from {{ history }}
        where grain = 'log' or {{ is_asked }}
    ),

    remembered as (
        select * from table_memory where grain != 'log'
    ),

    known_columns as ({{ dbt_impact.swept_columns(registry, asset) }}),

    {{ dbt_impact.scan_history(source, markers, words if '' not in words else none) }},

    swept as {{ dbt_impact.scanned_once() }} (
        select * from scanned where asset_id is null or {{ is_asked }}
    ),

    history as (
        {{ dbt_impact.merged_history('table_memory', 'swept') }}
    ),

    {{ dbt_impact.summarised_readers('history', assets, markers, since) }},

    login_names as (
        select logins.login, {{ dbt_impact.string_agg('assets.name', '\n', 'assets.asset_id') }} as registered_names
        from ({{ dbt_impact.asset_logins(assets) }}) as logins
        inner join {{ assets }} as assets on logins.asset_id = assets.asset_id
        group by logins.login
    )

    select
        log_window.*,
        (select max(queries) from swept where grain = 'malformed') as malformed_rows,
        (select max(last_at) from swept where grain = 'blind') as last_blind_at,
        (select count(*) from known_tables where {{ is_asked }}) > 0 as is_table,
        readers.*,
        login_names.registered_names
    from ({{ dbt_impact.history_window('history', since) }}) as log_window
    left join readers on 1 = 1
    left join login_names on lower(readers.user_name) = login_names.login
    order by
        case when readers.registered_as is null then 0 else 1 end,
        readers.pattern desc,
        readers.first_seen nulls last,
        readers.user_name,
        readers.role_name nulls last
{%- endmacro %}


{# The columns to look for: all that the registry has for the asset, if it ever saw its table. #}
{% macro swept_columns(registry, asset) -%}
    select asset_id, column_name
    from (
        select asset_id, column_name, max(last_seen_at) over () as table_seen_at
        from {{ dbt_impact.registry_table(registry, 'impact_columns') }}
        where asset_id = {{ dbt_impact.sql_literal(asset['asset_id']) }}
    ) as all_columns
    where table_seen_at is not null
{%- endmacro %}
