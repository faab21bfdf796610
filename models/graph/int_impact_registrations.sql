-- The fields of each asset as people wrote them: a row for each dbt node, imported asset and row of
-- the assets input. A value that the package does not know is null here, and kept as `typed_*`.

{% set fields = dbt_impact.asset_fields() %}
{% set checked_fields = ['asset_type', 'audience', 'on_incident', 'tier', 'view_count'] %}
{% set has_input = dbt_impact.is_set('impact_assets_input') %}
{% set has_bi = dbt_impact.is_set('impact_bi_input') %}
{% set imported_fields = [
    'asset_type', 'url', 'owner', 'owner_email', 'audience', 'on_incident', 'notify', 'tier',
    'steward', 'view_count', 'last_viewed_on', 'registered_on',
] %}

with
{% if has_input %}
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
        from {{ dbt_impact.own_ref('int_impact_emitted_assets') }}
        {% if has_bi %}
            union all
            select
                asset_id,
                -- A dataset is often called as a table is, so only its id names it here.
                case when resource_type != 'bi_dataset' then name end as name,
                resource_type,
                null as bare_name,
                null as package_name,
                null as database_name,
                null as schema_name,
                null as table_name
            from {{ dbt_impact.own_ref('int_impact_imported_assets') }}
        {% endif %}
    ),

    known_names as (
        {{ dbt_impact.resolved_names('nameable') }}
    ),
{% endif %}

written as (
    select
        asset_id,
        name,
        {{ dbt_impact.as_type("'project'") }} as stated_in,
        {{ dbt_impact.null_as() }} as tied_between,
        is_own_audience,
        is_own_decision,
        is_own_schedule,
        {{ fields | join(', ') }}
    from {{ dbt_impact.own_ref('stg_impact_nodes') }}
    {% if has_bi %}
        {% set imported_values = [] %}
        {% for field, type in fields.items() %}
            {% do imported_values.append(
                field if field in imported_fields else dbt_impact.null_as(type) ~ ' as ' ~ field
            ) %}
        {% endfor %}
        union all
        select
            asset_id,
            name,
            'import' as stated_in,
            null as tied_between,
            true as is_own_audience,
            true as is_own_decision,
            true as is_own_schedule,
            {{ imported_values | join(', ') }}
        from {{ dbt_impact.own_ref('int_impact_imported_assets') }}
    {% endif %}
    {% if has_input %}
        union all
        -- A row that names an asset of any other origin annotates it. Any other is a new asset.
        select
            case
                when known_names.name_key is not null then known_names.asset_id
                when lower(assets_input.name) like 'asset._%' then lower(assets_input.name)
                else 'asset.' || lower(assets_input.name)
            end as asset_id,
            assets_input.name,
            'input' as stated_in,
            known_names.tied_between,
            true as is_own_audience,
            true as is_own_decision,
            true as is_own_schedule,
            assets_input.{{ fields | join(', assets_input.') }}
        from {{ dbt_impact.own_ref('stg_impact_assets') }} as assets_input
        left join known_names
            on
                lower(assets_input.name) = known_names.name_key
                -- A sync or an export is not the dashboard that has its name.
                and not (
                    coalesce(known_names.asset_id, known_names.tied_between) like 'bi.%'
                    and coalesce(lower(assets_input.asset_type), 'dashboard')
                    not in ('dashboard', 'report', 'explore', 'chart', 'question', 'extract')
                    and known_names.name_key not like 'bi.%'
                )
        where coalesce(lower(assets_input.name), '') not like 'folder:%'
    {% endif %}
)

select
    written.asset_id,
    written.name,
    written.stated_in,
    written.tied_between,
    written.is_own_audience,
    written.is_own_decision,
    written.is_own_schedule,
    written.audience as typed_audience,
    written.on_incident as typed_on_incident,
    written.tier as typed_tier,
    written.view_count as typed_view_count,
    lower(written.asset_type) as asset_type,
    -- A misspelt audience may have meant any, so it must not fall back to `pipeline`.
    case
        when audiences.audience is not null then audiences.audience
        when written.audience is not null and written.is_own_audience then 'unclassified'
    end as audience,
    case
        when lower(written.on_incident) in ('hold', 'banner') then lower(written.on_incident)
    end as on_incident,
    {{ dbt_impact.as_type(dbt_impact.regex_group(
        'lower(written.tier)', '^(?:tier|t)?[ _-]*([0-9]{1,3})(?:[.]0+)?$'
    ), 'integer') }} as tier,
    {{ dbt_impact.as_type(dbt_impact.regex_group(
        "replace(replace(written.view_count, ',', ''), ' ', '')", '^([0-9]{1,18})(?:[.]0{1,2})?$'
    ), 'bigint') }} as view_count,
    written.{{ fields | reject('in', checked_fields) | join(', written.') }}
from written
left join {{ dbt_impact.own_ref('impact_audiences') }} as audiences
    on lower(written.audience) = audiences.audience
