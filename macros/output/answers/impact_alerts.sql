{% macro impact_alerts_blocks(answer, format) %}
    {% set blocks = [] %}
    {% for group in answer['groups'] %}
        {% set root = group['root'] %}
        {% set title = root['name'] ~ ': ' ~ root['message']
            ~ (', raised ' ~ dbt_impact.local_time(root['raised_at']) if root['raised_at'] else '')
            ~ '. Owner: ' ~ (root['owner'] or 'none') ~ '.' %}
        {% set entries = [] %}
        {% for symptom in group['symptoms'] %}
            {% do entries.append(symptom['name'] ~ ': ' ~ symptom['message']) %}
        {% endfor %}
        {% do blocks.append(dbt_impact.list_block(title, entries) or dbt_impact.paragraph_block(title)) %}
    {% endfor %}
    {{ return([
        dbt_impact.headline_block(
            dbt_impact.count_text(answer['open_alerts'], 'open alert') ~ ', '
            ~ dbt_impact.count_text(answer['groups'] | length, 'incident') ~ '.',
            dbt_impact.completeness_text(answer),
        ),
    ] + dbt_impact.warning_blocks(answer) + blocks + dbt_impact.trust_blocks(answer, format)) }}
{% endmacro %}
