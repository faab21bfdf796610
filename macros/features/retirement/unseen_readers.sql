{# Readers that neither the graph nor the log shows. #}

{# The ids of the user's nodes that this package reads. Its own queries are not in the log. #}
{% macro package_inputs() %}
    {% set inputs = [] %}
    {% for node in (graph.nodes.values() if execute else []) | selectattr('package_name', 'eq', 'dbt_impact') %}
        {% for parent in (node['depends_on'] or {})['nodes'] or [] if parent.split('.')[1] != 'dbt_impact' %}
            {% do inputs.append(parent) %}
        {% endfor %}
    {% endfor %}
    {{ return(inputs | unique(case_sensitive=true) | list) }}
{% endmacro %}
