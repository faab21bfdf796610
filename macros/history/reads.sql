{#
    Other people's `statements`, as CTEs that end in `table_reads`: a row for each query and table.
    `matched_by` is `recorded` where the warehouse says so, `text` where only the text does, and
    `view` for a table under a view that the query read. `views` is a relation of `view_bases`.
    `any_column_by` is set where the text does not show the columns.
#}
{% macro matched_reads(source, tables, views) -%}
    {{ dbt_impact.matched_tables(tables) }},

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
    {{ dbt_impact.united_reads(source, tables, views) }}
    {%- else -%}
    blind_queries as (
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
                inner join {{ views }} as bases on named_tables.asset_id = bases.view_id
            ) as all_tables_read
            group by code_key, asset_id
        ) as tables_read on queries.code_key = tables_read.code_key
    )
    {%- endif %}
{%- endmacro %}


{#
    The text, the warehouse's record and the views each miss reads that another shows, so a read
    is whatever any of them says. `blind_queries` are those of which none can say anything.
#}
{% macro united_reads(source, tables, views) -%}
    recorded_reads as {{ dbt_impact.scanned_once() }} (
        {%- if source['reads'] %}
        -- A table that the graph does not know has no asset.
        select distinct
            recorded.query_id,
            known.asset_id,
            case when known.asset_id is not null then lower(recorded.column_name) end as column_key
        from ({{ source['reads'] }}) as recorded
        left join {{ tables }} as known on {{ dbt_impact.is_recorded_table(
            'known', 'recorded.database_name', 'recorded.schema_name', 'recorded.table_name'
        ) }}
        {% else %}
        {{ dbt_impact.no_rows({'query_id': 'text', 'asset_id': 'text', 'column_key': 'text'}) }}
        {%- endif %}
    ),

    blind_queries as (
        select queries.*
        from queries
        left join recorded_reads on queries.query_id = recorded_reads.query_id
        where queries.is_text_cut and not queries.is_failed and recorded_reads.query_id is null
    ),

    sightings as (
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
            -- It may be a view, on any column of any table that the warehouse recorded.
            max(case when asset_id is null then 1 else 0 end) over (partition by query_id) = 1 as meets_unknown_table
        from (
            select query_id, asset_id, seen_in from sightings
            union all
            select sightings.query_id, bases.base_id as asset_id, 'view' as seen_in
            from sightings
            inner join {{ views }} as bases on sightings.asset_id = bases.view_id
        ) as all_sightings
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
    The columns that the text does not show: `*` where any may have been read, those that a view
    uses, and those recorded.
#}
{% macro unnamed_columns(source, columns, views) -%}
    {%- set reader = 'table_reads.user_name, table_reads.role_name, table_reads.is_failed' -%}
    select asset_id, '*' as column_name, {{ reader }}, any_column_by, started_at as first_at, started_at as last_at
    from table_reads
    where any_column_by != 'view'

    union all

    select table_reads.asset_id, bases.column_name, {{ reader }}, 'view', table_reads.started_at, table_reads.started_at
    from table_reads
    {%- if source['is_native'] %}
    inner join sightings as seen on table_reads.query_id = seen.query_id and table_reads.any_column_by = 'view'
    {%- else %}
    inner join named_tables as seen on table_reads.code_key = seen.code_key
    {%- endif %}
    inner join {{ views }} as bases on seen.asset_id = bases.view_id and table_reads.asset_id = bases.base_id
    where bases.column_name != ''
    {%- if source['is_native'] %}

    union all

    select
        table_reads.asset_id,
        coalesce(known.column_name, recorded_reads.column_key),
        {{ reader }},
        table_reads.matched_by,
        table_reads.started_at,
        table_reads.started_at
    from table_reads
    inner join recorded_reads
        on table_reads.query_id = recorded_reads.query_id and table_reads.asset_id = recorded_reads.asset_id
    left join {{ columns }} as known
        on recorded_reads.asset_id = known.asset_id and recorded_reads.column_key = lower(known.column_name)
    where recorded_reads.column_key is not null
    {%- endif %}
{%- endmacro %}


{# Whether a recorded name is the table `known`. A part that either lacks could be any. #}
{% macro is_recorded_table(known, database, schema, table) -%}
    lower({{ known }}.table_name) = {{ dbt_impact.lasting_name(table) }}
    and coalesce(lower({{ known }}.schema_name) = lower({{ schema }}), true)
    and coalesce(lower({{ known }}.database_name) = lower({{ database }}), true)
{%- endmacro %}


{# A table's name in lower case, without the suffix under which dbt builds, stages or backs it up. #}
{% macro lasting_name(table) %}
    {{ return(dbt_impact.replace_matches('lower(' ~ table ~ ')', '__dbt_(tmp|stg|backup)[0-9a-z_]*$', '')) }}
{% endmacro %}
