{#
    What the semantic layer joins in when a metric or a saved query is asked, which dbt's `depends_on`
    leaves out. Maps the id of each to the ids of those nodes.

    `Dimension('member__tier')` joins each semantic model that has one row for each `member` and has a
    `tier`. `Metric('fees', ...)` joins that metric, and a calculation over time joins the time spine.
#}
{% macro semantic_joins() %}
    {% set askers = (graph.get('metrics') or {}).values() | list + (graph.get('saved_queries') or {}).values() | list %}
    {% if not askers %}
        {{ return({}) }}
    {% endif %}

    {% set joinable = [] %}
    {% for semantic_model in (graph.get('semantic_models') or {}).values() %}
        {% set entities = semantic_model['entities'] or [] %}
        {% do joinable.append({
            'id': semantic_model['unique_id'],
            'keys': (entities | rejectattr('type', 'eq', 'foreign') | map(attribute='name') | list
                + [semantic_model['primary_entity']] | select | list) | map('lower') | list,
            'fields': (entities + (semantic_model['dimensions'] or [])) | map(attribute='name') | map('lower') | list,
        }) %}
    {% endfor %}
    {% set spines = graph.nodes.values() | selectattr('time_spine') | list
        + graph.nodes.values() | selectattr('resource_type', 'eq', 'model') | selectattr('name', 'eq', 'metricflow_time_spine') | list %}
    {% set grains = [] %}
    {% for spine in spines if spine['time_spine'] %}
        {% do grains.extend((spine['time_spine']['custom_granularities'] or []) | map(attribute='name') | map('lower')) %}
    {% endfor %}

    {% set joins = {} %}
    {% for node in askers %}
        {% set text = tojson([node['filter'] or none, node['type_params'] or none, node['query_params'] or none]) | lower %}
        {% set joined = [] %}
        {% set references = modules.re.findall('\\b(?:(?:time)?dimension|entity|metric)\\s*\\([^)]*\\)|\\w+__\\w+', text) %}
        {% for reference in references %}
            {% set words = modules.re.split('\\W+|__', reference) %}
            {% for other in joinable %}
                {% set keys = other['keys'] | select('in', words) | list %}
                {% if keys and set(keys + other['fields'] | select('in', words) | list) | length > 1 %}
                    {% do joined.append(other['id']) %}
                {% endif %}
            {% endfor %}
            {% for metric in graph['metrics'].values() if words[0] == 'metric' and metric['name'] | lower in words[1:] %}
                {% do joined.append(metric['unique_id']) %}
            {% endfor %}
        {% endfor %}
        {% if node['type'] == 'cumulative'
            or modules.re.search('"(join_to_timespine|offset_window|offset_to_grain)": (?!null|false)', text)
            or modules.re.split('\\W+|__', text) | select('in', grains) | list %}
            {% do joined.extend(spines | map(attribute='unique_id')) %}
        {% endif %}
        {% do joins.update({node['unique_id']: joined | reject('eq', node['unique_id']) | list}) %}
    {% endfor %}
    {{ return(joins) }}
{% endmacro %}
