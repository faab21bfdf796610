{#
    A breadth-first search, as CTEs that end in `walk`: each state once, with its fewest hops.

    A state is the `keys` columns, and `hops` and `path` travel with it. `starts` names a CTE of states.
    `advance` is a select that reads states `from frontier`, in those words, and gives those one step on.
    `origin` may name a key that `advance` never changes and that is never null, which saves work.
    Without `counts_hops`, `hops` only tells the starts (0) from what was reached, which saves much more.
    The query must open with `with recursive`, and be run by `fetch_rows` or as a table's model.

    Most engines allow no aggregate in a recursive step, which could then only list paths. They go level by level.
#}
{% macro search_ctes(starts, advance, keys, origin=none, strategy=none, counts_hops=true) -%}
    {%- set usual = dbt_impact.sql_dialect()['walk_strategy'] -%}
    {%- set asked = strategy or dbt_impact.get_var('impact_walk') -%}
    {%- set strategy = dbt_impact.choice_argument('impact_walk', asked, ['recursive', 'levels']) or usual -%}

    {#- Levels go into a scratch table. A role that cannot make one gets the same answer by recursion. -#}
    {%- if strategy == 'recursive' or (
        usual == 'recursive' and dbt_impact.is_reading() and not dbt_impact.is_building()
        and dbt_impact.can_only_read(dbt_impact.own_relation('impact_refresh'))
    ) -%}
    {%- if counts_hops %}
    {{ dbt_impact._recursive_search(starts, advance, keys, origin) }}
    {%- else %}
    walk as (
        select {{ keys | join(', ') }}, hops, path from {{ starts }}
        union
        (with frontier as (select * from walk) select {{ keys | join(', ') }}, 1, path from ({{ advance }}) as advanced)
    )
    {%- endif %}
    {%- else -%}
    {#- A query cannot loop, so this only marks the search's place for `run_searches`. -#}
    /* search by {{ keys | join(', ') }} from {{ starts }} */
    /*
        Run as it stands, this SQL takes only the first step, and so gives only some of the rows.
        dbt_impact repeats the step into a scratch table until it finds nothing new, and reads that as `walk`.
    */
    frontier as (select {{ keys | join(', ') }}, hops, path from {{ starts }}),
    walk as (
        select {{ keys | join(', ') }}, hops, path from (/* advance */{{ advance }}/* end of advance */) as advanced
    )
    /* end of search */
    {%- endif -%}
{%- endmacro %}


{#
    A recursive step sees only the rows of the round before. So each round carries along the states found so far,
    to tell the new ones (`hops = round_number`) from those reached again. Work grows with states and not with
    paths, and a cycle ends by itself. On DuckDB, an `origin` that has found nothing new is carried no further.
#}
{% macro _recursive_search(starts, advance, keys, origin) -%}
    {%- set state = keys | join(', ') -%}
    rounds as (
        select {{ state }}, hops, path, 0 as round_number
        from {{ starts }}

        union all

        (
            with known as (
                select * from rounds
            ),

            frontier as (
                select * from known where hops = round_number
            ),

            {% if target.type == 'duckdb' -%}
            {#- This is three times as fast as grouping all states, but Postgres would run it as a nested loop. -#}
            found as (
                select {{ state }}, min(hops) as hops, min(path) as path
                from ({{ advance }}) as advanced
                where not exists (
                    select 1 from known
                    where {% for key in keys %}{{ ' and ' if not loop.first -}}
                        known.{{ key }} is not distinct from advanced.{{ key }}
                    {%- endfor %}
                )
                group by {{ state }}
            )

            select {{ state }}, hops, path, hops as round_number from found
            union all
            select {{ state }}, hops, null, round_number + 1 from known
            where exists (select 1 from found {{ 'where found.' ~ origin ~ ' = known.' ~ origin if origin }})
            {%- else -%}
            merged as (
                select {{ state }}, min(hops) as hops, min(path) as path, min(round_number) as round_number
                from (
                    select {{ state }}, hops, path, hops as round_number from ({{ advance }}) as advanced
                    union all
                    select {{ state }}, hops, null, round_number + 1 from known
                ) as old_and_new
                group by {{ state }}
            )

            select * from merged
            where exists (select 1 from merged as found where found.hops = found.round_number)
            {%- endif %}
        )
    ),

    walk as (
        select {{ state }}, hops, path from rounds where hops = round_number
    )
{%- endmacro %}
