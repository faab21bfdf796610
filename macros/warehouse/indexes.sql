{#
    Postgres would read every edge again in each round of a walk, so there the walk goes by index.
    These ask for the adapter by name, since those that inherit Postgres's macros may have no indexes.
#}

{# Join the few rows that meet `condition`, as `steps`. `name` is a CTE of those rows of `query`. #}
{% macro join_steps(name, query, condition) %}
    {% if target.type != 'postgres' %}
        {{ return('inner join ' ~ name ~ ' as steps on ' ~ condition) }}
    {% endif %}
    {# `offset 0` makes the planner carry the condition into each branch of the query. #}
    cross join lateral (select * from ({{ query }}) as steps where {{ condition }} offset 0) as steps
{% endmacro %}


{#
    Hash indexes, since a B-tree refuses a very long id. `if not exists` would lock the store even
    when they do, and two refreshes at once would wait for each other.
#}
{% macro index_store(store, name) %}
    {% set indexes = {
        'impact_assets': ['(asset_id)'],
        'impact_edges': [
            '(source_asset_id)', '(source_asset_id) where is_link', '(target_asset_id)',
            "(source_asset_id) where kind in ('rows', 'key')",
        ],
    }.get(name) %}
    {% if target.type == 'postgres' and indexes %}
        {% set present = dbt_impact.fetch_rows(
            'select 1 as found from pg_index where indrelid = cast('
            ~ dbt_impact.sql_literal(store.include(database=false)) ~ ' as regclass)'
        ) %}
        {% for index in indexes[present | length:] %}
            {% do dbt_impact.run_statement('create index on ' ~ store ~ ' using hash ' ~ index) %}
        {% endfor %}
    {% endif %}
{% endmacro %}
