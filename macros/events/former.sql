{# These go as soon as their callers read the models. #}
{% macro emitted_assets() %}select * from {{ dbt_impact.own_ref('int_impact_emitted_assets') }}{% endmacro %}
{% macro emitted_edges() %}select * from {{ dbt_impact.own_ref('int_impact_emitted_edges') }}{% endmacro %}
{% macro columns_newer_than_runs() %}select * from {{ dbt_impact.own_ref('int_impact_columns_newer_than_runs') }}{% endmacro %}
