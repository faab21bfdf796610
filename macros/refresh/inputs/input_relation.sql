{# The seed, model or source that an input var names, or none when it is unset. #}
{% macro input_relation(var_name) %}
    {% set name = dbt_impact.get_var(var_name) %}
    {% if name is none %}
        {{ return(none) }}
    {% endif %}
    {% if name is not string or name.count('.') > 1 or name.lower().endswith('.csv') %}
        {% do dbt_impact.raise_error(
            var_name ~ ' is ' ~ name ~ '. Give the name of one seed or model, without folder or'
            ~ ' extension, or source_name.table.'
        ) %}
    {% endif %}
    {% set relation = source(*name.split('.')) if '.' in name else ref(project_name, name) %}
    {% if execute and relation.is_cte %}
        {% do dbt_impact.raise_error(
            var_name ~ ' names ' ~ name ~ ', an ephemeral model. Materialize it as a view or table.'
        ) %}
    {% endif %}
    {{ return(relation) }}
{% endmacro %}


{# How an error refers to an input. #}
{% macro input_label(var_name) %}
    {{ return(dbt_impact.get_var(var_name) ~ ' (' ~ var_name ~ ')') }}
{% endmacro %}
