{# The live log, for operations. Each of these needs `history_source()` to be a log, not none. #}

{#
    A whole query with one row for each read of the given assets since a time in UTC: asset_id,
    started_at, user_name, is_failed and matched_by. Failed queries are left out unless
    `with_attempts`. A query that may have read anything has no asset_id. `tables` is a select of
    asset_id, database_name, schema_name and table_name to look for in place of the registry's.
#}
{% macro reads_since(registry, asset_ids, since, with_attempts=false, tables=none, source=none) -%}
    {%- set source = source or dbt_impact.history_source(since=since) -%}
    {%- set assets = dbt_impact.registry_table(registry, 'impact_assets') -%}
    {%- set is_asked = 'asset_id in ' ~ dbt_impact.literal_list(asset_ids) -%}

    with known_tables as (
        select *
        from ({{ tables or dbt_impact.queryable_tables(assets) }}) as all_tables
        {{ 'where ' ~ is_asked if not source['is_native'] }}
    ),

    -- A warehouse's own log may show a table in place of the view on it.
    view_bases as (
        select * from ({{ dbt_impact.last_view_bases(dbt_impact.registry_path()) }}) as last_bases
        {{ 'where 1 = 0' if not source['is_native'] }}
    ),

    recent_rows as /* never stored */ (
        select *
        from ({{ dbt_impact.log_rows(source) }}) as all_rows
        where not is_malformed {{ 'and started_at >= ' ~ dbt_impact.timestamp_literal(since) if since }}
    ),

    {{ dbt_impact.logged_statements(
        source, 'recent_rows', dbt_impact.registry_table(registry, 'impact_client_markers')
    ) }},

    {{ dbt_impact.matched_reads(source) }}

    select asset_id, started_at, user_name, is_failed, matched_by
    from table_reads
    where {{ is_asked }} {{ 'and not is_failed' if not with_attempts }}

    union all

    select {{ dbt_impact.null_as() }}, started_at, user_name, is_failed, 'text'
    from opaque_statements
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
    {% set found = dbt_impact.fetch_rows(query)[0] %}
    {% do found.update(window_start=source['starts_at']) if source['is_native'] and found['window_start'] %}
    {{ return(found) }}
{% endmacro %}
