{# Each effect in the order that answers list them, with what it asks of the asset's owner. #}
{% macro effect_advice() %}
    {{ return({
        'copy': 'It holds a copy. Backfill.',
        'transform': 'It computes from the column. Expect other numbers.',
        'inspect': 'It chooses rows by the column. Expect other rows.',
        'read': 'It reads the column, nobody knows how. Check it.',
        'inherited': 'It reads an asset that is affected as a whole. Rebuild after the parent.',
        'mention': 'It only names the column. Edit the SQL before a drop.',
        'blocked': 'A model or a dataset upstream would fail. Expect stale data, or an error.',
        'unknown': 'An edge with no column detail is on the way. Check it, and close the gap.',
    }) }}
{% endmacro %}


{# An aggregate: the group's values of `effect` as a `;` list in that order, by a direction's `rules`. #}
{% macro listed_effects(rules) -%}
    substring(
        {%- for effect in dbt_impact.effect_advice() %}
        {{ '||' if not loop.first }} case
            {%- if effect == rules['weakest'] %}
            when max(case when effect in {{ rules['stronger'] }} then 1 else 0 end) = 1 then ''
            {%- endif %}
            when max(case when effect = '{{ effect }}' then 1 else 0 end) = 1 then ';{{ effect }}'
            else ''
        end
        {%- endfor %},
        2
    )
{%- endmacro %}
