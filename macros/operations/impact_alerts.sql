{% macro impact_alerts(format=none) %}
    {% do dbt_impact.print_answer('impact_alerts', format, {}, kwargs) %}
{% endmacro %}


{% macro impact_alerts_answer(registry) %}
    {# The input and the project are this target's. Another registry's are as its refresh read them. #}
    {% set recorded = dbt_impact.registry_table(registry, 'impact_alert_groups') %}
    {% set has_input = dbt_impact.get_var('impact_alerts_input') is not none %}
    {% set is_own = recorded.render() == dbt_impact.own_relation('impact_alert_groups').render() %}
    {% set is_live = has_input and is_own %}
    {% set alerts %}
        {% if is_live %}
            {{ dbt_impact.input_alerts() }}
        {% else %}
            select asset, alert_type, raised_at, resolved_at, problem, origin from {{ recorded }} where origin = 'input'
        {% endif %}
        union all
        {{ dbt_impact.freshness_alerts(
            'select asset_id, status, checked_at, recorded_at from ' ~ dbt_impact.registry_table(registry, 'impact_freshness_log')
            ~ (' union all ' ~ dbt_impact.removed_checks() if is_own else '')
        ) }}
    {% endset %}
    {% set rows = dbt_impact.fetch_rows(
        dbt_impact.alert_groups(
            alerts, dbt_impact.registry_table(registry, 'impact_assets'), dbt_impact.registry_table(registry, 'impact_edges')
        ) ~ ' where alerts.is_open order by lower(alerts.name), alerts.alert_type, alerts.raised_at nulls last'
    ) %}

    {% set warnings, gaps = [], [] %}
    {% if has_input and not is_live %}
        {% do warnings.append('Alerts from impact_alerts_input are as of the last refresh of ' ~ registry['name'] ~ '.') %}
    {% elif not has_input and not rows and not dbt_impact.fetch_rows(
        'select 1 as found from ' ~ dbt_impact.registry_table(registry, 'impact_freshness_log') ~ ' limit 1'
    ) %}
        {% do gaps.append(dbt_impact.answer_gap(
            'no_alert_source',
            'Nothing reports alerts. Set impact_alerts_input, or add the on-run-end hook and run dbt source freshness.',
        )) %}
    {% endif %}
    {% for row in rows if row['problem'] %}
        {% do warnings.append(
            'In the alert on ' ~ row['name'] ~ ', ' ~ row['problem'] ~ '. Write times in UTC, as 2026-03-23 06:40, or with an offset.'
        ) %}
    {% endfor %}
    {% for row in rows | rejectattr('asset_id') | unique(attribute='name') %}
        {% do gaps.append(dbt_impact.answer_gap(
            'unknown_alert_asset',
            'The alert on "' ~ row['name'] ~ '" stands alone, as that ' ~ (
                'could be ' ~ row['tied_between'] ~ '. Use one of those ids.' if row['tied_between']
                else 'is no asset. Correct the name, or register it.'
            ),
        )) %}
    {% endfor %}

    {% set asset_ids = rows | map(attribute='asset_id') | select | unique(case_sensitive=true) | list %}
    {{ return({
        'groups': dbt_impact.groups_of_alerts(rows),
        'open_alerts': rows | length,
        'warnings': warnings,
        'gaps': gaps + dbt_impact.gaps_on(registry, asset_ids) | selectattr('hides', 'eq', 'lineage') | list,
    }) }}
{% endmacro %}


{# The largest group first. Repeats of an alert on one asset are folded into the earliest. #}
{% macro groups_of_alerts(rows) %}
    {% set alerts, groups = {}, {} %}
    {% for row in rows %}
        {% set key = (row['asset_id'] or row['name'] | lower, row['alert_type']) %}
        {% set alert = alerts.setdefault(key, {
            'asset_id': row['asset_id'], 'name': row['name'], 'audience': row['audience'], 'owner': row['owner'],
            'alert_type': row['alert_type'], 'raised_at': dbt_impact.iso_time(row['raised_at']),
            'message': row['message'], 'alerts': 0,
        }) %}
        {% do alert.update(alerts=alert['alerts'] + 1) %}
        {% if alert['alerts'] == 1 and row['role'] == 'root' %}
            {% do groups.setdefault(key, {'symptoms': []}).update(root=alert) %}
        {% elif alert['alerts'] == 1 %}
            {% for root_id in row['root_asset_ids'].split(';') %}
                {% do groups.setdefault((root_id, 'freshness'), {'symptoms': []})['symptoms'].append(alert) %}
            {% endfor %}
        {% endif %}
    {% endfor %}

    {% set ranked = [] %}
    {% for group in groups.values() %}
        {% do ranked.append((-(group['symptoms'] | length), group['root']['name'], group)) %}
    {% endfor %}
    {{ return(ranked | sort(attribute='0,1') | map(attribute=2) | list) }}
{% endmacro %}
