{#
    How an effect travels downstream, as rules for `walk_ctes`. An affected column (`copy`, `transform`) follows
    column edges. An asset that is affected as a whole (column `*`) follows every table-level link out of it. Where
    the reader only looks values up in it, the edges of kind `rows` lead to the columns that take those values.

    A lookup relies on a key. No change upstream can break a key that SQL builds, but the table that is asked about
    may be broken in any way. So an edge of kind `key` is followed from there, and from nowhere else.

    A drop adds three effects that are no `effects` of an answer. A column `vanishes` through `select *`. A model
    `fails` when its SQL names such a column, and what comes after it is `blocked`. Any other reader `breaks`.

    `dbt-impact diff` has read the branch's SQL, and so knows which models still name a column. It starts from a
    column that is `gone`, which is followed only to other readers, and from each model that `fails`. In a BI tool, which the
    command has not read, the column is also `withdrawn`, and that goes on as a drop does.

    The fields of a BI dataset are its columns. An edge says by `on_drop` whether the whole dataset fails with its source,
    as an extract does. Each edge into a report names a tile, but the report is hit as a whole.
#}
{% macro downstream_rules(assets, edges, explain) %}
    {#
        Four kinds of step: a link, a lookup's edge from a whole asset, a column edge, and a `mention` of each column
        that an ephemeral model names. Its SQL is pasted into its readers, so they name the column too.
    #}
    {% set is_followed = 'edges.narrowed_by is null and (not edges.is_remembered or edges.is_source_dropped)' %}
    {% set is_of_lookup = "edges.kind in ('rows', 'key') and edges.source_column = '*'" %}
    {% set steps %}
        {% for is_link, to_column, kind, condition in [
            ('true', "'*'", 'null', 'edges.is_link'),
            ('true', 'edges.target_column', 'edges.kind', is_of_lookup),
            ('false', 'edges.target_column', 'edges.kind', is_followed ~ ' and not (' ~ is_of_lookup ~ ')'),
            ('false', "'*'", "'mention'",
                "targets.materialization = 'ephemeral' and edges.kind != 'rows' and edges.target_column != '*'"
                ~ " and coalesce(edges.clause, '') != 'star' and edges.on_drop is null and " ~ is_followed),
        ] %}
        select
            edges.source_asset_id as from_asset_id,
            {{ "'*'" if is_link == 'true' else 'edges.source_column' }} as from_column,
            edges.target_asset_id as to_asset_id,
            {{ to_column }} as to_column,
            {{ dbt_impact.as_type(kind) }} as kind,
            edges.derivation,
            {{ dbt_impact.null_as() if kind == 'null' else 'edges.clause' }} as clause,
            {{ is_link }} as is_link,
            edges.is_lookup,
            {{ dbt_impact.null_as() if is_link == 'true' else 'edges.on_drop' }} as on_drop,
            coalesce(sources.materialization = 'ephemeral', false) as is_inlined,
            targets.resource_type in ('model', 'snapshot', 'job') {{
                "or targets.resource_type = 'bi_extract' or (targets.resource_type = 'bi_dataset' and not edges.is_lookup)"
                if is_link == 'true'
            }} as can_fail,
            targets.resource_type = 'bi_report' as is_into_report,
            targets.resource_type in ('model', 'snapshot', 'semantic_model') as is_in_project,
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
    {% set is_star_copy = "steps.on_drop = 'vanishes' or (steps.kind = 'copy' and steps.clause = 'star'"
        ~ ' and steps.on_drop is null and not steps.is_incremental)' %}
    {% set is_looked_up = "steps.kind = 'inspect' and steps.derivation = 'parsed' and steps.to_column != '*'" %}
    {% set effect %}
        case
            when steps.kind = 'key' then case
                when state.hops > 0 or state.effect != 'copy' or steps.clause not like '%sql%' then null
                when steps.is_link then 'inherited'
                else 'inspect'
            end
            when steps.kind = 'rows' then case
                when not steps.is_lookup or steps.to_column = '*' then null
                when state.effect in ('copy', 'transform', 'inspect', 'read', 'inherited') then 'inherited'
                when state.effect = 'gone' and not steps.is_in_project then 'inherited'
            end
            when state.effect in ('unknown', 'blocked', 'descendant') then state.effect
            when state.effect = 'mention' then case when steps.is_inlined then 'mention' end
            when state.effect = 'fails' then case when steps.is_inlined then 'fails' else 'blocked' end
            when state.effect = 'withdrawn' and steps.derivation != 'imported' then null
            when state.effect in ('vanishes', 'withdrawn') then case
                when {{ is_star_copy }} then 'vanishes'
                when steps.kind = 'unknown' or steps.on_drop = 'survives' then null
                when steps.can_fail or steps.on_drop = 'fails' then 'fails'
                else 'breaks'
            end
            when state.effect = 'breaks' or (state.effect = 'gone' and steps.is_in_project) then null
            when steps.is_link then case when not steps.is_lookup then 'inherited' end
            when steps.kind = 'mention' then case when coalesce(steps.on_drop, 'fails') = 'fails' then 'mention' end
            when state.effect = 'inherited' and steps.derivation = 'imported' and steps.kind != 'unknown' then 'inherited'
            when steps.kind = 'copy' and state.effect != 'gone' then state.effect
            when {{ is_looked_up }} then 'transform'
            else steps.kind
        end
    {% endset %}

    {% set column %}
        case
            when steps.is_into_report then '*'
            when state.effect in ('vanishes', 'withdrawn') then case when {{ is_star_copy }} then steps.to_column else '*' end
            when steps.derivation = 'imported' then steps.to_column
            when steps.kind in ('copy', 'transform', 'rows') or {{ is_looked_up }} then steps.to_column
            else '*'
        end
    {% endset %}

    {{ return({
        'steps': steps, 'applies': applies, 'effect': effect, 'column': column, 'follows_columns': "column_name != '*'",
        'other_starts': [('column_name', 'vanishes', 'is_drop'), ('column_name', 'withdrawn', "first_effect = 'gone'")]
            + ([("'*'", 'descendant', 'true')] if explain else []),
        'weakest': 'mention', 'stronger': "('copy', 'transform', 'inspect', 'read')",
    }) }}
{% endmacro %}
