{# The engine's own history, as `history_source` describes a log, or the `unreadable_log`. #}
{% macro warehouse_log(since) %}
    {{ return(adapter.dispatch('warehouse_log', 'dbt_impact')(since)) }}
{% endmacro %}

{% macro default__warehouse_log(since) %}
    {{ return(dbt_impact.unreadable_log(
        "this warehouse's own history", 'the package has no reader for ' ~ target.type,
        'Put it in a model with started_at, user_name and query_text, and name that in impact_history_input.'
    )) }}
{% endmacro %}


{# None if a log does not exist, an `unreadable_log` if a grant is missing, and else empty. #}
{% macro log_access(relation, name) %}
    {{ return(adapter.dispatch('log_access', 'dbt_impact')(relation, name)) }}
{% endmacro %}

{% macro default__log_access(relation, name) %}
    {{ return({} if dbt_impact.relation_exists(relation) else none) }}
{% endmacro %}
