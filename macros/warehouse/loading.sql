{# Insert dicts. An absent key is null, and `extra` maps more columns to SQL expressions. #}
{% macro insert_rows(target, rows, extra={}) %}
    {% set problem = dbt_impact.write_problem(target) %}
    {% do dbt_impact.raise_error(problem) if problem %}
    {% for statement in dbt_impact.insert_statements(target, rows, extra) %}
        {% do dbt_impact.run_statement(statement) %}
    {% endfor %}
{% endmacro %}


{# Why no row may be added to this relation, or none. #}
{% macro write_problem(target) %}
    {% set found = target if target.type else load_relation(target) %}
    {{ return(
        target ~ ' is a view, as dbt clone leaves, so nothing was written through it. Give that target a registry of'
        ~ ' its own with: ' ~ dbt_impact.refresh_command() if found and found.is_view else none
    ) }}
{% endmacro %}


{#
    As few statements as the engine's limits allow, and none for a view, since a hook must not fail.
    Not every engine takes text for a date or a time.
#}
{% macro insert_statements(target, rows, extra={}) %}
    {% set problem = dbt_impact.write_problem(target) if rows else none %}
    {% do log('dbt_impact: ' ~ problem, info=true) if problem %}
    {% if problem or not rows %}
        {{ return([]) }}
    {% endif %}
    {% set names = {} %}
    {% for row in rows %}
        {% do names.update(row) %}
    {% endfor %}
    {% set time_types = {} %}
    {% for column in adapter.get_columns_in_relation(target) if column.dtype.lower().startswith(('date', 'timestamp')) %}
        {% do time_types.update({
            column.name | lower: dbt_impact.sql_type('date' if column.dtype | lower == 'date' else 'timestamp')
        }) %}
    {% endfor %}

    {% set columns = [] %}
    {% for name in names %}
        {% set cells = dbt_impact.sql_literals(rows | map(attribute=name)) %}
        {% if name in time_types %}
            {% set count = cells | length %}
            {% set cells = zip(['cast('] * count, cells, [' as ' ~ time_types[name] ~ ')'] * count) | map('join') | list %}
        {% endif %}
        {% do columns.append(cells) %}
    {% endfor %}
    {% for expression in extra.values() %}
        {% do columns.append([expression] * rows | length) %}
    {% endfor %}

    {% set opening = 'insert into ' ~ target ~ ' (' ~ (names | list + extra | list) | join(', ') ~ ') values\n(' %}
    {% set statements = [] %}
    {% for lines in dbt_impact.within_limits(zip(*columns) | map('join', ', ')) %}
        {% do statements.append(opening ~ lines | join('),\n(') ~ ')') %}
    {% endfor %}
    {{ return(statements) }}
{% endmacro %}


{# Split rows of SQL into batches that each fit one statement. #}
{% macro within_limits(lines) %}
    {% set limits = dbt_impact.load_limits() %}
    {% set batches = [] %}
    {% set room = namespace(rows=0, characters=0) %}
    {% for line in lines %}
        {% set size = line | length + 4 %}
        {% if room.rows == 0 or size > room.characters %}
            {% do batches.append([]) %}
            {% set room.rows = limits['rows'] %}
            {% set room.characters = limits['characters'] %}
        {% endif %}
        {% do batches[-1].append(line) %}
        {% set room.rows = room.rows - 1 %}
        {% set room.characters = room.characters - size %}
    {% endfor %}
    {{ return(batches) }}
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
            {% do dbt_impact.add_column(target, column) %}
        {% endif %}
    {% endfor %}
    {% do dbt_impact.run_statement(
        'insert into ' ~ target ~ ' (' ~ (names + extra | list) | join(', ') ~ ')'
        ~ ' select ' ~ (names + extra.values() | list) | join(', ') ~ ' from ' ~ source
    ) %}
{% endmacro %}
