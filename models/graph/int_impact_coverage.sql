-- How much of the estate each kind of knowledge covers.
{{ config(meta={'impact_store': 'impact_coverage'}) }}

with inputs_known as (
    select
        target_asset_id as asset_id,
        max(case when kind = 'unknown' and narrowed_by is null then 1 else 0 end) = 0 as is_known,
        count(case
            when
                kind = 'unknown' and source_column = '*' and narrowed_by is null
                and derivation = 'parsed'
                then 1
        end) > 0 as has_table_level_parent
    from {{ dbt_impact.own_ref('int_impact_edges') }}
    where not is_remembered
    group by target_asset_id
),

tables_seen as (
    select distinct asset_id
    from {{ dbt_impact.own_ref('int_impact_columns') }}
    where column_state = 'present'
),

assets as (
    select
        assets.owner,
        assets.on_incident,
        assets.is_consumer,
        assets.parse_state,
        case
            when assets.resource_type in ('source', 'seed', 'dataset') then 'sources'
            when assets.resource_type in ('model', 'snapshot', 'function') then 'models'
            when assets.resource_type = 'job' then 'jobs'
            else 'consumers'
        end as region,
        coalesce(inputs_known.is_known, false)
        {% if dbt_impact.is_set('impact_bi_input') -%}
            -- What is not known of a report may lie in one of its datasets.
            and assets.asset_id not in (
                select bi.asset_id from {{ dbt_impact.own_ref('stg_impact_bi') }} as bi
                where bi.record = 'problem' or not bi.is_fresh
            )
        {% endif -%}
            as has_known_inputs,
        coalesce(inputs_known.has_table_level_parent, false) as has_table_level_parent,
        tables_seen.asset_id is not null as is_seen
    from {{ dbt_impact.own_ref('int_impact_assets') }} as assets
    left join inputs_known on assets.asset_id = inputs_known.asset_id
    left join tables_seen on assets.asset_id = tables_seen.asset_id
    where
        assets.resource_type
        not in ('view', 'routine', 'semantic_model', 'bi_dataset', 'bi_extract')
),

items as (
    select
        {{ dbt_impact.as_type("'models_resolved'") }} as measure,
        {{ dbt_impact.as_type("'models'") }} as region,
        parse_state = 'resolved' and not has_table_level_parent as is_covered
    from assets
    where parse_state is not null

    union all

    select
        'consumers_with_column_lists' as measure,
        region,
        has_known_inputs as is_covered
    from assets
    where region = 'consumers'

    union all

    select
        'tables_with_known_columns' as measure,
        region,
        is_seen as is_covered
    from assets
    where region in ('sources', 'models')

    union all

    select
        'assets_with_owner' as measure,
        region,
        owner is not null as is_covered
    from assets

    union all

    select
        'assets_with_decision' as measure,
        region,
        on_incident is not null as is_covered
    from assets
    where is_consumer

    union all

    select
        'readers_accounted_for' as measure,
        'consumers' as region,
        count(registered_as) > 0 as is_covered
    from {{ dbt_impact.own_ref('int_impact_readers') }}
    where is_live
    group by lower(user_name)

    union all

    select
        'jobs_emitting' as measure,
        'jobs' as region,
        last_event_at >= {{ dbt_impact.days_ago_literal(7) }} as is_covered
    from {{ dbt_impact.own_ref('int_impact_event_assets') }}
    where is_new_asset and resource_type = 'job'
),

counted as (
    select
        measure,
        region,
        count(case when is_covered then 1 end) as covered,
        count(*) as total
    from items
    group by measure, region
)

select
    measure,
    region,
    case
        when measure = 'models_resolved' or measure like '%column%' then 'column'
        else 'table'
    end as granularity,
    covered,
    total,
    -- Rounded down: 9,999 of 10,000 must not read as all.
    floor(covered * 10000.0 / total) / 10000 as fraction
from counted
