{#
    Other people's `statements`, as CTEs that end in `table_reads`: a row for each query and table.
    `matched_by` is `recorded` where the warehouse says so, `text` where only the text does, and
    `view` for a table under a view that the query read. `any_column_by` is set where the text does not
    show the columns. `opaque_statements` may have read anything. The CTEs `known_tables` and `view_bases` come first.
#}
{% macro matched_reads(source) -%}
    {{ dbt_impact.matched_tables('known_tables') }},

    -- A row that the log repeats is taken once.
    queries as {{ dbt_impact.scanned_once() }} (
        select
            started_at,
            activity_date,
            query_id,
            user_name,
            role_name,
            code_key,
            is_text_cut,
            max(user_type) as user_type,
            max(client) as client,
            max(case when is_failed then 1 else 0 end) = 1 as is_failed,
            max(calls) as calls
        from statements
        where not is_own
        group by started_at, activity_date, query_id, user_name, role_name, code_key, is_text_cut, text_key
    ),

    named_tables as (
        select distinct code_key, asset_id from code_tables where is_read
    ),

    {% if source['is_native'] -%}
    {{ dbt_impact._united_reads(source) }}
    {%- else -%}
    opaque_statements as (
        select * from queries where is_text_cut and not is_failed
    ),

    table_reads as (
        select
            queries.*,
            tables_read.asset_id,
            tables_read.matched_by,
            case when queries.is_text_cut and tables_read.matched_by = 'text' then 'text' end as any_column_by
        from queries
        inner join (
            select code_key, asset_id, {{ dbt_impact.as_type('min(matched_by)') }} as matched_by
            from (
                select code_key, asset_id, 'text' as matched_by from named_tables
                union all
                select named_tables.code_key, bases.base_id as asset_id, 'view' as matched_by
                from named_tables
                inner join view_bases as bases on named_tables.asset_id = bases.view_id
            ) as all_tables_read
            group by code_key, asset_id
        ) as tables_read on queries.code_key = tables_read.code_key
    )
    {%- endif %}
{%- endmacro %}


{#
    The text, the warehouse's record and the views each miss reads that another shows, so a read
    is whatever any of them says. `opaque_statements` are those of which none can say anything.
#}
{% macro _united_reads(source) -%}
    recorded_reads as {{ dbt_impact.scanned_once() }} (
        {%- if source['reads'] %}
        -- A table that the graph does not know has no asset.
        select distinct
            recorded.query_id,
            known.asset_id,
            case when known.asset_id is not null then lower(recorded.column_name) end as column_key
        from ({{ source['reads'] }}) as recorded
        left join known_tables as known on {{ dbt_impact.is_recorded_table(
            'known', 'recorded.database_name', 'recorded.schema_name', 'recorded.table_name'
        ) }}
        {% else %}
        {{ dbt_impact.no_rows({'query_id': 'text', 'asset_id': 'text', 'column_key': 'text'}) }}
        {%- endif %}
    ),

    opaque_statements as (
        select queries.*
        from queries
        left join recorded_reads on queries.query_id = recorded_reads.query_id
        where queries.is_text_cut and not queries.is_failed and recorded_reads.query_id is null
    ),

    reads_seen as (
        select queries.query_id, named_tables.asset_id, 'text' as seen_in
        from queries
        inner join named_tables on queries.code_key = named_tables.code_key
        union all
        select distinct query_id, asset_id, 'record' as seen_in from recorded_reads
    ),

    query_tables as (
        select
            query_id,
            asset_id,
            count(case when seen_in = 'text' then 1 end) > 0 as is_named,
            count(case when seen_in = 'record' then 1 end) > 0 as is_recorded,
            count(case when seen_in = 'view' then 1 end) > 0 as is_under_view,
            -- An unknown table may be a view, which may use any column of the tables recorded with it.
            max(case when asset_id is null then 1 else 0 end) over (partition by query_id) = 1 as meets_unknown_table
        from (
            select query_id, asset_id, seen_in from reads_seen
            union all
            select reads_seen.query_id, bases.base_id as asset_id, 'view' as seen_in
            from reads_seen
            inner join view_bases as bases on reads_seen.asset_id = bases.view_id
        ) as all_reads_seen
        group by query_id, asset_id
    ),

    table_reads as {{ dbt_impact.scanned_once() }} (
        select
            queries.*,
            query_tables.asset_id,
            case
                when is_named then case when is_recorded then 'recorded' else 'text' end
                when is_recorded and (is_text_cut or meets_unknown_table or not is_under_view) then 'recorded'
                else 'view'
            end as matched_by,
            case
                {%- if source['has_columns'] %}
                when is_recorded then null
                {%- endif %}
                when is_recorded and (is_text_cut or meets_unknown_table or not (is_named or is_under_view))
                    then 'recorded'
                when is_named and is_text_cut then 'text'
                when is_under_view then 'view'
            end as any_column_by
        from queries
        inner join query_tables on queries.query_id = query_tables.query_id
        where query_tables.asset_id is not null
    )
{%- endmacro %}


{#
    Whether a recorded name is the table `known`. A part that either lacks could be any. The suffix
    under which dbt builds, stages or backs up a table does not count.
#}
{% macro is_recorded_table(known, database, schema, table) -%}
    lower({{ known }}.table_name)
        = {{ dbt_impact.replace_matches('lower(' ~ table ~ ')', '__dbt_(tmp|stg|backup)[0-9a-z_]*$', '') }}
    and coalesce(lower({{ known }}.schema_name) = lower({{ schema }}), true)
    and coalesce(lower({{ known }}.database_name) = lower({{ database }}), true)
{%- endmacro %}
