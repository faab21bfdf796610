{#
    The project's data tests that touch a question's columns or the affected ones. A test that is
    not declared on a column touches one when its arguments or its SQL name it.
#}
{% macro tests_touching(subjects, hits) %}
    {% set touched = {} %}
    {% for hit in hits if hit['columns'] %}
        {% do touched.update({hit['asset_id']: hit['columns'] | list}) %}
    {% endfor %}
    {% for subject in subjects %}
        {% do touched.setdefault(subject['asset_id'], []).append(subject['column']) %}
    {% endfor %}

    {% set tests = [] %}
    {% for test in graph.nodes.values()
        | selectattr('resource_type', 'eq', 'test')
        | rejectattr('config.enabled', 'false')
        | rejectattr('package_name', 'eq', 'dbt_impact') %}
        {% set matches = [] %}
        {% for parent in (test['depends_on']['nodes'] or []) | select('in', touched) %}
            {% set arguments = (test['test_metadata'] or {})['kwargs'] or {} %}
            {% set is_other_end = test['attached_node'] and test['attached_node'] != parent %}
            {% set text = arguments.items()
                | rejectattr(0, 'in', ['model', 'to', 'values', 'column_name' if is_other_end else 'field'])
                | map(attribute=1) | join(' ') if arguments else test['raw_code'] or '' %}
            {% set text = text ~ ' ' ~ (test['config']['where'] or '') %}
            {# A test on `address` touches its member `address.zip`. #}
            {% for column in touched[parent] if column == '*'
                or modules.re.search('(?i)(?<!\\w)' ~ modules.re.escape(column.split('.')[0]) ~ '(?!\\w)', text) %}
                {% set column = test['column_name'] or none if column == '*' else column %}
                {% do matches.append({'asset_id': parent, 'column': column}) %}
            {% endfor %}
        {% endfor %}
        {% if matches %}
            {% do tests.append(dict(matches[0], test_id=test['unique_id'], name=test['name'])) %}
        {% endif %}
    {% endfor %}
    {{ return(tests | sort(attribute='name')) }}
{% endmacro %}
