-- A row of the assets input with a name such as `folder:Finance` speaks for the imported reports in
-- that folder and below it. Here each such rule stands beside each of its reports.
{{ config(enabled=dbt_impact.is_set('impact_bi_input')) }}

{% set folder = dbt_impact.trim_characters('lower(substring(name, 8))', ' /') %}

with rules as (
    {% if dbt_impact.is_set('impact_assets_input') %}
        select
            *,
            coalesce('/' || nullif({{ folder }}, ''), '') || '/' as folder_path
        from {{ dbt_impact.own_ref('stg_impact_assets') }}
        where lower(name) like 'folder:%'
    {% else %}
        {{ dbt_impact.no_rows(dict(dbt_impact.asset_fields(), name='text', folder_path='text')) }}
    {% endif %}
)

select
    rules.name,
    {%- for field in dbt_impact.asset_fields() %}
        rules.{{ field }},
    {%- endfor %}
    reports.asset_id,
    -- With this in front of each value, the greatest is that of the deepest folder.
    {{ dbt_impact.as_type('10000 + length(rules.folder_path)') }} as depth,
    {{ dbt_impact.as_type('99 - coalesce(audiences.audience_rank, 0)') }} as strictness
from {{ dbt_impact.own_ref('stg_impact_bi') }} as reports
cross join rules
left join {{ dbt_impact.own_ref('impact_audiences') }} as audiences
    on lower(rules.audience) = audiences.audience
where
    reports.record = 'report'
    and rules.folder_path = substring(
        coalesce('/' || lower(reports.folder), '') || '/', 1, length(rules.folder_path)
    )
