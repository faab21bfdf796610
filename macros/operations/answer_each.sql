{# For `dbt-impact verify`: the JSON answer to each [asset id, column], one to a line, from one start of dbt. #}
{% macro answer_each(parts) %}
    {% for table, column in dbt_impact.command_questions(parts) %}
        {% do dbt_impact.impact(table=table, column=column, change='values', format='json') %}
    {% endfor %}
{% endmacro %}
