{#
    A breadth-first search, as CTEs that end in `walk`: each state once, with its fewest hops.

    `starts` names a CTE of states. `advance` is a select that reads states `from frontier`, in
    those words, and gives those one step on. A state is the `keys` columns; `hops` and `path` travel with it.
    The query must open with `with recursive`, and be run by `fetch` or as a table's model.
#}
{% macro search_ctes(starts, advance, keys) %}
    {% set usual = adapter.dispatch('walk_strategy', 'dbt_impact')() %}
    {% set strategy = dbt_impact.choice_argument('impact_walk', dbt_impact.get_var('impact_walk'), ['recursive', 'levels']) or usual %}
    {# Levels go into a scratch table. A role that cannot make one gets the same answer by recursion. #}
    {% if strategy == 'levels' and usual == 'recursive' and dbt_impact.is_reading() and not dbt_impact.is_building() %}
        {% set strategy = 'recursive' if dbt_impact.can_only_read(dbt_impact.own_relation('impact_refresh')) else strategy %}
    {% endif %}
    {{ return(dbt_impact[strategy ~ '_search'](starts, advance, keys | join(', '))) }}
{% endmacro %}

{# Most engines allow no aggregate in a recursive step, which could then only list paths. #}
{% macro default__walk_strategy() %}{{ return('levels') }}{% endmacro %}
{% macro redshift__walk_strategy() %}{{ return('levels') }}{% endmacro %}
{% macro duckdb__walk_strategy() %}{{ return('recursive') }}{% endmacro %}
{% macro postgres__walk_strategy() %}{{ return('recursive') }}{% endmacro %}


{#
    Each round carries every state found so far, so that a state reached again is merged with its
    first visit. Work grows with states and not with paths, and a cycle ends by itself.
#}
{% macro recursive_search(starts, advance, keys) -%}
    rounds as (
        select {{ keys }}, hops, path, 0 as round_number
        from {{ starts }}

        union all

        (
            with known as (
                select * from rounds
            ),

            frontier as (
                select * from known where hops = round_number
            ),

            merged as (
                select {{ keys }}, min(hops) as hops, min(path) as path, min(round_number) as round_number
                from (
                    select {{ keys }}, hops, path, hops as round_number from ({{ advance }}) as advanced
                    union all
                    select {{ keys }}, hops, null, round_number + 1 from known
                ) as old_and_new
                group by {{ keys }}
            )

            select * from merged
            where exists (select 1 from merged as news where news.hops = news.round_number)
        )
    ),

    walk as (
        select {{ keys }}, hops, path from rounds where hops = round_number
    )
{%- endmacro %}
