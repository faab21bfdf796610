{# The post-hook that makes `impact_of` and `impact_upstream_of`, on an engine whose functions can hold the walk. #}
{% macro create_question_functions() %}
    {% if not (dbt_impact.is_building() and dbt_impact.sql_dialect()['question_function']) %}
        {{ return('') }}
    {% endif %}
    {% set assets, edges = dbt_impact.own_relation('impact_assets'), dbt_impact.own_relation('impact_edges') %}
    {% for name, direction in {'impact_of': 'downstream', 'impact_upstream_of': 'upstream'}.items() %}
        {% set answer %}
            questions as (
                select asset_id as origin_asset_id, '' as origin_column, subjects.*
                from subjects
                where exists (select 1 from checked)
            ),

            {{ dbt_impact.walk_ctes(direction, assets, edges, is_one_query=true) }}

            select
                assets.asset_id, assets.name, assets.audience, assets.on_incident, assets.owner,
                cast(hit_assets.hops as integer) as hops, hit_assets.effects
            from hit_assets
            inner join {{ assets }} as assets on hit_assets.asset_id = assets.asset_id
            where not assets.is_hidden
            order by assets.audience_rank, hit_assets.hops, lower(assets.name), assets.asset_id
        {% endset %}
        {% do dbt_impact.run_engine_step(
            'question_function', name=this.incorporate(path={'identifier': name}).render(),
            subjects=dbt_impact._typed_subjects(direction, assets, edges), answer=answer
        ) %}
    {% endfor %}
    {{ return('') }}
{% endmacro %}


{#
    What `find_subjects` does, as CTEs over a function's arguments `asked_table` and `asked_column`. They end in
    `subjects`, the states to start from, and `verdict`, one row whose `problem` is null if both names are known.
#}
{% macro _typed_subjects(direction, assets, edges) -%}
    {%- set column = "lower(nullif(nullif(trim(asked_column, ' \"`'), ''), '*'))" -%}
    named as (
        select distinct assets.asset_id, assets.name, assets.parse_state
        from ({{ dbt_impact.asset_names(assets, ['lower(trim(asked_table))', "lower(translate(trim(asked_table), '\"`', ''))"]) }}) as names
        inner join {{ assets }} as assets on names.asset_id = assets.asset_id
    ),

    own_columns as (
        select * from {{ dbt_impact.own_relation('impact_columns') }}
        where asset_id = (select min(named.asset_id) from named)
    ),

    -- With the members of structs that are on an edge, such as address.zip.
    own_names as (
        select column_name, column_name as holder from own_columns
        {%- for side in ['source', 'target'] %}
        union
        select {{ side }}_column, split_part({{ side }}_column, '.', 1) from {{ edges }}
        where {{ side }}_asset_id = (select min(named.asset_id) from named) and {{ side }}_column like '%.%'
        {%- endfor %}
    ),

    related as (
        select
            own_names.column_name,
            own_columns.column_state,
            own_columns.is_parsed,
            starts_with({{ column }} || '.', lower(own_names.column_name) || '.') as holds_it,
            rank() over (
                order by
                    starts_with({{ column }} || '.', lower(own_names.column_name) || '.') desc,
                    length(own_names.column_name) desc,
                    own_names.column_name = trim(asked_column, ' "`') desc
            ) = 1 as is_nearest
        from own_names
        inner join own_columns on own_names.holder = own_columns.column_name
        where starts_with({{ column }} || '.', lower(own_names.column_name) || '.')
            or starts_with(lower(own_names.column_name), {{ column }} || '.')
    ),

    {#- For a column that the registry never saw, or that the model's SQL does not give, any edge may count. #}
    {%- set is_open = 'related.column_name is null and ' ~ column ~ ' is not null' if direction == 'downstream' else
        'named.parse_state is not null and ' ~ column ~ ' is not null and (related.column_name is null or ('
        ~ "named.parse_state = 'resolved' and related.column_state = 'present' and not related.is_parsed))" %}
    subjects as (
        select
            named.asset_id,
            case when {{ is_open }} then '*' else coalesce(related.column_name, '*') end as column_name,
            coalesce(related.column_state = 'dropped', false) as is_drop,
            case when {{ is_open }} then 'unknown' else 'copy' end as first_effect
        from named
        left join related on {{ 'related.is_nearest' if direction == 'downstream' else 'true' }}
    ),

    verdict as (
        select
            case
                when count(*) = 0 then 'dbt_impact: no table or asset is named "' || coalesce(asked_table, '')
                    || '". impact_assets lists them. For one that has left the project, run the operation impact.'
                when count(*) > 1 then 'dbt_impact: "' || asked_table || '" is ambiguous. Give one of: '
                    || string_agg(asset_id, ', ' order by asset_id)
                when {{ column }} is not null
                    and not exists (select 1 from related where holds_it)
                    and exists (select 1 from own_columns where last_seen_at is not null)
                    then 'dbt_impact: ' || min(name) || ' has no column "' || asked_column || '". impact_columns lists them.'
            end as problem
        from named
    )
{%- endmacro %}
