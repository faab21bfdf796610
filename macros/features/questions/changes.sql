{# A question about several changes at once. Each subject has the `cause` that it stands for. #}

{# The `subjects` and `keys` for the argument `changes` of `impact`. #}
{% macro find_changes(registry, changes) %}
    {% set example = "as in --args '{changes: [{table: orders, column: amount, change: drop}]}'." %}
    {% if changes is not sequence or changes is string or changes is mapping or not changes
        or changes | reject('mapping') | list %}
        {% do dbt_impact.raise_error('changes takes a list of one or more entries, ' ~ example) %}
    {% endif %}

    {% set subjects, named = [], [] %}
    {% for entry in changes %}
        {% set others = entry.keys() | reject('in', ['table', 'column', 'change']) | list %}
        {% do dbt_impact.raise_error('an entry of changes has no key ' ~ others[0] ~ '. Write it ' ~ example) if others %}
        {% set change = dbt_impact.choice_argument('change', entry.get('change'), [
            'values', 'drop', 'rename', 'added', 'removed', 'renamed', 'type', 'rows', 'unknown',
        ]) %}
        {# Nothing reads a column that is new, and the registry does not know it. #}
        {% set column = none if change in ('added', 'rows') else entry.get('column') %}
        {% for subject in dbt_impact.find_question(registry, entry.get('table'), column, none)['subjects'] %}
            {% set kind = change or ('drop' if subject['column_state'] == 'dropped' or subject['has_left'] else 'values') %}
            {% do named.append(subject['asset_id']) %}
            {% do subjects.append(dbt_impact.change_subject(subject, kind)) if kind != 'added' %}
        {% endfor %}
    {% endfor %}
    {% if not subjects %}
        {% do dbt_impact.raise_error('changes lists only additions, which reach nothing. Leave the question out.') %}
    {% endif %}
    {% do dbt_impact.expect_changes(registry, named) %}
    {{ return({'subjects': subjects, 'keys': dbt_impact.change_keys(subjects)}) }}
{% endmacro %}


{% macro change_subject(subject, change) %}
    {{ return(dict(
        subject,
        is_drop=change in ('drop', 'rename', 'removed', 'renamed'),
        is_unverified=subject['is_unverified'] or change == 'unknown',
        cause={
            'asset_id': subject['asset_id'], 'name': subject['name'],
            'column': none if subject['column'] == '*' else subject['column'], 'change': change,
        },
    )) }}
{% endmacro %}


{% macro change_keys(subjects) %}
    {% set is_drop = subjects | selectattr('is_drop') | list or subjects | selectattr('first_effect') | list %}
    {{ return(dict(
        dbt_impact.question_keys(subjects[0]['asset'], subjects[:1], ''),
        changes=subjects | map(attribute='cause') | list,
        change='drop' if is_drop else 'values',
    )) }}
{% endmacro %}


{# That these nodes differ from the registry's is the question, so the answer does not warn of it. #}
{% macro expect_changes(registry, asset_ids) %}
    {% set changed = dbt_impact.changed_nodes(registry) %}
    {% for asset_id in asset_ids %}
        {% do changed.pop(asset_id, none) %}
    {% endfor %}
{% endmacro %}


{# Give each hit its `causes`, and count those that read what is `gone` among the broken. #}
{% macro attribute_changes(registry, subjects, found) %}
    {% set causes = dbt_impact.causes_of_hits(registry, subjects) %}
    {% set gone = subjects | selectattr('first_effect', 'eq', 'gone') | list %}
    {% set gone = set(zip(gone | map(attribute='asset_id'), gone | map(attribute='column'))) %}
    {% for hit in found['hit'] + found['hidden'] %}
        {% do hit.update(causes=causes.get(hit['asset_id'], [])) %}
        {% for step in hit['via'] if gone and hit['resource_type'] not in ('model', 'snapshot', 'semantic_model')
            and (step['asset_id'], step['column']) in gone and step['kind'] != 'unknown' %}
            {% do found['broken'].setdefault(hit['asset_id'], []).append(step) %}
        {% endfor %}
    {% endfor %}
{% endmacro %}
