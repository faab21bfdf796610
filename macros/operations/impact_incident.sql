{% macro impact_incident(
    table=none, column=none, since=none, reason=none, change=none, changed_by=none, open=none, format=none
) %}
    {% do dbt_impact.print_answer('impact_incident', format, {
        'table': table, 'column': column, 'since': since, 'reason': reason, 'change': change,
        'changed_by': changed_by, 'open': open,
    }, kwargs, find=dbt_impact._impact_incident_answer, layout=dbt_impact.impact_incident_blocks) %}
{% endmacro %}


{% macro _impact_incident_answer(registry, table, column, since, reason, change, changed_by, open) %}
    {% do dbt_impact.text_argument('table', table, required=true) %}
    {% set since = dbt_impact.past_time_argument('since', since, required=true) %}
    {% set reason = dbt_impact.one_line(dbt_impact.text_argument('reason', reason, required=true)) %}
    {% set changed_by = dbt_impact.text_argument('changed_by', changed_by) %}
    {% set open = dbt_impact.flag_argument('open', open) %}

    {# An answer leaves out the assets of hidden packages, but their status must not read `ok`. #}
    {% set hidden = [] %}
    {% set asked = dbt_impact.find_question(registry, table, column, none) %}
    {% set answer = dbt_impact.blast_radius(registry, asked, change, since, hidden=hidden) %}
    {% do answer.update(reason=reason, changed_by=changed_by, incident_id=none, was_open=false) %}
    {% set hits = answer['affected'] %}
    {% set broken = dbt_impact.find_asset(registry, answer['asset_id']) %}
    {% if open %}
        {% set log = dbt_impact.registry_table(registry, 'impact_incident_log') %}
        {% do answer.update(dbt_impact.open_incident(log, answer, [broken] + hits + hidden)) %}
    {% else %}
        {# Nothing is written, but the answer shows the status that each asset would get. #}
        {% do dbt_impact.hit_entries([broken] + hits, []) %}
    {% endif %}

    {% do answer.update(
        table_status=broken['status'],
        already_ran=hits | selectattr('already_ran') | list,
        notify=dbt_impact.people_to_tell(hits, broken, changed_by),
        no_owner=hits | rejectattr('owner') | rejectattr('audience', 'eq', 'pipeline') | list,
    ) %}
    {{ return(dict(answer, note=dbt_impact.incident_note(answer, dbt_impact.project_change(registry)))) }}
{% endmacro %}
