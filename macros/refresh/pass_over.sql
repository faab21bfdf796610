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
