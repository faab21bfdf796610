{#
    What a question reaches: the answer of `impact`. `asked` has the walk's `subjects`, and the `keys` that say what
    was asked. A caller who needs the `hidden` hits, which are in hidden packages, or the `evidence` of what ran,
    passes a dictionary to fill as `extras`.
#}
{% macro blast_radius(
    registry, asked, change=none, since=none, max_hops=none, fail_on=none, to=none, extras=none, with_paths=true
) %}
    {% set subjects, question = asked['subjects'], asked['keys'] %}
    {% set change = dbt_impact.choice_argument('change', change, ['values', 'drop', 'rename']) or question['change']
        or ('drop' if question['column_state'] == 'dropped' or question['asset_state'] == 'departed' else 'values') %}
    {% set change = 'drop' if change == 'rename' else change %}

    {% set found = dbt_impact.reached_assets(registry, 'downstream', subjects, change == 'drop', 'shortest' if with_paths else none) %}
    {% do dbt_impact.attribute_changes(registry, subjects, found) if question['changes'] %}
    {% set hits = found['hit'] %}
    {% set with_hidden = hits + found['hidden'] %}
    {% set runs = dbt_impact.add_what_ran(registry, subjects, with_hidden, since, change) if since else {} %}
    {% do extras.update(hidden=found['hidden'], evidence=runs.get('evidence')) if extras is not none %}
    {% set cut = dbt_impact.within_hops(hits, max_hops) %}
    {% set counts, gaps = dbt_impact.count_hits(hits), dbt_impact.question_gaps(registry, 'downstream', subjects, with_hidden) %}
    {% set rebuilt = with_hidden | selectattr('selector') | rejectattr('materialization', 'eq', 'ephemeral') | list %}
    {% set keeping = rebuilt | rejectattr('materialization', 'in', ['view', 'table', 'external', 'materialized_view', 'dynamic_table']) | list %}

    {# dbt compiles a macro when it is first called, which is half of an answer's time. So none is called for nothing. #}
    {% set keys = dbt_impact.keys_relied_on(registry, with_hidden) if found['may_rely_on_keys'] else [] %}
    {{ return(dict(
        question,
        direction='downstream',
        change=change,
        since=dbt_impact.iso_time(since),
        other_readers=runs.get('other_readers', []),
        warnings=question['warnings'] + runs.get('warnings', []),
        affected=cut['shown'],
        unaffected=found['spared'],
        counts=dbt_impact.count_hits(cut['shown']) if cut['gaps'] else counts,
        blocked_by_drop=found['blocked'],
        broken=dbt_impact.broken_assets(registry, found) if found['broken'] else [],
        assumed_unique=dbt_impact.declared_keys_among(keys) if keys else [],
        tests=dbt_impact.tests_touching(registry, subjects, hits),
        rebuild_selector=rebuilt | map(attribute='selector') | sort | join(' ') or none,
        keeps_bad_rows=dbt_impact._keeping_bad_rows(keeping) if keeping else [],
        fail_on=fail_on,
        failing=[] if fail_on is none else dbt_impact.failing_assets(registry, subjects, found, gaps, keys, fail_on),
        complete=not counts['unknown'],
        gaps=cut['gaps'] + gaps,
        **dict(cut['keys'], **({'to': none, 'steps': [], 'cleared_by': []} if to is none
            else dbt_impact.way_to(registry, 'downstream', subjects, found, to)))
    )) }}
{% endmacro %}


{#
    An ordinary build leaves the stored rows of an incremental model or a snapshot as they are. `--full-refresh`
    repairs those, except in a snapshot or where the config says `full_refresh: false`.
#}
{% macro _keeping_bad_rows(hits) %}
    {% set found, never_refreshed = [], dbt_impact.project_facts()['never_refreshed'] %}
    {% for hit in hits if hit['effects'] | reject('in', ['mention', 'blocked']) | list %}
        {% do found.append({
            'asset_id': hit['asset_id'], 'name': hit['name'], 'materialization': hit['materialization'],
            'repair': 'by_hand' if hit['resource_type'] == 'snapshot' or hit['asset_id'] in never_refreshed else 'full_refresh',
        }) %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}
