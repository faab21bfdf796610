{# What people type into a field that they have nothing for. #}
{% macro placeholder_texts() %}
    {{ return(['', '-', '?', '0', '1', 'true', 'false', 'yes', 'no', 'none', 'null', 'n/a', 'na', 'tbd', 'todo']) }}
{% endmacro %}
