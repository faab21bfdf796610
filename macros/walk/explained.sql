{#
    The rows of `reach` that have an effect, as `hit` and `hidden` assets with their path and last
    steps unpacked. A call costs more than anything else in Jinja, so the loop makes few of them.
#}
{% macro explained_walk(rows, direction, subjects) %}
    {% set row_end, cell_end = dbt_impact.path_separators()['row'], dbt_impact.path_separators()['cell'] %}
    {% set names = dict(zip((subjects + rows) | map(attribute='asset_id'), (subjects + rows) | map(attribute='name'))) %}

    {# A hit's last row takes in the steps of its others. #}
    {% set last_rows = dict(zip(rows | map(attribute='asset_id'), rows)) %}
    {% for row in rows | reverse if row is not sameas last_rows[row['asset_id']] %}
        {% set last = last_rows[row['asset_id']] %}
        {% do last.update(last_steps=row['last_steps'] ~ row_end ~ last['last_steps']) %}
    {% endfor %}

    {% set found = {'hit': [], 'hidden': []} %}
    {% set paths = {} %}
    {% for row in last_rows.values() if row['effects'] %}
        {# Most paths are that of an earlier hit and one stop more. #}
        {% set packed = row.pop('path') %}
        {% set earlier, last_stop = packed.rsplit(row_end, 1) %}
        {% set path = paths[earlier] | list if earlier in paths else [] %}
        {% for stop in ([last_stop] if path else packed.split(row_end)) %}
            {% set asset_id, column, derivation = stop.split(cell_end) %}
            {% do path.append({'asset_id': asset_id, 'name': names[asset_id], 'column': column, 'derivation': derivation or none}) %}
        {% endfor %}
        {% do paths.update({packed: path, earlier: path[:-1]}) %}

        {% set via = [] %}
        {% for step in row.pop('last_steps').split(row_end) %}
            {% set asset_id, column, own_column, effect, kind, derivation, clause = step.split(cell_end) %}
            {% do via.append({
                'asset_id': asset_id, 'name': names[asset_id], 'column': column, 'own_column': own_column,
                'effect': effect, 'kind': kind or none, 'derivation': derivation, 'clause': clause or none,
            }) %}
        {% endfor %}

        {# A dashboard or a sync has no columns of its own, so it lists those that it reads. #}
        {% set columns = via | map(attribute='own_column') | reject('eq', '*') | list %}
        {% if not columns and direction == 'downstream' and not row['materialization'] %}
            {% set columns = via | map(attribute='column') | reject('eq', '*') | list %}
        {% endif %}

        {% do row.pop('is_blocked') %}
        {% do found['hidden' if row.pop('is_hidden') else 'hit'].append(dict(
            row,
            audience_rank=row['audience_rank'] | int,
            hops=row['hops'] | int,
            effects=row['effects'].split(';'),
            columns=columns | unique(case_sensitive=true) | sort if columns else [],
            path=path,
            via=via,
            derivations=set((path[1:] + via) | map(attribute='derivation')) | sort,
        )) %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}
