{#
    What the log holds, in the shape of impact_history, as CTEs that end in `scanned`. They follow
    the CTEs `known_tables` and `known_columns` to look for, `remembered` and `view_bases`.
    `mentioning` keeps only the statements that hold one of those words.
#}
{% macro scan_history(source, markers, mentioning=none) -%}
    {%- set shape = dict(dbt_impact.history_columns(), unseen_queries='bigint') -%}
    {%- set row = dbt_impact.history_row -%}
    {%- set reader = ['user_name', 'role_name', 'is_failed'] -%}
    {%- set log_name = dbt_impact.sql_literal(source['name']) -%}
    {%- set is_native = source['is_native'] -%}

    log_rows as /* never stored */ ({{ dbt_impact.log_rows(source) }}),

    {{ dbt_impact.native_days() if is_native else dbt_impact.changed_days(mentioning) }},

    {{ dbt_impact.logged_statements(source, 'log_rows' if is_native else 'new_rows', markers) }},

    {{ dbt_impact.matched_reads(source, 'known_tables', 'view_bases') }},

    {{ dbt_impact.matched_columns('known_columns') }},

    code_readers as (
        select code_key, {{ reader | join(', ') }}, min(started_at) as first_at, max(started_at) as last_at
        from queries
        group by code_key, {{ reader | join(', ') }}
    ),

    column_reads as (
        select asset_id, column_name, {{ reader | join(', ') }}, {{ dbt_impact.as_type("'text'") }} as matched_by, first_at, last_at
        from code_readers
        inner join code_columns on code_readers.code_key = code_columns.code_key
        union all
        {{ dbt_impact.unnamed_columns(source, 'known_columns', 'view_bases') }}
    ),

    namings as (
        select code_tables.asset_id, statements.started_at
        from statements
        inner join code_tables on statements.code_key = code_tables.code_key
        where not statements.is_failed

        union all

        select known_tables.asset_id, statements.started_at
        from statements
        inner join known_tables on statements.dbt_node_id = known_tables.asset_id
        {%- if is_native %}

        union all

        select recorded_reads.asset_id, statements.started_at
        from statements
        inner join recorded_reads on statements.query_id = recorded_reads.query_id
        where recorded_reads.asset_id is not null
        {%- endif %}
    ),

    -- A build also counts as reading its own table, which dates a build that read no other.
    build_reads as (
        select code_tables.asset_id, statements.dbt_node_id as target_asset_id, statements.started_at
        from statements
        inner join code_tables on statements.code_key = code_tables.code_key
        -- dbt writes schemas out, so a bare name is a CTE.
        where statements.is_own and not statements.is_failed and code_tables.is_read
            and (code_tables.spelling != code_tables.table_key or code_tables.table_key like '%()')

        union all

        select dbt_node_id, dbt_node_id, started_at from statements where is_own and not is_failed
    ),

    scanned as (
        {{ row(shape, 'log', log_name, ['activity_date', 'first_at', 'last_at', 'signature'], queries='row_count') }}
        from log_days

        union all
        {{ row(shape, 'named', log_name, ['asset_id'], first_at='min(started_at)') }}
        from namings
        group by asset_id

        union all
        {{ row(shape, 'build', log_name, ['asset_id', 'target_asset_id'], first_at='min(started_at)', last_at='max(started_at)') }}
        from build_reads
        where target_asset_id like 'model.%' or target_asset_id like 'snapshot.%'
        group by asset_id, target_asset_id

        union all
        {{ row(
            shape, 'table', log_name, ['activity_date', 'asset_id'] + reader, 'table_reads',
            user_type='max(table_reads.user_type)',
            client='max(table_reads.client)',
            queries='sum(table_reads.calls)',
            unseen_queries='sum(case when table_reads.started_at not between counted.first_at and counted.last_at'
                ~ ' then table_reads.calls else 0 end)',
            first_at='min(table_reads.started_at)',
            last_at='max(table_reads.started_at)',
            has_columns='count(described.asset_id) > 0',
            matched_by='min(table_reads.matched_by)',
        ) }}
        from table_reads
        left join (select distinct asset_id from known_columns) as described
            on table_reads.asset_id = described.asset_id
        left join remembered as counted
            on counted.grain = 'table'
            {%- for key in ['activity_date', 'asset_id'] + reader %}
            and table_reads.{{ key }} = counted.{{ key }}
            {%- endfor %}
        group by table_reads.activity_date, table_reads.asset_id, table_reads.{{ reader | join(', table_reads.') }}

        union all
        {{ row(
            shape, 'column', log_name, ['asset_id', 'column_name'] + reader,
            first_at='min(first_at)', last_at='max(last_at)', matched_by='min(matched_by)',
        ) }}
        from column_reads
        group by asset_id, column_name, {{ reader | join(', ') }}

        union all
        {{ row(
            shape, 'blind', log_name, ['activity_date', 'user_name'],
            queries='count(*)', first_at='min(started_at)', last_at='max(started_at)',
        ) }}
        from blind_queries
        {%- if is_native %}
        -- The record of a later one may still come.
        where started_at <= {{ dbt_impact.timestamp_literal(source['ends_at']) }}
        {%- endif %}
        group by activity_date, user_name
        {%- if not is_native %}

        union all
        {{ row(shape, 'malformed', log_name, queries='count(*)') }}
        from log_rows
        where is_malformed
        {%- endif %}
    )
{%- endmacro %}


{# A warehouse's own log records reads later than statements, so no day that is read is skipped. #}
{% macro native_days() -%}
    log_days as {{ dbt_impact.scanned_once() }} (
        select
            activity_date,
            count(*) as row_count,
            min(started_at) as first_at,
            max(started_at) as last_at,
            {{ dbt_impact.null_as() }} as signature
        from log_rows
        group by activity_date
    )
{%- endmacro %}


{# `log_days`, and the `new_rows` of those whose rows, tables or columns are not as at the last scan. #}
{% macro changed_days(mentioning) -%}
    vocabulary as (
        {{ dbt_impact.set_digest(
            "select asset_id || coalesce(schema_name, '') || table_name as entry from known_tables"
            ~ ' union all select asset_id || column_name as entry from known_columns'
            ~ ' union all select view_id || base_id || column_name as entry from view_bases'
        ) }}
    ),

    log_days as (
        select
            log_rows.activity_date,
            count(*) as row_count,
            min(log_rows.started_at) as first_at,
            max(log_rows.started_at) as last_at,
            {{ dbt_impact.sql_sentence(
                '{count(*)}, {sum(length(log_rows.query_text))} {max(log_rows.started_at)} {min(vocabulary.digest)}'
                ~ ' {count(log_rows.user_type)} {count(log_rows.client)}'
            ) }} as signature
        from log_rows
        cross join vocabulary
        where not log_rows.is_malformed
        group by log_rows.activity_date
    ),

    unchanged_days as (
        select log_days.activity_date
        from log_days
        inner join remembered
            on log_days.activity_date = remembered.activity_date and log_days.signature = remembered.signature
    ),

    new_rows as /* never stored */ (
        select log_rows.*
        from log_rows
        left join unchanged_days on log_rows.activity_date = unchanged_days.activity_date
        where not log_rows.is_malformed and unchanged_days.activity_date is null
            {{ 'and ' ~ dbt_impact.regex_finds('lower(log_rows.query_text)', mentioning | join('|')) if mentioning }}
    )
{%- endmacro %}


{# A select of one `digest` for the set of `entry` values, with no list that could grow too long. #}
{% macro set_digest(entries) -%}
    select {{ dbt_impact.sql_sentence('{count(*)}:{sum(weight)}') }} as digest
    from (
        select
            {%- for place in range(7) %}
            {{ '+ ' if not loop.first }}{{ 16 ** place }} * {{
                dbt.position('substring(hashed, ' ~ loop.index ~ ', 1)', "'123456789abcdef'") | trim
            }}
            {%- endfor %} as weight
        from (select {{ dbt_impact.md5_hex('entry') }} as hashed from ({{ entries }}) as entries) as hashes
    ) as weights
{%- endmacro %}


{# What only a refresh takes from a warehouse's own log, as selects that each end in `union all`. #}
{% macro native_rows(source) -%}
    {%- set shape = dict(dbt_impact.history_columns(), unseen_queries='bigint') -%}
    {%- if source['lineage'] %}
    {{ dbt_impact.history_row(
        shape, 'lineage', dbt_impact.sql_literal(source['name']),
        ['asset_id', 'column_name', 'target_asset_id', 'target_column', 'first_at', 'last_at']
    ) }}
    from ({{ dbt_impact.recorded_lineage(source, 'known_tables', 'known_columns') }}) as known_links
    union all
    {%- endif %}
    {%- if not source['partial'] %}
    {{ dbt_impact.progress_rows(source, shape) }}
    union all
    {%- endif %}
{%- endmacro %}


{# A select list in `shape`: the `kept` columns as they are, the keyword arguments, and nulls. #}
{% macro history_row(shape, grain, log_name, kept=[], kept_from=none) -%}
    {%- set given = dict(kwargs, grain=dbt_impact.sql_literal(grain), log_name=log_name) -%}
    select
    {%- for name, type in shape.items() %}
        {{ (kept_from ~ '.' if kept_from else '') ~ name if name in kept
            else dbt_impact.as_type(given.get(name, 'null'), type)
        }} as {{ name }}{{ ',' if not loop.last }}
    {%- endfor %}
{%- endmacro %}
