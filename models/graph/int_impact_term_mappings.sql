-- Each term with a column that it names, from the glossary input and from `meta.term`. Column `*`
-- is the whole table. `mapping_state` is the column's state, or why the term points at nothing.

{% set assets = dbt_impact.own_ref('int_impact_assets') %}
{% set asset_columns = dbt_impact.own_ref('int_impact_columns') %}

with glossary_input as (
    {{ dbt_impact.read_input(
        'impact_glossary_input',
        columns={'term': 'name', 'table_name': 'name', 'column_name': 'text', 'definition': 'text'},
        required=['term', 'table_name'],
    ) }}
),

asset_names as (
    {{ dbt_impact.resolved_names(assets) }}
),

unmatched_names as (
    select lower(glossary_input.table_name) as name_key
    from glossary_input
    left join asset_names on lower(glossary_input.table_name) = asset_names.name_key
    where asset_names.name_key is null
),

assumed_tables as (
    {{ dbt_impact.assumed_tables('unmatched_names', assets) }}
),

listed_columns as (
    {{ dbt_impact.select_list_items(
        'glossary_input', ['term', 'definition', 'table_name'], 'column_name', 'item', '*'
    ) }}
),

listed_terms as (
    {{ dbt_impact.select_pieces(
        asset_columns ~ ' as tagged', ['asset_id', 'column_name'], 'term', ';', 'item'
    ) }}
),

stated_terms as (
    select
        listed.term,
        listed.definition,
        'input' as stated_in,
        listed.table_name,
        coalesce(asset_names.asset_id, assumed_tables.asset_id) as asset_id,
        asset_names.tied_between,
        assumed_tables.name_key as assumed_name,
        lower(listed.item) as column_name
    from listed_columns as listed
    left join asset_names on lower(listed.table_name) = asset_names.name_key
    left join assumed_tables on lower(listed.table_name) = assumed_tables.name_key

    union all

    select
        {{ dbt_impact.trimmed_text('listed.item') }} as term,
        null as definition,
        'meta' as stated_in,
        assets.name as table_name,
        assets.asset_id,
        null as tied_between,
        null as assumed_name,
        lower(listed.column_name) as column_name
    from listed_terms as listed
    inner join {{ assets }} as assets on listed.asset_id = assets.asset_id
    where trim(listed.item) != ''
),

tables_seen as (
    select distinct asset_id from {{ asset_columns }}
    where last_seen_at is not null
)

select
    stated_terms.term,
    stated_terms.definition,
    stated_terms.stated_in,
    stated_terms.table_name,
    stated_terms.asset_id,
    stated_terms.tied_between,
    stated_terms.assumed_name,
    coalesce(known.column_name, stated_terms.column_name) as column_name,
    case
        when stated_terms.asset_id is null then 'no_such_table'
        when stated_terms.column_name = '*' then 'present'
        when known.column_state is not null then known.column_state
        when tables_seen.asset_id is not null then 'no_such_column'
        else 'unverified'
    end as mapping_state
from stated_terms
left join {{ asset_columns }} as known
    on
        stated_terms.asset_id = known.asset_id
        and stated_terms.column_name = lower(known.column_name)
left join tables_seen on stated_terms.asset_id = tables_seen.asset_id
