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
