{# The user's own seed, model or source, as `history_source` describes a log. #}
{% macro input_log(relation) %}
    {% set label = dbt_impact.input_label('impact_history_input') %}
    {% set access = dbt_impact.log_access(relation, label) %}
    {% if access %}
        {{ return(access) }}
    {% elif access is none %}
        {{ return(dbt_impact.unreadable_log(
            label, relation.render() ~ ' does not exist, or this role has no grant to see it',
            'Grant select on it, or build it with the registry: ' ~ dbt_impact.refresh_command() ~ '.'
        )) }}
    {% endif %}
    {% set problems = [] %}
    {% set texts = {'user_name': 'text', 'query_text': 'query', 'query_id': 'text', 'role_name': 'text', 'user_type': 'text', 'client': 'text'} %}
    {% set rows %}
        select
            started_at,
            {{ texts | join(', ') }},
            coalesce({{ dbt_impact.regex_finds('lower(status)', '^(fail|error|cancel|abort|incident|false$)') }}, false) as is_failed,
            1 as calls
        from ({{ dbt_impact.read_input(
            'impact_history_input', dict(texts, started_at='time', status='text'), ['started_at', 'user_name', 'query_text'], problems
        ) }}) as history_input
        where started_at_text is not null or user_name is not null or query_text is not null
    {% endset %}
    {# Among rows that can be read, those that cannot are only a gap. #}
    {% if problems and not dbt_impact.fetch_rows('select 1 as found from (' ~ rows ~ ') as log_rows where started_at is not null limit 1') %}
        {{ return(dbt_impact.unreadable_log(label, problems[0] | trim('.'), 'No other date in it shows whether the day comes first.')) }}
    {% endif %}
    {{ return({
        'name': dbt_impact.get_var('impact_history_input'), 'rows': rows, 'has_times': true, 'has_users': true,
    }) }}
{% endmacro %}
