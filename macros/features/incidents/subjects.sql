{#
    The subjects of a stored incident's question. Unlike a typed question, it must not fail: a column that is not known
    stands for any, and of a table that is not known, what the log says has to do.
#}
{% macro incident_subjects(registry, incident) %}
    {% set of_asset = ' where asset_id = ' ~ dbt_impact.sql_literal(incident['asset_id']) %}
    {% set present = dbt_impact.fetch_rows('select * from ' ~ dbt_impact.registry_table(registry, 'impact_assets') ~ of_asset) %}
    {% set prefix = 'impact_' if present else 'impact_departed_' %}
    {% set asset = (present or dbt_impact.fetch_rows(
        'select * from ' ~ dbt_impact.registry_table(registry, prefix ~ 'assets') ~ of_asset
    ) or [dict(
        zip(dbt_impact.hit_fields(), [none] * 20),
        asset_id=incident['asset_id'], name=incident['table'], audience='pipeline', last_seen_at=none,
    )])[0] %}
    {% do asset.update(has_left=not present) %}
    {% set rows = dbt_impact.fetch_rows(
        'select column_name, column_state, last_seen_at, is_parsed from '
        ~ dbt_impact.registry_table(registry, prefix ~ 'columns') ~ of_asset
    ) %}
    {% set columns = dict(zip(rows | map(attribute='column_name'), rows)) %}

    {% set names, subjects = dbt_impact.column_argument(incident['column']) or ['*'], [] %}
    {% set members = dbt_impact.members_of(registry, incident) if '.' in names | join else [] %}
    {# Once a model is deleted, its row in the assets input registers a namesake, which gets its edges. #}
    {% for asset_id in [incident['asset_id']] + ([] if present else ['asset.' ~ incident['table'] | lower]) %}
        {% for name in ([names | join(';')] if names | join(';') in columns else names) %}
            {% set known = columns.get(name) or columns.get(name.split('.')[0]) or {} %}
            {% do subjects.append({
                'asset_id': asset_id, 'name': asset['name'], 'asset': asset, 'has_left': not present,
                'column': name if name in members else known.get('column_name', name),
                'is_unverified': name != '*' and not known,
                'column_state': none if name == '*' else known.get('column_state', 'unverified') if present else 'dropped',
                'last_seen_at': dbt_impact.iso_time(known.get('last_seen_at')),
                'is_parsed': known.get('is_parsed'),
            }) %}
        {% endfor %}
    {% endfor %}
    {{ return(subjects) }}
{% endmacro %}
