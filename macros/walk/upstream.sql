{#
    How a trace travels upstream, as rules for `walk_ctes`. A state's effect is what that column does to the traced one.
    Column `*` means any column, except with `inherited`, where only the asset's rows matter.
    Whatever touches an asset as a whole touches each of its columns, so those edges always apply.
#}
{% macro upstream_rules(edges) %}
    {% set steps %}
        select
            target_asset_id as from_asset_id,
            '*' as from_column,
            source_asset_id as to_asset_id,
            '*' as to_column,
            {{ dbt_impact.null_as() }} as kind,
            derivation,
            {{ dbt_impact.null_as() }} as clause,
            true as is_link
        from {{ edges }} as edges
        where is_link
        union all
        select
            target_asset_id as from_asset_id,
            case
                when kind in ('copy', 'transform') or (kind = 'inspect' and derivation = 'parsed') then target_column
                when derivation = 'imported' then target_column
                else '*'
            end as from_column,
            source_asset_id as to_asset_id,
            source_column as to_column,
            kind,
            derivation,
            clause,
            false as is_link
        from {{ edges }} as edges
        where kind not in ('mention', 'rows', 'key') and (not is_remembered or is_target_dropped)
            -- A trace looks for a cause, and a key that does not hold is one.
            and coalesce(narrowed_by, 'key') = 'key'
            -- Not knowing who read a column that is gone says nothing about those that remain.
            and not (kind = 'unknown' and is_source_dropped)
    {% endset %}

    {% set applies %}
        steps.from_column in (state.column_name, '*')
        or (state.column_name = '*' and state.effect != 'inherited')
    {% endset %}

    {% set effect %}
        case
            when steps.is_link then 'inherited'
            when state.effect = 'unknown' then 'unknown'
            when steps.kind in ('inspect', 'read', 'unknown') then steps.kind
            when state.effect = 'inherited' then 'read'
            when state.effect = 'copy' then steps.kind
            else state.effect
        end
    {% endset %}

    {{ return({
        'steps': steps, 'applies': applies, 'effect': effect, 'column': 'steps.to_column', 'follows_columns': 'true',
        'other_starts': [], 'weakest': 'inherited', 'stronger': "('copy', 'transform', 'inspect', 'read', 'unknown')",
    }) }}
{% endmacro %}
