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


{# What an operation needs of dbt's graph, apart from its assets and tests. #}
{% macro project_facts() %}
    {% if execute and 'impact_recorded' in graph %}
        {{ return(graph['impact_recorded']) }}
    {% endif %}
    {% set nodes = graph.nodes.values() if execute else [] %}
    {% set hooks = nodes | selectattr('resource_type', 'eq', 'operation') | map(attribute='raw_code') | join(' ') %}
    {% set sharded = [] %}
    {% for source in (graph.sources.values() if execute else []) if source['identifier'].endswith('*') %}
        {% do sharded.append([source['database'], source['schema'], source['identifier']]) %}
    {% endfor %}
    {{ return({
        'name': project_name,
        'profile_name': target.profile_name,
        'packages': set(nodes | map(attribute='package_name')) | sort,
        'hooks': ['record_runs', 'record_start'] | select('in', hooks) | list,
        'never_refreshed': nodes | selectattr('config.full_refresh', 'false') | map(attribute='unique_id') | list,
        'sharded_sources': sharded,
    }) }}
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
