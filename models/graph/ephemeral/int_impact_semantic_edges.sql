-- The column edges of the semantic layer, from the expressions and filters in its YAML.

with stated as (
    select
        source_asset as source_asset_id,
        source_column,
        target_asset_id,
        coalesce(target_column, '*') as target_column,
        kind,
        stated_in
    from {{ dbt_impact.own_ref('stg_impact_node_edges') }}
    where stated_in in ('semantic', 'slice')
),

written as (
    select distinct
        source_asset_id,
        target_asset_id
    from {{ dbt_impact.own_ref('int_impact_written_edges') }}
),

metric_readers as (
    select
        source_asset as metric_id,
        target_asset_id as reader_id
    from {{ dbt_impact.own_ref('stg_impact_node_edges') }}
    where stated_in = 'ref' and target_asset_id like 'exposure.%'
    union distinct
    select
        source_asset_id as metric_id,
        target_asset_id as reader_id
    from written
)

-- The words of an expression that are columns of the model.
select
    stated.source_asset_id,
    known.column_name as source_column,
    stated.target_asset_id,
    stated.target_column,
    stated.kind
from stated
inner join {{ dbt_impact.own_ref('int_impact_columns') }} as known
    on stated.source_asset_id = known.asset_id and stated.source_column = lower(known.column_name)
where stated.target_column != '*'

union all

-- What metrics and saved queries use of each semantic model.
select
    source_asset_id,
    source_column,
    target_asset_id,
    target_column,
    kind
from stated
where stated_in = 'semantic' and target_column = '*'

union all

-- Nobody knows how a dashboard slices a metric, unless it lists what it takes from the model.
select distinct
    stated.source_asset_id,
    stated.source_column,
    metric_readers.reader_id as target_asset_id,
    stated.target_column,
    {{ dbt_impact.as_type("'unknown'") }} as kind
from stated
inner join metric_readers on stated.target_asset_id = metric_readers.metric_id
left join written
    on
        stated.source_asset_id = written.source_asset_id
        and metric_readers.reader_id = written.target_asset_id
where stated.stated_in = 'slice' and written.source_asset_id is null
