{# The enabled nodes of dbt's graph that are assets. The package's own are left out. #}
{% macro project_nodes() %}
    {% if not execute %}
        {{ return([]) }}
    {% endif %}
    {% set candidates = graph.nodes.values()
        | selectattr('resource_type', 'in', ['model', 'seed', 'snapshot']) | list %}
    {% for section in ['sources', 'exposures', 'semantic_models', 'metrics', 'saved_queries', 'functions'] %}
        {% do candidates.extend((graph.get(section) or {}).values()) %}
    {% endfor %}
    {{ return(candidates
        | rejectattr('package_name', 'eq', 'dbt_impact')
        | rejectattr('config.enabled', 'false')
        | sort(attribute='unique_id', case_sensitive=true)) }}
{% endmacro %}


{# Maps each database that holds an asset to its schemas. #}
{% macro project_schemas() %}
    {% set schemas = {} %}
    {% for node in dbt_impact.project_nodes() | selectattr('schema') %}
        {% set names = schemas.setdefault(node.get('database'), []) %}
        {% do names.append(node['schema']) if node['schema'] not in names %}
    {% endfor %}
    {{ return(schemas) }}
{% endmacro %}


{# The set of these nodes' ids, and of all that they depend on. #}
{% macro with_ancestors(node_ids) %}
    {% set queue, found = node_ids | list, set(node_ids) %}
    {# The list grows as it is read. #}
    {% for node_id in queue if node_id in graph.nodes %}
        {% set parents = set(graph.nodes[node_id]['depends_on']['nodes'] or []).difference(found) %}
        {% do found.update(parents) %}
        {% do queue.extend(parents) %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}
