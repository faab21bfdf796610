{#
    Fail while an asset is on hold. As a pre-hook it guards its own model, or `asset`; as an
    operation, `asset`. It reads the incident log without `ref`, so that the model does not wait on
    the refresh, the refresh does not wait on the model, and a failed refresh lifts no hold.
#}
{% macro impact_guard(asset=none, format=none) %}
    {% if execute and flags.WHICH == 'run-operation' %}
        {% set holds = dbt_impact.print_answer('impact_guard', format, {'asset': asset}, kwargs,
            find=dbt_impact._impact_guard_answer, layout=dbt_impact.impact_status_blocks)['holds'] %}
    {% elif execute and flags.WHICH not in ('compile', 'generate', 'show') and model['package_name'] != 'dbt_impact' %}
        {% do dbt_impact.refuse_other_arguments('impact_guard', kwargs, ['asset']) %}
        {% set holds = dbt_impact.holds_for_hook(asset) %}
    {% else %}
        {% set holds = [] %}
    {% endif %}

    {% if holds %}
        {% set causes = {} %}
        {% for hold in holds %}
            {% set cause = hold['reason'] ~ '; since ' ~ dbt_impact.local_time(hold['since']) %}
            {% do causes.setdefault(hold['incident_id'], hold['incident_id'] ~ ' (' ~ cause ~ ')') %}
        {% endfor %}
        {% do dbt_impact.raise_error(
            holds[0]['name'] ~ dbt_impact.hold_marker() ~ causes.values() | join(' and ')
            ~ ". To build a repair, add --vars '{impact_repair: [" ~ causes | join(', ') ~ "]}'."
            ~ ' To lift the hold, run impact_resolve.'
        ) %}
    {% endif %}
    {{ return('') }}
{% endmacro %}


{% macro _impact_guard_answer(registry, asset) %}
    {% set asset_id = dbt_impact.find_status_asset(registry, asset)['asset_id'] %}
    {% set holds = dbt_impact.holds_on(dbt_impact.registry_table(registry, 'impact_incident_log'), [asset_id]) %}
    {{ return(dict(dbt_impact.impact_status_answer(registry, asset_id), holds=holds)) }}
{% endmacro %}
