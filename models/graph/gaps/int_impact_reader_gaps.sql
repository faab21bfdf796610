-- Where the query log and the registry disagree about who reads what.
{% set assets = dbt_impact.own_ref('int_impact_assets') %}
{% set edges = dbt_impact.own_ref('int_impact_edges') %}
{% set readers = dbt_impact.own_ref('int_impact_readers') %}

with registered_readers as (
    select distinct
        asset_id,
        user_name,
        reader_asset_id,
        is_shared_login
    from {{ readers }}
    where
        registered_as is not null
        and is_live
        and matched_by != 'view'
        and asset_id != coalesce(reader_asset_id, '')
),

logged_columns as (
    select
        asset_id,
        user_name,
        column_name
    from {{ dbt_impact.history_table('impact_column_reads') }} as column_reads
    where
        not is_failed
        and coalesce(matched_by, '') != 'view'
        and {{ dbt_impact.within_window(dbt_impact.oldest_live_read()) }}
),

-- Each table that a registered login read, with a null column, and each column.
registered_reads as (
    select
        registered_readers.*,
        {{ dbt_impact.null_as() }} as column_name
    from registered_readers
    union all
    select
        registered_readers.*,
        logged_columns.column_name
    from registered_readers
    inner join logged_columns
        on
            registered_readers.asset_id = logged_columns.asset_id
            and registered_readers.user_name = logged_columns.user_name
),

registered_logins as (
    {{ dbt_impact.asset_logins(assets) }}
),

declared_reads as (
    select
        registered_logins.login,
        edges.source_asset_id,
        edges.source_column
    from {{ edges }} as edges
    inner join registered_logins on edges.target_asset_id = registered_logins.asset_id
    where edges.derivation != 'observed' and edges.narrowed_by is null
),

undeclared_reads as (
    select
        seen.asset_id,
        seen.user_name,
        seen.reader_asset_id,
        seen.is_shared_login,
        seen.column_name
    from registered_reads as seen
    left join declared_reads as declared
        on seen.asset_id = declared.source_asset_id and lower(seen.user_name) = declared.login
    group by
        seen.asset_id, seen.user_name, seen.reader_asset_id, seen.is_shared_login, seen.column_name
    having count(case
        when declared.source_column in ('*', coalesce(seen.column_name, declared.source_column))
            then 1
    end) = 0
),

named_reads as (
    select
        undeclared_reads.*,
        sources.name || coalesce('.' || undeclared_reads.column_name, '') as source_name,
        targets.name as target_name,
        targets.asset_id as target_asset_id
    from undeclared_reads
    inner join {{ assets }} as sources on undeclared_reads.asset_id = sources.asset_id
    left join {{ assets }} as targets on undeclared_reads.reader_asset_id = targets.asset_id
),

unconfirmed_pairs as (
    select
        source_asset_id,
        target_asset_id
    from {{ edges }}
    -- Without a log, nothing could confirm an edge.
    where 1 = {{ 1 if dbt_impact.is_set('impact_history_input') else 0 }}
    group by source_asset_id, target_asset_id
    having count(case when derivation != 'asserted' then 1 end) = 0
)

select
    {{ dbt_impact.gap_columns(
        'unregistered_reader',
        '{readers.user_name} reads {sources.name} on a schedule, and no asset has that reads_as.
        impact_sweep prints the rows that register it.',
        asset='readers.reader_asset_id', reads='sources.asset_id'
    ) }}
from {{ readers }} as readers
inner join {{ assets }} as sources on readers.asset_id = sources.asset_id
where
    readers.registered_as is null
    and readers.reader_asset_id is not null
    and readers.matched_by != 'view'

union all

select
    {{ dbt_impact.gap_columns(
        'undeclared_read',
        '{target_name} reads {source_name} as {user_name}, and does not declare it. Add the edge.',
        asset='target_asset_id', reads='named_reads.asset_id', column='named_reads.column_name'
    ) }}
from named_reads
where not is_shared_login

union all

select
    {{ dbt_impact.gap_columns(
        'shared_login_read',
        '{user_name} reads {source_name}, which none of the assets that share that login declares.
        Add the edge to the one that does.',
        asset='target_asset_id', reads='named_reads.asset_id', column='named_reads.column_name'
    ) }}
from named_reads
where is_shared_login

union all

select
    {{ dbt_impact.gap_columns(
        'only_asserted',
        '{targets.name} is said to read {sources.name}, and nothing confirms it.',
        asset='targets.asset_id', reads='sources.asset_id'
    ) }}
from unconfirmed_pairs
inner join {{ assets }} as sources on unconfirmed_pairs.source_asset_id = sources.asset_id
inner join {{ assets }} as targets on unconfirmed_pairs.target_asset_id = targets.asset_id
