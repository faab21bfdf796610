{#
    The assets where the data stops making sense: those with a finding that nothing above accounts
    for. `checked` maps each asset of the trace to its `findings`, `usual` figures and `edges` in.
#}
{% macro find_suspects(checked) %}
    {% set unsound, suspects = [], [] %}
    {% for asset_id, asset in checked.items() if asset['findings'] | selectattr('is_clear') | list %}
        {% set own, unjudged = [], [] %}
        {% set clear = asset['findings'] | selectattr('is_clear') | list %}
        {% for finding in clear %}
            {% set above = dbt_impact.look_above(checked, asset_id, finding) %}
            {% if not above['is_explained'] %}
                {% do own.append(finding) %}
                {% do unjudged.extend(above['unjudged']) %}
            {% endif %}
        {% endfor %}
        {% do unsound.append({'asset_id': asset_id, 'findings': clear, 'unjudged': []}) %}
        {% if own %}
            {% do suspects.append({'asset_id': asset_id, 'findings': own, 'unjudged': unjudged | unique(case_sensitive=true) | list}) %}
        {% endif %}
    {% endfor %}

    {# In a cycle each asset accounts for the next, and so all stay under suspicion. #}
    {% set suspects = suspects or unsound %}

    {# What was always so is no news beside something that has changed. #}
    {% set changed = [] %}
    {% for suspect in suspects %}
        {% set news = suspect['findings'] | rejectattr('basis', 'eq', 'always') | list %}
        {% do changed.extend([dict(suspect, findings=news)] if news else []) %}
    {% endfor %}
    {% set has_changed = changed | map(attribute='findings') | sum(start=[]) | selectattr('basis', 'eq', 'median') | list %}
    {{ return(changed if has_changed else suspects) }}
{% endmacro %}


{#
    Whether a parent accounts for a finding. The search passes over a parent that cannot be judged
    and over one that drifts, and visits each once. A finding about a column is followed along the
    edges into that column.
#}
{% macro look_above(checked, asset_id, finding) %}
    {% set queue = [(asset_id, finding['column'])] %}
    {% set unjudged = [] %}
    {% for child_id, column in queue %}
        {% for edge in checked[child_id]['edges'] if edge['source_asset_id'] != asset_id %}
            {% set parent = checked[edge['source_asset_id']] %}
            {% set role = dbt_impact.edge_role(edge, column) %}
            {% set causes = [] %}
            {% for other in parent['findings'] if dbt_impact.accounts_for(other, finding, edge, role) %}
                {% do causes.append(other) %}
            {% endfor %}
            {% if causes | selectattr('is_clear') | list %}
                {{ return({'is_explained': true}) }}
            {% endif %}

            {% set source_column = edge['source_column'] if role else none %}
            {% set is_unjudged = parent['has_table'] and (
                parent['rows'] is none or (finding['basis'] == 'median' and (source_column or '*') not in parent['usual'])
            ) %}
            {% set next = (edge['source_asset_id'], source_column) %}
            {% if (causes or is_unjudged or not parent['has_table']) and next not in queue %}
                {% do queue.append(next) %}
                {% do unjudged.extend([edge['source_asset_id']] if is_unjudged else []) %}
            {% endif %}
        {% endfor %}
    {% endfor %}
    {{ return({'is_explained': false, 'unjudged': unjudged}) }}
{% endmacro %}


{# How an edge bears on a column of its target, or on its rows when `column` is none. #}
{% macro edge_role(edge, column) %}
    {% if edge['narrowed_by'] or edge['kind'] == 'mention' %}
        {{ return(none) }}
    {% elif edge['kind'] in ('copy', 'transform') %}
        {{ return('feeds' if column and (column == '*' or edge['target_column'] in (column, '*')) else none) }}
    {% endif %}
    {{ return('may_feed' if edge['kind'] == 'unknown' else 'chooses_rows') }}
{% endmacro %}


{# Whether a parent's finding, `cause`, can be the reason for its child's. #}
{% macro accounts_for(cause, finding, edge, role) %}
    {% set has_changed = cause['basis'] in ('median', 'registry') %}
    {# A column or table that may always have been so does not excuse a change, unless it is copied. #}
    {% if finding['basis'] == 'median' and not has_changed and (
        cause['basis'] == 'always' or (cause['column'] and edge['kind'] != 'copy')
    ) %}
        {{ return(false) }}
    {% elif not cause['column'] %}
        {{ return((cause['type'] == 'more_rows') == (finding['type'] == 'more_rows')) }}
    {% elif role and edge['source_column'] == '*' %}
        {{ return(has_changed or finding['column'] is not none) }}
    {% endif %}
    {{ return(role is not none and cause['column'] == edge['source_column']) }}
{% endmacro %}


{# The columns by which an asset chooses rows, with those of the ephemeral models and jobs that feed it. #}
{% macro inspected_columns(checked, asset_id) %}
    {% set queue, found = [asset_id], [] %}
    {% for child_id in queue %}
        {% for edge in checked[child_id]['edges'] %}
            {% set parent = checked[edge['source_asset_id']] %}
            {% if edge['kind'] == 'inspect' %}
                {% do found.append({
                    'asset_id': edge['source_asset_id'], 'name': parent['name'], 'column': edge['source_column'],
                    'clause': edge['clause'], 'inspected_in': checked[child_id]['name'],
                }) %}
            {% endif %}
            {% if parent['is_inlined'] and edge['source_asset_id'] not in queue %}
                {% do queue.append(edge['source_asset_id']) %}
            {% endif %}
        {% endfor %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}
