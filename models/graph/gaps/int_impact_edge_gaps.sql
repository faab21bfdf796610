-- Faults in the edges that people wrote, and edges that nobody wrote.
{% set gap = dbt_impact.gap_columns %}
{% set stated_edges = dbt_impact.own_ref('int_impact_written_edges') %}
{% set assets = dbt_impact.own_ref('int_impact_assets') %}
{% set columns = dbt_impact.own_ref('int_impact_columns') %}
{% set edges = dbt_impact.own_ref('int_impact_edges') %}
{% set the_edge = 'The edge from "{source_asset}" to "{target_asset}"' %}

-- Two rows for each edge that somebody wrote: one for its source, and one for its target.
with edge_ends as (
    {% for side, other in [('source', 'target'), ('target', 'source')] %}
        {{ 'union all' if not loop.first }}
        select
            source_asset,
            target_asset,
            source_asset_id,
            target_asset_id,
            stated_in,
            {{ dbt_impact.as_type("'" ~ side ~ "'") }} as side,
            {{ side }}_asset as end_name,
            {{ side }}_asset_id as end_id,
            {{ side }}_column as end_column,
            {{ side }}_tied_between as tied_between,
            assumed_{{ side }} as assumed_name,
            {{ other }}_asset_id as other_id,
            -- Directly under `meta`, the key may be another tool's, so an unknown name only warns.
            case
                when stated_in in ('meta', 'meta.source_columns') then 'invalid_value'
                when '{{ side }}' = 'source' then 'unknown_edge_source'
                else 'unknown_edge_target'
            end as gap_type
        from {{ stated_edges }}
    {% endfor %}
),

-- Names in the edges and the glossary that were taken for a table in another schema.
assumed_names as (
    select
        assumed_name,
        end_id as asset_id,
        {{ dbt_impact.null_as() }} as column_name
    from edge_ends
    union distinct
    select
        assumed_name,
        asset_id,
        nullif(column_name, '*') as column_name
    from {{ dbt_impact.own_ref('int_impact_term_mappings') }}
    where term is not null and mapping_state not in ('no_such_table', 'no_such_column', 'dropped')
),

linked_ids as (
    select source_asset_id as asset_id from {{ edges }}
    where is_link
    union distinct
    select target_asset_id as asset_id from {{ edges }}
    where is_link
)

select {{ gap(
    none,
    the_edge ~ ' ({stated_in}) has a {side} that is no asset. Correct the name, or register it.',
    'other_id'
) }}
from edge_ends
where end_id is null and tied_between is null

union all
select {{ gap(
    none,
    the_edge ~ ' ({stated_in}) has a {side} that could be {tied_between}. Use one of those ids.',
    'other_id'
) }}
from edge_ends
where end_id is null and tied_between is not null

union all
select {{ gap(
    'table_in_other_schema',
    '"{assumed_name}" is no table of this target, so it is taken for {asset_id}.
    If it is another table, give it a row with an asset_type in the assets input.',
    'asset_id', column='column_name'
) }}
from assumed_names
where assumed_name is not null

union all
select {{ gap(
    'edge_on_missing_column',
    the_edge ~ ' ({stated_in}) names {end_column}, which {end_name} does not have.
    Correct or remove it.',
    'target_asset_id', reads='source_asset_id', column='end_column'
) }}
from edge_ends
inner join {{ columns }} as known
    on edge_ends.end_id = known.asset_id and edge_ends.end_column = known.column_name
where known.column_state = 'dropped'

union all
select {{ gap(
    'invalid_value',
    the_edge ~ ' has the kind "{typed_kind}". Use copy, transform, inspect, mention, read or unknown.',
    'target_asset_id', reads='source_asset_id'
) }}
from {{ stated_edges }}
where typed_kind != kind and coalesce(assumed_source, assumed_target) is null

union all
select {{ gap(
    'invalid_value',
    the_edge ~ ' has complete "{typed_complete}". Use true or false.',
    'target_asset_id', reads='source_asset_id'
) }}
from {{ stated_edges }}
where is_complete is null

union all
select {{ gap(
    'list_predates_column',
    'The list of {stated.target_asset} names {gone.column_name}, which went when or before
    {newer.column_name} came. If that was a rename, update the list.',
    'stated.target_asset_id', reads='stated.source_asset_id', column='newer.column_name'
) }}
from {{ stated_edges }} as stated
inner join {{ columns }} as gone
    on stated.source_asset_id = gone.asset_id and stated.source_column = gone.column_name
inner join {{ columns }} as newer on gone.asset_id = newer.asset_id
where gone.column_state = 'dropped' and newer.first_seen_at > gone.last_seen_at

union all
select {{ gap(
    'no_column_list',
    '{targets.name} has no list of the columns that it reads from {sources.name}.
    Add one (docs/registering.md in dbt_impact).',
    'targets.asset_id', reads='sources.asset_id'
) }}
from {{ edges }} as edges
inner join {{ assets }} as sources on edges.source_asset_id = sources.asset_id
inner join {{ assets }} as targets on edges.target_asset_id = targets.asset_id
where
    edges.kind = 'unknown' and edges.source_column = '*' and edges.narrowed_by is null
    and edges.derivation != 'imported'
    -- A model's own edges need a parse, not a list: see int_impact_parse_gaps.
    and (targets.parse_state is null or edges.derivation not in ('declared', 'parsed'))

union all
select {{ gap(
    'asset_without_edges',
    '{assets.name} is in the assets input, but matches no dbt node and has no edge.
    Correct its name, or say what it reads.',
    'assets.asset_id'
) }}
from {{ assets }} as assets
left join linked_ids on assets.asset_id = linked_ids.asset_id
where
    assets.resource_type = 'registered'
    and assets.tombstoned_on is null
    and linked_ids.asset_id is null

union all
select {{ gap(
    'job_without_datasets',
    'The events of {jobs.name} name no dataset. If it reads or writes one, add the edge.',
    'jobs.asset_id'
) }}
from {{ dbt_impact.own_ref('int_impact_event_assets') }} as jobs
left join linked_ids on jobs.asset_id = linked_ids.asset_id
where jobs.is_new_asset and jobs.resource_type = 'job' and linked_ids.asset_id is null
