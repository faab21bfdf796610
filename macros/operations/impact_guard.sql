{#
    Fail while an asset is on hold. As a pre-hook it guards its own model, or `asset`; as an
    operation, `asset`. It reads the incident log without `ref`, so that the model does not wait on
    the refresh, the refresh does not wait on the model, and a failed refresh lifts no hold.
#}
{% macro impact_guard(asset=none, format=none) %}
    {% if not execute %}
        {{ return('') }}
    {% elif flags.WHICH == 'run-operation' %}
        {% set answer = dbt_impact.print_answer('impact_guard', format, {'asset': asset}, kwargs) %}
        {% do dbt_impact.refuse_holds(answer['holds']) %}
    {% elif flags.WHICH not in ('compile', 'generate', 'show') and model['package_name'] != 'dbt_impact' %}
        {% do dbt_impact.refuse_other_arguments('impact_guard', kwargs, ['asset']) %}
        {% do dbt_impact.refuse_holds(dbt_impact.holds_for_hook(asset)) %}
    {% endif %}
    {{ return('') }}
{% endmacro %}


{% macro impact_guard_answer(registry, asset) %}
    {% set found = dbt_impact.find_status_asset(registry, asset) %}
    {{ return(dict(
        dbt_impact.impact_status_answer(registry, found['asset_id']),
        holds=dbt_impact.holds_on(dbt_impact.incident_log(registry), [found['asset_id']]),
    )) }}
{% endmacro %}


{# Before the first refresh nothing can be on hold. But a registry that a var names must be there. #}
{% macro holds_for_hook(asset) %}
    {% set registry = {'tables': {}} %}
    {% set log = dbt_impact.registry_relation('impact_incident_log') %}
    {% set is_own = log | string == dbt_impact.own_relation('impact_incident_log') | string %}
    {# dbt's cache can miss a table and the information schema can hide one, so both must agree. #}
    {% if is_own and not load_relation(log) and not adapter.get_columns_in_relation(log) %}
        {{ return([]) }}
    {% elif asset is none and model['resource_type'] == 'operation' %}
        {% do dbt_impact.raise_error("outside a model's pre-hook, name the asset: dbt_impact.impact_guard('orders_daily').") %}
    {% endif %}
    {% set log = dbt_impact.incident_log(registry) %}
    {% set guarded = dbt_impact.with_inlined_models(model['unique_id']) if asset is none
        else [dbt_impact.find_status_asset(dbt_impact.open_registry(), asset)['asset_id']] %}
    {{ return(dbt_impact.holds_on(log, guarded)) }}
{% endmacro %}


{# An ephemeral model runs no hook. It runs as a part of each reader, so its hold stops them. #}
{% macro with_inlined_models(node_id) %}
    {% set found = [node_id] %}
    {% for reader in found if reader in graph.nodes %}
        {% for parent in graph.nodes[reader]['depends_on']['nodes'] or [] %}
            {% if parent not in found and parent in graph.nodes and graph.nodes[parent]['config']['materialized'] == 'ephemeral' %}
                {% do found.append(parent) %}
            {% endif %}
        {% endfor %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}


{# The assets' holds, less those of the incidents that `impact_repair` lets through. #}
{% macro holds_on(log, asset_ids) %}
    {% set repair = dbt_impact.get_var('impact_repair') %}
    {% set repaired = modules.re.findall('[\\w-]+', repair | string | lower) %}
    {% set holds = [] %}
    {% for row in dbt_impact.find_incident_assets(
        log, "is_open and status = 'hold' and asset_id in " ~ dbt_impact.literal_list(asset_ids)
    ) if repaired != ['true'] and row['incident_id'] not in repaired %}
        {% do holds.append({
            'asset_id': row['asset_id'], 'name': row['name'], 'incident_id': row['incident_id'],
            'reason': row['reason'], 'since': dbt_impact.iso_time(row['since']),
        }) %}
    {% endfor %}
    {{ return(holds) }}
{% endmacro %}


{% macro refuse_holds(holds) %}
    {% set causes = [] %}
    {% for hold in holds | unique(attribute='incident_id') %}
        {% do causes.append(hold['incident_id'] ~ ' (' ~ hold['reason'] ~ '; since ' ~ dbt_impact.local_time(hold['since']) ~ ')') %}
    {% endfor %}
    {% if holds %}
        {% do dbt_impact.raise_error(
            holds[0]['name'] ~ dbt_impact.hold_marker() ~ causes | join(' and ') ~ ". To build a repair, add --vars '{impact_repair: ["
            ~ holds | map(attribute='incident_id') | unique | join(', ') ~ "]}'. To lift the hold, run impact_resolve."
        ) %}
    {% endif %}
{% endmacro %}


{# By these words in its error, the run log tells a model that was held from one that failed midway. #}
{% macro hold_marker() %}
    {{ return(' is on hold for incident ') }}
{% endmacro %}
