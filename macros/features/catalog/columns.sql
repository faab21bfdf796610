{# Each column that this refresh or an earlier one saw in the warehouse, as (asset_id, column_name). #}
{% macro columns_ever_seen() -%}
    select asset_id, column_name
    from {{ dbt_impact.own_ref('stg_impact_node_columns') }}
    where found_in = 'warehouse'
    union distinct
    select asset_id, column_name
    from ({{ dbt_impact.last_published(
        'impact_columns', {'asset_id': 'text', 'column_name': 'text', 'last_seen_at': 'timestamp'}
    ) }}) as last_refresh
    where last_seen_at is not null
{%- endmacro %}
