{# What the command selected, which decides whether the package has any work to do. #}

{#
    Whether the package's models are left as they are. `state:modified+` picks them up in each pull
    request that edits an input, and a deferred part of them would mix this target's rows with another's.
#}
{% macro is_passed_over() %}
    {% set arguments = invocation_args_dict %}
    {% set by_state = execute and dbt_impact.selects_by_state() %}
    {% if not (by_state or (execute and (arguments.get('defer') or (arguments.get('selector') and arguments.get('state'))))) %}
        {{ return(false) }}
    {% elif not selected_resources %}
        {# `dbt retry` does not show what it runs, and under --favor-state it defers every `ref`. #}
        {{ return(arguments.get('favor_state') or 'package:dbt_impact' not in arguments.get('select') | string) }}
    {% endif %}
    {% set selected = modules.re.findall('model\\.dbt_impact\\.\\w+', selected_resources | join(' ')) %}
    {% for node_id in selected %}
        {% for parent in graph.nodes[node_id]['depends_on']['nodes']
            if parent.startswith('model.dbt_impact.') and parent not in selected %}
            {{ return(true) }}
        {% endfor %}
    {% endfor %}
    {# A pull request that adds or upgrades the package needs it for its own models that read it. #}
    {{ return(by_state and selected | length > 0 and not dbt_impact.has_selected_reader(selected)) }}
{% endmacro %}


{% macro selects_by_state() %}
    {% set typed = invocation_args_dict.get('select') | string %}
    {{ return('state:' in typed and 'package:dbt_impact' not in typed) }}
{% endmacro %}


{# Whether the command runs a model or a test of the user's that refers to one of these nodes. #}
{% macro has_selected_reader(node_ids) %}
    {% for node_id in selected_resources if node_id in graph.nodes and node_id.split('.')[1] != 'dbt_impact' %}
        {% if (graph.nodes[node_id]['depends_on']['nodes'] or []) | select('in', node_ids) | list %}
            {{ return(true) }}
        {% endif %}
    {% endfor %}
    {{ return(false) }}
{% endmacro %}


{#
    The whole build of a model that is passed over. If this target lacks it and someone wants to read
    it, it becomes a view of the deferred one, as after `dbt clone`. Returns the relations that it made.
#}
{% macro pass_over(existing) %}
    {% if model['unique_id'] == 'model.dbt_impact.impact_refresh' %}
        {% do log(
            'dbt_impact: this selection does not refresh the registry. To do that, run: ' ~ dbt_impact.refresh_command(),
            info=true
        ) %}
    {% endif %}
    {% if existing or not defer_relation
        or (dbt_impact.selects_by_state() and not dbt_impact.has_selected_reader([model['unique_id']]))
        or not load_relation(defer_relation) %}
        {% do store_raw_result('main', message='NOT REFRESHED', code='SKIP', rows_affected=0) %}
        {{ return([]) }}
    {% endif %}
    {% set view = this.incorporate(type='view') %}
    {% call statement('main') %}{{ dbt_impact.view_statement(view, 'select * from ' ~ defer_relation, none) }}{% endcall %}
    {% do adapter.commit() %}
    {{ return([view]) }}
{% endmacro %}
