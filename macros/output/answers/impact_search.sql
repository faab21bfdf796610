{% macro impact_search_blocks(answer, format) %}
    {% set rows = [] %}
    {% for match in answer['matches'] %}
        {% do rows.append([match['name'], match['column'] or '-', match['asset_type'], match['asset_id']]) %}
    {% endfor %}
    {{ return([
        {'headline': dbt_impact.count_text(answer['total'], 'name') ~ ' with "' ~ answer['text'] ~ '"'
            ~ (', of which these are the closest.' if answer['total'] > rows | length else '.')},
        {'text': answer['suggestion']},
        {'warnings': answer['warnings']},
        {'header': ['Asset', 'Column', 'Type', 'Id'], 'rows': rows},
        dbt_impact.registry_block(answer),
    ]) }}
{% endmacro %}
