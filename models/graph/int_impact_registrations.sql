-- What people said about each asset, in one spelling: a row for each row of the assets input,
-- and one for each dbt node. Values that are not ours are null here, and kept as `typed_*`.

{% set fields = dbt_impact.asset_fields() %}
{% set respelled_fields = ['asset_type', 'audience', 'on_incident', 'tier', 'view_count'] %}

with assets_input as (
    {{ dbt_impact.read_input(
        'impact_assets_input',
        columns=dict(fields, name='name', tier='number', view_count='number'),
        required=['name'],
    ) }}
),

emitted_assets as (
    {{ dbt_impact.emitted_assets() }}
),

nameable as (
    select
        asset_id,
        name,
        resource_type,
        bare_name,
        package_name,
        database_name,
        schema_name,
        table_name
    from {{ dbt_impact.own_ref('stg_impact_nodes') }}

    union all

    select
        asset_id,
        name,
        resource_type,
        null as bare_name,
        null as package_name,
        null as database_name,
        null as schema_name,
        null as table_name
    from emitted_assets
),

node_names as (
    {{ dbt_impact.resolved_names('nameable') }}
),

statements as (
    -- A row that names a dbt node, a job or a dataset annotates it. Any other registers an asset.
    select
        case
            when node_names.name_key is not null then node_names.asset_id
            when lower(assets_input.name) like 'asset._%' then lower(assets_input.name)
            else 'asset.' || lower(assets_input.name)
        end as asset_id,
        assets_input.name,
        'input' as stated_in,
        node_names.tied_between,
        true as is_own_audience,
        true as is_own_decision,
        assets_input.{{ fields | join(', assets_input.') }}
    from assets_input
    left join node_names on lower(assets_input.name) = node_names.name_key

    union all

    select
        asset_id,
        name,
        'project' as stated_in,
        null as tied_between,
        is_own_audience,
        is_own_decision,
        {{ fields | join(', ') }}
    from {{ dbt_impact.own_ref('stg_impact_nodes') }}
)

select
    statements.asset_id,
    statements.name,
    statements.stated_in,
    statements.tied_between,
    statements.is_own_audience,
    statements.is_own_decision,
    statements.audience as typed_audience,
    statements.on_incident as typed_on_incident,
    statements.tier as typed_tier,
    statements.view_count as typed_view_count,
    lower(statements.asset_type) as asset_type,
    -- A misspelt audience may have meant any, so it must not sink to `pipeline`.
    case
        when audiences.audience is not null then audiences.audience
        when statements.audience is not null and statements.is_own_audience then 'unclassified'
    end as audience,
    case
        when lower(statements.on_incident) in ('hold', 'banner') then lower(statements.on_incident)
    end as on_incident,
    {{ dbt_impact.as_type(dbt_impact.regex_group(
        'lower(statements.tier)', '^(?:tier|t)?[ _-]*([0-9]{1,3})(?:[.]0+)?$'
    ), 'integer') }} as tier,
    {{ dbt_impact.as_type(dbt_impact.regex_group(
        "replace(replace(statements.view_count, ',', ''), ' ', '')", '^([0-9]{1,18})(?:[.]0{1,2})?$'
    ), 'bigint') }} as view_count,
    statements.{{ fields | reject('in', respelled_fields) | join(', statements.') }}
from statements
left join {{ dbt_impact.own_ref('impact_audiences') }} as audiences
    on lower(statements.audience) = audiences.audience
