{#
    An asset is only as unused as the most used thing that rests on it, so verdicts and gaps travel
    upstream. From `links` and `own_verdicts`, CTEs that give `verdicts` (where choice = 1),
    `maybe_read`, `hiding_gaps` and `estate_gap`. The search carries the evidence in `path`.
#}
{% macro usage_verdicts() -%}
    {%- set say = dbt_impact.sql_sentence -%}
    {% set one_link_up %}
        select
            links.source_asset_id as asset_id,
            frontier.usage_state,
            frontier.hops + 1 as hops,
            frontier.path
        from frontier
        inner join links on frontier.asset_id = links.target_asset_id
    {% endset %}

    open_gaps as (
        select gaps.*
        from {{ dbt_impact.own_ref('impact_gaps') }} as gaps
        left join own_verdicts on gaps.asset_id = own_verdicts.asset_id
        where gaps.hides != 'nothing'
            and not {{ dbt_impact.is_harmless_gap('gaps.gap_type', 'own_verdicts.is_searched_for') }}
    ),

    passed_up as (
        select
            asset_id,
            case
                when is_consumer or own_state = 'rarely_read' then 'in_use'
                -- No log can show the age of an ephemeral model.
                when own_state = 'too_new' and materialization = 'ephemeral' then 'unread'
                else own_state
            end as usage_state,
            case
                when is_consumer then {{ say('{name}, downstream of it, is a consumer.') }}
                else {{ say('{label} is downstream of it. {own_evidence}') }}
            end as evidence
        from own_verdicts

        union all

        select asset_id, 'was_read' as usage_state, own_evidence as evidence
        from own_verdicts
        where reason in ('input', 'exported', 'read', 'counted', 'viewed')

        union all

        select
            coalesce(related_asset_id, asset_id) as asset_id,
            'gap' as usage_state,
            detail as evidence
        from open_gaps
        where scope != 'estate'
    ),

    starts as (
        select
            links.source_asset_id as asset_id,
            {{ dbt_impact.as_type("coalesce(passed_up.usage_state, 'not_measured')") }} as usage_state,
            0 as hops,
            min(coalesce(passed_up.evidence, {{ say(
                'It is read by {links.target_name}, which is no asset, so its readers are not measured.'
            ) }})) as path
        from links
        left join passed_up on links.target_asset_id = passed_up.asset_id
        group by links.source_asset_id, coalesce(passed_up.usage_state, 'not_measured')
    ),

    {{ dbt_impact.search_ctes('starts', one_link_up, ['asset_id', 'usage_state']) }},

    verdicts as (
        select
            asset_id,
            usage_state,
            evidence,
            row_number() over (
                partition by asset_id order by {{ dbt_impact.usage_rank('usage_state') }}, is_inherited
            ) as choice
        from (
            select asset_id, own_state as usage_state, own_evidence as evidence, 0 as is_inherited
            from own_verdicts
            union all
            select asset_id, usage_state, path as evidence, 1 as is_inherited
            from walk
            where usage_state not in ('gap', 'was_read')
        ) as own_and_inherited
    ),

    -- A consumer keeps a table in use, and is no evidence that anybody reads it.
    maybe_read as (
        select asset_id from passed_up where usage_state in ('was_read', 'not_measured')
        union distinct
        select asset_id from walk where usage_state in ('was_read', 'not_measured')
    ),

    hiding_gaps as (
        select asset_id, min(evidence) as detail
        from (
            select asset_id, evidence from passed_up where usage_state = 'gap'
            union all
            select asset_id, path as evidence from walk where usage_state = 'gap'
        ) as on_or_after
        group by asset_id
    ),

    estate_gap as (
        select coalesce(min(detail), {{ dbt_impact.sql_literal(dbt_impact.stale_inventories() | first | default(none)) }}) as detail
        from open_gaps
        where scope = 'estate'
    )
{%- endmacro %}


{# The verdicts on use, from the most reason to keep an asset to the least. #}
{% macro usage_states() %}
    {{ return(['in_use', 'rarely_read', 'not_measured', 'no_history', 'log_too_short', 'too_new', 'unread']) }}
{% endmacro %}


{% macro usage_rank(state) -%}
    case {{ state }}
        {%- for name in dbt_impact.usage_states() %} when '{{ name }}' then {{ loop.index }}{% endfor %} end
{%- endmacro %}


{#
    SQL for a gap that cannot stand in the way of a retirement. Where a model's columns are in doubt,
    the tables that it reads are known all the same. And a table that has no edges is what we look for,
    not a reader that we may have missed.
#}
{% macro is_harmless_gap(gap_type, is_searched_for) -%}
    (
        {{ gap_type }} in ('model_stale', 'model_unresolved')
        or ({{ gap_type }} = 'asset_without_edges' and coalesce({{ is_searched_for }}, false))
    )
{%- endmacro %}
