{# What query history and the warehouse's views add to the graph. #}

{#
    Scheduled readers, and the views and functions on the graph's tables that are no asset yet. Each
    is named after its login or relation, unless that would make another asset's name ambiguous.
#}
{% macro observed_assets() -%}
    select
        found.asset_id,
        case when count(taken.name_key) = 0 or found.resource_type = 'registered' then min(found.name) else found.asset_id end as name,
        {{ dbt_impact.as_type('found.resource_type') }} as resource_type,
        {{ dbt_impact.as_type('min(found.asset_type)') }} as asset_type,
        {{ dbt_impact.null_as() }} as owner,
        {{ dbt_impact.null_as() }} as schedule,
        {{ dbt_impact.as_type('min(found.description)') }} as description
    from (
        select
            reader_asset_id as asset_id,
            user_name as name,
            'reader' as resource_type,
            'reader' as asset_type,
            'Seen only in query history' as description
        from {{ dbt_impact.own_ref('int_impact_readers') }}
        where registered_as is null and reader_asset_id is not null

        union all

        select
            views.view_id,
            coalesce(
                registrations.name,
                case
                    when views.database_name != lower({{ dbt_impact.sql_literal(target.database or '') }})
                        then views.database_name || '.'
                    else ''
                end || views.schema_name || '.' || views.table_name
            ),
            case
                when registrations.name is not null then 'registered'
                when views.view_type = 'sql function' then 'routine'
                else 'view'
            end,
            views.view_type,
            case when registrations.name is null then 'Found in the warehouse, and not built by dbt' end
        from ({{ dbt_impact.outside_views() }}) as views
        left join {{ dbt_impact.own_ref('int_impact_registrations') }} as registrations on views.view_id = registrations.asset_id
        where views.view_id not like 'source.%'
    ) as found
    left join (
        select name_key from ({{ dbt_impact.asset_names(dbt_impact.own_ref('stg_impact_nodes')) }}) as node_names
        union all
        select lower(name) from {{ dbt_impact.own_ref('int_impact_registrations') }}
        union all
        select lower(name) from ({{ dbt_impact.emitted_assets() }}) as emitted
    ) as taken on lower(found.name) = taken.name_key
    group by found.asset_id, found.resource_type
{%- endmacro %}


{#
    Only a `reader.*` asset is narrowed to the columns that it was seen to name. For a registered
    asset the log adds columns and never takes one away. A table under a view needs no edge of its own
    while that view stands. On Postgres, dbt drops it with the table that it replaces.
#}
{% macro observed_edges() -%}
    {%- set readers = dbt_impact.own_ref('int_impact_readers') -%}
    {%- set oldest = dbt_impact.oldest_live_read() -%}
    {%- set clause = dbt_impact.sql_sentence(
        "{case when readers.matched_by = 'recorded' then 'recorded' else 'text match' end} in {readers.log_name}"
    ) ~ " || coalesce(', ' || " ~ dbt_impact.as_type('cast(readers.window_start as date)')
        ~ " || ' to ' || " ~ dbt_impact.as_type('cast(readers.window_end as date)') ~ ", '')" -%}

    select
        readers.asset_id as source_asset_id,
        '*' as source_column,
        readers.reader_asset_id as target_asset_id,
        '*' as target_column,
        'unknown' as kind,
        'observed' as derivation,
        min({{ clause }}) as clause,
        true as is_pair_only,
        case
            when count(case when readers.registered_as is not null or not readers.has_columns then 1 end) = 0
                then 'history'
        end as narrows,
        max(readers.last_seen) as last_seen_at
    from {{ readers }} as readers
    where readers.reader_asset_id != readers.asset_id
        and readers.queries > 0
        and (readers.matched_by != 'view' or not readers.has_view)
        and (readers.last_seen is null or readers.last_seen >= {{ dbt_impact.timestamp_literal(oldest) }})
    group by readers.asset_id, readers.reader_asset_id

    union all

    select
        readers.asset_id as source_asset_id,
        named.column_name as source_column,
        readers.reader_asset_id as target_asset_id,
        '*' as target_column,
        'read' as kind,
        'observed' as derivation,
        {{ clause }} as clause,
        false as is_pair_only,
        {{ dbt_impact.null_as() }} as narrows,
        named.last_at as last_seen_at
    from {{ readers }} as readers
    inner join ({{ dbt_impact.live_column_reads() }}) as named
        on readers.asset_id = named.asset_id and readers.user_name = named.user_name
    where readers.reader_asset_id != readers.asset_id and not (named.is_by_view and readers.has_view)

    union all

    select * from ({{ dbt_impact.edges_without_ref() }}) as edges_without_ref
{%- endmacro %}


{#
    Into a view from the columns that it uses, into an OpenLineage dataset from the view that it is,
    and into a model from what it reads without `ref`. A view is hit as a whole, and so is what reads it.
#}
{% macro edges_without_ref() -%}
    {%- set all_views, nodes = dbt_impact.own_ref('stg_impact_views'), dbt_impact.own_ref('stg_impact_nodes') -%}
    {%- set assets = dbt_impact.own_ref('int_impact_assets') -%}
    {%- set views = '(' ~ dbt_impact.outside_views() ~ ') as views' -%}
    {%- set names = 'select table_name from ' ~ all_views ~ " where (not is_managed or view_type = 'dropped') and base_id is not null"
        ~ ' union all select table_name from ' ~ nodes -%}

    select distinct
        source_asset_id,
        case when column_name = '' then '*' else column_name end as source_column,
        target_asset_id,
        {{ dbt_impact.as_type("'*'") }} as target_column,
        case when column_name = '' or narrows is null then 'unknown' else 'read' end as kind,
        {{ dbt_impact.as_type("'collected'") }} as derivation,
        clause,
        column_name = '' as is_pair_only,
        narrows,
        {{ dbt_impact.now_literal() }} as last_seen_at
    from (
        select
            base_id as source_asset_id, column_name, view_id as target_asset_id,
            'definition' as clause, {{ dbt_impact.as_type("'definition'") }} as narrows
        from {{ views }}

        union all

        select views.view_id, '', datasets.asset_id, 'same relation', null
        from {{ views }}
        inner join ({{ dbt_impact.emitted_assets() }}) as datasets
            on views.schema_name || '.' || views.table_name = {{ dbt_impact.regex_group('lower(datasets.name)', '([^./:]+[.][^.]+)$') }}
        where datasets.resource_type = 'dataset'

        union all

        select base_id, '*', view_id, 'dropped view', null
        from {{ all_views }}
        where view_type = 'dropped' and view_id like 'source.%'

        union all

        select tables.asset_id, '*', named.reader_id, 'named without ref', null
        from (
            select view_id as asset_id, schema_name, table_name, true as is_view from {{ views }}
            union distinct
            select base_id, schema_name, table_name, true from {{ all_views }} where view_type = 'dropped'
            union distinct
            select asset_id, lower(schema_name), lower(table_name), false from {{ nodes }}
        ) as tables
        inner join ({{ dbt_impact.reads_without_ref(names) }}) as named on tables.table_name = named.table_name
        inner join {{ assets }} as readers on named.reader_id = readers.asset_id
        -- A macro may make a CTE that has a model's name, so a bare name counts only for a view.
        where (named.schema_name in ('*', tables.schema_name) or (named.schema_name is null and tables.is_view))
            -- A current parse has an edge from each of dbt's tables that it found.
            and (named.is_from_parse or tables.is_view or coalesce(readers.parse_state, '') != 'resolved')
            and tables.asset_id != named.reader_id

        union all

        -- A name that a macro writes shows only in the SQL that ran.
        select built.base_id, '*', built.reader_id, 'named without ref', null
        from (
            select base_id, view_id as reader_id from {{ all_views }} where is_managed
            union all
            select asset_id, target_asset_id from ({{ dbt_impact.reads_of_last_builds() }}) as builds
        ) as built
        inner join {{ nodes }} as readers on built.reader_id = readers.asset_id
        where readers.resource_type != 'source' and built.base_id not like 'source.%'
            and built.base_id in (select view_id from {{ views }})
    ) as links
{%- endmacro %}


{% macro live_column_reads() -%}
    select asset_id, column_name, user_name, last_at, coalesce(matched_by, '') = 'view' as is_by_view
    from {{ dbt_impact.own_ref('impact_history') }}
    where grain = 'column' and not is_failed and {{ dbt_impact.within_window(dbt_impact.oldest_live_read()) }}
{%- endmacro %}


{% macro observed_coverage() -%}
    select
        {{ dbt_impact.as_type("'readers_accounted_for'") }} as measure,
        {{ dbt_impact.as_type("'consumers'") }} as region,
        count(registered_as) > 0 as is_covered
    from {{ dbt_impact.own_ref('int_impact_readers') }}
    where queries > 0
        and (last_seen is null or last_seen >= {{ dbt_impact.timestamp_literal(dbt_impact.oldest_live_read()) }})
    group by lower(user_name)
{%- endmacro %}
