-- The reports and datasets of the BI imports. A rule for a folder wins over what the tool says.
{{ config(enabled=dbt_impact.is_set('impact_bi_input')) }}

{% set ruled = ['owner', 'notify', 'tier', 'steward'] %}
{% set day = '^([0-9]{4}-[0-9]{2}-[0-9]{2})' %}

with imported as (
    select * from {{ dbt_impact.own_ref('stg_impact_bi') }}
    where record in ('report', 'dataset', 'extract')
),

ruled as (
    select
        asset_id,
        -- Of two rules for one folder, the stricter counts.
        substring(max(depth || strictness || audience), 8) as audience,
        substring(max(depth || lower(on_incident)), 6) as on_incident,
        {% for field in ruled -%}
            substring(max(depth || {{ field }}), 6) as {{ field }},
        {% endfor -%}
        nullif(substring(
            max(case when owner is not null then depth || coalesce(owner_email, '') end), 6
        ), '') as owner_email
    from {{ dbt_impact.own_ref('int_impact_folder_rules') }}
    group by asset_id
)

select
    imported.asset_id,
    imported.name,
    'bi_' || imported.record as resource_type,
    imported.asset_type,
    imported.folder,
    imported.file as file_path,
    imported.url,
    coalesce(ruled.owner, imported.owner) as owner,
    case when ruled.owner is null then imported.owner_email else ruled.owner_email end
        as owner_email,
    ruled.audience,
    ruled.on_incident,
    ruled.{{ ruled | reject('eq', 'owner') | join(', ruled.') }},
    imported.view_count,
    -- A date that a spreadsheet respelled is left out, which never makes a report look unused.
    cast({{ dbt_impact.regex_group('imported.last_viewed_on', day) }} as date) as last_viewed_on,
    cast({{ dbt_impact.regex_group('imported.created_on', day) }} as date) as registered_on
from imported
left join ruled on imported.asset_id = ruled.asset_id
