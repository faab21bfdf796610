{#
    Record a command that builds data, in one insert: a row for each model, seed and snapshot among its
    `results`, and a row for the command itself, which shows that the hook is on. The times are the real
    clock's, whatever `impact_as_of` says, and keep their microseconds.
#}
{% macro record_command(status, results=[]) %}
    {% if flags.WHICH not in ('build', 'run', 'seed', 'snapshot', 'retry') or invocation_args_dict.get('empty') %}
        {{ return(none) }}
    {% endif %}
    {% set utc = modules.pytz.utc %}
    {% set command = {
        'invocation_id': invocation_id,
        'asset_id': none,
        'status': status,
        'started_at': run_started_at.astimezone(utc).replace(tzinfo=none),
        'finished_at': modules.datetime.datetime.now(utc).replace(tzinfo=none) if status == 'finished' else none,
    } %}
    {% set statuses, rows = {'success': 'success', 'partial success': 'partial', 'error': 'failed'}, [] %}
    {% for result in results if result.status | string in statuses
        and result.node.resource_type in ('model', 'seed', 'snapshot') and result.node.package_name != 'dbt_impact' %}
        {% set timing = result.timing | selectattr('name', 'eq', 'execute') | first | default({}) %}
        {% set is_held = result.status == 'error' and dbt_impact.hold_marker() in result.message | string %}
        {% do rows.append(dict(
            command,
            asset_id=result.node.unique_id,
            status='held' if is_held else statuses[result.status | string],
            started_at=timing.started_at or command['started_at'],
            finished_at=timing.completed_at or command['finished_at'],
        )) %}
        {# Only such a run repairs an incremental model, so it gets a second row. #}
        {% set config = result.node.config %}
        {% if config.materialized == 'incremental' and rows[-1]['status'] == 'success'
            and (flags.FULL_REFRESH if config.full_refresh is none else config.full_refresh) %}
            {% do rows.append(dict(rows[-1], status='full_refresh')) %}
        {% endif %}
    {% endfor %}
    {% do rows.append(dict(command, status='repair')) if rows and dbt_impact.is_set('impact_repair') %}
    {% do dbt_impact.record_quietly('impact_run_log', rows + [command]) %}
{% endmacro %}


{#
    Add dicts with the same keys to one of the package's tables, from a hook. It is this target's own
    table, so that a laptop's builds never pass for production's. A problem is logged, not raised.
#}
{% macro record_quietly(name, rows) %}
    {% set node = graph.nodes.get('model.dbt_impact.' ~ name) %}
    {% set relation = load_relation(dbt_impact.node_relation(node)) if node and rows else none %}
    {% for statement in (dbt_impact.insert_statements(relation, rows) if relation else []) %}
        {% set problem = dbt_impact.insert_quietly(relation, rows[0] | list, statement) %}
        {% if problem %}
            {% do log('dbt_impact: nothing more was recorded in ' ~ relation ~ ': ' ~ problem, info=true) %}
            {{ return(none) }}
        {% endif %}
    {% endfor %}
{% endmacro %}


{# dbt's results hold only the message of an error. These words in it tell a held model from a failed one. #}
{% macro hold_marker() %}
    {{ return(' is on hold for incident ') }}
{% endmacro %}
