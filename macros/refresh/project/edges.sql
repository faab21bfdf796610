{# The rows of stg_impact_node_edges: what each node refs, and what its meta says that it reads. #}
{% macro node_edge_rows() %}
    {% set rows, joins = [], dbt_impact.semantic_joins() %}
    {% for node in dbt_impact.project_nodes() %}
        {% set parents = (((node['depends_on'] or {})['nodes'] or []) + joins.get(node['unique_id'], []))
            | unique(case_sensitive=true) | list %}
        {% for parent in parents %}
            {% set is_own = parent.split('.')[1] == 'dbt_impact' %}
            {% for source_id in (dbt_impact.inputs_behind(parent) if is_own else [parent]) %}
                {% do rows.append({
                    'source_asset': source_id,
                    'target_asset_id': node['unique_id'],
                    'stated_in': 'package' if is_own else 'ref',
                }) %}
            {% endfor %}
        {% endfor %}
        {% for edge in dbt_impact.listed_edges(node, parents) + dbt_impact.source_column_edges(node) %}
            {% do rows.append(dict(edge, target_asset_id=node['unique_id'])) %}
        {% endfor %}
    {% endfor %}
    {{ return(rows) }}
{% endmacro %}


{# The package's nodes are no assets, so what reads one reads the user's nodes behind it. #}
{% macro inputs_behind(node_id) %}
    {% set queue = [node_id] %}
    {% set inputs = [] %}
    {% for step in range(10000) %}
        {% if step == queue | length %}
            {{ return(inputs) }}
        {% elif queue[step].split('.')[1] == 'dbt_impact' %}
            {% do queue.extend((graph.nodes[queue[step]]['depends_on']['nodes'] or []) | reject('in', queue) | unique | list) %}
        {% else %}
            {% do inputs.append(queue[step]) %}
        {% endif %}
    {% endfor %}
{% endmacro %}


{#
    A node's column lists: `columns: {table: [column]}` and Elementary's `referenced_columns`. An
    entry that cannot be read gets no source, which keeps the node's lists from narrowing anything.
#}
{% macro listed_edges(node, parents) %}
    {% set meta = dbt_impact.read_meta(node) %}
    {% set lists, referenced = meta['all']['columns'], meta['all']['referenced_columns'] %}
    {% set entries = [] %}
    {% if lists is mapping %}
        {% for name, columns in lists.items() %}
            {% do entries.append((name, columns)) %}
        {% endfor %}
    {% elif lists %}
        {% do entries.append(('columns: ' ~ lists, none)) %}
    {% endif %}
    {% for entry in (referenced if referenced is sequence and referenced is not string else [referenced]) if entry %}
        {% do entries.append((entry['node'], entry['column_name'] or entry['name']) if entry is mapping else (none, entry)) %}
    {% endfor %}

    {% set edges = [] %}
    {% for name, columns in entries %}
        {% do edges.append({
            'source_asset': dbt_impact.parent_named(name, parents),
            'source_column': dbt_impact.meta_text(columns),
            'complete': dbt_impact.meta_text(meta['all']['complete']),
            'stated_in': 'meta.impact' if 'columns' in meta['own'] else 'meta',
        }) %}
    {% endfor %}
    {{ return(edges) }}
{% endmacro %}


{# `source_columns: [{model, column}]` on a node's columns. #}
{% macro source_column_edges(node) %}
    {% set edges = [] %}
    {% for column in (node['columns'] or {}).values() if column['meta'] or (column['config'] or {})['meta'] %}
        {% set meta = dbt_impact.read_meta(column) %}
        {% set entries = meta['all']['source_columns'] or [] %}
        {% for entry in ([entries] if entries is mapping or entries is not sequence or entries is string else entries) %}
            {% set entry = entry if entry is mapping else {'model': 'source_columns: ' ~ entry} %}
            {% do edges.append({
                'source_asset': dbt_impact.parent_named(entry['model'], (node['depends_on'] or {})['nodes'] or []),
                'source_column': dbt_impact.meta_text(entry['column']),
                'target_column': column['name'],
                'kind': dbt_impact.meta_text(entry['kind']),
                'stated_in': ('meta.impact' if 'source_columns' in meta['own'] else 'meta') ~ '.source_columns',
            }) %}
        {% endfor %}
    {% endfor %}
    {{ return(edges) }}
{% endmacro %}


{#
    The asset that a node's meta means by `name`, which may be written as ref() or source(). The
    node's own parents come first, so that a list follows the version that the node pins.
#}
{% macro parent_named(name, parents) %}
    {% if not name %}
        {{ return(parents[0] if parents | unique | list | length == 1 else none) }}
    {% endif %}
    {% set name = name | string | trim %}
    {% set call = modules.re.search('\\b(ref|source)\\s*\\((.*)\\)', name) %}
    {% if call %}
        {% set arguments = modules.re.findall('[\'"]([^\'"]+)[\'"]', modules.re.split(',\\s*v(?:ersion)?\\s*=', call.group(2))[0]) %}
        {% set name = arguments | join('.') if call.group(1) == 'source' else arguments | last | default(name) %}
    {% endif %}
    {% set matches = [] %}
    {% for parent in parents | unique %}
        {% set node = graph.nodes.get(parent) or graph.sources.get(parent) %}
        {% if node and node['name'] | lower == name | lower %}
            {% do matches.append(parent) %}
        {% endif %}
    {% endfor %}
    {{ return(matches[0] if matches | length == 1 else name) }}
{% endmacro %}
