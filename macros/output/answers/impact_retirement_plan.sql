{% macro impact_retirement_plan_blocks(answer, format) %}
    {% set sql, draft = answer['sql'], answer['announcement'] %}
    {% if answer['blockers'] %}
        {% set headline = 'gate ' ~ answer['step'] ~ ' of 5 (' ~ answer['gate'] ~ ') is next.' %}
    {% elif sql or not answer['has_table'] %}
        {% set headline = 'nothing blocks gate 5 of 5. It can be ' ~ ('dropped.' if sql else 'deleted.') %}
    {% else %}
        {% set headline = 'it is gone from the warehouse. Remove its row from the assets input.' %}
    {% endif %}

    {% set rows = [] %}
    {% for gate in answer['gates'] %}
        {% do rows.append([gate['step'] ~ ' ' ~ gate['name'], gate['state']]) %}
    {% endfor %}

    {# The gaps that could hide a reader are among the blockers already. #}
    {% set other_gaps = answer['gaps'] | selectattr('hides', 'eq', 'nothing') | list %}
    {{ return([
        {'headline': answer['table'] ~ ': ' ~ headline},
        {'warnings': answer['warnings']},
        {'title': 'What blocks it', 'list': answer['blockers']},
        {'header': ['Gate', 'State'], 'rows': rows},
        {'text': 'Evidence: ' ~ answer['evidence']} if answer['step'] > 1,
        {'title': 'A draft of the announcement', 'list': [
            'To: ' ~ (draft['to'] | join(', ') or 'everyone who uses the warehouse'),
            'Subject: ' ~ draft['subject'],
            draft['body'],
        ]} if draft,
        {'title': 'To tombstone it, run', 'code': [sql['tombstone']]} if 'tombstone' in sql,
        {'title': 'To undo the tombstone, run', 'code': [sql['undo']]} if 'undo' in sql,
        {'text': 'To recover it: ' ~ answer['recovery']} if 'drop' in sql,
        {'title': 'To drop it, run', 'code': [sql['drop']]} if 'drop' in sql,
    ] + dbt_impact.coverage_and_gap_blocks(dict(answer, gaps=other_gaps), format)) }}
{% endmacro %}
