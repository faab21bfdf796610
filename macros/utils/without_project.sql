{#
    The command `dbt-impact` runs the operations without the user's project. What they need of it, each refresh
    records in impact_refresh, and `open_registry` then leaves in dbt's `graph`. `get_var`, `input_relation` and
    `project_facts` read it there.
#}
{% macro is_without_project() %}
    {{ return(var('impact_without_project', false)) }}
{% endmacro %}


{# An operation's argument as this user would type it. #}
{% macro argument_text(name, value) %}
    {% if not dbt_impact.is_without_project() %}
        {{ return(name ~ ': ' ~ value) }}
    {% endif %}
    {{ return('--' ~ name | replace('_', '-') ~ ('' if value == 'true' else ' ' ~ value)) }}
{% endmacro %}
