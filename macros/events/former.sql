{# These go as soon as their callers read the models. #}
{% macro emitted_assets() %}select * from {{ dbt_impact.own_ref('int_impact_emitted_assets') }}{% endmacro %}
