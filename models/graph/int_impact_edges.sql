-- Today's edges, and those remembered for columns that today's evidence no longer shows.
{{ config(meta={'impact_store': 'impact_edges'}) }}

{% set fields = {
    'source_asset_id': 'text', 'source_column': 'text',
    'target_asset_id': 'text', 'target_column': 'text',
    'kind': 'text', 'derivation': 'text', 'clause': 'text', 'narrowed_by': 'text',
    'last_seen_at': 'timestamp', 'is_doubt': 'boolean',
} %}

with last_refresh as (
    {{ dbt_impact.last_published('impact_edges', dict(fields, on_drop='text')) }}
    union all
    -- Evidence that is back, after a refresh without it, brings back the edges that it had.
    select
        {{ fields | join(', ') }},
        on_drop
    from {{ dbt_impact.own_ref('impact_departed_edges') }}
    where is_back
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
    select last_refresh.*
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
        and last_refresh.kind not in ('key', 'rows')
        -- An import keeps the edge of a dropped column for as long as a field still names it.
        and last_refresh.derivation != 'imported'
        and (
            sources.is_dropped
            or targets.is_dropped
            -- Only a later refresh can tell, and by then a list may no longer name the column.
            or (last_refresh.derivation != 'parsed' and sources.may_be_dropped)
            -- A new parse can lose a column before the warehouse does.
            or (last_refresh.derivation = 'parsed' and (sources.is_unparsed or targets.is_unparsed))
        )

    union all

    -- When a parse loses a column, note for each reader whether the last parse covered it.
    select
        last_refresh.source_asset_id,
        sources.column_name as source_column,
        last_refresh.target_asset_id,
        last_refresh.target_column,
        last_refresh.kind,
        'parsed' as derivation,
        last_refresh.clause,
        last_refresh.narrowed_by,
        last_refresh.last_seen_at,
        last_refresh.is_doubt,
        last_refresh.on_drop
    from last_refresh
    inner join fading_columns as sources on last_refresh.source_asset_id = sources.asset_id
    where
        sources.is_newly_unparsed
        and last_refresh.derivation in ('declared', 'parsed')
        and last_refresh.source_column = '*'
        and last_refresh.kind = 'unknown'
),

covered_readers as (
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
    select
        *,
        true as is_remembered
    from remembered

    union all

    select
        today.{{ fields | join(', today.') }},
        {{ dbt_impact.null_as() }} as on_drop,
        false as is_remembered
    from {{ dbt_impact.own_ref('int_impact_current_edges') }} as today
    left join fading_columns as lost
        on
            today.source_asset_id = lost.asset_id
            and today.source_column = lost.column_name
            and lost.is_gone
            and lost.is_unparsed
    left join covered_readers
        on
            today.source_asset_id = covered_readers.source_asset_id
            and today.source_column = covered_readers.source_column
            and today.target_asset_id = covered_readers.target_asset_id
    left join star_pairs
        on
            today.source_asset_id = star_pairs.source_asset_id
            and today.target_asset_id = star_pairs.target_asset_id
    left join {{ dbt_impact.own_ref('int_impact_columns') }} as namesakes
        on
            today.target_asset_id = namesakes.asset_id
            and today.source_column = namesakes.column_name
    -- Today's parse knows nothing of a lost column, so it gives every reader an `unknown` edge.
    -- The remembered edges replace those, unless the reader is newer than they are and may have
    -- passed the column on: it selects `*`, or has a column of that name.
    where
        not (today.is_doubt and today.derivation = 'parsed' and lost.asset_id is not null)
        or (
            covered_readers.source_asset_id is null
            and coalesce(star_pairs.source_asset_id, namesakes.asset_id) is not null
        )
),

gone_columns as (
    select
        asset_id,
        column_name
    from {{ dbt_impact.own_ref('int_impact_columns') }}
    where column_state = 'dropped' or is_leaving
),

-- Where an edge stands in its file, and what a drop of its source does.
places as (
    select
        source_asset_id,
        source_column,
        target_asset_id,
        target_column,
        kind,
        {{ dbt_impact.as_type("'parsed'") }} as derivation,
        on_drop,
        expression,
        line,
        named_line
    from {{ dbt_impact.own_ref('int_impact_parsed_edges') }}
    {% if dbt_impact.is_set('impact_bi_input') %}
        union all
        select
            source_asset_id,
            source_column,
            target_asset_id,
            target_column,
            kind,
            'imported' as derivation,
            max(on_drop) as on_drop,
            target_column || ': ' || max(clause) as expression,
            min(line) as line,
            min(line) as named_line
        from {{ dbt_impact.own_ref('int_impact_imported_edges') }}
        group by source_asset_id, source_column, target_asset_id, target_column, kind
    {% endif %}
),

ranked as (
    select
        candidates.{{ fields | join(', candidates.') }},
        candidates.is_remembered,
        coalesce(candidates.on_drop, places.on_drop) as on_drop,
        places.expression,
        places.line,
        places.named_line,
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
    left join places
        on
            candidates.source_asset_id = places.source_asset_id
            and candidates.source_column = places.source_column
            and candidates.target_asset_id = places.target_asset_id
            and candidates.target_column = places.target_column
            and candidates.kind = places.kind
            and candidates.derivation = places.derivation
            and not candidates.is_remembered
),

lookup_pairs as (
    -- The target only looks values up in the source, and no other evidence says that it does more.
    select
        source_asset_id,
        target_asset_id
    from {{ dbt_impact.own_ref('int_impact_current_edges') }}
    where narrowed_by is null and kind not in ('key', 'mention')
    group by source_asset_id, target_asset_id
    having
        count(case when kind = 'rows' then 1 end) > 0
        and count(case
            when derivation = 'asserted' or (target_column = '*' and kind != 'rows') then 1
        end) = 0
)

select
    ranked.{{ fields | join(', ranked.') }},
    ranked.is_remembered,
    gone_sources.asset_id is not null as is_source_dropped,
    gone_targets.asset_id is not null as is_target_dropped,
    not ranked.is_remembered and ranked.kind != 'key' and row_number() over (
        partition by ranked.source_asset_id, ranked.target_asset_id, ranked.is_remembered
        order by
            case when ranked.kind = 'key' then 1 else 0 end,
            case ranked.derivation when 'declared' then 1 when 'asserted' then 3 else 2 end,
            ranked.derivation, ranked.source_column, ranked.target_column, ranked.kind
    ) = 1 as is_link,
    lookup_pairs.source_asset_id is not null as is_lookup,
    ranked.expression,
    ranked.line,
    ranked.named_line,
    ranked.on_drop
from ranked
left join lookup_pairs
    on
        ranked.source_asset_id = lookup_pairs.source_asset_id
        and ranked.target_asset_id = lookup_pairs.target_asset_id
{% for side in ['source', 'target'] -%}
    inner join {{ dbt_impact.own_ref('int_impact_assets') }} as {{ side }}s
        on ranked.{{ side }}_asset_id = {{ side }}s.asset_id
    left join gone_columns as gone_{{ side }}s
        on
            ranked.{{ side }}_asset_id = gone_{{ side }}s.asset_id
            and ranked.{{ side }}_column = gone_{{ side }}s.column_name
{% endfor -%}
where ranked.copy_number = 1
