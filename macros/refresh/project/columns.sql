{# The columns that the project's YAML documents, as rows of stg_impact_node_columns. #}
{% macro documented_column_rows() %}
    {% set longest = dbt_impact.sql_dialect()['load_limits']['description'] %}
    {% set rows = [] %}
    {% for node in dbt_impact.project_nodes() | selectattr('columns') %}
        {% for column in node['columns'].values() %}
            {% set text = column['description'] or '' %}
            {% set row = {
                'asset_id': node['unique_id'],
                'column_name': column['name'] | trim | trim('"`'),
                'found_in': 'yaml',
                'description': text[:longest] ~ '… [shortened]' if text[longest:] else text or none,
            } %}
            {% if column['meta'] or (column['config'] or {})['meta'] %}
                {% set meta = dbt_impact.read_meta(column)['all'] %}
                {% for key in ['classification', 'declassified', 'term'] if key in meta %}
                    {% do row.update({key: dbt_impact.meta_text(meta[key])}) %}
                {% endfor %}
            {% endif %}
            {% do rows.append(row) %}
        {% endfor %}
    {% endfor %}
    {{ return(rows) }}
{% endmacro %}
