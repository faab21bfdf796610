{#
    How an effect travels downstream, as rules for `walk_ctes`. An affected column (`copy`, `transform`) follows
    column edges. An asset that is affected as a whole (column `*`) follows every table-level link out of it.

    A drop adds two effects that no answer shows. A column `vanishes` through `select *`, and a model
    `fails` when its SQL names such a column. What comes after a failing model is `blocked`.
#}
{% macro downstream_rules(assets, edges, explain) %}
    {#
        Three kinds of step: a link, a column edge, and a `mention` of each column that an ephemeral model names.
        Its SQL is pasted into its readers, so they name the column too.
    #}
    {% set is_followed = '(not edges.is_remembered or edges.is_source_dropped)' %}
    {% set steps %}
        {% for is_link, to_column, kind, condition in [
            ('true', "'*'", 'null', 'edges.is_link'),
            ('false', 'edges.target_column', 'edges.kind', 'edges.narrowed_by is null and ' ~ is_followed),
            ('false', "'*'", "'mention'",
                "targets.materialization = 'ephemeral' and edges.kind in ('copy', 'transform')"
                ~ " and coalesce(edges.clause, '') != 'star' and " ~ is_followed),
        ] %}
        select
            edges.source_asset_id as from_asset_id,
            {{ "'*'" if is_link == 'true' else 'edges.source_column' }} as from_column,
            edges.target_asset_id as to_asset_id,
            {{ to_column }} as to_column,
            {{ dbt_impact.as_type(kind) }} as kind,
            edges.derivation,
            {{ dbt_impact.null_as() if is_link == 'true' else 'edges.clause' }} as clause,
            {{ is_link }} as is_link,
            coalesce(sources.materialization = 'ephemeral', false) as is_inlined,
            targets.resource_type in ('model', 'snapshot', 'job') as can_fail,
            coalesce(targets.materialization = 'incremental', false) as is_incremental
        from {{ edges }} as edges
        inner join {{ assets }} as sources on edges.source_asset_id = sources.asset_id
        inner join {{ assets }} as targets on edges.target_asset_id = targets.asset_id
        where {{ condition }}
        {{ 'union all' if not loop.last }}
        {% endfor %}
    {% endset %}

    {# An equality, so that the join never meets the column edges of an asset that is hit as a whole. #}
    {% set applies = "steps.is_link = (state.column_name = '*') and steps.from_column in (state.column_name, '*')" %}

    {# An incremental model inserts its table's columns by name, so it fails even if it only selects `*`. #}
    {% set is_star_copy = "steps.kind = 'copy' and steps.clause = 'star' and not steps.is_incremental" %}
    {% set effect %}
        case
            when state.effect in ('unknown', 'blocked', 'descendant') then state.effect
            when state.effect = 'mention' then case when steps.is_inlined then 'mention' end
            when state.effect = 'fails' then case when steps.is_inlined then 'fails' else 'blocked' end
            when state.effect = 'vanishes' then case
                when {{ is_star_copy }} then 'vanishes'
                when steps.can_fail and coalesce(steps.kind, '') != 'unknown' then 'fails'
            end
            when steps.is_link then 'inherited'
            when steps.kind = 'copy' then state.effect
            else steps.kind
        end
    {% endset %}

    {% set column %}
        case
            when state.effect = 'vanishes' then case when {{ is_star_copy }} then steps.to_column else '*' end
            when steps.kind in ('copy', 'transform') then steps.to_column
            else '*'
        end
    {% endset %}

    {{ return({
        'steps': steps, 'applies': applies, 'effect': effect, 'column': column, 'follows_columns': "column_name != '*'",
        'other_starts': [('column_name', 'vanishes', 'is_drop')] + ([("'*'", 'descendant', 'true')] if explain else []),
        'weakest': 'mention', 'stronger': "('copy', 'transform', 'inspect', 'read')",
    }) }}
{% endmacro %}
