{#
    The command `dbt-impact` runs the operations without the user's project. It leaves the vars that it was given in
    dbt's `graph`, as `impact_given`. All else that the operations need of the project, each refresh records in
    impact_refresh, and `open_registry` leaves it beside them as `impact_recorded`.
#}
{% macro is_without_project() %}
    {{ return(execute and 'impact_given' in graph) }}
{% endmacro %}


{# The command that shows or resolves an incident, as this user would type it. #}
{% macro incident_command(verb, incident_id) %}
    {{ return('dbt-impact ' ~ verb ~ ' ' ~ incident_id if dbt_impact.is_without_project()
        else 'dbt run-operation impact_' ~ verb ~ " --args '{incident_id: " ~ incident_id ~ "}'") }}
{% endmacro %}


{# An operation's argument as this user would type it. #}
{% macro argument_text(name, value) %}
    {% if not dbt_impact.is_without_project() %}
        {{ return(name ~ ': ' ~ value) }}
    {% endif %}
    {{ return('--' ~ name | replace('_', '-') ~ ('' if value == 'true' else ' ' ~ value)) }}
{% endmacro %}
