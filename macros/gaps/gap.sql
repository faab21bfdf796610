{#
    The select list of one kind of gap; the arguments are SQL. `asset_id` is the asset at fault, and
    `related_asset_id` the one that it reads, if the gap lies on an edge.
#}
{% macro select_gap(gap_type, detail, asset_id='null', related_asset_id='null', column_name='null') -%}
    select
        {{ dbt_impact.as_type(gap_type) }} as gap_type,
        {{ dbt_impact.as_type(asset_id) }} as asset_id,
        {{ dbt_impact.as_type(related_asset_id) }} as related_asset_id,
        {{ dbt_impact.as_type(column_name) }} as column_name,
        {{ dbt_impact.as_type(detail) }} as detail
{%- endmacro %}
