{#
    What the semantic layer joins in when a metric or a saved query is asked, which dbt's `depends_on`
    leaves out. Maps the id of each to the ids of those nodes.

    `Dimension('member__tier')` joins each semantic model that has one row for each `member` and has a
    `tier`. `Metric('fees', ...)` joins that metric, and a calculation over time joins the time spine.
#}
{% macro semantic_joins() %}
    {% set re = modules.re %}
    {% set metrics = (graph.get('metrics') or {}).values() | list %}
    {% set askers = metrics + (graph.get('saved_queries') or {}).values() | list %}
    {% if not askers %}
        {{ return({}) }}
    {% endif %}

    {% set joinable = [] %}
    {% for other in (graph.get('semantic_models') or {}).values() %}
        {% set entities = other['entities'] or [] %}
        {% set keys = entities | rejectattr('type', 'eq', 'foreign') | map(attribute='name') | list %}
        {% do joinable.append((
            other['unique_id'],
            set((keys + [other['primary_entity']]) | select | map('lower')),
            set((entities + (other['dimensions'] or [])) | map(attribute='name') | map('lower')),
        )) %}
    {% endfor %}
    {% set spines, grains = [], [] %}
    {% for node in graph.nodes.values() if node['resource_type'] == 'model'
        and (node['time_spine'] or node['name'] == 'metricflow_time_spine') %}
        {% do spines.append(node['unique_id']) %}
        {% do grains.extend(((node['time_spine'] or {})['custom_granularities'] or []) | map(attribute='name')) %}
    {% endfor %}

    {% set joins = {} %}
    {% for node in askers %}
        {% set text = tojson([node['filter'] or none, node['type_params'] or none, node['query_params'] or none]) %}
        {% set text, joined = text | lower, [] %}
        {% for reference in re.findall('\\b(?:(?:time)?dimension|entity|metric)\\s*\\([^)]*\\)|\\w+__\\w+', text) %}
            {% set words = re.split('\\W+|__', reference) %}
            {% for id, keys, fields in joinable if keys.intersection(words) %}
                {% do joined.append(id) if keys.union(fields).intersection(words) | length > 1 %}
            {% endfor %}
            {% for metric in metrics if words[0] == 'metric' and metric['name'] | lower in words[1:] %}
                {% do joined.append(metric['unique_id']) %}
            {% endfor %}
        {% endfor %}
        {% if node['type'] == 'cumulative'
            or re.search('"(join_to_timespine|offset_window|offset_to_grain)": (?!null|false)', text)
            or set(grains | map('lower')).intersection(re.split('\\W+|__', text)) %}
            {% do joined.extend(spines) %}
        {% endif %}
        {% do joins.update({node['unique_id']: joined | reject('eq', node['unique_id']) | list}) %}
    {% endfor %}
    {{ return(joins) }}
{% endmacro %}
