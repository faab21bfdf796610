-- What may be able to go: assets that are not in use, columns that nothing reads, and tables that
-- only copy another. Only the usage state `unread` makes a candidate.

{% set say = dbt_impact.sql_sentence %}
{% set unused_days = dbt_impact.days_setting('impact_unused_days') %}
{% set window_start = dbt_impact.day_before_today(unused_days) %}
{% set window_opens = dbt_impact.as_type(window_start, 'timestamp') %}

with entries as (
    select * from {{ dbt_impact.own_ref('impact_catalog') }}
),

assets as (
    select * from {{ dbt_impact.own_ref('impact_assets') }}
),

edges as (
    select *
    from {{ dbt_impact.own_ref('impact_edges') }}
    where narrowed_by is null and not is_remembered and kind not in ('rows', 'key')
),

watched_tables as (
    -- The used tables of which every read in the window is on record, with its columns.
    select
        entries.asset_id,
        entries.known_since,
        entries.log_name
    from entries
    inner join assets on entries.asset_id = assets.asset_id
    where
        entries.usage_state in ('in_use', 'rarely_read')
        and entries.registration = 'dbt'
        -- dbt itself reads the keys of these, and the log leaves its queries out.
        and coalesce(assets.materialization, '') not in ('snapshot', 'incremental')
        and entries.is_searched_for
        and entries.watched_since <= {{ window_start }}
        and not entries.has_unlisted_readers
),

watched_columns as (
    select
        watched_tables.*,
        known.column_name,
        known.first_seen_at,
        min(known.first_seen_at) over (partition by known.asset_id) as table_first_seen_at
    from {{ dbt_impact.own_ref('impact_columns') }} as known
    inner join watched_tables on known.asset_id = watched_tables.asset_id
    where known.column_state = 'present'
),

idle_assets as (
    select
        asset_id,
        {{ dbt_impact.as_type("'*'") }} as column_name,
        {{ dbt_impact.as_type("'asset'") }} as finding,
        usage_state as verdict,
        usage_evidence as evidence,
        {{ dbt_impact.null_as() }} as duplicate_of
    from entries
    where usage_state != 'in_use' and (usage_state != 'not_measured' or table_name is not null)
),

used_columns as (
    select
        edges.source_asset_id as asset_id,
        edges.source_column as column_name
    from edges
    inner join watched_tables on edges.source_asset_id = watched_tables.asset_id
    -- `count(*)` names a table and none of its columns.
    where not (edges.source_column = '*' and edges.kind = 'mention')

    union distinct

    select
        asset_id,
        coalesce(column_name, '*') as column_name
    from {{ dbt_impact.history_table('impact_column_reads') }} as column_reads
    where last_at is null or last_at >= {{ window_opens }}

    union distinct

    -- A read from before the table's columns were known may have named any.
    select
        asset_id,
        '*' as column_name
    from {{ dbt_impact.history_table('impact_table_reads') }} as table_reads
    where not has_columns and (last_at is null or last_at >= {{ window_opens }})
),

idle_columns as (
    select
        watched_columns.asset_id,
        watched_columns.column_name,
        -- A column that was there at the table's first refresh is taken to be as old as the table.
        watched_columns.known_since > {{ window_start }} or (
            watched_columns.first_seen_at > watched_columns.table_first_seen_at
            and watched_columns.first_seen_at > {{ window_opens }}
        ) as is_new,
        watched_columns.first_seen_at <= {{ window_opens }} as is_known_to_be_old,
        watched_columns.log_name
    from watched_columns
    left join used_columns as by_name
        on
            watched_columns.asset_id = by_name.asset_id
            and lower(watched_columns.column_name) = lower(by_name.column_name)
    left join used_columns as by_star
        on watched_columns.asset_id = by_star.asset_id and by_star.column_name = '*'
    where by_name.asset_id is null and by_star.asset_id is null
),

copiers as (
    -- Tables with one parent, whose parse shows nothing but copies.
    select
        edges.target_asset_id as asset_id,
        min(edges.source_asset_id) as parent_asset_id,
        count(distinct edges.source_column) as columns_copied,
        count(distinct edges.target_column) as columns_filled,
        count(*) as copies
    from edges
    inner join assets on edges.target_asset_id = assets.asset_id
    where
        assets.materialization = 'table'
        and assets.asset_id not in (
            select computed.target_asset_id from edges as computed
            where computed.kind != 'copy'
        )
        and assets.parse_state = 'resolved'
        -- A bare LIMIT or a sample changes the rows through no column.
        and assets.asset_id not in (
            select parsed.target_asset_id
            from {{ dbt_impact.own_ref('impact_parse_lines') }} as parsed
            where parsed.clause = 'rows' and parsed.target_asset_id is not null
        )
    group by edges.target_asset_id
    having count(distinct edges.source_asset_id) = 1
),

duplicates as (
    select
        copiers.asset_id,
        {{ dbt_impact.as_type("'*'") }} as column_name,
        {{ dbt_impact.as_type("'duplicate'") }} as finding,
        entries.usage_state as verdict,
        {{ say('It only copies {parents.name}. {entries.usage_evidence}') }} as evidence,
        copiers.parent_asset_id as duplicate_of
    from copiers
    inner join entries on copiers.asset_id = entries.asset_id
    inner join entries as parents on copiers.parent_asset_id = parents.asset_id
    where
        copiers.columns_filled = entries.column_count
        and copiers.copies = entries.column_count
        -- Leaving columns out has a purpose, such as keeping them from somebody.
        and copiers.columns_copied = parents.column_count
        and parents.registration = 'dbt' and parents.table_name is not null
),

findings as (
    select * from idle_assets

    union all

    select
        asset_id,
        column_name,
        'column' as finding,
        case when is_new then 'too_new' else 'unread' end as verdict,
        {{ say('No asset names it, nor any query in ' ~ unused_days ~ ' days of {log_name}.') }}
        || case
            when is_new then ' It is not known to be that old.'
            when is_known_to_be_old then ''
            else ' It is taken to be as old as its table.'
        end as evidence,
        null as duplicate_of
    from idle_columns

    union all

    select * from duplicates
),

weighed as (
    select
        findings.*,
        entries.name,
        entries.asset_type,
        entries.owner,
        entries.certification,
        entries.tier,
        entries.warehouse_state,
        entries.known_since,
        entries.last_read_on,
        entries.dependants,
        entries.hiding_gap,
        case
            when findings.verdict != 'unread' then 3
            when entries.hiding_gap is not null or findings.finding = 'column' then 2
            else 1
        end as strength_rank
    from findings
    inner join entries on findings.asset_id = entries.asset_id
    where not entries.is_hidden
)

select
    row_number() over (
        order by
            strength_rank asc,
            {{ dbt_impact.usage_rank('verdict') }} desc,
            case finding when 'duplicate' then 1 when 'asset' then 2 else 3 end asc,
            coalesce(last_read_on, known_since) asc,
            asset_id asc,
            column_name asc
    ) as rank,
    asset_id,
    name,
    column_name,
    finding,
    verdict,
    verdict = 'unread' as is_candidate,
    case strength_rank when 1 then 'strong' when 2 then 'moderate' else 'weak' end as strength,
    evidence,
    hiding_gap,
    duplicate_of,
    dependants,
    asset_type,
    warehouse_state,
    owner,
    certification,
    tier,
    known_since,
    last_read_on
from weighed
