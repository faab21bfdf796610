{#
    One table's readers, from the live log and the registry's memory together, with the unknown and
    scheduled ones first. Every row also describes the log, and there is a row even with no reader.
#}
{% macro sweep_query(registry, source, asset, since) -%}
    {%- set assets = dbt_impact.registry_table(registry, 'impact_assets') -%}
    {%- set markers = dbt_impact.registry_table(registry, 'impact_client_markers') -%}
    {%- set is_asked = 'asset_id = ' ~ dbt_impact.literal(asset['asset_id']) -%}
    {%- set word = modules.re.findall('[0-9a-z_]+', (asset['table_name'] or asset['name']) | lower) | last | default('') -%}

    with swept_table as (
        select * from ({{ dbt_impact.queryable_tables(assets) }}) as all_tables where {{ is_asked }}
    ),

    table_memory as (
        select *
        from {{ dbt_impact.registry_table(registry, 'impact_history') }}
        where grain = 'log' or {{ is_asked }}
    ),

    swept_columns as (
        select asset_id, column_name
        from (
            select asset_id, column_name, max(last_seen_at) over () as table_seen_at
            from {{ dbt_impact.registry_table(registry, 'impact_columns') }}
            where {{ is_asked }}
        ) as all_columns
        where table_seen_at is not null
    ),

    scanned as (
        {{ dbt_impact.scan_history(
            source, markers, 'select * from swept_table', 'select * from swept_columns',
            "select * from table_memory where grain != 'log'", dbt_impact.literal(word)
        ) }}
    ),

    history as (
        {{ dbt_impact.merged_history('table_memory', 'scanned') }}
    ),

    readers as (
        {{ dbt_impact.summarised_readers('history', assets, markers, since) }}
    ),

    login_names as (
        select logins.login, {{ dbt_impact.joined('assets.name', '\n', 'assets.asset_id') }} as registered_names
        from ({{ dbt_impact.asset_logins(assets) }}) as logins
        inner join {{ assets }} as assets on logins.asset_id = assets.asset_id
        group by logins.login
    )

    select
        log_window.*,
        (select max(queries) from scanned where grain = 'malformed') as malformed_rows,
        (select count(*) from swept_table) > 0 as is_table,
        readers.*,
        login_names.registered_names
    from ({{ dbt_impact.history_window('history', since) }}) as log_window
    left join readers on 1 = 1
    left join login_names on lower(readers.user_name) = login_names.login
    order by
        case when readers.registered_as is null then 0 else 1 end,
        readers.pattern desc,
        readers.first_seen,
        readers.user_name,
        readers.role_name
{%- endmacro %}
