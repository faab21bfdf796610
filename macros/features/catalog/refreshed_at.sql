{# The refresh that a table is built from, so that an operation can tell when it was left behind. #}
{% macro refreshed_at() -%}
    (select refreshed_at from {{ dbt_impact.own_ref('impact_refresh') }} order by refresh_id desc limit 1)
{%- endmacro %}
