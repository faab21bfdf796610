{#
    The rows of impact_tests: one for each of the project's data tests and each asset that it reads, or each of
    `asset_ids`. `tested_text` has the arguments or the SQL in which it may name that asset's columns.
#}
{% macro test_rows(asset_ids=none) %}
    {% set rows, longest = [], dbt_impact.sql_dialect()['load_limits']['description'] %}
    {% for test in graph.nodes.values()
        | selectattr('resource_type', 'eq', 'test')
        | rejectattr('config.enabled', 'false')
        | rejectattr('package_name', 'eq', 'dbt_impact') %}
        {% for parent in test['depends_on']['nodes'] or [] if asset_ids is none or parent in asset_ids %}
            {% set arguments = (test['test_metadata'] or {})['kwargs'] or {} %}
            {% set is_other_end = test['attached_node'] and test['attached_node'] != parent %}
            {% set text = arguments.items()
                | rejectattr(0, 'in', ['model', 'to', 'values', 'column_name' if is_other_end else 'field'])
                | map(attribute=1) | join(' ') if arguments else test['raw_code'] or '' %}
            {% do rows.append({
                'test_id': test['unique_id'], 'name': test['name'], 'asset_id': parent, 'parent_number': loop.index,
                'column_name': test['column_name'] or none,
                'tested_text': (text ~ ' ' ~ (test['config']['where'] or ''))[:longest],
            }) %}
        {% endfor %}
    {% endfor %}
    {{ return(rows) }}
{% endmacro %}
