{% macro impact_alerts(format=none) %}
    {% do dbt_impact.print_answer('impact_alerts', format, {}, kwargs,
        find=dbt_impact._impact_alerts_answer, layout=dbt_impact.impact_alerts_blocks) %}
{% endmacro %}


{% macro _impact_alerts_answer(registry) %}
    {# The input and the project are this target's. Another registry's are as its refresh read them. #}
    {% set stored = dbt_impact.registry_table(registry, 'impact_alert_groups') %}
    {% set checks = dbt_impact.registry_table(registry, 'impact_freshness_log') %}
    {% set has_input = dbt_impact.is_set('impact_alerts_input') %}
    {% set is_own = stored.render() == dbt_impact.own_relation('impact_alert_groups').render()
        and not dbt_impact.is_without_project() %}
    {% set query = dbt_impact.alert_groups(
        dbt_impact.input_alerts() if has_input and is_own else 'select * from ' ~ stored ~ " where origin = 'input'",
        'select asset_id, status, checked_at, recorded_at from ' ~ checks
            ~ (' union all ' ~ dbt_impact.removed_checks() if is_own else ''),
        dbt_impact.registry_table(registry, 'impact_assets'),
        dbt_impact.registry_table(registry, 'impact_edges'),
    ) %}
    {% set rows = dbt_impact.fetch_rows(
        query ~ ' where alerts.is_open order by lower(alerts.name), alerts.alert_type, alerts.raised_at nulls last'
    ) %}

    {% set warnings, gaps = [], [] %}
    {% if has_input and not is_own %}
        {% do warnings.append(
            'Alerts from impact_alerts_input are as of the last refresh of ' ~ registry['name'] ~ '.'
        ) %}
    {% elif not (has_input or rows or dbt_impact.fetch_rows('select 1 as found from ' ~ checks ~ ' limit 1')) %}
        {% do gaps.append(dbt_impact.answer_gap('no_alert_source',
            'Nothing reports alerts. Set impact_alerts_input, or add the on-run-end hook and run dbt source freshness.'
        )) %}
    {% endif %}
    {% for row in rows if row['problem'] %}
        {% do warnings.append('In the alert on ' ~ row['name'] ~ ', ' ~ row['problem']
            ~ '. Write times in UTC, as 2026-03-23 06:40, or with an offset.') %}
    {% endfor %}
    {% for row in rows | rejectattr('asset_id') | unique(attribute='name') %}
        {% set cause = 'could be ' ~ row['tied_between'] ~ '. Use one of those ids.' if row['tied_between']
            else 'is no asset. Correct the name, or register it.' %}
        {% do gaps.append(dbt_impact.answer_gap(
            'unknown_alert_asset', 'The alert on "' ~ row['name'] ~ '" stands alone, as that ' ~ cause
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
