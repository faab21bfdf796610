{% macro impact_alerts_blocks(answer, format) %}
    {% set headline = dbt_impact.count_text(answer['open_alerts'], 'open alert') ~ ', '
        ~ dbt_impact.count_text(answer['groups'] | length, 'incident') ~ '.' %}
    {% set blocks = [
        {'headline': headline, 'completeness': dbt_impact.completeness_text(answer)},
        {'warnings': answer['warnings']},
    ] %}
    {% for group in answer['groups'] %}
        {% set root, symptoms = group['root'], [] %}
        {% set title = root['name'] ~ ': ' ~ root['message']
            ~ (', raised ' ~ dbt_impact.local_time(root['raised_at']) if root['raised_at'] else '')
            ~ '. Owner: ' ~ (root['owner'] or 'none') ~ '.' %}
        {% for symptom in group['symptoms'] %}
            {% do symptoms.append(symptom['name'] ~ ': ' ~ symptom['message']) %}
        {% endfor %}
        {% do blocks.append({'title': title, 'list': symptoms} if symptoms else {'text': title}) %}
    {% endfor %}
    {{ return(blocks + dbt_impact.coverage_and_gap_blocks(answer, format)) }}
{% endmacro %}
