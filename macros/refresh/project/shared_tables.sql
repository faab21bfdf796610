{# Each source beside every other node that has the same table. #}
{% macro shared_tables() -%}
    select
        sources.asset_id as source_id,
        others.asset_id as other_id,
        sources.name as source_name,
        others.name as other_name,
        others.resource_type != 'source' as is_built
    from {{ dbt_impact.own_ref('stg_impact_nodes') }} as sources
    inner join {{ dbt_impact.own_ref('stg_impact_nodes') }} as others
        on lower(sources.table_name) = lower(others.table_name)
        and lower(sources.schema_name) = lower(others.schema_name)
        and lower(coalesce(sources.database_name, '')) = lower(coalesce(others.database_name, ''))
    where sources.resource_type = 'source' and sources.asset_id != others.asset_id
{%- endmacro %}
