-- Where the BI imports stop.
{{ config(enabled=dbt_impact.is_set('impact_bi_input')) }}

{% set gap = dbt_impact.gap_columns %}
{% set bi = dbt_impact.own_ref('stg_impact_bi') %}
{% set assets = dbt_impact.own_ref('int_impact_assets') %}
{% set inputs = dbt_impact.bi_inputs() | map('string') | batch(1) | list %}
{% set more = "{case when count(*) > 1 then ' It has ' || "
    ~ dbt_impact.as_type('count(*) - 1') ~ " || ' more like that.' end}" %}

with bi_inputs as (
    {{ dbt_impact.select_rows({'input_name': 'text'}, inputs) }}
),

imports as (
    select distinct
        bi_inputs.input_name,
        bi.imported_on,
        coalesce(bi.is_whole, false) as is_whole,
        coalesce(bi.is_fresh, false) as is_fresh
    from bi_inputs
    left join {{ bi }} as bi on bi_inputs.input_name = bi.input_name
),

unmatched_tables as (
    select
        source,
        source_schema,
        source_database,
        coalesce(nullif(source_schema, '') || '.', '') || source || case
            when count(asset_id) = 0 then ', which is no table of this project'
            else ', which may be ' || {{ dbt_impact.string_agg('asset_id', ' or ') }}
        end as finding
    from {{ dbt_impact.own_ref('int_impact_bi_tables') }}
    where not is_matched
    group by source, source_schema, source_database
),

unmatched_reads as (
    select distinct
        assets.asset_id,
        assets.name,
        unmatched_tables.finding,
        -- A dataset hides nobody by itself. The reports that read it have gaps of their own.
        case
            when assets.resource_type = 'bi_report' then 'bi_table_unmatched' else 'bi_unresolved'
        end as gap_type
    from {{ bi }} as bi
    inner join {{ assets }} as assets on bi.asset_id = assets.asset_id
    inner join unmatched_tables
        on
            bi.source = unmatched_tables.source
            and coalesce(bi.source_schema, '') = unmatched_tables.source_schema
            and coalesce(bi.source_database, '') = unmatched_tables.source_database
),

blind_spots as (
    select distinct
        asset_id,
        detail
    from {{ dbt_impact.own_ref('int_impact_bi_blind_spots') }}
)

select {{ gap(
    'bi_import_stale',
    "{input_name} {case when is_whole then 'was imported on ' || " ~ dbt_impact.as_type('imported_on')
    ~ " else 'lacks some of its lines' end}, so it clears no dashboard. Run `dbt-impact import` again."
) }}
from imports
where not is_fresh

union all
select {{ gap(
    'bi_duplicate_id',
    '{min(input_name)} and {max(input_name)} both have {bi.asset_id}, so "{min(name)}" stands for "{max(name)}" too.'
) }}
from {{ bi }} as bi
where bi.record in ('report', 'dataset', 'extract')
group by bi.asset_id
having count(*) > 1

union all
select {{ gap('bi_import_limits', 'In {input_name}, {detail}.') }}
from {{ bi }}
where record = 'limit'

union all
select {{ gap(none, '{name} reads {min(finding)}.' ~ more, 'asset_id') }}
from unmatched_reads
group by gap_type, asset_id, name

union all
select {{ gap(
    'bi_source_unknown', '{assets.name} may read any table: {min(blind_spots.detail)}.' ~ more,
    'assets.asset_id'
) }}
from blind_spots
inner join {{ assets }} as assets on blind_spots.asset_id = assets.asset_id
group by assets.asset_id, assets.name

union all
select {{ gap(
    'bi_unresolved', '{assets.name} is not known by column: {min(bi.detail)}.' ~ more,
    'assets.asset_id'
) }}
from {{ bi }} as bi
inner join {{ assets }} as assets on bi.asset_id = assets.asset_id
where bi.record = 'problem'
group by assets.asset_id, assets.name

union all
select {{ gap(
    'edge_on_missing_column',
    '{targets.name} names {known.column_name}, which {sources.name} does not have. Correct it in the BI tool.',
    'targets.asset_id', reads='sources.asset_id', column='known.column_name'
) }}
from {{ dbt_impact.own_ref('int_impact_imported_edges') }} as edges
inner join {{ dbt_impact.own_ref('int_impact_columns') }} as known
    on edges.source_asset_id = known.asset_id and edges.source_column = known.column_name
inner join {{ assets }} as sources on edges.source_asset_id = sources.asset_id
inner join {{ assets }} as targets on edges.target_asset_id = targets.asset_id
where known.column_state = 'dropped' and not edges.is_guess

{% if dbt_impact.is_set('impact_assets_input') %}
    union all
    select {{ gap(
        'invalid_value',
        'The rule "{name}" in the assets input fits no folder of an imported report. Correct or delete it.'
    ) }}
    from {{ dbt_impact.own_ref('stg_impact_assets') }}
    where
        lower(name) like 'folder:%'
        and name not in (
            select applying.name
            from {{ dbt_impact.own_ref('int_impact_folder_rules') }} as applying
        )
{% endif %}
