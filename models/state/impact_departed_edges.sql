-- The edges that a refresh no longer finds, because an asset left or because one kind of evidence
-- for a pair of assets did, as when an input is unset. They answer questions about an asset that
-- has left, and int_impact_edges takes back those that are marked `is_back`.

{% set columns = {
    'source_asset_id': 'text', 'source_column': 'text',
    'target_asset_id': 'text', 'target_column': 'text',
    'kind': 'text', 'derivation': 'text', 'clause': 'text', 'narrowed_by': 'text',
    'last_seen_at': 'timestamp', 'is_doubt': 'boolean', 'is_link': 'boolean',
    'is_remembered': 'boolean', 'is_source_dropped': 'boolean', 'is_target_dropped': 'boolean',
    'on_drop': 'text',
} %}

with last_edges as (
    {{ dbt_impact.last_published('impact_edges', columns) }}
),

last_assets as (
    {{ dbt_impact.last_published('impact_assets', {'asset_id': 'text'}) }}
),

departed_earlier as (
    {{ dbt_impact.last_built(
        'impact_departed_edges', dict(columns, left_with_source='boolean', left_with_target='boolean')
    ) }}
),

last_evidence as (
    select distinct
        source_asset_id,
        target_asset_id,
        derivation
    from last_edges
    where not is_remembered
),

todays_evidence as (
    select distinct
        source_asset_id,
        target_asset_id,
        derivation
    from {{ dbt_impact.own_ref('int_impact_current_edges') }}
)

select
    last_edges.*,
    sources.asset_id is null as left_with_source,
    targets.asset_id is null as left_with_target,
    false as is_back
from last_edges
left join {{ dbt_impact.own_ref('int_impact_assets') }} as sources
    on last_edges.source_asset_id = sources.asset_id
left join {{ dbt_impact.own_ref('int_impact_assets') }} as targets
    on last_edges.target_asset_id = targets.asset_id
left join todays_evidence
    on
        last_edges.source_asset_id = todays_evidence.source_asset_id
        and last_edges.target_asset_id = todays_evidence.target_asset_id
        and last_edges.derivation = todays_evidence.derivation
where
    last_edges.kind not in ('key', 'rows')
    and (
        sources.asset_id is null
        or targets.asset_id is null
        or (todays_evidence.derivation is null and not last_edges.is_remembered)
    )

union all

-- A row stays until a published refresh has taken it back, since the one being built may fail.
select
    departed_earlier.{{ columns | join(', departed_earlier.') }},
    departed_earlier.left_with_source and sources.asset_id is null as left_with_source,
    departed_earlier.left_with_target and targets.asset_id is null as left_with_target,
    departed_earlier.is_remembered or todays_evidence.derivation is not null as is_back
from departed_earlier
left join last_assets as sources on departed_earlier.source_asset_id = sources.asset_id
left join last_assets as targets on departed_earlier.target_asset_id = targets.asset_id
{% for evidence in ['last_evidence', 'todays_evidence'] -%}
    left join {{ evidence }}
        on
            departed_earlier.source_asset_id = {{ evidence }}.source_asset_id
            and departed_earlier.target_asset_id = {{ evidence }}.target_asset_id
            and departed_earlier.derivation = {{ evidence }}.derivation
{% endfor -%}
where
    sources.asset_id is null
    or targets.asset_id is null
    or (last_evidence.derivation is null and not departed_earlier.is_remembered)
