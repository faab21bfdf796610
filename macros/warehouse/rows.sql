{# A select of `rows`, each a list in the order of `columns`, which maps names to types. It needs no table. #}
{% macro select_rows(columns, rows) %}
    {% if not rows %}
        {{ return(dbt_impact.no_rows(columns)) }}
    {% endif %}
    {% set cells, casts, fields = [], [], {} %}
    {% for name, type in columns.items() %}
        {# BigQuery would take a bare null for an integer. #}
        {% set spelled, blank = [], dbt_impact.null_as(type) %}
        {% for cell in dbt_impact.sql_literals(rows | map(attribute=loop.index0)) %}
            {% do spelled.append(blank if cell == 'null' else cell) %}
        {% endfor %}
        {% do cells.append(spelled) %}
        {% do fields.update({'column' ~ loop.index: type}) %}
        {% do casts.append(dbt_impact.as_type('column' ~ loop.index, type) ~ ' as ' ~ name) %}
    {% endfor %}
    {{ return(
        'select ' ~ casts | join(', ') ~ '\nfrom '
        ~ adapter.dispatch('listed_rows', 'dbt_impact')(fields, zip(*cells) | list)
    ) }}
{% endmacro %}

{% macro default__listed_rows(columns, rows) -%}
    (values ({{ rows | map('join', ', ') | join('),\n(') }})) as listed_rows ({{ columns | join(', ') }})
{%- endmacro %}

{# The first element of an array names its fields. #}
{% macro bigquery__listed_rows(columns, rows) -%}
    unnest([
        struct({{ zip(rows[0], columns) | map('join', ' as ') | join(', ') }})
        {%- for row in rows[1:] %}, struct({{ row | join(', ') }}){% endfor %}
    ]) as listed_rows
{%- endmacro %}

{# Redshift takes `values` only in an insert. #}
{% macro redshift__listed_rows(columns, rows) -%}
    (
        select {% for name, type in columns.items() -%}
            {{ dbt_impact.as_type(rows[0][loop.index0], type) }} as {{ name }}{{ ', ' if not loop.last }}
        {%- endfor %}
        {%- for row in rows[1:] %}
        union all select {{ row | join(', ') }}
        {%- endfor %}
    ) as listed_rows
{%- endmacro %}
