{#
    Fit a picture into a diagram that can be read. `boxes` stand for one node each, or for the rest
    of a group, and `links` join boxes. Every node is in exactly one box.
#}
{% macro folded_picture(picture) %}
    {% set most_links, most_folds, most_into_a_fold = 60, 8, 2 %}
    {% set nodes = picture['nodes'] %}
    {% set kept = dbt_impact.nodes_to_keep(picture) %}

    {% set boxes, box_of, folds = {}, {}, {} %}
    {% for node in nodes %}
        {% set group = node['group'] if node['group'] in folds or folds | length < most_folds else 'other' %}
        {% set id = 'n' ~ node['index'] if node['index'] in kept else folds.setdefault(group, 'more' ~ folds | length) %}
        {% do boxes.setdefault(id, {'id': id, 'group': group, 'nodes': []})['nodes'].append(node) %}
        {% do box_of.update({node['index']: id}) %}
    {% endfor %}

    {# With too many edges, only the last step of each path is drawn. #}
    {% set is_thinned = folds | length > 0 or picture['edges'] | length > most_links %}
    {% set links, arrivals = {}, {} %}
    {% for edge in picture['edges'] if not is_thinned or nodes[edge['to']]['path'][-2:] == [edge['from'], edge['to']] %}
        {% set pair = (box_of[edge['from']], box_of[edge['to']]) %}
        {% set senders = arrivals.setdefault(pair[1], []) %}
        {% if pair in links or not is_thinned or (pair[0] != pair[1] and senders | length < most_into_a_fold) %}
            {% do senders.extend([] if pair in links else [pair[0]]) %}
            {% do links.setdefault(pair, []).extend(edge['kinds']) %}
        {% endif %}
    {% endfor %}
    {{ return({'boxes': boxes.values() | list, 'links': dbt_impact.picture_edges(links), 'is_thinned': is_thinned}) }}
{% endmacro %}


{# The starts, then suspects and the consumers that rank highest, then their paths, then the nearest. #}
{% macro nodes_to_keep(picture) %}
    {% set most_unfolded, most, most_starts, most_urgent = 30, 16, 8, 7 %}
    {% set ranked = picture['ranked'] | rejectattr('is_start') | list %}
    {% if picture['nodes'] | length <= most_unfolded %}
        {{ return(picture['nodes'] | map(attribute='index') | list) }}
    {% endif %}
    {% set starts = picture['nodes'] | selectattr('is_start') | map(attribute='index') | list %}
    {% set urgent = (
        ranked | selectattr('flag', 'eq', 'suspect') | list
        + ranked | rejectattr('audience', 'in', ['pipeline', none]) | list
        + ranked | selectattr('flag') | list
    )[:most_urgent] %}
    {% set wanted = starts[:most_starts]
        + urgent | map(attribute='index') | list
        + urgent | map(attribute='path') | sum(start=[])
        + ranked | sort(attribute='hops') | map(attribute='index') | list %}
    {{ return((wanted | unique | list)[:most]) }}
{% endmacro %}
