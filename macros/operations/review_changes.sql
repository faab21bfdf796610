{#
    For `dbt-impact diff`: what the changes of a branch reach, as JSON. Each of `changes` is [asset id, change, columns],
    where `change` is one that `impact` takes, or else:
      gone         the columns, or the table, are removed or renamed. The command has already judged the models that read it
      fails        the model would not build
      unknown_var  the model changes in an unknown way if a var that it uses is not as the registry recorded it

    `edited` has the ids of the nodes that differ from production's. The answer's `same_vars` has those of the models
    whose `unknown_var` did not count.
#}
{% macro review_changes(changes, edited, fail_on=none) %}
    {% do dbt_impact.print_answer('diff', 'json', {
        'changes': changes, 'edited': edited, 'fail_on': fail_on,
    }, {}, find=dbt_impact._review_answer, layout=none) %}
{% endmacro %}


{% macro _review_answer(registry, changes, edited, fail_on) %}
    {% set assets, columns = {}, {} %}
    {% for asset_ids in changes | map('first') | unique(true) | batch(500) %}
        {% set of_these = ' where asset_id in ' ~ dbt_impact.literal_list(asset_ids) %}
        {% for row in dbt_impact.fetch_rows('select * from ' ~ dbt_impact.registry_table(registry, 'impact_assets') ~ of_these) %}
            {% do assets.update({row['asset_id']: row}) %}
        {% endfor %}
        {% for row in dbt_impact.fetch_rows(
            'select asset_id, column_name from ' ~ dbt_impact.registry_table(registry, 'impact_columns') ~ of_these
        ) %}
            {% do columns.setdefault((row['asset_id'], row['column_name'].casefold()), []).append(row['column_name']) %}
        {% endfor %}
    {% endfor %}

    {% set if_vars_differ = changes | selectattr(1, 'eq', 'unknown_var') | map('first') | list %}
    {% set nodes = dbt_impact.project_nodes() | selectattr('unique_id', 'in', if_vars_differ) | list %}
    {% set same_vars = [] %}
    {% for asset_id, digest in dbt_impact.node_fingerprints(nodes)['vars'].items() %}
        {% do same_vars.append(asset_id) if assets.get(asset_id, {}).get('vars_fingerprint') == digest %}
    {% endfor %}

    {% set subjects, not_known = [], [] %}
    {% for asset_id, change, names in changes if change != 'unknown_var' or asset_id not in same_vars %}
        {% do not_known.append(asset_id) if asset_id not in assets %}
        {% for name in (names or ['*']) if asset_id in assets %}
            {% for column in columns.get((asset_id, name.casefold()), [name]) %}
                {% set subject = dbt_impact.change_subject({
                    'asset_id': asset_id, 'name': assets[asset_id]['name'], 'asset': assets[asset_id], 'column': column,
                    'is_unverified': name != '*' and (asset_id, name.casefold()) not in columns,
                }, 'unknown' if change == 'unknown_var' else change) %}
                {% do subjects.append(dict(subject, first_effect=change if change in ('gone', 'fails') else none)) %}
            {% endfor %}
        {% endfor %}
    {% endfor %}

    {# What still differs from the registry differs in production too, so the registry is older than production. #}
    {% do dbt_impact.expect_changes(registry, edited | reject('in', not_known) | list + if_vars_differ) %}
    {% for asset_id in not_known %}
        {% do dbt_impact.changed_nodes(registry).setdefault(asset_id, asset_id.split('.', 2)[-1]) %}
    {% endfor %}

    {% set answer = {'affected': [], 'unaffected': [], 'broken': [], 'tests': [], 'assumed_unique': [], 'gaps': []} %}
    {% set hidden, own = [], subjects | map(attribute='asset') | list %}
    {% if subjects %}
        {% set asked = {'subjects': subjects, 'keys': dbt_impact.change_keys(subjects)} %}
        {% do answer.update(dbt_impact.blast_radius(registry, asked, fail_on=fail_on, hidden=hidden)) %}
    {% endif %}
    {# An edited model may itself be what people read, and one that the registry lacks may have any reader. #}
    {% for asset_id in not_known %}
        {% do own.append({'asset_id': asset_id, 'name': asset_id.split('.', 2)[-1], 'reason': 'not_refreshed'}) %}
    {% endfor %}
    {% set failing = dbt_impact.meeting_fail_on(registry, answer.get('failing', []) + own, fail_on) %}

    {% set edited_assets = {} %}
    {% for asset_id, asset in assets.items() %}
        {% do edited_assets.update({asset_id: dict(asset.items() | selectattr(0, 'in', dbt_impact.hit_fields()))}) %}
        {% do edited_assets[asset_id].update(audience_rank=asset['audience_rank'] | int) %}
    {% endfor %}
    {{ return(dict(answer, failing=failing, hidden=hidden, edited_assets=edited_assets, same_vars=same_vars)) }}
{% endmacro %}
