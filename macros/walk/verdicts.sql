{# Each effect in the order that answers list them, with what it asks of the asset's owner. #}
{% macro effect_names() %}
    {{ return({
        'copy': 'It holds a copy. Backfill.',
        'transform': 'It computes from the column. Expect other numbers.',
        'inspect': 'It chooses rows by the column. Expect other rows.',
        'read': 'It reads the column, nobody knows how. Check it.',
        'inherited': 'It reads an asset that is affected as a whole. Rebuild after the parent.',
        'mention': 'It only names the column. Edit the SQL before a drop.',
        'blocked': 'A model upstream would fail. Expect stale data.',
        'unknown': 'An edge with no column detail is on the way. Check it, and close the gap.',
    }) }}
{% endmacro %}


{#
    One row for each question and asset that `arrivals` reached: its fewest hops, and its effects as
    a `;` list. `mention` downstream and `inherited` upstream give way to any effect that says more.
#}
{% macro walk_verdicts(direction, arrivals) -%}
    {%- set flows = "'copy', 'transform', 'inspect', 'read'" -%}
    {%- set weakest, stronger = ('mention', flows) if direction == 'downstream' else ('inherited', flows ~ ", 'unknown'") -%}
    select
        origin_asset_id,
        origin_column,
        asset_id,
        min(hops) as hops,
        substring(
            {%- for effect in dbt_impact.effect_names() %}
            {{ '||' if not loop.first }} case
                {%- if effect == weakest %}
                when max(case when effect in ({{ stronger }}) then 1 else 0 end) = 1 then ''
                {%- endif %}
                when max(case when effect = '{{ effect }}' then 1 else 0 end) = 1 then ';{{ effect }}'
                else ''
            end
            {%- endfor %},
            2
        ) as effects
    from {{ arrivals }}
    where effect in {{ dbt_impact.literal_list(dbt_impact.effect_names()) }}
    group by origin_asset_id, origin_column, asset_id
{%- endmacro %}
