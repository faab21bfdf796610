{# The rows of stg_impact_nodes. #}
{% macro node_rows() %}
    {% set nodes = dbt_impact.project_nodes() %}
    {% set fingerprints = dbt_impact.node_fingerprints(nodes, dbt_impact.unloaded_seed_fingerprints()) %}
    {% set parse_fingerprints = dbt_impact.parse_fingerprints(nodes) %}
    {% set hidden = dbt_impact.get_var('impact_hide_packages') %}
    {% set hidden = [hidden] if hidden is string else hidden %}
    {% set longest = dbt_impact.load_limits()['description'] %}

    {# A selector matches a package or a top folder of the same name, too. #}
    {% set folders = {} %}
    {% for node in nodes if node['resource_type'] in ('model', 'snapshot') %}
        {% for folder in node['fqn'][:-2 if node['version'] else -1][:2] %}
            {% do folders.update({folder: true}) %}
        {% endfor %}
    {% endfor %}

    {% set rows = [] %}
    {% for node in nodes %}
        {% set type = node['resource_type'] %}
        {% set materialized = node['config'].get('materialized') %}
        {% set version = node.get('version') if type == 'model' else none %}
        {% set name = node['name'] ~ '.v' ~ version if version is not none else node['name'] %}
        {% set row = {
            'asset_id': node['unique_id'],
            'name': node['source_name'] ~ '.' ~ name if type == 'source' else name,
            'bare_name': node['name'] if version is none or version | string == node.get('latest_version') | string else none,
            'resource_type': type,
            'package_name': node['package_name'],
            'materialization': materialized,
            'group_name': node.get('group') or node['config'].get('group'),
            'deprecation_date': ((node['deprecation_date'] or '') | string)[:10] or none,
            'is_hidden': node['package_name'] in hidden,
            'node_fingerprint': fingerprints['nodes'][node['unique_id']],
            'project_fingerprint': fingerprints['project'],
        } %}
        {% if type in ('model', 'seed', 'snapshot', 'source') and materialized != 'ephemeral' %}
            {% do row.update(
                database_name=node.get('database'),
                schema_name=node['schema'],
                table_name=node.get('identifier') or node.get('alias') or node['name'],
                relation_name=node.get('relation_name'),
            ) %}
        {% endif %}
        {% if type in ('model', 'snapshot') %}
            {% do row.update(
                parse_fingerprints[node['unique_id']],
                selector=node['fqn'] | join('.') if node['name'] in folders else name,
            ) %}
        {% endif %}
        {% do row.update(dbt_impact.node_fields(node)) %}
        {% do row.update(description=dbt_impact.shortened_text(row['description'], longest)) %}
        {% do rows.append(row) %}
    {% endfor %}
    {{ return(rows) }}
{% endmacro %}


{% macro shortened_text(text, longest) %}
    {{ return(text[:longest] ~ '… [shortened]' if text and text | length > longest else text) }}
{% endmacro %}
