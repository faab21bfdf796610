-- Every asset held against the warehouse, and every table there that no asset accounts for.
-- A node that leaves the project is remembered, under its id, for as long as its table or its
-- tombstone stands or the assets input names it. So is the table of a row of the assets input.
-- After that its row stays with a `gone_at`, so that an asset which comes back keeps its age.

{% set key, tombstone = dbt_impact.relation_key, dbt_impact.tombstone_name %}
{% set table_types = dbt_impact.literal_list([
    'registered', 'table', 'view', 'materialized view', 'dynamic table', 'sql function',
    'model', 'seed', 'snapshot', 'source',
]) %}

with assets as (
    select * from {{ dbt_impact.own_ref('impact_assets') }}
),

last_refresh as (
    {{ dbt_impact.last_holdings(all_rows=true) }}
),

relations as (
    select
        found.*,
        {{ key('found') }} as relation_key
    from ({{ dbt_impact.warehouse_relations(dbt_impact.catalog_schemas()) }}) as found
),

nodes as (
    select
        assets.asset_id as node_id,
        assets.name as node_name,
        assets.database_name,
        assets.schema_name,
        assets.table_name,
        assets.resource_type != 'source' as is_in_built_schema,
        {{ key('assets') }} as relation_key
    from assets
    where assets.table_name is not null
),

departed as (
    select
        last_refresh.node_id,
        last_refresh.node_name,
        last_refresh.database_name,
        last_refresh.schema_name,
        last_refresh.table_name,
        last_refresh.is_in_built_schema,
        {{ key('last_refresh') }} as relation_key
    from last_refresh
    left join assets on coalesce(last_refresh.node_id, last_refresh.asset_id) = assets.asset_id
    left join nodes on {{ key('last_refresh') }} = nodes.relation_key
    where
        nodes.node_id is null
        and last_refresh.table_name is not null
        and last_refresh.is_ours
        and (last_refresh.gone_at is null or last_refresh.registration = 'registered')
        and (
            (last_refresh.node_id is not null and assets.asset_id is null)
            or (last_refresh.node_id is null and assets.resource_type = 'registered')
        )
),

expected as (
    select * from nodes
    union all
    select * from departed
),

accounted_for as (
    select relation_key from expected
    union all
    select {{ key('expected', tombstone('table_name')) }} as relation_key
    from expected
),

built_schemas as (
    -- A source's schema is full of tables that are none of the project's business.
    select {{ key('nodes', "''") }} as schema_key
    from nodes
    where nodes.is_in_built_schema
    union distinct
    select {{ key('last_refresh', "''") }} as schema_key
    from last_refresh
    where last_refresh.is_in_built_schema and last_refresh.is_ours
),

strays as (
    select
        {{ dbt_impact.null_as() }} as node_id,
        {{ dbt_impact.null_as() }} as node_name,
        relations.database_name,
        relations.schema_name,
        min(relations.table_name) as table_name,
        built_schemas.schema_key is not null as is_in_built_schema,
        relations.relation_key
    from relations
    left join accounted_for on relations.relation_key = accounted_for.relation_key
    left join built_schemas on {{ key('relations', "''") }} = built_schemas.schema_key
    where
        accounted_for.relation_key is null
        and not {{ dbt_impact.is_housekeeping('relations.schema_name', 'relations.table_name') }}
    group by
        relations.database_name, relations.schema_name, relations.relation_key,
        built_schemas.schema_key
),

unowned as (
    select * from departed
    union all
    select * from strays
),

claims as (
    -- A row of the assets input that names one such table, and only one, registers it.
    -- A view that the refresh discovered is named in the same way.
    select
        assets.asset_id,
        min(unowned.relation_key) as relation_key
    from assets
    inner join unowned
        on lower(assets.name) in (
            'view.' || unowned.relation_key,
            lower(unowned.node_id),
            lower(unowned.node_name),
            lower(unowned.table_name),
            lower(unowned.schema_name || '.' || unowned.table_name),
            unowned.relation_key
        )
    where
        assets.resource_type = 'view'
        or (assets.resource_type = 'registered' and assets.asset_type in {{ table_types }})
    group by assets.asset_id
    having count(distinct unowned.relation_key) = 1
),

places as (
    select
        nodes.node_id as asset_id,
        nodes.*
    from nodes

    union all

    select
        coalesce(claims.asset_id, unowned.node_id, 'table.' || unowned.relation_key) as asset_id,
        unowned.*
    from unowned
    left join claims on unowned.relation_key = claims.relation_key
),

located as (
    select
        places.asset_id,
        places.node_id,
        places.node_name,
        places.is_in_built_schema,
        places.relation_key,
        coalesce(standing.database_name, tombstones.database_name, places.database_name)
            as database_name,
        coalesce(standing.schema_name, tombstones.schema_name, places.schema_name) as schema_name,
        coalesce(standing.table_name, places.table_name) as table_name,
        coalesce(standing.relation_type, tombstones.relation_type) as relation_type,
        case
            when standing.relation_key is not null then 'present'
            when tombstones.relation_key is not null then 'tombstoned'
            else 'missing'
        end as warehouse_state,
        -- Of two tables that differ by case alone, the exact spelling picks one.
        row_number() over (
            partition by places.asset_id
            order by
                case when standing.table_name = places.table_name then 0 else 1 end,
                places.node_id
        ) as choice
    from places
    left join relations as standing on places.relation_key = standing.relation_key
    left join relations as tombstones
        on {{ key('places', tombstone('places.table_name')) }} = tombstones.relation_key
),

held as (
    select * from located
    where choice = 1
),

remembered as (
    select
        coalesce(node_id, asset_id) as memory_id,
        min(first_seen_at) as first_seen_at,
        min(lower(table_name)) as table_name,
        min(searched_since) as searched_since,
        cast(max(gone_at) as date) as gone_on,
        max(last_present_at) as last_present_at,
        min(owner) as owner,
        min(owner_email) as owner_email,
        min(certification) as certification
    from last_refresh
    group by coalesce(node_id, asset_id)
),

searched_for as (
    select distinct typed.asset_id
    from ({{ dbt_impact.queryable_tables('assets') }}) as queryable
    inner join assets as typed on queryable.asset_id = typed.asset_id
    -- A dashboard that is switched off is still judged by its views.
    where typed.asset_type in {{ table_types }}
),

live_log as (
    select min(activity_date) as first_day
    from {{ dbt_impact.own_ref('stg_impact_history') }}
    where grain = 'log'
),

present as (
    select
        coalesce(assets.asset_id, held.asset_id) as asset_id,
        coalesce(
            case when assets.resource_type = 'view' then held.node_name end,
            assets.name, held.node_name, held.schema_name || '.' || held.table_name
        ) as name,
        case
            when assets.asset_id is null then 'orphan'
            when assets.resource_type = 'view' and held.is_in_built_schema then 'orphan'
            when assets.node_fingerprint is not null then 'dbt'
            when assets.is_in_input then 'registered'
            else 'discovered'
        end as registration,
        held.node_id,
        held.node_name,
        held.relation_key,
        held.database_name,
        held.schema_name,
        held.table_name,
        {{ tombstone('held.table_name') }} as tombstone_name,
        held.relation_type,
        coalesce(held.is_in_built_schema, false) as is_in_built_schema,
        case
            when held.asset_id is not null then held.warehouse_state
            when assets.resource_type != 'registered' or assets.asset_type not in ('table', 'view')
                then 'no_table'
            when
                {{ dbt_impact.regex_group('lower(assets.name)', '([^.]+)[.][^.]+$') }}
                not in (select lower(relations.schema_name) from relations)
                then 'not_checked'
            else 'missing'
        end as warehouse_state,
        -- Deleting a model must not be a way around its owner's approval.
        {%- set is_departed = 'held.node_id is not null and assets.node_fingerprint is null' %}
        case
            when {{ is_departed }} then coalesce(assets.owner, remembered.owner) else assets.owner
        end as owner,
        case
            when {{ is_departed }} and assets.owner is null then remembered.owner_email
            else assets.owner_email
        end as owner_email,
        case
            when {{ is_departed }} and remembered.certification = 'certified' then 'certified'
            else coalesce(assets.certification, 'uncertified')
        end as certification,
        coalesce(remembered.first_seen_at, {{ dbt_impact.now_literal() }}) as first_seen_at,
        case
            when held.warehouse_state = 'present' then {{ dbt_impact.now_literal() }}
            else remembered.last_present_at
        end as last_present_at,
        {%- set is_searched_for = 'coalesce(held.node_id, searched_for.asset_id) is not null' %}
        -- The log's text cannot be searched for a name that holds a quote.
        {{ is_searched_for }} and not {{ dbt_impact.regex_finds(
            "coalesce(held.table_name, '')", '["`]'
        ) }} as is_searched_for,
        -- Days that the log had lost before this table was looked for say nothing about it.
        case
            when not ({{ is_searched_for }}) then null
            when coalesce(remembered.table_name, '') != lower(coalesce(held.table_name, ''))
                then live_log.first_day
            when live_log.first_day > remembered.gone_on then live_log.first_day
            when live_log.first_day < remembered.searched_since then live_log.first_day
            else coalesce(remembered.searched_since, live_log.first_day)
        end as searched_since
    from assets
    full outer join held on assets.asset_id = held.asset_id
    cross join live_log
    left join searched_for on assets.asset_id = searched_for.asset_id
    left join remembered
        on coalesce(held.node_id, assets.asset_id, held.asset_id) = remembered.memory_id
    where
        assets.asset_id is not null
        or held.warehouse_state = 'tombstoned'
        or (held.warehouse_state = 'present' and held.is_in_built_schema)
)

select
    asset_id,
    name,
    registration,
    node_id,
    node_name,
    relation_key,
    database_name,
    schema_name,
    table_name,
    tombstone_name,
    relation_type,
    is_in_built_schema,
    warehouse_state,
    owner,
    owner_email,
    certification,
    first_seen_at,
    last_present_at,
    is_searched_for,
    searched_since,
    {{ dbt_impact.null_as('timestamp') }} as gone_at,
    {{ dbt_impact.target_key() }} as kept_by
from present

union all

select
    last_refresh.asset_id,
    null as name,
    last_refresh.registration,
    last_refresh.node_id,
    last_refresh.node_name,
    null as relation_key,
    last_refresh.database_name,
    last_refresh.schema_name,
    last_refresh.table_name,
    last_refresh.tombstone_name,
    null as relation_type,
    last_refresh.is_in_built_schema,
    last_refresh.warehouse_state,
    last_refresh.owner,
    last_refresh.owner_email,
    last_refresh.certification,
    last_refresh.first_seen_at,
    last_refresh.last_present_at,
    false as is_searched_for,
    last_refresh.searched_since,
    coalesce(last_refresh.gone_at, {{ dbt_impact.now_literal() }}) as gone_at,
    last_refresh.kept_by
from last_refresh
left join present
    on
        coalesce(last_refresh.node_id, last_refresh.asset_id)
        = coalesce(present.node_id, present.asset_id)
where present.asset_id is null and last_refresh.asset_id not like 'table.%'
