{# The rows of stg_impact_node_edges: what each node refs, what its meta says that it reads, and declared keys. #}
{% macro node_edge_rows() %}
    {% set joins = dbt_impact.semantic_joins() %}
    {% set semantic = dbt_impact.semantic_edges(joins) %}
    {% set rows, listed = semantic['rows'] + dbt_impact.declared_key_rows(), semantic['listed'] %}
    {% set own_nodes = graph.nodes.values() | selectattr('package_name', 'eq', 'dbt_impact') %}
    {% set own_ids = set(own_nodes | map(attribute='unique_id')) %}
    {% for node in dbt_impact.project_nodes() %}
        {% set id = node['unique_id'] %}
        {% set refs = (node['depends_on'] or {})['nodes'] or [] %}
        {% set parents = (refs + (joins[id] if id in joins else [])) | unique(case_sensitive=true) | list %}
        {% for parent in parents if parent not in own_ids %}
            {% do rows.append({
                'source_asset': parent, 'target_asset_id': id, 'stated_in': 'ref',
                'complete': 'true' if (parent, id) in listed or parent[:7] == 'metric.' else none,
            }) %}
        {% endfor %}
        {# The package's models are no assets, so a node that refs one reads the user's inputs behind it. #}
        {% set own_parents = parents | select('in', own_ids) | list %}
        {% for own_id in (dbt_impact.with_ancestors(own_parents) | select('in', own_ids) if own_parents else []) %}
            {% for input in (graph.nodes[own_id]['depends_on']['nodes'] or []) if input not in own_ids %}
                {% do rows.append({'source_asset': input, 'target_asset_id': id, 'stated_in': 'package'}) %}
            {% endfor %}
        {% endfor %}
        {# All three keys of meta that hold edges end in "columns", and most nodes have none of them. #}
        {% if 'columns' in [node['source_meta'], node['meta'], node['config']['meta'], node['columns']] | string %}
            {% do rows.extend(dbt_impact._meta_edges(node, parents)) %}
        {% endif %}
    {% endfor %}
    {{ return(rows) }}
{% endmacro %}


{#
    The edges in a node's meta: its column lists, `columns: {orders: [amount]}` and Elementary's `referenced_columns`,
    and `source_columns: [{model, column}]` on its columns. An entry that cannot be read keeps its text for a source.
    That names no asset, so it becomes a gap and the node's lists narrow nothing.
#}
{% macro _meta_edges(node, parents) %}
    {% set text, meta = dbt_impact.meta_text, dbt_impact.read_meta(node) %}
    {% set lists, referenced = meta['all']['columns'], meta['all']['referenced_columns'] %}
    {% set listed = {
        'complete': text(meta['all']['complete']), 'stated_in': 'meta.impact' if 'columns' in meta['own'] else 'meta',
    } %}
    {% set entries = [] %}
    {% for name, columns in (lists.items() if lists is mapping else [('columns: ' ~ lists, none)] if lists else []) %}
        {% do entries.append((name, columns, listed)) %}
    {% endfor %}
    {% for entry in (referenced if referenced is sequence and referenced is not string else [referenced]) if entry %}
        {% set entry = entry if entry is mapping else {'name': entry} %}
        {% do entries.append((entry['node'], entry['column_name'] or entry['name'], listed)) %}
    {% endfor %}
    {% for column in (node['columns'] or {}).values() if column['meta'] or (column['config'] or {})['meta'] %}
        {% set meta = dbt_impact.read_meta(column) %}
        {% set sources = meta['all']['source_columns'] or [] %}
        {% set is_list = sources is sequence and sources is not mapping and sources is not string %}
        {% for entry in (sources if is_list else [sources]) %}
            {% set entry = entry if entry is mapping else {'model': 'source_columns: ' ~ entry} %}
            {% do entries.append((entry['model'], entry['column'], {
                'target_column': column['name'],
                'kind': text(entry['kind']),
                'stated_in': ('meta.impact' if 'source_columns' in meta['own'] else 'meta') ~ '.source_columns',
            })) %}
        {% endfor %}
    {% endfor %}

    {% set edges = [] %}
    {% for written, columns, edge in entries %}
        {# A name may be ref('orders', v=2) or source('shop', 'orders'), or be left out if there is one parent. #}
        {% set name = (written or '') | string | trim %}
        {% set call = modules.re.search('\\b(ref|source)\\s*\\((.*?)(,\\s*v(ersion)?\\s*=.*)?\\)[^)]*$', name) %}
        {% set quoted = modules.re.findall('[\'"]([^\'"]+)[\'"]', call.group(2)) if call else [] %}
        {% set name = name if not quoted else quoted | join('.') if call.group(1) == 'source' else quoted[-1] %}
        {# The node's own parents come first, so that a list follows the version that the node pins. #}
        {% set matches = [] %}
        {% for id in parents %}
            {% set parent = graph.nodes.get(id) or graph.sources.get(id) %}
            {% do matches.append(id) if not written or (parent and parent['name'] | lower == name | lower) %}
        {% endfor %}
        {% do edges.append(dict(
            edge,
            source_asset=matches[0] if matches | length == 1 else name or none,
            source_column=text(columns),
            target_asset_id=node['unique_id'],
        )) %}
    {% endfor %}
    {{ return(edges) }}
{% endmacro %}
