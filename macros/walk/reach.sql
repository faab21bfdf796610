{#
    Ask the warehouse what one question reaches, in one statement. Returns the assets in rank order:
    `hit` ones with their effects, and those that only a drop would add (`blocked`) or that the
    question spares (`spared`). Hits in hidden packages are apart, as `hidden`.
#}
{% macro reached_assets(registry, direction, subjects, is_drop=false) %}
    {% set known = dbt_impact.graph_with_departed(registry, direction) if subjects | selectattr('has_left') | list else {
        'assets': dbt_impact.registry_table(registry, 'impact_assets'),
        'edges': dbt_impact.registry_table(registry, 'impact_edges'),
    } %}
    {% set assets = known['assets'] %}
    {% set separators = dbt_impact.path_separators() %}
    {% set subject_ids = subjects | map(attribute='asset_id') | unique(case_sensitive=true) | list %}
    {% set query %}
        with recursive questions as (
            {{ dbt_impact.question_rows(subjects) }}
        ),

        {{ dbt_impact.walk_ctes(direction, 'questions', assets, known['edges'], explain=true) }},

        hits as (
            select *
            from arrivals
            where effect in {{ dbt_impact.literal_list(dbt_impact.effect_names()) }}
                {{ "and effect != 'blocked'" if not is_drop }}
        ),

        verdicts as (
            {{ dbt_impact.walk_verdicts(direction, 'hits') }}
        ),

        paths as (
            select
                asset_id,
                path,
                row_number() over (
                    partition by asset_id order by hops, case when kind is null then 1 else 0 end, path
                ) as choice
            from hits
        ),

        {# Some engines cap a joined list at 64 KB, so a hit has one row for each 50 of its last steps. #}
        step_lists as (
            select asset_id, part, {{ dbt_impact.string_agg('last_step', separators['row']) }} as last_steps
            from (
                select
                    asset_id,
                    last_step,
                    ceil(row_number() over (partition by asset_id order by last_step) / 50.0) as part
                from (
                    select distinct
                        asset_id,
                        {{ dbt_impact.packed_text([
                            'from_asset_id', 'from_column', 'to_column', 'effect', "coalesce(kind, '')",
                            'derivation', "coalesce(clause, '')",
                        ]) }} as last_step
                    from hits
                ) as packed_steps
            ) as numbered_steps
            group by asset_id, part
        ),

        reached as (
            select asset_id, max(case when effect = 'blocked' then 1 else 0 end) = 1 as is_blocked
            from arrivals
            group by asset_id
        )

        select
            assets.{{ dbt_impact.answer_fields() | join(', assets.') }},
            assets.is_hidden,
            reached.is_blocked,
            verdicts.hops,
            verdicts.effects,
            paths.path,
            step_lists.last_steps
        from reached
        inner join {{ assets }} as assets on reached.asset_id = assets.asset_id
        left join verdicts on reached.asset_id = verdicts.asset_id
        left join paths on reached.asset_id = paths.asset_id and paths.choice = 1
        left join step_lists on reached.asset_id = step_lists.asset_id
        where reached.asset_id not in {{ dbt_impact.literal_list(subject_ids) }}
            {# Of several subjects, one may be hit by another. #}
            {{ 'or verdicts.effects is not null' if subject_ids | length > 1 }}
        order by assets.audience_rank, verdicts.hops, lower(assets.name), assets.asset_id, step_lists.part
    {% endset %}

    {% set rows = dbt_impact.fetch_rows(query) %}
    {% set found = dict(dbt_impact.explained_walk(rows, direction, subjects), blocked=[], spared=[]) %}
    {% for row in rows if not row['effects'] and not row['is_hidden'] %}
        {% set asset = {'asset_id': row['asset_id'], 'name': row['name'], 'asset_type': row['asset_type'], 'audience': row['audience']} %}
        {% do found['spared'].append(asset) %}
        {% if row['is_blocked'] %}
            {% do found['blocked'].append(asset) %}
        {% endif %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}


{# The columns of impact_assets that a row of an answer carries. #}
{% macro answer_fields() %}
    {{ return([
        'asset_id', 'name', 'resource_type', 'asset_type', 'materialization', 'audience',
        'audience_rank', 'on_incident', 'suggested_on_incident', 'owner', 'owner_email', 'notify',
        'schedule', 'url', 'selector',
    ]) }}
{% endmacro %}


{# All subjects share one origin, so that the walk unites their answers. #}
{% macro question_rows(subjects) -%}
    {% for subject in subjects %}
        {% set values = dbt_impact.sql_literals([subject['asset_id'], subject['column'], subject['is_unverified']]) %}
        select
            {{ dbt_impact.as_type("''") }} as origin_asset_id,
            {{ dbt_impact.as_type("''") }} as origin_column,
            {{ dbt_impact.as_type(values[0]) }} as asset_id,
            {{ dbt_impact.as_type(values[1]) }} as column_name,
            true as is_drop,
            {{ values[2] }} as is_unverified
        {{ 'union all' if not loop.last }}
    {% endfor %}
{%- endmacro %}
