{#
    A small answer must not pay for the whole graph. On Postgres the walk goes by index, and on DuckDB over the edges
    near the question. These ask for the adapter by name, since those that inherit its macros may have neither.
#}

{#
    The `assets` and `edges` that a walk from a few `questions` needs, and the `ctes` that make them, each with its comma.
    `near` and `far` are `source` and `target`, in the order in which the walk meets them.
#}
{% macro graph_near_questions(assets, edges, near, far) %}
    {% if target.type != 'duckdb' or dbt_impact.get_var('impact_walk') | lower == 'levels' %}
        {{ return({'ctes': '', 'assets': assets, 'edges': edges}) }}
    {% endif %}
    {% set ctes %}
        pairs as materialized (
            select {{ near }}_asset_id as near_id, {{ far }}_asset_id as far_id from {{ edges }} as edges
            where is_link or is_remembered
        ),

        in_reach as (
            select asset_id from questions
            union
            select pairs.far_id from in_reach inner join pairs on in_reach.asset_id = pairs.near_id
        ),

        assets_in_reach as materialized (
            select asset_id, resource_type, materialization from {{ assets }} as assets
            where asset_id in (select asset_id from in_reach)
        ),

        edges_in_reach as materialized (
            select * from {{ edges }} as edges where {{ near }}_asset_id in (select asset_id from in_reach)
        ),
    {% endset %}
    {{ return({'ctes': ctes, 'assets': 'assets_in_reach', 'edges': 'edges_in_reach'}) }}
{% endmacro %}


{# Join the few rows that meet `condition`, as `steps`. `name` is a CTE of those rows of `query`. #}
{% macro join_steps(name, query, condition, by_index) %}
    {% if target.type != 'postgres' or not by_index %}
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
