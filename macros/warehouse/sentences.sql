{#
    SQL for a sentence, in which each {expression} stands for its value, and a null for nothing:
    sql_sentence('{name} has {count(*)} rows.')
#}
{% macro sql_sentence(template) %}
    {% set parts = [] %}
    {% for part in modules.re.split('[{}]', template) %}
        {% if loop.index is even %}
            {% do parts.append('coalesce(' ~ dbt_impact.as_type(part) ~ ", '')") %}
        {% elif part %}
            {% do parts.append(dbt_impact.sql_literal(part)) %}
        {% endif %}
    {% endfor %}
    {{ return(parts | join(' || ')) }}
{% endmacro %}
