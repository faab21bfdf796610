{% macro impact_incident_blocks(answer, format) %}
    {% set lines = answer['note'].split('\n') %}
    {% if answer['incident_id'] %}
        {% set next_step = dbt_impact.code_block(
            answer['incident_id'] ~ (' was already open' if answer['was_open'] else ' is open') ~ '. Once the data is repaired:',
            ["dbt run-operation impact_resolve --args '{incident_id: " ~ answer['incident_id'] ~ "}'"],
        ) %}
    {% else %}
        {% set next_step = dbt_impact.paragraph_block('Nothing is held or bannered by this. Add open: true to enforce it.') %}
    {% endif %}
    {{ return(
        [dbt_impact.list_block(none, lines) if format == 'markdown' else dbt_impact.code_block(none, lines)]
        + dbt_impact.warning_blocks(answer)
        + dbt_impact.what_ran_blocks(answer, format)
        + [next_step]
        + dbt_impact.trust_blocks(answer, format)
    ) }}
{% endmacro %}
