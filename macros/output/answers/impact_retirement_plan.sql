{% macro impact_retirement_plan_blocks(answer, format) %}
    {% set sql, draft = answer['sql'], answer['announcement'] %}
    {% if answer['blockers'] %}
        {% set verdict = 'gate ' ~ answer['step'] ~ ' of 5 (' ~ answer['gate'] ~ ') is next.' %}
    {% elif sql or not answer['has_table'] %}
        {% set verdict = 'nothing blocks gate 5 of 5. It can be ' ~ ('dropped.' if sql else 'deleted.') %}
    {% else %}
        {% set verdict = 'it is gone from the warehouse. Remove its row from the assets input.' %}
    {% endif %}

    {% set rows = [] %}
    {% for gate in answer['gates'] %}
        {% do rows.append([gate['step'] ~ ' ' ~ gate['name'], gate['state']]) %}
    {% endfor %}

    {% set blocks = [dbt_impact.headline_block(answer['table'] ~ ': ' ~ verdict)] + dbt_impact.warning_blocks(answer) + [
        dbt_impact.list_block('What blocks it', answer['blockers']),
        dbt_impact.table_block(['Gate', 'State'], rows),
        dbt_impact.paragraph_block('Evidence: ' ~ answer['evidence'] if answer['step'] > 1),
        dbt_impact.list_block('A draft of the announcement', [
            'To: ' ~ (draft['to'] | join(', ') or 'everyone who uses the warehouse'),
            'Subject: ' ~ draft['subject'],
            draft['body'],
        ] if draft),
        dbt_impact.paragraph_block('To recover it: ' ~ answer['recovery'] if 'drop' in sql),
    ] %}
    {% for purpose, statement in sql.items() %}
        {% do blocks.append(dbt_impact.code_block({
            'tombstone': 'To tombstone it, run', 'undo': 'To undo the tombstone, run', 'drop': 'To drop it, run',
        }[purpose], [statement])) %}
    {% endfor %}

    {# The gaps that could hide a reader are among the blockers already. #}
    {% set other_gaps = answer['gaps'] | selectattr('hides', 'eq', 'nothing') | list %}
    {{ return(blocks + dbt_impact.trust_blocks(dict(answer, gaps=other_gaps), format)) }}
{% endmacro %}
