-- Today's edges, and those remembered for columns that today's evidence no longer shows.
{{ config(meta={'impact_store': 'impact_edges'}) }}

with published as (
    {{ dbt_impact.last_published('impact_edges', dbt_impact.remembered_edge_fields()) }}
),

todays_evidence as (
    select distinct
        source_asset_id,
        target_asset_id,
        derivation
    from {{ dbt_impact.own_ref('int_impact_current_edges') }}
),

last_refresh as (
    select * from published
    union all
    -- Evidence that is back, after a refresh without it, carries on from where it left.
    select departed.{{ dbt_impact.remembered_edge_fields() | join(', departed.') }}
    from {{ dbt_impact.own_ref('impact_departed_edges') }} as departed
    left join todays_evidence
        on
            departed.source_asset_id = todays_evidence.source_asset_id
            and departed.target_asset_id = todays_evidence.target_asset_id
            and departed.derivation = todays_evidence.derivation
    where departed.is_remembered or todays_evidence.derivation is not null
),

fading_columns as (
    select
        asset_id,
        column_name,
        column_state = 'dropped' as is_dropped,
        column_state = 'dropped' or is_leaving as is_gone,
        column_state = 'unverified' or is_leaving as may_be_dropped,
        was_parsed and not is_parsed as is_unparsed,
        is_newly_unparsed
    from {{ dbt_impact.own_ref('int_impact_columns') }}
    where (column_state != 'present' and last_seen_at is not null) or (was_parsed and not is_parsed)
),

remembered as (
    select
        last_refresh.source_asset_id,
        last_refresh.source_column,
        last_refresh.target_asset_id,
        last_refresh.target_column,
        last_refresh.kind,
        last_refresh.derivation,
        last_refresh.clause,
        last_refresh.narrowed_by,
        last_refresh.is_doubt,
        last_refresh.last_seen_at,
        true as is_remembered
    from last_refresh
    left join fading_columns as sources
        on
            last_refresh.source_asset_id = sources.asset_id
            and last_refresh.source_column = sources.column_name
    left join fading_columns as targets
        on
            last_refresh.target_asset_id = targets.asset_id
            and last_refresh.target_column = targets.column_name
    where
        not last_refresh.is_doubt
        and (
            sources.is_dropped
            or targets.is_dropped
            -- Only a later refresh can tell, and by then a list may no longer name the column.
            or (last_refresh.derivation != 'parsed' and sources.may_be_dropped)
            -- A new parse can lose a column before the warehouse does.
            or (last_refresh.derivation = 'parsed' and (sources.is_unparsed or targets.is_unparsed))
        )

    union all

    -- When a parse loses a column, keep for each reader whether the parse before could judge it.
    select
        last_refresh.source_asset_id,
        sources.column_name as source_column,
        last_refresh.target_asset_id,
        last_refresh.target_column,
        last_refresh.kind,
        'parsed' as derivation,
        last_refresh.clause,
        last_refresh.narrowed_by,
        last_refresh.is_doubt,
        last_refresh.last_seen_at,
        true as is_remembered
    from last_refresh
    inner join fading_columns as sources on last_refresh.source_asset_id = sources.asset_id
    where
        sources.is_newly_unparsed
        and last_refresh.derivation in ('declared', 'parsed')
        and last_refresh.source_column = '*'
        and last_refresh.kind = 'unknown'
),

judged as (
    select distinct
        source_asset_id,
        source_column,
        target_asset_id
    from remembered
    where derivation = 'parsed'
),

star_pairs as (
    select distinct
        source_asset_id,
        target_asset_id
    from {{ dbt_impact.own_ref('int_impact_current_edges') }}
    where clause like '%star%'
),

candidates as (
    select * from remembered

    union all

    select
        today.source_asset_id,
        today.source_column,
        today.target_asset_id,
        today.target_column,
        today.kind,
        today.derivation,
        today.clause,
        today.narrowed_by,
        today.is_doubt,
        today.last_seen_at,
        false as is_remembered
    from {{ dbt_impact.own_ref('int_impact_current_edges') }} as today
    left join fading_columns as lost
        on
            today.source_asset_id = lost.asset_id
            and today.source_column = lost.column_name
            and lost.is_gone
            and lost.is_unparsed
    left join judged
        on
            today.source_asset_id = judged.source_asset_id
            and today.source_column = judged.source_column
            and today.target_asset_id = judged.target_asset_id
    left join star_pairs
        on
            today.source_asset_id = star_pairs.source_asset_id
            and today.target_asset_id = star_pairs.target_asset_id
    left join {{ dbt_impact.own_ref('int_impact_columns') }} as namesakes
        on
            today.target_asset_id = namesakes.asset_id
            and today.source_column = namesakes.column_name
    -- Memory settles the doubt about a lost column, except for a newer reader that would have
    -- passed it on.
    where
        not (today.is_doubt and today.derivation = 'parsed' and lost.asset_id is not null)
        or (
            judged.source_asset_id is null
            and coalesce(star_pairs.source_asset_id, namesakes.asset_id) is not null
        )
),

ranked as (
    select
        candidates.*,
        row_number() over (
            partition by
                candidates.source_asset_id, candidates.source_column,
                candidates.target_asset_id, candidates.target_column,
                candidates.kind, candidates.derivation
            order by
                candidates.is_remembered asc,
                coalesce(candidates.narrowed_by, '') asc,
                candidates.last_seen_at desc,
                coalesce(candidates.clause, '') asc
        ) as copy_number
    from candidates
)

select
    ranked.source_asset_id,
    ranked.source_column,
    ranked.target_asset_id,
    ranked.target_column,
    ranked.kind,
    ranked.derivation,
    ranked.clause,
    ranked.narrowed_by,
    ranked.last_seen_at,
    ranked.is_doubt,
    ranked.is_remembered,
    coalesce(source_columns.column_state = 'dropped' or source_columns.is_leaving, false)
        as is_source_dropped,
    coalesce(target_columns.column_state = 'dropped' or target_columns.is_leaving, false)
        as is_target_dropped,
    not ranked.is_remembered and row_number() over (
        partition by ranked.source_asset_id, ranked.target_asset_id, ranked.is_remembered
        order by
            case ranked.derivation when 'declared' then 1 when 'asserted' then 3 else 2 end,
            ranked.derivation, ranked.source_column, ranked.target_column, ranked.kind
    ) = 1 as is_link
from ranked
inner join {{ dbt_impact.own_ref('int_impact_assets') }} as sources
    on ranked.source_asset_id = sources.asset_id
inner join {{ dbt_impact.own_ref('int_impact_assets') }} as targets
    on ranked.target_asset_id = targets.asset_id
left join {{ dbt_impact.own_ref('int_impact_columns') }} as source_columns
    on
        ranked.source_asset_id = source_columns.asset_id
        and ranked.source_column = source_columns.column_name
left join {{ dbt_impact.own_ref('int_impact_columns') }} as target_columns
    on
        ranked.target_asset_id = target_columns.asset_id
        and ranked.target_column = target_columns.column_name
where ranked.copy_number = 1
