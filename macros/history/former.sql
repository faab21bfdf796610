{# Until their callers read the models themselves. #}
{% macro observed_assets() %}select * from {{ dbt_impact.own_ref('int_impact_observed_assets') }}{% endmacro %}
{% macro observed_edges() %}select * from {{ dbt_impact.own_ref('int_impact_observed_edges') }}{% endmacro %}
{% macro collected_edges() %}select * from {{ dbt_impact.own_ref('int_impact_collected_edges') }}{% endmacro %}
