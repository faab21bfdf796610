{#
    What the log holds, in the shape of impact_history, as a whole query. The arguments are selects:
    the `tables` and `columns` to look for, and what is `remembered`. A day whose rows, tables and
    columns are as they were at the last scan is not read again. `mentioning` keeps only the
    statements that hold that word, for a sweep of one table.
#}
{% macro scan_history(source, markers, tables, columns, remembered, mentioning=none) -%}
    {%- set shape = dict(dbt_impact.history_columns(), unseen_queries='bigint') -%}
    {%- set row = dbt_impact.history_row -%}
    {%- set reader = ['user_name', 'role_name', 'is_failed'] -%}
    {%- set log_name = dbt_impact.literal(source['name']) -%}

    with log_rows as ({{ dbt_impact.log_rows(source) }}),

    known_tables as ({{ tables }}),

    known_columns as ({{ columns }}),

    remembered as ({{ remembered }}),

    vocabulary as (
        select {{ dbt.hash("coalesce(" ~ dbt_impact.joined('entry') ~ ", '')") | trim }} as digest
        from (
            select asset_id || coalesce(schema_name, '') || table_name as entry from known_tables
            union all
            select asset_id || column_name as entry from known_columns
        ) as entries
    ),

    log_days as (
        select
            log_rows.activity_date,
            count(*) as queries,
            min(log_rows.started_at) as first_at,
            max(log_rows.started_at) as last_at,
            {{ dbt_impact.sentence(
                '{count(*)} {sum(length(log_rows.query_text))} {max(log_rows.started_at)} {min(vocabulary.digest)}'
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

    new_rows as (
        select log_rows.*
        from log_rows
        left join unchanged_days on log_rows.activity_date = unchanged_days.activity_date
        where not log_rows.is_malformed and unchanged_days.activity_date is null
            {{ 'and ' ~ dbt_impact.text_holds('lower(log_rows.query_text)', mentioning) if mentioning }}
    ),

    {{ dbt_impact.logged_statements(source, 'new_rows', markers) }},

    {{ dbt_impact.matched_tables('known_tables') }},

    {{ dbt_impact.matched_columns('known_columns') }},

    queries as {{ dbt_impact.scanned_once() }} (
        {{ dbt_impact.distinct_queries() }}
    ),

    table_reads as (
        select queries.*, tables_read.asset_id
        from queries
        inner join (select distinct code_key, asset_id from code_reads) as tables_read
            on queries.code_key = tables_read.code_key
    ),

    code_readers as (
        select code_key, {{ reader | join(', ') }}, min(started_at) as first_at, max(started_at) as last_at
        from queries
        group by code_key, {{ reader | join(', ') }}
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
    )

    {{ row(shape, 'log', log_name, ['activity_date', 'queries', 'first_at', 'last_at', 'signature']) }}
    from log_days

    union all
    {{ row(shape, 'malformed', log_name, queries='count(*)') }}
    from log_rows
    where is_malformed

    union all
    {{ row(shape, 'named', log_name, ['asset_id'], first_at='min(started_at)') }}
    from namings
    group by asset_id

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
    ) }}
    from table_reads
    left join (select distinct asset_id from known_columns) as described
        on table_reads.asset_id = described.asset_id
    left join remembered as counted
        on counted.grain = 'table'
        {%- for key in ['activity_date', 'asset_id', 'user_name', 'is_failed'] %}
        and table_reads.{{ key }} = counted.{{ key }}
        {%- endfor %}
        and table_reads.role_name = counted.role_name
    group by table_reads.activity_date, table_reads.asset_id, table_reads.{{ reader | join(', table_reads.') }}

    union all
    {{ row(
        shape, 'column', log_name, ['asset_id', 'column_name'] + reader,
        first_at='min(first_at)', last_at='max(last_at)',
    ) }}
    from code_readers
    inner join code_columns on code_readers.code_key = code_columns.code_key
    group by asset_id, column_name, {{ reader | join(', ') }}
{%- endmacro %}


{# Other people's `statements`, with a row that the log repeats taken once. #}
{% macro distinct_queries() -%}
    select
        started_at,
        activity_date,
        user_name,
        role_name,
        code_key,
        max(user_type) as user_type,
        max(client) as client,
        max(case when is_failed then 1 else 0 end) = 1 as is_failed,
        max(calls) as calls
    from statements
    where not is_own
    group by started_at, activity_date, user_name, role_name, code_key, text_key, query_id
{%- endmacro %}


{# A select list in `shape`: the `kept` columns as they are, the keyword arguments, and nulls. #}
{% macro history_row(shape, grain, log_name, kept=[], kept_from=none) -%}
    {%- set given = dict(kwargs, grain=dbt_impact.literal(grain), log_name=log_name) -%}
    select
    {%- for name, type in shape.items() %}
        {{ (kept_from ~ '.' if kept_from else '') ~ name if name in kept and type != 'bigint'
            else dbt_impact.as_type(name if name in kept else given.get(name, 'null'), type)
        }} as {{ name }}{{ ',' if not loop.last }}
    {%- endfor %}
{%- endmacro %}
