-- Every asset, with its fields. The assets input wins over the project's meta.
{{ config(meta={'impact_store': 'impact_assets'}) }}

{% set fields = dbt_impact.asset_fields() %}
{% set chosen_fields = [
    'asset_type', 'owner', 'owner_email', 'audience', 'on_incident', 'schedule', 'description'
] %}
{# A team, a mailing list or a placeholder. Paging one at 06:40 reaches nobody in particular. #}
{% set team_name = '^#|^@[^ ]+/|^(none|n/?a|todo|nobody|[-?]+)$|^([^@]*[^a-z@]|@)?('
    ~ 'team|squad|group|crew|guild|dept|department|data|analytics|engineering|platform|bi|ops|'
    ~ 'finance|marketing|sales|growth|support|admins?|on-?call|everyone|owners|tbd|unknown'
    ~ ')([^a-z]|$)' %}

with discovered as (
    select * from {{ dbt_impact.own_ref('int_impact_emitted_assets') }}
    union all
    select * from {{ dbt_impact.own_ref('int_impact_observed_assets') }}
),

written as (
    select
        registrations.*,
        audiences.audience_rank,
        registrations.stated_in = 'input' as is_input
    from {{ dbt_impact.own_ref('int_impact_registrations') }} as registrations
    left join {{ dbt_impact.own_ref('impact_audiences') }} as audiences
        on registrations.audience = audiences.audience
    where registrations.asset_id is not null
),

merged as (
    select
        asset_id,
        {% for field in fields if field not in ['audience', 'owner_email'] -%}
            coalesce(max(case when is_input then {{ field }} end), max({{ field }})) as {{ field }},
        {% endfor -%}
        -- Where duplicate rows disagree, the audience that ranks higher is used.
        coalesce(
            min(case when is_input then audience_rank end), min(audience_rank)
        ) as audience_rank,
        -- An email belongs to the owner beside it, not to an owner that the input names instead.
        coalesce(
            max(case when is_input then owner_email end),
            case when count(distinct lower(owner)) < 2 then max(owner_email) end
        ) as owner_email,
        min(name) as name,
        max(case when is_input then 1 else 0 end) = 1 as is_in_input
    from written
    group by asset_id
),

parses as (
    select
        target_asset_id as asset_id,
        max(status) as status,
        min(fingerprint) as fingerprint,
        count(distinct fingerprint) as versions,
        -- A truncated or badly merged seed must not pass for a model that reads less.
        count(source_asset_id) >= coalesce(max(edge_count), 0) as is_whole,
        max(detail) as detail
    from {{ dbt_impact.own_ref('impact_parse_lines') }}
    where source_asset_id is not null or status in ('resolved', 'unresolved')
    group by target_asset_id
),

imported as (
    {% if dbt_impact.is_set('impact_bi_input') %}
        select
            asset_id,
            min(name) as name,
            min(resource_type) as resource_type,
            min(folder) as folder,
            min(file_path) as file_path
        from {{ dbt_impact.own_ref('int_impact_imported_assets') }}
        group by asset_id
    {% else %}
        {{ dbt_impact.no_rows({
            'asset_id': 'text', 'name': 'text', 'resource_type': 'text', 'folder': 'text',
            'file_path': 'text',
        }) }}
    {% endif %}
),

identities as (
    select
        coalesce(merged.asset_id, discovered.asset_id) as asset_id,
        coalesce(
            nodes.resource_type, imported.resource_type, discovered.resource_type, 'registered'
        ) as resource_type,
        coalesce(nodes.file_path, imported.file_path) as file_path,
        imported.folder,
        coalesce(
            nodes.name,
            imported.name,
            discovered.name,
            case when lower(merged.name) like 'asset._%' then substring(merged.name, 7) end,
            merged.name
        ) as name
    from merged
    full outer join discovered on merged.asset_id = discovered.asset_id
    left join imported on merged.asset_id = imported.asset_id
    left join {{ dbt_impact.own_ref('stg_impact_nodes') }} as nodes
        on merged.asset_id = nodes.asset_id
),

assets as (
    select
        identities.asset_id,
        identities.name,
        identities.resource_type,
        coalesce(merged.asset_type, discovered.asset_type, identities.resource_type) as asset_type,
        case
            when chosen.audience is not null then chosen.audience
            when identities.resource_type in ('model', 'snapshot', 'function') then 'pipeline'
            when identities.resource_type in ('source', 'seed', 'dataset') then 'pipeline'
            when identities.resource_type in ('view', 'routine', 'semantic_model') then 'pipeline'
            when identities.resource_type in ('bi_dataset', 'bi_extract') then 'pipeline'
            when identities.resource_type != 'registered' then 'unclassified'
            when merged.asset_type in ('table', 'view') then 'pipeline'
            -- The row of a retired model outlives its node.
            when merged.asset_type is null and merged.tombstoned_on is not null then 'pipeline'
            else 'unclassified'
        end as audience,
        merged.on_incident,
        coalesce(merged.owner, merged.owner_email, discovered.owner) as owner,
        merged.owner_email,
        coalesce(merged.schedule, discovered.schedule) as schedule,
        coalesce(merged.description, discovered.description) as description,
        merged.{{ fields | reject('in', chosen_fields) | join(', merged.') }},
        coalesce(merged.is_in_input, false) as is_in_input,
        coalesce(not {{ dbt_impact.regex_finds('lower(merged.steward)', team_name) }}, false)
            as has_named_steward,
        nodes.bare_name,
        nodes.package_name,
        identities.file_path,
        identities.folder,
        nodes.materialization,
        nodes.group_name,
        nodes.deprecation_date,
        nodes.database_name,
        nodes.schema_name,
        nodes.table_name,
        nodes.relation_name,
        nodes.selector,
        nodes.node_fingerprint,
        nodes.vars_fingerprint,
        coalesce(nodes.is_hidden, false) as is_hidden,
        case
            when nodes.parse_fingerprint is null then null
            when parses.status is null then 'not_parsed'
            when parses.versions != 1 or not parses.is_whole then 'stale'
            when parses.fingerprint = nodes.parse_fingerprint then parses.status
            else 'stale'
        end as parse_state,
        parses.detail as parse_detail
    from identities
    left join merged on identities.asset_id = merged.asset_id
    left join discovered on identities.asset_id = discovered.asset_id
    left join {{ dbt_impact.own_ref('stg_impact_nodes') }} as nodes
        on merged.asset_id = nodes.asset_id
    left join {{ dbt_impact.own_ref('impact_audiences') }} as chosen
        on merged.audience_rank = chosen.audience_rank
    left join parses on merged.asset_id = parses.asset_id
)

select
    assets.*,
    audiences.audience_rank,
    audiences.suggested_on_incident,
    assets.audience != 'pipeline' as is_consumer,
    coalesce(
        {{ dbt_impact.regex_finds('lower(assets.owner)', team_name) }}
        or lower(assets.owner) = lower(assets.group_name),
        false
    ) as has_team_owner,
    case
        when assets.certified_on is not null and assets.has_named_steward then 'certified'
        else 'uncertified'
    end as certification
from assets
left join {{ dbt_impact.own_ref('impact_audiences') }} as audiences
    on assets.audience = audiences.audience
