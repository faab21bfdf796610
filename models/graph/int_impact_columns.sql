-- Every column that anything knows of, now or in an earlier refresh, and whether it still exists.
{{ config(meta={'impact_store': 'impact_columns'}) }}

{% set remembered = {
    'asset_id': 'text', 'column_name': 'text', 'data_type': 'text', 'column_state': 'text',
    'first_seen_at': 'timestamp', 'last_seen_at': 'timestamp',
    'is_parsed': 'boolean', 'was_parsed': 'boolean', 'is_leaving': 'boolean',
} %}

with last_refresh as (
    {{ dbt_impact.last_published('impact_columns', remembered) }}
    -- An asset that is back has the columns that it left with.
    union distinct
    select {{ remembered | join(', ') }} from {{ dbt_impact.own_ref('impact_departed_columns') }}
),

sightings as (
    select
        asset_id,
        case when found_in = 'yaml' then lower(column_name) else column_name end as column_name,
        found_in
    from {{ dbt_impact.own_ref('stg_impact_node_columns') }}

    union all

    select
        source_asset_id as asset_id,
        source_column as column_name,
        'parse' as found_in
    from {{ dbt_impact.own_ref('impact_parse_lines') }}

    union all

    select
        target_asset_id as asset_id,
        target_column as column_name,
        case when status = 'missing_column' then 'sql' else 'parse' end as found_in
    from {{ dbt_impact.own_ref('impact_parse_lines') }}

    {% for edges in ['int_impact_written_edges', 'int_impact_emitted_edges'] -%}
        {% for side in ['source', 'target'] -%}
            union all
            select
                {{ side }}_asset_id as asset_id,
                {{ side }}_column as column_name,
                'edge' as found_in
            from {{ dbt_impact.own_ref(edges) }}
        {% endfor -%}
    {% endfor %}
    {% if dbt_impact.is_set('impact_bi_input') %}
        union all
        select
            source_asset_id as asset_id,
            source_column as column_name,
            'edge' as found_in
        from {{ dbt_impact.own_ref('int_impact_imported_edges') }}
        where not is_guess and source_asset_id not like 'bi.%'
        union all
        -- The columns of a dataset are its fields, and those of a report its tiles.
        select
            target_asset_id as asset_id,
            target_column as column_name,
            'import' as found_in
        from {{ dbt_impact.own_ref('int_impact_imported_edges') }}
    {% endif %}
    union all

    select
        asset_id,
        column_name,
        'memory' as found_in
    from last_refresh
    where (last_seen_at is not null or was_parsed) and asset_id not like 'bi.%'
),

known_columns as (
    select
        asset_id,
        column_name,
        max(case when found_in in ('warehouse', 'import') then 1 else 0 end) = 1 as is_there,
        -- SQL that names a column which is gone does not make it known to the parse.
        max(case when found_in = 'parse' then 1 else 0 end)
        > max(case when found_in = 'sql' then 1 else 0 end) as is_parsed
    from sightings
    where column_name != '*'
    group by asset_id, column_name
),

checked as (
    select
        known_columns.asset_id,
        known_columns.column_name,
        known_columns.is_parsed,
        assets.parse_state is null as is_input_table,
        -- An ephemeral model has no table, so its parse says which columns it has.
        case
            when assets.materialization = 'ephemeral'
                then known_columns.is_parsed and assets.parse_state = 'resolved'
            else known_columns.is_there
        end as is_present
    from known_columns
    inner join {{ dbt_impact.own_ref('int_impact_assets') }} as assets
        on known_columns.asset_id = assets.asset_id
),

tables_seen as (
    select distinct asset_id
    from checked
    where is_present
),

documentation as (
    select
        asset_id,
        lower(column_name) as column_name,
        max(description) as description,
        max(classification) as classification,
        max(declassified) as declassified,
        max(term) as term
    from {{ dbt_impact.own_ref('stg_impact_node_columns') }}
    where found_in = 'yaml'
    group by asset_id, lower(column_name)
)

select
    checked.asset_id,
    checked.column_name,
    coalesce(warehouse.data_type, last_refresh.data_type) as data_type,
    warehouse.column_position,
    case
        when checked.is_present then 'present'
        -- A table that is missing or mid-rebuild says nothing about its columns.
        when tables_seen.asset_id is null
            then case last_refresh.column_state when 'dropped' then 'dropped' else 'unverified' end
        -- A model's SQL gives the column, and the model has not been built since.
        when checked.is_parsed and not checked.is_input_table and last_refresh.last_seen_at is null
            then 'unverified'
        else 'dropped'
    end as column_state,
    coalesce(
        last_refresh.first_seen_at,
        case when checked.is_present then {{ dbt_impact.now_literal() }} end
    ) as first_seen_at,
    case
        when checked.is_present then {{ dbt_impact.now_literal() }}
        else last_refresh.last_seen_at
    end as last_seen_at,
    checked.is_parsed,
    checked.is_parsed or coalesce(last_refresh.was_parsed, false) as was_parsed,
    coalesce(last_refresh.is_parsed, false) and not checked.is_parsed as is_newly_unparsed,
    -- The model's SQL no longer gives the column, and its table has not been rebuilt since.
    coalesce(
        not checked.is_input_table
        and not checked.is_parsed
        and checked.is_present
        and (last_refresh.is_parsed or last_refresh.is_leaving),
        false
    ) as is_leaving,
    documentation.asset_id is not null as is_documented,
    documentation.description,
    documentation.classification,
    documentation.declassified,
    documentation.term
from checked
left join tables_seen on checked.asset_id = tables_seen.asset_id
left join {{ dbt_impact.own_ref('stg_impact_node_columns') }} as warehouse
    on
        checked.asset_id = warehouse.asset_id
        and checked.column_name = warehouse.column_name
        and warehouse.found_in = 'warehouse'
left join documentation
    on
        checked.asset_id = documentation.asset_id
        and lower(checked.column_name) = documentation.column_name
left join last_refresh
    on checked.asset_id = last_refresh.asset_id and checked.column_name = last_refresh.column_name
