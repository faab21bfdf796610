{#
    The one walk, as CTEs for a query that opens with `with recursive`. It ends in `arrivals`:
    every step that reached an asset, with the effect that it had there.

    `questions` names a CTE of (origin_asset_id, origin_column, asset_id, column_name, is_drop,
    is_unverified). Rows with the same origin are one question. `*` asks about the whole table.
    With `explain`, arrivals say by which edge and path they came, and the walk also reaches the
    table-level descendants, with the effect `descendant` and no path.

    A direction's rules give its `steps`, when one `applies` to a state, the `effect` and `column`
    that it leads to, which states can take a step that is no link (`follows_columns`), and the
    `other_starts` beside the question's own, as (column, effect, condition).
#}
{% macro walk_ctes(direction, questions, assets, edges, explain=false) -%}
    {%- set rules = dbt_impact[direction ~ '_rules'](assets, edges, explain) -%}
    {%- set first_stop = "case when effect != 'descendant' then "
        ~ dbt_impact.packed_text(['asset_id', 'column_name', "''"]) ~ ' end' -%}

    steps as (
        {{ rules['steps'] }}
    ),

    starts as (
        select distinct
            origin_asset_id,
            origin_column,
            asset_id,
            {{ dbt_impact.as_type('column_name') }} as column_name,
            {{ dbt_impact.as_type('effect') }} as effect,
            0 as hops,
            {{ dbt_impact.as_type(first_stop if explain else 'null') }} as path
        from (
            select
                origin_asset_id, origin_column, asset_id,
                case when is_unverified then '*' else column_name end as column_name,
                case when is_unverified then 'unknown' else 'copy' end as effect
            from {{ questions }}
            {%- for column, effect, condition in rules['other_starts'] %}
            union all
            select origin_asset_id, origin_column, asset_id, {{ column }} as column_name, '{{ effect }}' as effect
            from {{ questions }}
            where {{ condition }}
            {%- endfor %}
        ) as first_states
    ),

    {#- The key that differs most comes first, since Postgres sorts all states in each round. #}
    {{ dbt_impact.search_ctes(
        'starts',
        dbt_impact.walk_step('frontier', 'steps', rules, explain),
        ['asset_id', 'effect', 'column_name', 'origin_asset_id', 'origin_column'],
    ) }},

    {% if explain -%}
    near_steps as (
        select *
        from steps
        where is_link or from_asset_id in (select asset_id from walk where {{ rules['follows_columns'] }})
    ),
    {%- endif %}

    arrivals as (
        select *
        from ({{ dbt_impact.walk_step('walk', 'near_steps', rules, explain) if explain else 'select * from walk' }}) as reached
        where asset_id != origin_asset_id
    )
{%- endmacro %}


{# The states one step on from those in `states`. A step whose effect is null goes nowhere. #}
{% macro walk_step(states, steps, rules, explain) -%}
    select
        origin_asset_id,
        origin_column,
        asset_id,
        column_name,
        effect,
        hops,
        {% if explain -%}
        from_asset_id,
        from_column,
        to_column,
        kind,
        derivation,
        clause,
        path || {{ dbt_impact.sql_literal(dbt_impact.path_separators()['row']) }}
            || {{ dbt_impact.packed_text(['asset_id', 'column_name', 'derivation']) }} as path
        {%- else -%}
        path
        {%- endif %}
    from (
        select
            state.origin_asset_id,
            state.origin_column,
            steps.to_asset_id as asset_id,
            {{ rules['column'] }} as column_name,
            {{ rules['effect'] }} as effect,
            state.hops + 1 as hops,
            state.path,
            state.asset_id as from_asset_id,
            case when steps.is_link then '*' else state.column_name end as from_column,
            steps.to_column,
            steps.kind,
            steps.derivation,
            steps.clause
        from {{ states }} as state
        {{ dbt_impact.join_steps(
            steps, rules['steps'], 'state.asset_id = steps.from_asset_id and (' ~ rules['applies'] ~ ')'
        ) }}
    ) as stepped
    where effect is not null
{%- endmacro %}


{# Lists cross from SQL to Jinja as text, split by control characters that no name holds. #}
{% macro path_separators() %}
    {{ return({'row': '\x1e', 'cell': '\x1f'}) }}
{% endmacro %}


{% macro packed_text(expressions) %}
    {{ return(expressions | join(' || ' ~ dbt_impact.sql_literal(dbt_impact.path_separators()['cell']) ~ ' || ')) }}
{% endmacro %}
