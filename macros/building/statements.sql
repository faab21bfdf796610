{# Run a statement inside the connection's transaction. #}
{% macro run(sql) %}
    {% call statement('impact_statement') %}{{ sql }}{% endcall %}
{% endmacro %}


{# A query's rows as dicts, keyed by lower-case column name. #}
{% macro fetch(sql) %}
    {% set query = dbt_impact.run_searches(sql) %}
    {% set result = run_query(query['sql']) %}
    {% do dbt_impact.drop_scratch(query) %}
    {% set names = result.column_names | map('lower') | list %}
    {% set rows = [] %}
    {% for row in result.rows %}
        {% do rows.append(dict(zip(names, row.values()))) %}
    {% endfor %}
    {{ return(rows) }}
{% endmacro %}


{# Insert dicts, in as few statements as the engine's limits allow. An absent key is null. #}
{% macro insert_rows(target, rows) %}
    {% set columns = {} %}
    {% for row in rows %}
        {% do columns.update(row) %}
    {% endfor %}
    {% set names = columns | list %}
    {% set values = [] %}
    {% set add = values.append %}
    {% for row in rows %}
        {% for name in names %}
            {% do add(row[name] if name in row else none) %}
        {% endfor %}
    {% endfor %}

    {% set limits = dbt_impact.load_limits() %}
    {% set batches = [] %}
    {% set room = namespace(rows=0, characters=0) %}
    {% for cells in dbt_impact.literals(values) | batch(names | length) %}
        {% set line = '(' ~ cells | join(', ') ~ ')' %}
        {% if room.rows == 0 or line | length + 2 > room.characters %}
            {% do batches.append([]) %}
            {% set room.rows = limits['rows'] %}
            {% set room.characters = limits['characters'] %}
        {% endif %}
        {% do batches[-1].append(line) %}
        {% set room.rows = room.rows - 1 %}
        {% set room.characters = room.characters - line | length - 2 %}
    {% endfor %}

    {% for lines in batches %}
        {% do dbt_impact.run(
            'insert into ' ~ target ~ ' (' ~ names | join(', ') ~ ') values\n' ~ lines | join(',\n')
        ) %}
    {% endfor %}
{% endmacro %}


{#
    Copy every row of `source` into `target` by column name. Columns that a newer release added
    are created first, and none is ever removed. `extra` maps more columns to SQL expressions.
#}
{% macro append_rows(target, source, extra={}) %}
    {% set present = adapter.get_columns_in_relation(target) | map(attribute='name') | map('lower') | list %}
    {% set names = [] %}
    {% for column in adapter.get_columns_in_relation(source) %}
        {% do names.append(column.name) %}
        {% if column.name | lower not in present %}
            {% do dbt_impact.run(
                'alter table ' ~ target ~ ' add column ' ~ column.name ~ ' ' ~ column.data_type
            ) %}
        {% endif %}
    {% endfor %}
    {% do dbt_impact.run(
        'insert into ' ~ target ~ ' (' ~ (names + extra | list) | join(', ') ~ ')'
        ~ ' select ' ~ (names + extra.values() | list) | join(', ') ~ ' from ' ~ source
    ) %}
{% endmacro %}
