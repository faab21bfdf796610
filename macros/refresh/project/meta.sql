{#
    A node's or a column's meta, wherever dbt put it. `own` is what stands under `impact`, and
    `all` is that laid over the keys directly under meta, which other tools use as well.
#}
{% macro read_meta(holder) %}
    {% set shared, own = {}, {} %}
    {% for meta in [holder['source_meta'], holder['meta'], (holder['config'] or {})['meta']] if meta %}
        {% do shared.update(meta) %}
        {% if meta['impact'] is mapping %}
            {% do own.update(meta['impact']) %}
        {% endif %}
    {% endfor %}
    {% do shared.update(own) %}
    {{ return({'all': shared, 'own': own}) }}
{% endmacro %}


{# A meta value as one cell of text. Lists are joined by `;`. #}
{% macro meta_text(value) %}
    {% if value is none or value is undefined %}
        {{ return(none) }}
    {% endif %}
    {% set items = value if value is sequence and value is not string and value is not mapping else [value] %}
    {{ return(items | map('string') | map('trim') | select | join(';') or none) }}
{% endmacro %}


{# The asset fields of one node: its meta, over what dbt itself knows. #}
{% macro node_fields(node) %}
    {% set fields = {
        'description': node['description'] or none,
        'url': node['url'] or none,
        'asset_type': node['type'] if node['resource_type'] == 'exposure' else none,
    } %}
    {% set meta = dbt_impact.read_meta(node) %}
    {% set group = node['group'] or node['config']['group'] %}
    {% set owners = [meta['all']['owner'], node['owner']] %}
    {% if group %}
        {% do owners.extend(graph['groups'].values() | selectattr('name', 'eq', group) | map(attribute='owner')) %}
    {% endif %}
    {% for owner in (owners | select | list)[:1] %}
        {% do fields.update(
            owner=dbt_impact.meta_text(owner['name'] if owner is mapping else owner),
            owner_email=dbt_impact.meta_text(owner['email'] if owner is mapping else none),
        ) %}
    {% endfor %}
    {% if not meta['all'] %}
        {{ return(fields) }}
    {% endif %}

    {% set types = dbt_impact.asset_fields() %}
    {% set problems = [] %}
    {% for name, type in types.items() if name in meta['all'] and name != 'owner' %}
        {% set text = dbt_impact.meta_text(meta['all'][name]) %}
        {% set reading = dbt_impact.read_date(text) if text and type == 'date' else {} %}
        {% if 'problem' in reading %}
            {% do problems.append(name ~ ': ' ~ reading['problem']) %}
        {% elif text %}
            {% do fields.update({name: reading.get('date', text)}) %}
        {% endif %}
    {% endfor %}
    {% for name in meta['own'] if name not in types and name not in ('columns', 'complete', 'referenced_columns') %}
        {% do problems.append('meta.impact.' ~ name ~ ' is not a field. Check its spelling.') %}
    {% endfor %}
    {% if meta['all']['impact'] and meta['all']['impact'] is not mapping %}
        {% do problems.append('meta.impact must hold fields, such as audience: customer.') %}
    {% endif %}

    {% do fields.update(
        is_own_audience='audience' in meta['own'],
        is_own_decision='on_incident' in meta['own'],
        meta_problems=problems | join(' ') or none,
    ) %}
    {{ return(fields) }}
{% endmacro %}
