{#
    The rows that a refresh adds to the incident log: each open incident's question is asked again of
    the new graph, so that an asset that it reaches only now gets its hold or banner too.
#}
{% macro new_hit_rows() %}
    {% set log = dbt_impact.existing_table('impact_incident_log') %}
    {% set incidents = dbt_impact.fetch_rows(
        'select * from (' ~ dbt_impact.incidents_in(log) ~ ') as incidents where resolved_at is null'
    ) if log else [] %}
    {# This target's graph, whichever registry `impact_schema` names for questions. #}
    {% set registry = {'tables': {}} %}
    {% for name in ['assets', 'columns', 'edges', 'departed_assets', 'departed_columns', 'departed_edges'] %}
        {% do registry['tables'].update({'impact_' ~ name: dbt_impact.own_relation('impact_' ~ name)}) %}
    {% endfor %}

    {% set rows = [] %}
    {% for incident in incidents %}
        {% set broken = dbt_impact.fetch_rows(
            'select * from ' ~ registry['tables']['impact_assets'] ~ ' where asset_id = ' ~ dbt_impact.sql_literal(incident['asset_id'])
        ) %}
        {% set subjects = dbt_impact.incident_subjects(registry, incident, has_left=not broken) %}
        {% set is_drop = incident['is_drop'] or not broken or subjects | selectattr('is_dropped') | list | length > 0 %}
        {% set found = dbt_impact.reached_assets(registry, 'downstream', subjects, is_drop) %}
        {% set recorded = dbt_impact.find_incident_assets(log, 'incident_id = ' ~ dbt_impact.sql_literal(incident['incident_id'])) %}
        {% set troubled = dbt_impact.with_statuses(broken + found['hit'] + found['hidden']) %}
        {% do rows.extend(dbt_impact.stamped_entries(incident['incident_id'], dbt_impact.hit_entries(troubled, recorded))) %}
    {% endfor %}
    {{ return(rows) }}
{% endmacro %}


{# Unlike a typed question, a stored one must not fail. A column that is not known may be any. #}
{% macro incident_subjects(registry, incident, has_left) %}
    {% set states = {} %}
    {% for row in dbt_impact.fetch_rows(
        'select column_name, column_state from ' ~ registry['tables']['impact_departed_columns' if has_left else 'impact_columns']
        ~ ' where asset_id = ' ~ dbt_impact.sql_literal(incident['asset_id'])
    ) %}
        {% do states.update({row['column_name']: row['column_state']}) %}
    {% endfor %}
    {% set names = incident['column_names'] or '*' %}
    {% set subjects = [] %}
    {# Once a model is deleted, its row in the assets input registers a namesake, which gets its edges. #}
    {% for asset_id in [incident['asset_id']] + (['asset.' ~ incident['name'] | lower] if has_left else []) %}
        {% for column in ([names] if names in states else names.split(';')) %}
            {% do subjects.append({
                'asset_id': asset_id, 'name': incident['name'], 'has_left': has_left, 'column': column,
                'is_unverified': column != '*' and column not in states, 'is_dropped': states.get(column) == 'dropped',
            }) %}
        {% endfor %}
    {% endfor %}
    {{ return(subjects) }}
{% endmacro %}
