{# `impact_trace` with `check`: count what the trace reached, and name the suspects. #}
{% macro check_trace(registry, subjects, hits, shown) %}
    {% set traced = dbt_impact.traced_assets(subjects, hits) %}
    {% set wanted = dbt_impact.assets_among(
        dbt_impact.registry_table(registry, 'impact_assets'),
        (subjects + shown) | map(attribute='asset_id') | list,
    ) %}
    {% set probes = dbt_impact.locate_tables(wanted) %}
    {% do dbt_impact.narrow_probes(registry, wanted, probes, traced) %}
    {% do log(
        'dbt_impact: scanning ' ~ dbt_impact.count_text(probes.values() | selectattr('relation') | list | length, 'relation')
        ~ ', for counts only.', info=true
    ) %}
    {% do dbt_impact.count_tables(probes) %}

    {% set figures = load_relation(dbt_impact.registry_relation('impact_figures')) %}
    {% set usual = dbt_impact.usual_figures(figures, wanted) if figures else {} %}
    {% set relations, gaps = [], [] %}
    {% for asset_id, asset in traced.items() if asset_id in probes %}
        {% set probe = probes[asset_id] %}
        {% do asset.update(rows=probe['rows'], usual=usual.get(asset_id, {})) %}
        {% if probe['problem'] %}
            {% do gaps.append(dbt_impact.answer_gap(
                'not_checked', asset['name'] ~ ' could not be counted: ' ~ probe['problem'], asset_id
            )) %}
        {% else %}
            {% do asset.update(findings=dbt_impact.check_findings(probe, asset['usual'])) %}
        {% endif %}
        {% do relations.append({
            'asset_id': asset_id, 'name': asset['name'], 'rows': probe['rows'], 'usual_rows': asset['usual'].get('*'),
            'nulls': probe['nulls'], 'findings': dbt_impact.shown_findings(asset['findings']), 'problem': probe['problem'],
        }) %}
    {% endfor %}

    {# Two sources on one table are linked both ways. One way is left out, or each would account for the other. #}
    {% for edge in dbt_impact.fetch_rows(
        'select source_asset_id, source_column, target_asset_id, target_column, kind, max(clause) as clause,'
        ~ ' narrowed_by from ' ~ dbt_impact.registry_table(registry, 'impact_edges')
        ~ ' where target_asset_id in ' ~ dbt_impact.literal_list(traced | list)
        ~ " and not (derivation = 'declared' and source_asset_id like 'source.%' and target_asset_id like 'source.%'"
        ~ ' and source_asset_id > target_asset_id)'
        ~ ' group by 1, 2, 3, 4, 5, 7 order by 1, 2, 3, 4, 5'
    ) if edge['source_asset_id'] in traced %}
        {% do traced[edge['target_asset_id']]['edges'].append(edge) %}
    {% endfor %}

    {% set suspects = [] %}
    {% for suspect in dbt_impact.find_suspects(traced) %}
        {% set asset = traced[suspect['asset_id']] %}
        {% set unjudged = [] %}
        {% for asset_id in suspect['unjudged'] %}
            {% do unjudged.append({'asset_id': asset_id, 'name': traced[asset_id]['name']}) %}
        {% endfor %}
        {% do suspects.append({
            'asset_id': suspect['asset_id'], 'name': asset['name'], 'owner': asset['owner'], 'hops': asset['hops'],
            'findings': dbt_impact.shown_findings(suspect['findings']),
            'inspects': dbt_impact.inspected_columns(traced, suspect['asset_id']),
            'unjudged_parents': unjudged,
        }) %}
    {% endfor %}
    {{ return({'suspects': suspects, 'checked': relations, 'gaps': gaps}) }}
{% endmacro %}


{# The assets of a trace, furthest first. `columns` is none where any column may matter. #}
{% macro traced_assets(subjects, hits) %}
    {% set traced = {} %}
    {% for asset in hits | sort(attribute='name') | sort(attribute='hops', reverse=true) + subjects | map(attribute='asset') | list %}
        {% set is_inlined = asset['materialization'] == 'ephemeral' or asset['resource_type'] == 'job' %}
        {% set any_column = asset['via'] | selectattr('own_column', 'eq', '*') | selectattr('kind') | list %}
        {% do traced.setdefault(asset['asset_id'], {
            'name': asset['name'], 'owner': asset['owner'], 'hops': asset['hops'] or 0,
            'has_table': asset['resource_type'] in ('model', 'seed', 'snapshot', 'source') and not is_inlined,
            'is_inlined': is_inlined,
            'columns': none if any_column else asset['columns'] or [],
            'rows': none, 'usual': {}, 'findings': [], 'edges': [],
        }) %}
    {% endfor %}
    {% for subject in subjects %}
        {% set asset = traced[subject['asset_id']] %}
        {% set is_whole = subject['column'] == '*' or asset['columns'] is none %}
        {% do asset.update(columns=none if is_whole else asset['columns'] + [subject['column']]) %}
    {% endfor %}
    {{ return(traced) }}
{% endmacro %}


{# Keep each probe to its traced columns, and note those that a refresh once saw and that are gone. #}
{% macro narrow_probes(registry, wanted, probes, traced) %}
    {% for column in dbt_impact.fetch_rows(
        'select asset_id, column_name from ' ~ dbt_impact.registry_table(registry, 'impact_columns')
        ~ ' where last_seen_at is not null and asset_id in (select wanted.asset_id from (' ~ wanted ~ ') as wanted)'
        ~ ' order by column_name'
    ) if column['asset_id'] in probes %}
        {% set probe, name = probes[column['asset_id']], column['column_name'] %}
        {% if name in (traced[column['asset_id']]['columns'] or []) and name not in probe['columns'] %}
            {% do probe.setdefault('missing_columns', []).append(name) %}
        {% endif %}
    {% endfor %}
    {% for asset_id, probe in probes.items() if traced[asset_id]['columns'] is not none %}
        {% do probe.update(columns=dict(probe['columns'].items() | selectattr(0, 'in', traced[asset_id]['columns']) | list)) %}
    {% endfor %}
{% endmacro %}


{% macro shown_findings(findings) %}
    {% set shown = [] %}
    {% for finding in findings if finding['is_clear'] %}
        {% do shown.append({
            'type': finding['type'], 'column': finding['column'], 'figure': finding['figure'],
            'usual': finding['usual'], 'text': dbt_impact.finding_text(finding),
        }) %}
    {% endfor %}
    {{ return(shown) }}
{% endmacro %}
