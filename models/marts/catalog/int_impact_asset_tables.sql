-- Each asset with its table as the warehouse shows it now, and each orphan: a table in one of the
-- project's schemas that belongs to no asset. The table of a deleted node is followed under the
-- node's id, for as long as it or its tombstone exists or the assets input names it.

{% set key = dbt_impact.relation_key %}
{% set assets = dbt_impact.own_ref('impact_assets') %}
{% set last_known = dbt_impact.last_known_assets(all_rows=true) %}
{% set table_types = dbt_impact.literal_list([
    'registered', 'table', 'view', 'materialized view', 'dynamic table', 'sql function',
    'model', 'seed', 'snapshot', 'source',
]) %}

{# What gate 3 of a retirement renames a table to. A long name is cut: Postgres keeps 63 bytes. #}
{% set tombstone_name -%}
    case
        when {{ dbt_impact.regex_finds('table_name', '^[ -~]{1,52}$') }} then table_name
        else
            substring(table_name, 1, 10) || '_'
            || substring({{ dbt_impact.md5_hex('lower(table_name)') }}, 1, 8)
    end || '__tombstone'
{%- endset %}

{# Also look in the schemas that the project has left, and in those of registered tables. #}
{% set schemas = dbt_impact.project_schemas() %}
{% set database = dbt_impact.as_type(dbt_impact.sql_literal(target.database)) %}
{% set other_schemas %}
    select database_name, lower(schema_name) as schema_name
    from ({{ last_known }}) as last_known
    where schema_name is not null and gone_at is null and is_ours
    union distinct
    select {{ database }}, lower(schema_name)
    from ({{ dbt_impact.queryable_tables(assets) }}) as named
    where schema_name is not null
        and (database_name is null or lower(database_name) = lower({{ database }}))
{% endset %}
{% for row in (dbt_impact.fetch_rows(other_schemas) if dbt_impact.is_reading() else []) %}
    {% set names = schemas.setdefault(row['database_name'], []) %}
    {% do names.append(row['schema_name']) if row['schema_name'] not in names %}
{% endfor %}

with current_assets as (
    select * from {{ assets }}
),

earlier_tables as (
    select * from ({{ last_known }}) as last_known
    where is_ours and table_name is not null
),

relations as (
    select
        found.*,
        {{ key('found') }} as relation_key
    from ({{ dbt_impact.warehouse_relations(schemas) }}) as found
),

node_tables as (
    select
        asset_id as node_id,
        name as node_name,
        database_name,
        schema_name,
        table_name,
        resource_type != 'source' as is_in_built_schema,
        true as is_current
    from current_assets
    where table_name is not null
),

expected_tables as (
    select * from node_tables

    union all

    -- The tables of deleted nodes, and those that a row of the assets input had.
    select
        earlier.node_id,
        earlier.node_name,
        earlier.database_name,
        earlier.schema_name,
        earlier.table_name,
        earlier.is_in_built_schema,
        false as is_current
    from earlier_tables as earlier
    left join current_assets
        on coalesce(earlier.node_id, earlier.asset_id) = current_assets.asset_id
    left join node_tables on {{ key('earlier') }} = {{ key('node_tables') }}
    where
        node_tables.node_id is null
        and (earlier.gone_at is null or earlier.registration = 'registered')
        and (
            (earlier.node_id is not null and current_assets.asset_id is null)
            or (earlier.node_id is null and current_assets.resource_type = 'registered')
        )
),

expected as (
    select
        expected_tables.*,
        {{ key('expected_tables') }} as relation_key,
        {{ key('expected_tables', tombstone_name) }} as tombstone_key
    from expected_tables
),

expected_keys as (
    select relation_key from expected
    union all
    select tombstone_key as relation_key from expected
),

built_schemas as (
    -- A schema that only holds sources is full of other people's tables, which are no orphans.
    select {{ key('node_tables', "''") }} as schema_key
    from node_tables
    where node_tables.is_in_built_schema
    union distinct
    select {{ key('earlier_tables', "''") }} as schema_key
    from earlier_tables
    where earlier_tables.is_in_built_schema
),

all_tables as (
    select * from expected

    union all

    select
        null as node_id,
        null as node_name,
        relations.database_name,
        relations.schema_name,
        min(relations.table_name) as table_name,
        -- Nor are this package's disabled and former tables, where it shares a schema.
        built_schemas.schema_key is not null and not (
            lower(relations.schema_name) = lower({{ dbt_impact.sql_literal(this.schema) }})
            and {{ dbt_impact.regex_finds(
                'relations.relation_key', '[.](?:stg_|int_)?impact_[^.]*$'
            ) }}
        ) as is_in_built_schema,
        false as is_current,
        relations.relation_key,
        null as tombstone_key
    from relations
    left join expected_keys on relations.relation_key = expected_keys.relation_key
    left join built_schemas on {{ key('relations', "''") }} = built_schemas.schema_key
    where
        expected_keys.relation_key is null
        and not {{ dbt_impact.is_housekeeping('relations.schema_name', 'relations.table_name') }}
    group by
        relations.database_name, relations.schema_name, relations.relation_key,
        built_schemas.schema_key
),

claims as (
    -- A row of the assets input, or a discovered view, gets the table that its name fits, if
    -- only one does.
    select
        current_assets.asset_id,
        min(unowned.relation_key) as relation_key
    from current_assets
    inner join all_tables as unowned
        on lower(current_assets.name) in (
            'view.' || unowned.relation_key,
            lower(unowned.node_id),
            lower(unowned.node_name),
            lower(unowned.table_name),
            lower(unowned.schema_name || '.' || unowned.table_name),
            unowned.relation_key
        )
    where
        not unowned.is_current
        and (current_assets.resource_type = 'view' or (
            current_assets.resource_type = 'registered'
            and current_assets.asset_type in {{ table_types }}
        ))
    group by current_assets.asset_id
    having count(distinct unowned.relation_key) = 1
),

owned_tables as (
    select
        all_tables.*,
        coalesce(claims.asset_id, all_tables.node_id, 'table.' || all_tables.relation_key)
            as asset_id
    from all_tables
    left join claims on all_tables.relation_key = claims.relation_key
),

matches as (
    select
        owned.asset_id,
        owned.node_id,
        owned.node_name,
        owned.is_in_built_schema,
        coalesce(found.database_name, tombstones.database_name, owned.database_name)
            as database_name,
        coalesce(found.schema_name, tombstones.schema_name, owned.schema_name) as schema_name,
        coalesce(found.table_name, owned.table_name) as table_name,
        coalesce(found.relation_type, tombstones.relation_type) as relation_type,
        case
            when found.relation_key is not null then 'present'
            when tombstones.relation_key is not null then 'tombstoned'
            else 'missing'
        end as warehouse_state,
        -- Of two tables that differ by case alone, the exact spelling picks one.
        row_number() over (
            partition by owned.asset_id
            order by case when found.table_name = owned.table_name then 0 else 1 end, owned.node_id
        ) as choice
    from owned_tables as owned
    left join relations as found on owned.relation_key = found.relation_key
    left join relations as tombstones on owned.tombstone_key = tombstones.relation_key
),

located as (
    select
        matches.*,
        {{ tombstone_name }} as tombstone_name
    from matches
    where matches.choice = 1
),

searched_for as (
    select distinct typed.asset_id
    from ({{ dbt_impact.queryable_tables('current_assets') }}) as queryable
    inner join current_assets as typed on queryable.asset_id = typed.asset_id
    -- A dashboard that is switched off is still judged by its views.
    where typed.asset_type in {{ table_types }}
)

select
    coalesce(assets.asset_id, located.asset_id) as asset_id,
    case
        when assets.asset_id is null then 'orphan'
        when assets.resource_type = 'view' and located.is_in_built_schema then 'orphan'
        when assets.node_fingerprint is not null then 'dbt'
        when assets.is_in_input then 'registered'
        else 'discovered'
    end as registration,
    located.node_id,
    located.node_name,
    located.database_name,
    located.schema_name,
    located.table_name,
    located.tombstone_name,
    located.relation_type,
    coalesce(located.is_in_built_schema, false) as is_in_built_schema,
    case
        when located.asset_id is not null then located.warehouse_state
        when assets.resource_type != 'registered' or assets.asset_type not in ('table', 'view')
            then 'no_table'
        when
            {{ dbt_impact.regex_group('lower(assets.name)', '([^.]+)[.][^.]+$') }}
            not in (select lower(relations.schema_name) from relations)
            then 'not_checked'
        else 'missing'
    end as warehouse_state,
    -- The log's text cannot be searched for a name that holds a quote.
    coalesce(located.node_id, searched_for.asset_id) is not null
    and not {{ dbt_impact.regex_finds("coalesce(located.table_name, '')", '["`]') }}
        as is_searched_for,
    assets.owner,
    assets.owner_email,
    assets.certification
from current_assets as assets
full outer join located on assets.asset_id = located.asset_id
left join searched_for on assets.asset_id = searched_for.asset_id
where
    assets.asset_id is not null
    or located.warehouse_state = 'tombstoned'
    or (located.warehouse_state = 'present' and located.is_in_built_schema)
