{# The live log, for operations. Each of these needs `history_source()` to be a log, not none. #}

{#
    A whole query with one row for each read of the given assets since a time in UTC (none for the
    whole log): asset_id, started_at, user_name, role_name, is_failed, reader_asset_id and
    is_shared_login. Failed queries are left out unless `with_attempts`. `tables` is a select of
    asset_id, database_name, schema_name and table_name to look for in place of the registry's.
#}
{% macro reads_since(registry, asset_ids, since, with_attempts=false, tables=none, source=none) -%}
    {%- set source = source or dbt_impact.history_source() -%}
    {%- set assets = dbt_impact.registry_table(registry, 'impact_assets') -%}

    with wanted_tables as (
        select *
        from ({{ tables or dbt_impact.queryable_tables(assets) }}) as all_tables
        where asset_id in {{ dbt_impact.literal_list(asset_ids) }}
    ),

    recent_rows as (
        select *
        from ({{ dbt_impact.log_rows(source) }}) as all_rows
        where not is_malformed {{ 'and started_at >= ' ~ dbt_impact.timestamp_literal(since) if since }}
    ),

    {{ dbt_impact.logged_statements(
        source, 'recent_rows', dbt_impact.registry_table(registry, 'impact_client_markers')
    ) }},

    {{ dbt_impact.matched_tables('wanted_tables') }}

    select
        tables_read.asset_id,
        queries.started_at,
        queries.user_name,
        nullif(queries.role_name, '') as role_name,
        queries.is_failed,
        case when logins.login is null then readers.asset_id else logins.sole_asset_id end as reader_asset_id,
        logins.login is not null and logins.sole_asset_id is null as is_shared_login
    from ({{ dbt_impact.distinct_queries() }}) as queries
    inner join (select distinct code_key, asset_id from code_tables where is_read) as tables_read
        on queries.code_key = tables_read.code_key
    left join ({{ dbt_impact.registered_logins(assets) }}) as logins on lower(queries.user_name) = logins.login
    left join {{ assets }} as readers on 'reader.' || lower(queries.user_name) = readers.asset_id
    {{ 'where not queries.is_failed' if not with_attempts }}
{%- endmacro %}


{# What the log holds at this moment: its first and last statement by anyone, and its bad rows. #}
{% macro live_log_window(source) %}
    {% set query %}
        select
            min(case when not is_malformed then started_at end) as window_start,
            max(case when not is_malformed then started_at end) as window_end,
            count(case when is_malformed then 1 end) as malformed_rows
        from ({{ dbt_impact.log_rows(source) }}) as all_rows
    {% endset %}
    {{ return(dbt_impact.fetch(query)[0]) }}
{% endmacro %}
