{# Whether a column's `declassified` gives a reason. A bare `true` or `tbd` stops nothing. #}
{% macro is_reason(text) %}
    {{ return("lower(coalesce(" ~ text ~ ", '')) not in " ~ dbt_impact.literal_list(dbt_impact.placeholder_texts())) }}
{% endmacro %}


{# What people type into a field that they have nothing for. #}
{% macro placeholder_texts() %}
    {{ return(['', '-', '?', '0', '1', 'true', 'false', 'yes', 'no', 'none', 'null', 'n/a', 'na', 'tbd', 'todo']) }}
{% endmacro %}
