-- The edges that today's project, inputs and logs show. A `ref` only says that a model reads some
-- column of its parent, which is the edge `*` to `*`. Evidence that lists all the columns that are
-- read, such as a parse, narrows the pair: `narrowed_by` is set, and the walk skips that edge.
-- `is_doubt` marks an `unknown` edge from one column, which that evidence says nothing about.

with declared as (
    select distinct
        node_edges.source_asset as source_asset_id,
        node_edges.target_asset_id,
        case
            when node_edges.complete = 'true' then 'semantic'
            -- The parse cannot see what lies behind one of this package's tables.
            when node_edges.stated_in = 'ref' and targets.parse_state = 'resolved' then 'parse'
        end as narrows
    from {{ dbt_impact.own_ref('stg_impact_node_edges') }} as node_edges
    inner join {{ dbt_impact.own_ref('int_impact_assets') }} as targets
        on node_edges.target_asset_id = targets.asset_id
    where node_edges.stated_in in ('ref', 'package')
),

parsed as (
    select * from {{ dbt_impact.own_ref('int_impact_parsed_edges') }}
    where kind not in ('key', 'rows') or (is_proven and parse_state = 'resolved')
),

shared_tables as (
    -- Each source, beside every other node that has the same table.
    select
        sources.asset_id as source_id,
        others.asset_id as other_id
    from {{ dbt_impact.own_ref('stg_impact_nodes') }} as sources
    inner join {{ dbt_impact.own_ref('stg_impact_nodes') }} as others
        on
            lower(sources.table_name) = lower(others.table_name)
            and lower(sources.schema_name) = lower(others.schema_name)
            and lower(coalesce(sources.database_name, ''))
            = lower(coalesce(others.database_name, ''))
    where sources.resource_type = 'source' and sources.asset_id != others.asset_id
),

written as (
    select * from {{ dbt_impact.own_ref('int_impact_written_edges') }}
),

flawed_lists as (
    -- A row whose source is unknown may belong to any list of its target.
    select distinct target_asset_id
    from written
    where source_asset_id is null and stated_in not like '%source_columns'
),

project_evidence as (
    select
        source_asset_id,
        '*' as source_column,
        target_asset_id,
        '*' as target_column,
        'unknown' as kind,
        'declared' as derivation,
        null as clause,
        true as is_pair_only,
        narrows
    from declared

    union all

    select
        semantic.source_asset_id,
        semantic.source_column,
        semantic.target_asset_id,
        semantic.target_column,
        semantic.kind,
        'declared' as derivation,
        null as clause,
        false as is_pair_only,
        case when declared.target_asset_id is null then 'semantic' end as narrows
    from {{ dbt_impact.own_ref('int_impact_semantic_edges') }} as semantic
    left join declared
        on
            semantic.source_asset_id = declared.source_asset_id
            and semantic.target_asset_id = declared.target_asset_id

    union all

    -- A source on another node's table is that table, column for column.
    select
        shared_tables.other_id as source_asset_id,
        coalesce(shared_columns.column_name, '*') as source_column,
        shared_tables.source_id as target_asset_id,
        coalesce(shared_columns.column_name, '*') as target_column,
        case when shared_columns.column_name is null then 'unknown' else 'copy' end as kind,
        'declared' as derivation,
        'star' as clause,
        false as is_pair_only,
        'same_table' as narrows
    from shared_tables
    left join {{ dbt_impact.own_ref('int_impact_columns') }} as shared_columns
        on shared_tables.other_id = shared_columns.asset_id

    union all

    select
        source_asset_id,
        source_column,
        target_asset_id,
        target_column,
        kind,
        'parsed' as derivation,
        clause,
        -- `count(*)` on a table without a ref reads its rows and none of its columns.
        source_column = '*' and kind = 'mention' as is_pair_only,
        case when parse_state = 'resolved' then 'parse' end as narrows
    from parsed
    -- A seed or a source that a hook fills has no state of its own.
    where coalesce(parse_state, '') != 'stale' and kind != 'key'

    union all

    -- All that stays of a stale parse is the tables that the SQL read without a ref.
    select distinct
        parsed.source_asset_id,
        '*' as source_column,
        parsed.target_asset_id,
        '*' as target_column,
        'unknown' as kind,
        'parsed' as derivation,
        'stale' as clause,
        true as is_pair_only,
        {{ dbt_impact.null_as() }} as narrows
    from parsed
    left join declared
        on
            parsed.source_asset_id = declared.source_asset_id
            and parsed.target_asset_id = declared.target_asset_id
    where parsed.parse_state = 'stale' and declared.target_asset_id is null

    union all

    select
        written.source_asset_id,
        written.source_column,
        written.target_asset_id,
        written.target_column,
        written.kind,
        'asserted' as derivation,
        null as clause,
        false as is_pair_only,
        case
            when written.stated_in like '%source_columns' then null
            when flawed_lists.target_asset_id is not null or written.kind = 'unknown' then null
            when written.is_complete then 'list'
            when targets.resource_type not in ('model', 'snapshot', 'seed', 'source') then 'list'
        end as narrows
    from written
    inner join {{ dbt_impact.own_ref('int_impact_assets') }} as targets
        on written.target_asset_id = targets.asset_id
    left join flawed_lists on written.target_asset_id = flawed_lists.target_asset_id
),

evidence as (
    select
        *,
        {{ dbt_impact.now_literal() }} as last_seen_at
    from project_evidence
    union all
    select * from {{ dbt_impact.own_ref('int_impact_observed_edges') }}
    union all
    select * from {{ dbt_impact.own_ref('int_impact_collected_edges') }}
    union all
    select * from {{ dbt_impact.own_ref('int_impact_emitted_edges') }}
    {% if dbt_impact.is_set('impact_bi_input') %}
        union all
        select
            imported.source_asset_id,
            imported.source_column,
            imported.target_asset_id,
            imported.target_column,
            imported.kind,
            'imported' as derivation,
            imported.clause,
            imported.is_pair_only,
            'import' as narrows,
            {{ dbt_impact.as_type('imported.imported_on', 'timestamp') }} as last_seen_at
        from {{ dbt_impact.own_ref('int_impact_imported_edges') }} as imported
        left join {{ dbt_impact.own_ref('int_impact_columns') }} as known
            on
                imported.source_asset_id = known.asset_id
                and imported.source_column = known.column_name
        -- A bare name in a join counts for each table that has such a column, or might.
        where
            not imported.is_guess
            or imported.source_column = '*'
            or known.asset_id is not null
            or imported.source_asset_id not in (
                select seen.asset_id from {{ dbt_impact.own_ref('int_impact_columns') }} as seen
                where seen.column_state = 'present'
            )
    {% endif %}
),

known_evidence as (
    select evidence.*
    from evidence
    inner join {{ dbt_impact.own_ref('int_impact_assets') }} as sources
        on evidence.source_asset_id = sources.asset_id
),

pairs as (
    select
        source_asset_id,
        target_asset_id,
        coalesce(max(case when narrows = 'list' then narrows end), max(narrows)) as narrowed_by,
        min(derivation) as derivation,
        max(last_seen_at) as last_seen_at,
        count(case when source_column = '*' and kind = 'unknown' then 1 end) > 0 as has_any_column
    from known_evidence
    group by source_asset_id, target_asset_id
),

never_seen_columns as (
    select
        asset_id,
        column_name
    from {{ dbt_impact.own_ref('int_impact_columns') }}
    where column_state = 'dropped' and last_seen_at is null and not was_parsed
),

misspelt_lists as (
    -- A list that names a column the table never had may have meant any other.
    select distinct
        written.source_asset_id,
        written.target_asset_id
    from written
    inner join never_seen_columns
        on
            written.source_asset_id = never_seen_columns.asset_id
            and written.source_column = never_seen_columns.column_name
),

uncovered_columns as (
    -- Columns that a pair's narrowing evidence says nothing about, such as one added since.
    select
        pairs.source_asset_id,
        source_columns.column_name as source_column,
        pairs.target_asset_id,
        'parsed' as derivation
    from pairs
    inner join {{ dbt_impact.own_ref('int_impact_columns') }} as source_columns
        on pairs.source_asset_id = source_columns.asset_id
    where pairs.narrowed_by = 'parse' and not source_columns.is_parsed

    union all

    select
        pairs.source_asset_id,
        newer.source_column,
        pairs.target_asset_id,
        'emitted' as derivation
    from pairs
    inner join {{ dbt_impact.own_ref('int_impact_columns_newer_than_runs') }} as newer
        on
            pairs.source_asset_id = newer.source_asset_id
            and pairs.target_asset_id = newer.target_asset_id
    where pairs.narrowed_by = 'event'

    union all

    select
        pairs.source_asset_id,
        source_columns.column_name as source_column,
        pairs.target_asset_id,
        'asserted' as derivation
    from pairs
    inner join misspelt_lists
        on
            pairs.source_asset_id = misspelt_lists.source_asset_id
            and pairs.target_asset_id = misspelt_lists.target_asset_id
    inner join {{ dbt_impact.own_ref('int_impact_columns') }} as source_columns
        on pairs.source_asset_id = source_columns.asset_id
    left join written as listed
        on
            pairs.source_asset_id = listed.source_asset_id
            and pairs.target_asset_id = listed.target_asset_id
            and source_columns.column_name = listed.source_column
    where pairs.narrowed_by = 'list' and listed.source_column is null

    union all

    -- An edge into a column that the target never had may lead into any other.
    select
        written.source_asset_id,
        written.source_column,
        written.target_asset_id,
        'asserted' as derivation
    from written
    inner join never_seen_columns
        on
            written.target_asset_id = never_seen_columns.asset_id
            and written.target_column = never_seen_columns.column_name
),

edges as (
    select
        known_evidence.source_asset_id,
        known_evidence.source_column,
        known_evidence.target_asset_id,
        known_evidence.target_column,
        case when known_evidence.is_pair_only then 'unknown' else known_evidence.kind end as kind,
        known_evidence.derivation,
        known_evidence.clause,
        case
            when known_evidence.is_pair_only then pairs.narrowed_by
            -- A person's complete list also settles a pair that the parser gave up on.
            when
                known_evidence.derivation = 'parsed'
                and known_evidence.kind = 'unknown'
                and pairs.narrowed_by = 'list'
                then 'list'
            -- A lookup's condition would choose rows, were it not for the key.
            when
                known_evidence.clause = 'lookup'
                and known_evidence.kind = 'inspect'
                and known_evidence.target_column = '*'
                and known_evidence.target_asset_id in (
                    select parsed.target_asset_id from parsed
                    where parsed.kind = 'key'
                )
                then 'key'
        end as narrowed_by,
        known_evidence.last_seen_at,
        false as is_doubt
    from known_evidence
    inner join pairs
        on
            known_evidence.source_asset_id = pairs.source_asset_id
            and known_evidence.target_asset_id = pairs.target_asset_id

    union all

    -- Evidence that only adds columns leaves the rest of the pair open.
    select
        source_asset_id,
        '*' as source_column,
        target_asset_id,
        '*' as target_column,
        'unknown' as kind,
        derivation,
        null as clause,
        null as narrowed_by,
        last_seen_at,
        false as is_doubt
    from pairs
    where narrowed_by is null and not has_any_column

    union all

    select
        source_asset_id,
        source_column,
        target_asset_id,
        '*' as target_column,
        'unknown' as kind,
        derivation,
        null as clause,
        null as narrowed_by,
        {{ dbt_impact.now_literal() }} as last_seen_at,
        true as is_doubt
    from uncovered_columns
),

members as (
    -- The members of structs that the parse knows, each with the column that holds it.
    {% for side in ['source', 'target'] -%}
        {{ 'union distinct' if not loop.first }}
        select
            {{ side }}_asset_id as asset_id,
            {{ side }}_column as column_name,
            {{ side }}_column || substring({{ side }}_member, 2) as member_name
        from {{ dbt_impact.own_ref('impact_parse_lines') }}
        where {{ side }}_member is not null
    {% endfor %}
)

select * from edges

union all

-- Other evidence knows only whole columns, so what reads one may read any of its members.
select
    edges.source_asset_id,
    members.member_name as source_column,
    edges.target_asset_id,
    edges.target_column,
    edges.kind,
    edges.derivation,
    edges.clause,
    edges.narrowed_by,
    edges.last_seen_at,
    edges.is_doubt
from edges
inner join members
    on edges.source_asset_id = members.asset_id and edges.source_column = members.column_name
where edges.derivation != 'parsed' or edges.is_doubt

union all

-- The source of a key need not be a parent, so these edges make no pair.
select
    source_asset_id,
    source_column,
    target_asset_id,
    target_column,
    kind,
    'parsed' as derivation,
    clause,
    null as narrowed_by,
    {{ dbt_impact.now_literal() }} as last_seen_at,
    false as is_doubt
from parsed
where kind = 'key'
