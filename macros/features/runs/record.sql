{#
    The optional hook: `on-run-end: "{{ dbt_impact.record_runs(results) }}"`. One insert records each
    model, seed and snapshot that ran, and one row for the command, which shows that the hook is on.
#}
{% macro record_runs(results) %}
    {% if not execute or results is undefined %}
        {{ return('') }}
    {% elif flags.WHICH == 'freshness' %}
        {% do dbt_impact.record_freshness(results) %}
    {% elif dbt_impact.builds_data() %}
        {% set command = dbt_impact.command_row('finished') %}
        {% set rows = [] %}
        {% set statuses = {'success': 'success', 'partial success': 'partial', 'error': 'failed'} %}
        {% for result in results if result.status | string in statuses %}
            {% set node = result.node %}
            {% if node.resource_type in ('model', 'seed', 'snapshot') and node.package_name != 'dbt_impact' %}
                {% set timing = result.timing | selectattr('name', 'eq', 'execute') | first | default({}) %}
                {% set is_held = result.status == 'error' and dbt_impact.hold_marker() in result.message | string %}
                {% do rows.append(dict(
                    command,
                    asset_id=node.unique_id,
                    status='held' if is_held else statuses[result.status | string],
                    started_at=timing.started_at or command['started_at'],
                    finished_at=timing.completed_at or command['finished_at'],
                )) %}
            {% endif %}
        {% endfor %}
        {% do dbt_impact.record_quietly('impact_run_log', rows + [command]) %}
    {% endif %}
    {{ return('') }}
{% endmacro %}


{# For `on-run-start`. It shows a command that is still running or was killed, so no "did not run" comes without it. #}
{% macro record_start() %}
    {% if execute and dbt_impact.builds_data() %}
        {% do dbt_impact.record_quietly('impact_run_log', [dbt_impact.command_row('started')]) %}
    {% endif %}
    {{ return('') }}
{% endmacro %}


{% macro builds_data() %}
    {{ return(flags.WHICH in ('build', 'run', 'seed', 'snapshot', 'retry') and not invocation_args_dict.get('empty')) }}
{% endmacro %}


{# These times are the real clock's, whatever `impact_as_of` says, and keep their microseconds. #}
{% macro command_row(status) %}
    {% set utc = modules.pytz.utc %}
    {{ return({
        'invocation_id': invocation_id,
        'asset_id': none,
        'status': status,
        'started_at': run_started_at.astimezone(utc).replace(tzinfo=none),
        'finished_at': modules.datetime.datetime.now(utc).replace(tzinfo=none) if status == 'finished' else none,
    }) }}
{% endmacro %}


{#
    Add dicts with the same keys to one of the package's tables, from a hook. It is this target's own
    table, so that a laptop's builds never pass for production's. A problem is logged, not raised.
#}
{% macro record_quietly(name, rows) %}
    {% set node = graph.nodes.get('model.dbt_impact.' ~ name) %}
    {% set relation = load_relation(dbt_impact.node_relation(node)) if node and rows else none %}
    {% if not relation %}
        {{ return(none) }}
    {% endif %}

    {% for statement in dbt_impact.insert_statements(relation, rows) %}
        {% set problem = dbt_impact.insert_quietly(relation, rows[0] | list, statement) %}
        {% if problem %}
            {% do log('dbt_impact: nothing more was recorded in ' ~ relation ~ ': ' ~ problem, info=true) %}
            {{ return(none) }}
        {% endif %}
    {% endfor %}
{% endmacro %}
