{#
    Run an operation and print its document. Each operation has two more macros:
    `<operation>_answer(registry, **arguments)` returns its own JSON keys and its `gaps`, and
    `<operation>_blocks(answer, format)` lays the whole answer out for a person. Those that
    answer with a graph have a third, `<operation>_picture(answer)`.
#}
{% macro print_answer(operation, format, arguments, others) %}
    {% do dbt_impact.refuse_other_arguments(operation, others, arguments | list) %}
    {% set format = dbt_impact.format_argument(operation, format) %}
    {% set answer = dbt_impact.whole_answer(operation, arguments) %}

    {% if format == 'json' %}
        {% do print(tojson(answer)) %}
    {% elif format in ('mermaid', 'html') %}
        {% do print(dbt_impact['render_' ~ format](dbt_impact[operation ~ '_picture'](answer), answer)) %}
    {% else %}
        {% set blocks = dbt_impact[operation ~ '_blocks'](answer, format) %}
        {% do print(dbt_impact['render_' ~ format](blocks | select | list)) %}
    {% endif %}
    {{ return(answer) }}
{% endmacro %}


{% macro format_argument(operation, format) %}
    {% set drawn = ['impact', 'impact_trace', 'impact_incident', 'impact_alerts'] %}
    {% set documents, pictures = ['text', 'json', 'markdown'], ['mermaid', 'html'] %}
    {% if operation not in drawn and format | string | trim | lower in pictures %}
        {% do dbt_impact.raise_error(
            operation ~ ' has no graph to draw as ' ~ format | trim ~ '. Use one of: ' ~ documents | join(', ')
            ~ '. These draw one: ' ~ drawn | join(', ') ~ '.'
        ) %}
    {% endif %}
    {{ return(dbt_impact.choice_argument('format', format, documents + (pictures if operation in drawn else [])) or 'text') }}
{% endmacro %}


{# An answer takes several statements, so it starts again if a refresh lands among them. #}
{% macro whole_answer(operation, arguments) %}
    {% for attempt in range(3) %}
        {% set registry = dbt_impact.open_registry() %}
        {% set own = dbt_impact[operation ~ '_answer'](registry, **arguments) %}
        {% set change = dbt_impact.project_change(registry) %}
        {% set gaps = ([dbt_impact.answer_gap('project_changed', change)] if change else []) + own['gaps'] %}
        {% set answer = {
            'operation': operation,
            'registry': registry['name'],
            'refreshed_at': dbt_impact.iso_time(registry['refreshed_at']),
            'parsed_on': registry['parsed_on'].isoformat() if registry['parsed_on'] else none,
            'warnings': ([change] if change else []) + own.get('warnings', []),
            'complete': own.get('complete', true) and not gaps | rejectattr('hides', 'eq', 'nothing') | list,
        } %}
        {% set answer = dict(own, coverage=dbt_impact.coverage_rows(registry), **answer) %}
        {% if dbt_impact.last_refresh(registry)['refresh_id'] == registry['refresh_id'] %}
            {{ return(dict(answer, gaps=gaps)) }}
        {% endif %}
    {% endfor %}
    {% do dbt_impact.raise_error('the registry was refreshed three times while it was being read. Try again.') %}
{% endmacro %}
