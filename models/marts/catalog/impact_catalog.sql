-- What we have, who accepted it and whether it is used, held against the warehouse.

{% set holdings = dbt_impact.own_ref('int_impact_holdings') %}

with recursive {{ dbt_impact.catalog_links(holdings) }},

{{ dbt_impact.own_verdicts('holdings') }},

{{ dbt_impact.usage_verdicts() }},

dependants as (
    select
        source_asset_id as asset_id,
        {{ dbt_impact.string_agg('target_name') }} as dependants,
        count(case when not is_edge then 1 end) > 0 as has_unlisted_readers
    from links
    group by source_asset_id
),

documentation as (
    select
        asset_id,
        count(case when column_state = 'present' then 1 end) as column_count,
        {{ dbt_impact.string_agg(
            "case when column_state = 'present' and description is null then column_name end",
            order_by='column_name'
        ) }} as undocumented_columns,
        {{ dbt_impact.string_agg(
            "case when column_state = 'dropped' and is_documented then column_name end",
            order_by='column_name'
        ) }} as gone_columns
    from {{ dbt_impact.own_ref('impact_columns') }}
    group by asset_id
),

entries as (
    select
        own_verdicts.*,
        verdicts.usage_state,
        verdicts.evidence as usage_evidence,
        assets.tier,
        assets.steward,
        assets.certified_on,
        assets.package_name,
        assets.bare_name,
        assets.description,
        coalesce(assets.is_hidden, false) as is_hidden,
        coalesce(not {{ dbt_impact.is_team_alias('assets.steward') }}, false) as has_steward,
        verdicts.usage_state in ('unread', 'too_new', 'log_too_short')
        or (own_verdicts.reads = 0 and maybe_read.asset_id is null) as is_without_reads,
        documentation.column_count,
        documentation.undocumented_columns,
        documentation.gone_columns,
        dependants.dependants,
        coalesce(dependants.has_unlisted_readers, false)
        or own_verdicts.is_input
        or own_verdicts.is_exported
        or own_verdicts.has_hidden_reads
        or own_verdicts.is_consumer
        or own_verdicts.has_views as has_unlisted_readers,
        coalesce(hiding_gaps.detail, estate_gap.detail) as hiding_gap
    from own_verdicts
    cross join estate_gap
    inner join verdicts on own_verdicts.asset_id = verdicts.asset_id and verdicts.choice = 1
    left join {{ dbt_impact.own_ref('impact_assets') }} as assets
        on own_verdicts.asset_id = assets.asset_id
    left join documentation on own_verdicts.asset_id = documentation.asset_id
    left join dependants on own_verdicts.asset_id = dependants.asset_id
    left join maybe_read on own_verdicts.asset_id = maybe_read.asset_id
    left join hiding_gaps on own_verdicts.asset_id = hiding_gaps.asset_id
)

select
    asset_id,
    name,
    coalesce(bare_name, node_name) as bare_name,
    package_name,
    resource_type,
    asset_type,
    registration,
    node_id,
    database_name,
    schema_name,
    table_name,
    tombstone_name,
    relation_type,
    warehouse_state,
    last_present_at,
    owner,
    owner_email,
    steward,
    certified_on,
    certification,
    tier,
    audience,
    case
        when description is null then 'undescribed'
        when undocumented_columns is not null then 'partly_described'
        else 'described'
    end as description_state,
    column_count,
    undocumented_columns,
    gone_columns,
    usage_state,
    usage_evidence,
    reads,
    failed_reads,
    active_days,
    last_read_on,
    last_failed_on,
    view_count,
    last_viewed_on,
    known_since,
    {{ dbt_impact.days_setting('impact_unused_days') }} as unused_days,
    is_searched_for,
    log_name,
    watched_since,
    log_ends_on,
    dependants,
    has_unlisted_readers,
    hiding_gap,
    nullif(substring(
        case when registration = 'orphan' then ';orphan' else '' end
        || case when warehouse_state = 'missing' then ';missing' else '' end
        || case when gone_columns is not null then ';gone_columns' else '' end
        || case when undocumented_columns is not null then ';undocumented_columns' else '' end
        || case
            when certified_on is not null and not has_steward then ';certified_without_steward'
            else ''
        end
        || case when tier = 1 and is_without_reads then ';tier_1_without_reads' else '' end
        || case
            when has_steward then ''
            when reads_in_30_days >= 100 or active_days_in_30 >= 20 or view_count >= 100
                then ';heavily_read_without_steward'
            else ''
        end,
        2
    ), '') as findings,
    is_hidden,
    {{ dbt_impact.refreshed_at() }} as refreshed_at
from entries
