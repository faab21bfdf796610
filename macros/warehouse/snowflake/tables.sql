{# A table made from a query is only as wide as that query's values: 'ok' gives a varchar(2). #}
{% macro snowflake_widen_columns(target) %}
    {% set changes = [] %}
    {% for column in adapter.get_columns_in_relation(target) %}
        {% set change = 'column ' ~ column.name ~ ' set data type ' %}
        {% if column.is_string() and column.string_size() < 16777216 %}
            {% set collation = ' collate ' ~ dbt_impact.sql_literal(column.collation) if column.collation else '' %}
            {% do changes.append(change ~ 'varchar' ~ collation) %}
        {% elif column.is_numeric() and (column.numeric_precision or 38) < 38 %}
            {% do changes.append(change ~ 'number(38, ' ~ (column.numeric_scale or 0) ~ ')') %}
        {% endif %}
    {% endfor %}
    {{ return('alter table ' ~ target ~ ' alter ' ~ changes | join(', ') if changes else none) }}
{% endmacro %}
