-- Each table that a BI import names, with the assets that have its name. It is matched if just one
-- relation has its schema and name, or of several, just one has its database too.
{{ config(enabled=dbt_impact.is_set('impact_bi_input')) }}

with named as (
    select distinct
        source,
        coalesce(source_schema, '') as source_schema,
        coalesce(source_database, '') as source_database
    from {{ dbt_impact.own_ref('stg_impact_bi') }}
    where record in ('edge', 'maybe', 'table')
),

relations as (
    select
        asset_id,
        lower(table_name) as table_name,
        lower(coalesce(schema_name, '')) as schema_name,
        lower(coalesce(database_name, '')) as database_name
    from ({{ dbt_impact.queryable_tables(dbt_impact.own_ref('int_impact_assets')) }}) as queryable
),

namesakes as (
    select
        named.source,
        named.source_schema,
        named.source_database,
        relations.asset_id,
        relations.database_name || '.' || relations.schema_name as place,
        case
            when coalesce(relations.schema_name, '') = '' then 0
            when named.source_schema != relations.schema_name then 0
            when named.source_database = relations.database_name then 2
            else 1
        end as fit
    from named
    left join relations on lower(named.source) = relations.table_name
),

best_fits as (
    select
        *,
        max(fit) over (partition by source, source_schema, source_database) as best_fit
    from namesakes
)

select
    source,
    source_schema,
    source_database,
    asset_id,
    -- A source and a model may be one relation.
    fit > 0 and min(place) over (partition by source, source_schema, source_database)
    = max(place) over (partition by source, source_schema, source_database) as is_matched
from best_fits
where fit = best_fit
