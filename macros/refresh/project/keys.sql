{#
    The keys that the project declares today, as rows of stg_impact_node_edges. A parse that relies on one narrows
    only while it is among them. python/dbt_impact/project/keys.py takes no others.
#}
{% macro declared_key_rows() %}
    {% set nodes, keys = graph.nodes.values() | list, [] %}
    {% for test in nodes | selectattr('resource_type', 'eq', 'test') | selectattr('test_metadata')
        | selectattr('test_metadata.name', 'in', ['unique', 'unique_combination_of_columns']) %}
        {% set config, arguments = test['config'], test['test_metadata']['kwargs'] %}
        {% if config['enabled'] is not false and (config['severity'] or 'error') | lower == 'error' and not config['where']
            and (config['error_if'] or '!=0') | replace(' ', '') in ('!=0', '>0') %}
            {% do keys.append((
                test['depends_on']['nodes'] | join, 'test',
                arguments['combination_of_columns'] or arguments['column_name'],
            )) %}
        {% endif %}
    {% endfor %}
    {% for node in nodes | selectattr('config.materialized', 'eq', 'incremental') | selectattr('config.unique_key') %}
        {% do keys.append((node['unique_id'], 'unique_key', node['config']['unique_key'])) %}
    {% endfor %}
    {% for node in nodes | selectattr('config.contract') | selectattr('config.contract.enforced') %}
        {% for owner in [node] + (node['columns'] or {}).values() | list %}
            {% for constraint in owner['constraints'] or [] if constraint['type'] in ('primary_key', 'unique') %}
                {% do keys.append((node['unique_id'], 'constraint', constraint['columns'] or owner['name'])) %}
            {% endfor %}
        {% endfor %}
    {% endfor %}

    {% set rows = [] %}
    {% for asset_id, basis, columns in keys if columns %}
        {% set names = ([columns] if columns is string else columns) | map('trim', '"` ') | map('lower') | unique %}
        {% do rows.append({
            'source_asset': asset_id ~ '(' ~ names | sort | join(',') ~ ')', 'kind': basis, 'stated_in': 'key',
        }) %}
    {% endfor %}
    {{ return(rows) }}
{% endmacro %}
