{#
    The CTEs of `matched_reads`, and then those reads in the shape of their state tables:
    `new_table_reads`, `new_column_reads` and `new_opaque_queries`. The CTE `known_columns` comes first.
    `stored_reads` is the relation of impact_table_reads.
#}
{% macro counted_reads(source, stored_reads) -%}
    {%- set reader = 'user_name, role_name, is_failed' -%}
    {%- set its_reader = 'table_reads.user_name, table_reads.role_name, table_reads.is_failed' -%}

    {{ dbt_impact.matched_reads(source) }},

    {{ dbt_impact.matched_columns('known_columns') }},

    -- Once the log has lost part of a day, the day's count is the stored one plus the queries outside
    -- the span that it covers. So no query is counted twice, and no query's id has to be kept.
    new_table_reads as (
        select
            table_reads.activity_date,
            table_reads.asset_id,
            {{ its_reader }},
            greatest(sum(table_reads.calls), coalesce(max(counted.queries), 0) + sum(case
                when table_reads.started_at not between counted.first_at and counted.last_at then table_reads.calls
                else 0
            end)) as queries,
            min(table_reads.started_at) as first_at,
            max(table_reads.started_at) as last_at,
            max(table_reads.user_type) as user_type,
            max(table_reads.client) as client,
            count(described.asset_id) > 0 as has_columns,
            min(table_reads.matched_by) as matched_by
        from table_reads
        left join (select distinct asset_id from known_columns) as described
            on table_reads.asset_id = described.asset_id
        left join {{ stored_reads }} as counted
            on table_reads.activity_date = counted.activity_date
            and table_reads.asset_id = counted.asset_id
            and table_reads.user_name = counted.user_name
            and table_reads.role_name = counted.role_name
            and table_reads.is_failed = counted.is_failed
        group by table_reads.activity_date, table_reads.asset_id, {{ its_reader }}
    ),

    code_readers as (
        select code_key, {{ reader }}, min(started_at) as first_at, max(started_at) as last_at
        from queries
        group by code_key, {{ reader }}
    ),

    column_reads as (
        -- The columns that the text names.
        select asset_id, column_name, {{ reader }}, {{ dbt_impact.as_type("'text'") }} as matched_by, first_at, last_at
        from code_readers
        inner join code_columns on code_readers.code_key = code_columns.code_key

        union all

        -- All of them, where any may have been read.
        select asset_id, '*', {{ reader }}, any_column_by, started_at, started_at
        from table_reads
        where any_column_by != 'view'

        union all

        -- Those that a view uses.
        select table_reads.asset_id, bases.column_name, {{ its_reader }}, 'view', started_at, started_at
        from table_reads
        {%- if source['is_native'] %}
        inner join reads_seen as seen on table_reads.query_id = seen.query_id and table_reads.any_column_by = 'view'
        {%- else %}
        inner join named_tables as seen on table_reads.code_key = seen.code_key
        {%- endif %}
        inner join view_bases as bases on seen.asset_id = bases.view_id and table_reads.asset_id = bases.base_id
        where bases.column_name != ''
        {%- if source['is_native'] %}

        union all

        -- Those that the warehouse recorded.
        select
            table_reads.asset_id, coalesce(known.column_name, recorded_reads.column_key), {{ its_reader }},
            table_reads.matched_by, started_at, started_at
        from table_reads
        inner join recorded_reads
            on table_reads.query_id = recorded_reads.query_id and table_reads.asset_id = recorded_reads.asset_id
        left join known_columns as known
            on recorded_reads.asset_id = known.asset_id and recorded_reads.column_key = lower(known.column_name)
        where recorded_reads.column_key is not null
        {%- endif %}
    ),

    new_column_reads as (
        select
            asset_id, column_name, {{ reader }},
            min(first_at) as first_at, max(last_at) as last_at, min(matched_by) as matched_by
        from column_reads
        group by asset_id, column_name, {{ reader }}
    ),

    new_opaque_queries as (
        select
            activity_date, user_name, count(*) as queries, min(started_at) as first_at, max(started_at) as last_at,
            {{ dbt_impact.as_type(dbt_impact.sql_literal(source['name'])) }} as log_name
        from opaque_statements
        {%- if source['is_native'] %}
        -- The warehouse may still record what a later query read.
        where started_at <= {{ dbt_impact.timestamp_literal(source['ends_at']) }}
        {%- endif %}
        group by activity_date, user_name
    )
{%- endmacro %}
