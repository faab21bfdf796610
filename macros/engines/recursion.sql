{#
    A breadth-first search, as CTEs that end in `walk`: each state once, with its fewest hops.

    `starts` names a CTE of states. `advance` is a select that reads states from `frontier` and
    gives those one step on. A state is the `keys` columns; `hops` and `path` travel with it.
    The query must open with `with recursive`.
#}
{% macro search(starts, advance, keys) %}
    {{ return(adapter.dispatch('search', 'dbt_impact')(starts, advance, keys | join(', '))) }}
{% endmacro %}

{#
    Each round carries every state found so far, so that a state reached again is merged with its
    first visit. Work grows with states and not with paths, and a cycle ends by itself.
#}
{% macro default__search(starts, advance, keys) -%}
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
